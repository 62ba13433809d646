// What every draw of a frame shares. Each module begins with this: see draw/source.c.

const PI = 3.14159265;

struct Cube {
    from_world: mat4x4f,
    tint: vec3f,
    size: f32,
    last_level: f32,
    lod_scale: f32,
}

struct Shadow {
    matrices: array<mat4x4f, 4>,
    splits: vec4f,
    texel_sizes: vec4f,
    cascades: u32,
    bias: f32,
    darkness: f32,
    edge_falloff: f32,
    depth_scale: f32,
}

struct Frame {
    to_clip: mat4x4f,
    eye: vec3f,
    exposure: f32,
    right: vec3f, // With `up`, scaled to reach the edges of the view.
    tone_mapping: u32,
    up: vec3f,
    first_light_row: u32,
    forward: vec3f,
    light_count: u32,
    environment: Cube,
    sky: Cube,
    diffuse: array<vec4f, 9>,
    sky_color: vec3f,
    solid_sky: u32,
    ground_center: vec3f,
    ground_radius: f32,
    ground_color: vec3f,
    ground_noise: f32,
    sky_blur: f32,
    sky_noise: f32,
    shadows: array<Shadow, 4>,
}

// A shadow's pass binds this one alone.
@group(0) @binding(0) var<uniform> to_clip: mat4x4f;
@group(0) @binding(1) var<uniform> frame: Frame;
@group(0) @binding(2) var smooth_sampler: sampler;
@group(0) @binding(3) var environment_cube: texture_cube<f32>;
@group(0) @binding(4) var brdf_table: texture_2d<f32>;

@group(2) @binding(1) var<storage> table: array<vec4f>;

fn largest(values: vec3f) -> f32 {
    return max(values.x, max(values.y, values.z));
}

fn product(shares: vec4f) -> f32 {
    return shares.x * shares.y * shares.z * shares.w;
}

fn cube_direction(cube: Cube, direction: vec3f) -> vec3f {
    return (cube.from_world * vec4f(direction, 0)).xyz;
}

fn radiance(map: texture_cube<f32>, cube: Cube, direction: vec3f, roughness: f32) -> vec3f {
    let logarithmic = cube.lod_scale * log2(max(cube.size * roughness * roughness, 1));
    let level = select(roughness * cube.last_level, logarithmic, cube.lod_scale > 0);
    return textureSampleLevel(map, smooth_sampler, cube_direction(cube, direction), level).rgb *
        cube.tint;
}

// Khronos PBR Neutral.
fn tone_neutral(color: vec3f) -> vec3f {
    const KNEE = 0.76;
    let least = min(color.r, min(color.g, color.b));
    let base = color - select(0.04, least - least * least / 0.16, least < 0.08);
    let peak = largest(base);
    if peak <= KNEE {
        return base;
    }
    let top = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    return mix(vec3f(top), base * top / peak, 1 / (0.15 * (peak - top) + 1));
}

fn tone_map(light: vec3f) -> vec3f {
    let color = clamp(light * frame.exposure, vec3f(0), vec3f(65504));
    switch frame.tone_mapping {
        case 0: {
            return tone_neutral(color);
        }
        case 1: { // Narkowicz's fit of the ACES curve.
            let x = 0.6 * color;
            return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
        }
        default: {
            return saturate(color);
        }
    }
}
