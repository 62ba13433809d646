// How much of each shadowed light reaches a point.

override shadow_count = 0u;

const ESM = 1u;

@group(0) @binding(6) var comparison: sampler_comparison;
@group(0) @binding(7) var depths_0: texture_depth_2d_array;
@group(0) @binding(8) var blurred_0: texture_2d<f32>;
@group(0) @binding(9) var depths_1: texture_depth_2d_array;
@group(0) @binding(10) var blurred_1: texture_2d<f32>;
@group(0) @binding(11) var depths_2: texture_depth_2d_array;
@group(0) @binding(12) var blurred_2: texture_2d<f32>;
@group(0) @binding(13) var depths_3: texture_depth_2d_array;
@group(0) @binding(14) var blurred_3: texture_2d<f32>;

fn lit_by_comparison(depths: texture_depth_2d_array, uv: vec2f, layer: u32, depth: f32) -> f32 {
    let texel = 1 / vec2f(textureDimensions(depths));
    var sum = 0.0;
    for (var i = 0; i < 9; i++) {
        let offset = vec2f(vec2i(i % 3, i / 3) - 1) * texel;
        sum += textureSampleCompareLevel(depths, comparison, uv + offset, layer, min(depth, 1));
    }
    return sum / 9;
}

// The cover is kept apart from the depth, so that empty texels, however far, leave the edge soft.
fn lit_by_exponent(blurred: texture_2d<f32>, uv: vec2f, depth: f32, scale: f32) -> f32 {
    let size = vec2i(textureDimensions(blurred));
    let at = uv * vec2f(size) - 0.5;
    var dark = vec4f();
    for (var i = 0; i < 4; i++) {
        let corner = clamp(vec2i(floor(at)) + vec2i(i % 2, i / 2), vec2i(0), size - 1);
        let casters = textureLoad(blurred, corner, 0);
        dark[i] = casters.g * (1 - exp(min(scale * (casters.r - depth), 0)));
    }
    let rows = mix(dark.xz, dark.yw, fract(at.x));
    return 1 - mix(rows.x, rows.y, fract(at.y));
}

fn lit_share(index: u32, depths: texture_depth_2d_array, blurred: texture_2d<f32>, position: vec3f,
             normal: vec3f) -> f32 {
    let shadow = &frame.shadows[index];
    let last = (*shadow).cascades - 1;
    let distance = dot(position - frame.eye, frame.forward);
    var cascade = 0u;
    while cascade < last && distance > (*shadow).splits[cascade] {
        cascade++;
    }

    // Stepping off the surface by the filter's reach keeps a slope from shadowing itself.
    let lifted = position + normal * 2 * (*shadow).texel_sizes[cascade];
    let point = ((*shadow).matrices[cascade] * vec4f(lifted, 1)).xyz;
    let edge = 1 - max(abs(point.x), abs(point.y));
    let remaining = 1 - distance / (*shadow).splits[last];
    if edge <= 0 || remaining <= 0 {
        return 1.0;
    }

    let uv = point.xy * vec2f(0.5, -0.5) + 0.5;
    let depth = point.z - (*shadow).bias;
    var lit: f32;
    if (*shadow).kind == ESM {
        lit = lit_by_exponent(blurred, uv, depth, (*shadow).depth_scale);
    } else {
        lit = lit_by_comparison(depths, uv, cascade, depth);
    }
    let falloff = select(0, (*shadow).edge_falloff, cascade == last);
    let strength = saturate(edge / max(falloff, 1e-6)) * saturate(remaining * 10);
    return mix(1, lit, strength * (1 - (*shadow).darkness));
}

fn lit_shares(position: vec3f, normal: vec3f) -> vec4f {
    var shares = vec4f(1);
    if shadow_count > 0 {
        shares.x = lit_share(0, depths_0, blurred_0, position, normal);
    }
    if shadow_count > 1 {
        shares.y = lit_share(1, depths_1, blurred_1, position, normal);
    }
    if shadow_count > 2 {
        shares.z = lit_share(2, depths_2, blurred_2, position, normal);
    }
    if shadow_count > 3 {
        shares.w = lit_share(3, depths_3, blurred_3, position, normal);
    }
    return shares;
}

fn product(shares: vec4f) -> f32 {
    return shares.x * shares.y * shares.z * shares.w;
}
