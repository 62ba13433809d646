// Raises a grid of triangles a little at each frame. Only the GPU knows how high it has grown.

const SIDE = 64u;

struct Vertex {
    position: vec4f,
    normal: vec4f,
    tangent: vec4f,
    uvs: vec4f,
    color: vec4f,
}

@group(0) @binding(0) var<storage, read_write> vertices: array<Vertex>;

@compute @workgroup_size(64)
fn grow(@builtin(global_invocation_id) id: vec3u) {
    var corners = array(vec2u(0, 0), vec2u(0, 1), vec2u(1, 0), vec2u(1, 0), vec2u(0, 1), vec2u(1, 1));
    let cell = id.x / 6;
    let p = vec2f(vec2u(cell % SIDE, cell / SIDE) + corners[id.x % 6]) / f32(SIDE) * 2 - 1;
    let rise = 0.002 * sin(7 * p.x + 2 * sin(4 * p.y)) * cos(3 * p.y);
    vertices[id.x].position = vec4f(p.x, vertices[id.x].position.y + rise, p.y, 0);
}
