// Meshes: morphed, skinned, and shaded by their material.

override shading = 0u;
override alpha_mode = 0u;

const UNLIT = 1u;
const SHADOW_ONLY = 2u;
const MASK = 1u;
const BLEND = 2u;

const SKINNED = 1u;
const VERTEX_COLORS = 2u;
const RECEIVES_SHADOWS = 4u;
const HAS_FACES = 8u;

struct Map {
    u: vec3f,
    present: u32,
    v: vec3f,
    uv_set: u32,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    base_color_map: Map,
    metallic_roughness_map: Map,
    normal_map: Map,
    occlusion_map: Map,
    emissive_map: Map,
}

struct Draw {
    model: mat4x4f,
    flags: u32,
    first_joint_row: u32,
    first_weight_row: u32,
    weight_count: u32,
    first_displacement_row: u32,
    vertex_count: u32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_color_texture: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_texture: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_texture: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_texture: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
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
}

fn has(flag: u32) -> bool {
    return (draw.flags & flag) != 0;
}

// Zero stays zero. Scaling first keeps the square of a very short vector from vanishing.
fn unit(vector: vec3f) -> vec3f {
    let largest = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return select(vec3f(), normalize(vector / max(largest, 1e-30)), largest > 1e-30);
}

fn joint_matrix(joint: f32) -> mat4x4f {
    let row = draw.first_joint_row + 4 * u32(joint);
    return mat4x4f(table[row], table[row + 1], table[row + 2], table[row + 3]);
}

@vertex
fn place_mesh(@builtin(vertex_index) index: u32, vertex: Vertex) -> Fragment {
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

    var model = draw.model;
    if has(SKINNED) {
        let joints = deformation[2 * index];
        let weights = deformation[2 * index + 1];
        model = weights.x * joint_matrix(joints.x) + weights.y * joint_matrix(joints.y) +
            weights.z * joint_matrix(joints.z) + weights.w * joint_matrix(joints.w);
    }

    let axes = mat3x3f(model[0].xyz, model[1].xyz, model[2].xyz);
    let cofactors =
        mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0);
    let world = vec4f((model * vec4f(position, 1)).xyz, 1);
    return Fragment(to_clip * world, world.xyz, unit(cofactors * normal) * handedness,
                    vec4f(unit(axes * tangent), vertex.tangent.w * handedness), vertex.uvs,
                    select(vec4f(1), vertex.color, has(VERTEX_COLORS)));
}

fn uv_of(map: Map, uvs: vec4f) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, map.uv_set == 1), 1);
    return vec2f(dot(map.u, uv), dot(map.v, uv));
}

fn texel(map: Map, image: texture_2d<f32>, filtering: sampler, uvs: vec4f) -> vec4f {
    if map.present == 0 {
        return vec4f(1);
    }
    return textureSample(image, filtering, uv_of(map, uvs));
}

fn base_color(in: Fragment) -> vec4f {
    return material.base_color * in.color *
        texel(material.base_color_map, base_color_texture, base_color_sampler, in.uvs);
}

// Of the front. With none in the mesh, the face's own.
fn surface_normal(in: Fragment, side: f32) -> vec3f {
    let flat = unit(cross(unit(dpdy(in.position)), unit(dpdx(in.position)))) * side;
    return select(unit(in.normal), flat, all(in.normal == vec3f()));
}

fn bend_normal(in: Fragment, normal: vec3f) -> vec3f {
    let uv = uv_of(material.normal_map, in.uvs);
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let step_x = dpdx(in.position);
    let step_y = dpdy(in.position);
    let bump = textureSample(normal_texture, normal_sampler, uv).xyz * 2 - 1;

    var along = in.tangent.xyz;
    var handedness = in.tangent.w;
    if handedness == 0 {
        // The map's green points up the image, against v.
        let winding = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
        along = unit(step_x * uv_y.y - step_y * uv_x.y) * winding;
        handedness = dot(cross(normal, along), unit(step_x * uv_y.x - step_y * uv_x.x) * winding);
    }
    let tangent = unit(along - normal * dot(normal, along));
    let bitangent = cross(normal, tangent) * sign(handedness);
    return unit((tangent * bump.x + bitangent * bump.y) * material.normal_scale + normal * bump.z);
}

fn light(in: Fragment, color: vec3f, normal: vec3f, shares: vec4f) -> vec3f {
    let finish = texel(material.metallic_roughness_map, metallic_roughness_texture,
                       metallic_roughness_sampler, in.uvs);
    let openness = texel(material.occlusion_map, occlusion_texture, occlusion_sampler, in.uvs).r;
    let glow = texel(material.emissive_map, emissive_texture, emissive_sampler, in.uvs).rgb;
    let surface = Surface(in.position, normal, unit(frame.eye - in.position), color,
                          saturate(material.metallic * finish.b),
                          saturate(material.roughness * finish.g));
    let lit = punctual_light(surface, shares) +
        environment_light(surface) * mix(1, openness, material.occlusion_strength);
    // Points and lines without normals have no side to be lit from.
    let formless = !has(HAS_FACES) && all(in.normal == vec3f());
    return tone_map(select(lit, color, formless) + material.emissive * glow);
}

@fragment
fn shade_mesh(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var color = base_color(in);
    if shading != UNLIT {
        let side = select(-1.0, 1.0, front);
        var normal = surface_normal(in, side);
        var shares = vec4f(1);
        if has(RECEIVES_SHADOWS) {
            shares = lit_shares(in.position, normal * side);
        }
        if shading == SHADOW_ONLY {
            color.a *= 1 - product(shares);
        } else {
            if material.normal_map.present != 0 {
                normal = bend_normal(in, normal);
            }
            color = vec4f(light(in, color.rgb, normal * side, shares), color.a);
        }
    }

    if alpha_mode == MASK && color.a < material.alpha_cutoff {
        discard;
    }
    return vec4f(saturate(color.rgb), 1) * select(1, saturate(color.a), alpha_mode == BLEND);
}

@fragment
fn cut_out(in: Fragment) {
    if base_color(in).a < material.alpha_cutoff {
        discard;
    }
}
