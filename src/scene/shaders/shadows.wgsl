// How much of a shadowed light reaches a point. draw/source.c adds the maps, and lit_shares.

@group(0) @binding(6) var comparison: sampler_comparison;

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

// Where a point lies in a shadow's maps.
struct Lookup {
    uv: vec2f,
    depth: f32,
    cascade: u32,
    strength: f32, // 0 outside them.
}

fn look_up(index: u32, position: vec3f, normal: vec3f) -> Lookup {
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
    let falloff = select(0, (*shadow).edge_falloff, cascade == last);
    let strength = saturate(edge / max(falloff, 1e-6)) * saturate(remaining * 10);
    return Lookup(point.xy * vec2f(0.5, -0.5) + 0.5, point.z - (*shadow).bias, cascade,
                  strength * (1 - (*shadow).darkness));
}

fn compared_share(index: u32, depths: texture_depth_2d_array, position: vec3f,
                  normal: vec3f) -> f32 {
    let at = look_up(index, position, normal);
    if at.strength <= 0 {
        return 1.0;
    }
    return mix(1, lit_by_comparison(depths, at.uv, at.cascade, at.depth), at.strength);
}

fn exponential_share(index: u32, blurred: texture_2d<f32>, position: vec3f, normal: vec3f) -> f32 {
    let at = look_up(index, position, normal);
    if at.strength <= 0 {
        return 1.0;
    }
    let scale = frame.shadows[index].depth_scale;
    return mix(1, lit_by_exponent(blurred, at.uv, at.depth, scale), at.strength);
}
