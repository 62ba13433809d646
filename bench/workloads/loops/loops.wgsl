@group(0) @binding(0) var<storage, read_write> state: array<u32>;
@group(0) @binding(1) var<storage, read> input: array<u32>;
@group(0) @binding(2) var picture: texture_2d<f32>;
// As inference engines declare them: read_write, though nothing stores to them.
@group(0) @binding(3) var<storage, read_write> weights: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> cache: array<u32>;
@group(0) @binding(5) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(6) var layers: texture_2d_array<f32>;
@group(0) @binding(7) var<uniform> place: vec4u;
@group(0) @binding(8) var<storage, read> constants: array<vec4u>;

const WIDTH = 4096u; // Of a layer of the network.

fn mix_word(word: u32) -> u32 {
    let mixed = (word + 0x9e3779b9u) * 0x2c1b3c6du;
    return mixed ^ (mixed >> 15u);
}

@compute @workgroup_size(256) fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&state) {
        state[id.x] = mix_word(state[id.x] + id.x);
    }
}

@compute @workgroup_size(256) fn add_input(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&state) {
        state[id.x] = mix_word(state[id.x] + input[id.x]);
    }
}

@compute @workgroup_size(256) fn add_picture(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    let step = max(1u, size.x * size.y / arrayLength(&state));
    if id.x < arrayLength(&state) {
        let at = vec2u(id.x * step % size.x, id.x * step / size.x);
        state[id.x] = mix_word(state[id.x] + pack4x8unorm(textureLoad(picture, at, 0)));
    }
}

// The order of the list differs from run to run; how long it is does not.
@compute @workgroup_size(256) fn select_some(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&state) {
        state[id.x] = mix_word(state[id.x] + id.x);
        if (state[id.x] & 1u) == 0u {
            cache[atomicAdd(&count, 1u)] = id.x;
        }
    }
}

@compute @workgroup_size(256) fn apply_constants(@builtin(global_invocation_id) id: vec3u) {
    var sum = vec4u(state[id.x]);
    for (var i = id.x; i < arrayLength(&constants); i += WIDTH * 16u) {
        sum += constants[i];
    }
    state[id.x] = mix_word(dot(sum, vec4u(1u, 3u, 5u, 7u)));
}

// place.x is the token, and each dispatch has a quarter of a layer's weights bound.
@compute @workgroup_size(256) fn apply_weights(@builtin(global_invocation_id) id: vec3u) {
    var sum = vec4u(state[id.x]);
    for (var i = id.x; i < arrayLength(&weights); i += WIDTH * 16u) {
        sum += weights[i];
    }
    state[id.x] = mix_word(dot(sum, vec4u(1u, 3u, 5u, 7u)));
    if id.x < WIDTH / 4u {
        let at = (place.x * WIDTH / 4u + id.x) % arrayLength(&cache);
        state[id.x] += cache[at];
        cache[at] = state[id.x];
    }
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) layer: u32,
}

@vertex fn place_mesh(@builtin(vertex_index) corner: u32) -> Corner {
    let cell = vec2f(vec2u(place.x % 128u + (corner & 1u), place.x / 128u % 128u + (corner >> 1u)));
    return Corner(vec4f(cell / 64.0 - 1.0, 0.0, 1.0), place.x);
}

@fragment fn shade_mesh(corner: Corner) -> @location(0) vec4f {
    return textureLoad(layers, vec2u(0u), corner.layer % textureNumLayers(layers), 0);
}

@fragment fn shade_picture(corner: Corner) -> @location(0) vec4f {
    return textureLoad(picture, vec2u(0u), 0);
}
