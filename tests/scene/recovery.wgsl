// Each dispatch moves a triangle's corners a step further, so that only the GPU knows where they are.
@group(0) @binding(0) var<storage, read_write> vertices: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> arguments: array<u32, 4>;

@compute @workgroup_size(1)
fn grow() {
    vertices[5].x += 0.125;
    vertices[10].y += 0.125;
    arguments[0] = 3;
}

// A receiver of the program's own: it looks up the wall's middle, and a point beside it.
@group(0) @binding(0) var<storage, read_write> lit: array<f32, 2>;
@group(0) @binding(1) var<uniform> to_map: mat4x4f;
@group(0) @binding(2) var cascades: texture_depth_2d_array;
@group(0) @binding(3) var comparison: sampler_comparison;

@compute @workgroup_size(2)
fn receive(@builtin(local_invocation_index) index: u32) {
    let point = to_map * vec4f(f32(index), 0, 0.2, 1);
    let uv = point.xy * vec2f(0.5, -0.5) + 0.5;
    lit[index] = textureSampleCompareLevel(cascades, comparison, uv, 1, point.z);
}
