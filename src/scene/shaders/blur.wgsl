// Shrinks and blurs an exponential shadow map. It holds the logarithm of the mean, as a depth, so
// that no depth scale overflows.

override depth_scale = 50.0;
override kernel = 9.0; // In texels of the result.
override shrink = 2.0;

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, 0, 1);
}

// Returns the depth of the casters, and how much of the kernel they cover.
fn blur(pixel: vec2f, axis: u32, raw: bool) -> vec4f {
    let center = pixel[axis] * shrink;
    let reach = max(kernel * shrink / 2, 1);
    let last = i32(textureDimensions(source)[axis]) - 1;
    var at = vec2i(pixel);
    var farthest = 0.0;
    var sum = 0.0;
    var covered = 0.0;
    var total = 0.0;
    for (var i = i32(ceil(center - reach - 0.5)); f32(i) + 0.5 < center + reach; i++) {
        at[axis] = clamp(i, 0, last);
        let texel = textureLoad(source, at, 0);
        let weight = 1 - smoothstep(0, 1, abs(f32(i) + 0.5 - center) / reach);
        let share = weight * select(texel.g, f32(texel.r < 1), raw);
        total += weight;
        if share > 0 {
            let rescale = exp(-depth_scale * abs(texel.r - farthest));
            sum = select(sum + share * rescale, sum * rescale + share, texel.r > farthest);
            farthest = max(farthest, texel.r);
            covered += share;
        }
    }
    if covered == 0 {
        return vec4f(1, 0, 0, 0);
    }
    return vec4f(farthest + log(sum / covered) / depth_scale, covered / total, 0, 0);
}

@fragment
fn blur_across(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return blur(pixel.xy, 0, true);
}

@fragment
fn blur_down(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return blur(pixel.xy, 1, false);
}
