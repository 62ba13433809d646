// Lays the scene's linear, premultiplied picture on a surface that holds sRGB.

@group(0) @binding(0) var picture: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, 0, 1);
}

@fragment
fn present(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texel = textureLoad(picture, vec2i(pixel.xy), 0);
    let color = saturate(texel.rgb / max(texel.a, 1e-4));
    let curve = 1.055 * pow(max(color, vec3f(1e-6)), vec3f(1 / 2.4)) - 0.055;
    return vec4f(select(curve, color * 12.92, color <= vec3f(0.0031308)), 1) * texel.a;
}
