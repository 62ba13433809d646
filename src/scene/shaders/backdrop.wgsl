// The sky and the ground.

const GROUND_IN_SHADOW = 0.35; // The sky still lights it.

@group(1) @binding(0) var sky_cube: texture_cube<f32>;

struct Backdrop {
    @builtin(position) pixel: vec4f,
    @location(0) place: vec2f, // From -1 to 1.
}

// By up to one step of the 8-bit display, either way.
fn dither(color: vec3f, pixel: vec2f, amount: f32) -> vec3f {
    var hash = u32(pixel.x) * 0x9e3779b1u + u32(pixel.y) * 0x85ebca6bu;
    hash = (hash ^ (hash >> 15)) * 0xc2b2ae35u;
    let noise = f32(hash >> 16) / 32768 - 1;
    let step = max(2.27 * pow(max(color, vec3f(1e-6)), vec3f(0.583)), vec3f(0.0774)) / 255;
    return saturate(color + noise * amount * step);
}

@vertex
fn place_sky(@builtin(vertex_index) index: u32) -> Backdrop {
    let corner = vec2f(vec2u(index & 1, index >> 1)) * 4 - 1;
    return Backdrop(vec4f(corner, 0, 1), corner);
}

@fragment
fn shade_sky(in: Backdrop) -> @location(0) vec4f {
    var color = frame.sky_color;
    if frame.solid_sky == 0 {
        let ray = frame.forward + in.place.x * frame.right + in.place.y * frame.up;
        color = tone_map(radiance(sky_cube, frame.sky, ray, frame.sky_blur));
    }
    return vec4f(dither(color, in.pixel.xy, frame.sky_noise), 1);
}

fn ground_point(place: vec2f) -> vec3f {
    return frame.ground_center + vec3f(place.x, 0, -place.y) * frame.ground_radius;
}

@vertex
fn place_ground(@builtin(vertex_index) index: u32) -> Backdrop {
    // The second triangle is the first, turned half round.
    let corner = vec2f(vec2u((index % 3) & 1, (index % 3) >> 1)) * 2 - 1;
    let place = select(corner, -corner, index > 2);
    return Backdrop(to_clip * vec4f(ground_point(place), 1), place);
}

@fragment
fn shade_ground(in: Backdrop) -> @location(0) vec4f {
    let lit = product(lit_shares(ground_point(in.place), vec3f(0, 1, 0)));
    let color = frame.ground_color * mix(GROUND_IN_SHADOW, 1, lit);
    return vec4f(dither(color, in.pixel.xy, frame.ground_noise), 1) *
        (1 - smoothstep(0.25, 1, length(in.place)));
}
