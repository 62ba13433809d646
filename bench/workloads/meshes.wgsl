@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var<uniform> tint: vec4f;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) uv: vec2f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), uv);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    return tint * textureSample(picture, nearest, corner.uv);
}
