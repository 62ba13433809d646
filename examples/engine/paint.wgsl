// `dab` paints a dot on the canvas, and `show` copies the canvas to the surface.
@group(0) @binding(0) var<uniform> centre: vec2f;
@group(0) @binding(1) var canvas: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn dab(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let colour = vec3f(centre / 400.0, 1.0 - centre.x / 500.0);
    return vec4f(colour, 1.0) * (1.0 - smoothstep(4.0, 9.0, distance(pixel.xy, centre)));
}

@fragment
fn show(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(canvas, vec2u(pixel.xy) % textureDimensions(canvas), 0);
}
