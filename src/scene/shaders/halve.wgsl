// Fills one level of the picture that glass shows, from the level before it or from the scene.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Texel {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) level: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) level: u32) -> Texel {
    let corner = vec2f(vec2u(index & 1, index >> 1)) * 4 - 1;
    return Texel(vec4f(corner, 0, 1), corner * vec2f(0.5, -0.5) + 0.5, level);
}

@fragment
fn halve(in: Texel) -> @location(0) vec4f {
    if in.level == 0 {
        return textureLoad(source, vec2i(in.pixel.xy), 0);
    }
    let step = 0.75 / vec2f(textureDimensions(source));
    var sum = vec4f();
    for (var i = 0; i < 4; i++) {
        let corner = vec2f(vec2i(i & 1, i >> 1)) * 2 - 1;
        sum += textureSampleLevel(source, smooth_sampler, in.uv + corner * step, 0);
    }
    return sum / 4;
}
