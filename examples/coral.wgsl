// Gray-Scott reaction-diffusion: a cell holds two chemicals, and y grows by eating x.
const SIZE = vec2i(512, 288);
const ZOOM = 3.0;

@group(0) @binding(0) var<storage, read> before: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> after: array<vec2f>;

fn cell(at: vec2i) -> vec2f {
    let inside = clamp(at, vec2i(0), SIZE - 1);
    return before[inside.y * SIZE.x + inside.x];
}

// 0 at the centre of the picture, 1 at the middle of each edge.
fn radius(at: vec2f) -> f32 {
    return length(at / vec2f(SIZE) * 2.0 - 1.0);
}

fn noise(at: vec2u) -> f32 {
    var bits = at.x * 0x9e3779b1u + at.y * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
    return f32(bits >> 8u) / 16777216.0;
}

@compute @workgroup_size(8, 8)
fn seed(@builtin(global_invocation_id) id: vec3u) {
    let sown = noise(id.xy / 4u) < 0.05;
    after[id.y * u32(SIZE.x) + id.x] = select(vec2f(1.0, 0.0), vec2f(0.4, 0.5), sown);
}

@compute @workgroup_size(8, 8)
fn grow(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    let here = cell(at);
    let around = cell(at + vec2i(1, 0)) + cell(at - vec2i(1, 0))
               + cell(at + vec2i(0, 1)) + cell(at - vec2i(0, 1));

    // Outwards the rates pass from a net through a maze to spots, and then nothing lives.
    let feed = 0.037;
    let kill = 0.0588 + 0.0068 * pow(radius(vec2f(at)), 1.6);
    let eaten = here.x * here.y * here.y;
    let reaction = vec2f(feed * (1.0 - here.x) - eaten, eaten - (feed + kill) * here.y);
    after[at.y * SIZE.x + at.x] = here + 1.25 * (vec2f(0.16, 0.08) * (around - 4.0 * here) + reaction);
}

// A quadratic B-spline through the cells, whose slope is smooth enough to light.
fn height(at: vec2f) -> f32 {
    let nearest = floor(at);
    let offset = at - nearest - 0.5;
    var weights = array(0.5 * (0.5 - offset) * (0.5 - offset), 0.75 - offset * offset,
                        0.5 * (0.5 + offset) * (0.5 + offset));
    var sum = 0.0;
    for (var i = 0; i < 9; i++) {
        let place = vec2i(i % 3, i / 3);
        sum += weights[place.x].x * weights[place.y].y * cell(vec2i(nearest) + place - 1).y;
    }
    return sum;
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = pixel.xy / ZOOM;
    let level = height(at);
    let slope = vec2f(height(at + vec2f(0.25, 0.0)), height(at + vec2f(0.0, 0.25))) - level;
    let normal = normalize(vec3f(-slope * 45.0, 1.0));
    let light = normalize(vec3f(-0.5, -0.6, 0.65));
    let gleam = pow(max(dot(normal, normalize(light + vec3f(0.0, 0.0, 1.0))), 0.0), 50.0);

    let outwards = radius(at);
    var tint = mix(vec3f(1.0, 0.52, 0.1), vec3f(0.9, 0.07, 0.16), smoothstep(0.05, 0.5, outwards));
    tint = mix(tint, vec3f(0.25, 0.05, 0.55), smoothstep(0.45, 0.8, outwards));
    tint = mix(tint, vec3f(0.01, 0.42, 0.6), smoothstep(0.72, 1.0, outwards));

    let coral = tint * (0.12 + 0.95 * max(dot(normal, light), 0.0)) + 0.4 * gleam;
    let water = vec3f(0.002, 0.004, 0.012) + tint * level * 0.3;
    return vec4f(mix(water, coral, smoothstep(0.15, 0.21, level)), 1.0);
}
