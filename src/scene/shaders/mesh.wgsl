// Vertices: morphed, skinned or instanced.

const SKINNED = 1u;
const VERTEX_COLORS = 2u;
const RECEIVES_SHADOWS = 4u;
const HAS_FACES = 8u;

struct Draw {
    model: mat4x4f,
    flags: u32,
    first_joint_row: u32,
    first_weight_row: u32,
    weight_count: u32,
    first_displacement_row: u32,
    vertex_count: u32,
}

@group(2) @binding(0) var<uniform> draw: Draw;
@group(3) @binding(0) var<storage> deformation: array<vec4f>;

struct Vertex {
    @location(0) position: vec4f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    // Beyond the edge of a thin triangle, a normal could point anywhere.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) scale: f32, // Of a volume's thickness, from the mesh's space to the scene's.
}

fn has(flag: u32) -> bool {
    return (draw.flags & flag) != 0;
}

// Zero stays zero. Scaling first keeps the square of a very short vector from vanishing.
fn unit(vector: vec3f) -> vec3f {
    let most = largest(abs(vector));
    return select(vec3f(), normalize(vector / max(most, 1e-30)), most > 1e-30);
}

fn joint_matrix(joint: f32) -> mat4x4f {
    let row = draw.first_joint_row + 4 * u32(joint);
    return mat4x4f(table[row], table[row + 1], table[row + 2], table[row + 3]);
}

fn place(index: u32, vertex: Vertex, model: mat4x4f) -> Fragment {
    var position = vertex.position.xyz;
    var normal = vertex.normal.xyz;
    var tangent = vertex.tangent.xyz;
    for (var i = 0u; i < draw.weight_count; i++) {
        let morph = table[draw.first_weight_row + i]; // The weight, and the target.
        let row = draw.first_displacement_row + 3 * (u32(morph.y) * draw.vertex_count + index);
        position += morph.x * deformation[row].xyz;
        normal += morph.x * deformation[row + 1].xyz;
        tangent += morph.x * deformation[row + 2].xyz;
    }

    let axes = mat3x3f(model[0].xyz, model[1].xyz, model[2].xyz);
    let cofactors =
        mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0);
    let world = vec4f((model * vec4f(position, 1)).xyz, 1);
    var scale = 0.0;
    if TRANSMISSION {
        scale = select(length(axes * unit(normal)), pow(abs(determinant(axes)) + 1e-36, 1.0 / 3),
                       all(normal == vec3f()));
    }
    return Fragment(to_clip * world, world.xyz, unit(cofactors * normal) * handedness,
                    vec4f(unit(axes * tangent), vertex.tangent.w * handedness), vertex.uvs,
                    select(vec4f(1), vertex.color, has(VERTEX_COLORS)), scale);
}

@vertex
fn place_mesh(@builtin(vertex_index) index: u32, vertex: Vertex) -> Fragment {
    var model = draw.model;
    if has(SKINNED) {
        let joints = deformation[2 * index];
        let weights = deformation[2 * index + 1];
        model = weights.x * joint_matrix(joints.x) + weights.y * joint_matrix(joints.y) +
            weights.z * joint_matrix(joints.z) + weights.w * joint_matrix(joints.w);
    }
    return place(index, vertex, model);
}

@vertex
fn place_instance(@builtin(vertex_index) index: u32, vertex: Vertex, @location(5) x: vec4f,
                  @location(6) y: vec4f, @location(7) z: vec4f) -> Fragment {
    return place(index, vertex, draw.model * transpose(mat4x4f(x, y, z, vec4f(0, 0, 0, 1))));
}
