// Both halves of the split sum, by importance sampling of GGX.

const PI = 3.14159265;

@group(0) @binding(0) var source: texture_cube<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Texel {
    @builtin(position) pixel: vec4f,
    @location(0) place: vec2f, // From -1 to 1, rightwards and down.
    @location(1) @interpolate(flat) job: u32, // Four bits each: face, level, number of levels.
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) job: u32) -> Texel {
    let corner = vec2f(vec2u(index & 1, index >> 1)) * 4 - 1;
    return Texel(vec4f(corner, 0, 1), corner * vec2f(1, -1), job);
}

// A microfacet's normal, about +Z, from a golden-ratio lattice.
fn facet(index: u32, count: u32, alpha2: f32) -> vec3f {
    let share = (f32(index) + 0.5) / f32(count);
    let cosine2 = (1 - share) / (1 + (alpha2 - 1) * share);
    let turn = 2 * PI * fract(f32(index) * 0.618034);
    return vec3f(vec2f(cos(turn), sin(turn)) * sqrt(max(1 - cosine2, 0)), sqrt(cosine2));
}

fn face_direction(face: u32, p: vec2f) -> vec3f {
    let side = 1 - 2 * f32(face & 1);
    switch face / 2 {
        case 0: {
            return vec3f(side, -p.y, -side * p.x);
        }
        case 1: {
            return vec3f(p.x, side, side * p.y);
        }
        default: {
            return vec3f(side * p.x, -p.y, side);
        }
    }
}

@fragment
fn prefilter(in: Texel) -> @location(0) vec4f {
    let level = (in.job >> 4) & 15;
    let alpha2 = pow(f32(level) / f32((in.job >> 8) - 1), 4);
    let size = textureDimensions(source).x;
    let count = clamp(4096 / (size >> level), 32, 128);

    let normal = normalize(face_direction(in.job & 15, in.place));
    let tangent = normalize(cross(select(vec3f(0, 1, 0), vec3f(1, 0, 0), abs(normal.y) > 0.999),
                                  normal));
    let basis = mat3x3f(tangent, cross(normal, tangent), normal);
    let texel_angle = 4 * PI / f32(6 * size * size);

    var sum = vec4f();
    for (var i = 0u; i < count; i++) {
        let halfway = facet(i, count, alpha2);
        let light = reflect(vec3f(0, 0, -1), halfway);
        // Each sample reads the mipmap whose texels are as wide as the angle that it stands for.
        let peak = mix(1, alpha2, halfway.z * halfway.z);
        let angle = 4 * PI * peak * peak / (alpha2 * f32(count));
        let lod = 0.5 * log2(angle / texel_angle) + 0.5;
        if light.z > 0 {
            let color = textureSampleLevel(source, smooth_sampler, basis * light, lod).rgb;
            sum += vec4f(color, 1) * light.z;
        }
    }
    return vec4f(min(sum.rgb / sum.a, vec3f(65504)), 1);
}

@fragment
fn integrate_brdf(in: Texel) -> @location(0) vec4f {
    const COUNT = 128u;
    let nv = in.place.x * 0.5 + 0.5;
    let alpha2 = pow(in.place.y * 0.5 + 0.5, 4);
    let view = vec3f(sqrt(1 - nv * nv), 0, nv);

    var sum = vec2f();
    for (var i = 0u; i < COUNT; i++) {
        let halfway = facet(i, COUNT, alpha2);
        let vh = saturate(dot(view, halfway));
        let nl = saturate(2 * vh * halfway.z - nv);
        let masking = nv * sqrt(mix(nl * nl, 1, alpha2)) + nl * sqrt(mix(nv * nv, 1, alpha2));
        let grazing = pow(max(1 - vh, 1e-6), 5);
        sum += vec2f(1 - grazing, grazing) * 2 * nl * vh / (masking * halfway.z);
    }
    return vec4f(sum / f32(COUNT), 0, 1);
}
