// Draws a mip level from the one above it.
@group(0) @binding(0) var above: texture_2d<f32>;
@group(0) @binding(1) var linear_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    // Four taps, since one would skip texels of a level whose size is odd.
    let reach = 0.25 / vec2f(max(textureDimensions(above) / 2u, vec2u(1u)));
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let side = vec2f(f32(tap & 1u), f32(tap >> 1u)) * 2.0 - 1.0;
        sum += textureSampleLevel(above, linear_sampler, corner.uv + side * reach, 0.0);
    }
    return sum * 0.25;
}
