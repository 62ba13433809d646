// Follows the source that defines `shade`. Names that start with ul_ are not for that source.

struct Fragment {
    color: vec4f, // The frame here, tinted, with straight alpha.
    tint: vec4f,
    uv: vec2f, // From 0, 0 at the frame's top left to 1, 1.
    position: vec2f, // In the pixels of the surface or target.
    frame: u32,
}

struct Layer {
    params: array<vec4f, 4>,
    ul_axes: vec4f,
    ul_origin: vec2f,
    target_size: vec2f,
    ul_atlas_scale: vec2f, // Below 1 if the atlas has shrunk for a weaker adapter.
    time: f32,
    ul_opacity: f32,
    ul_flags: u32,
}

const ul_atlas_premultiplied = 1u;
const ul_atlas_linear = 2u;
const ul_target_linear = 4u;
const ul_rotated_frame = 0x40000000u;

@group(0) @binding(0) var<uniform> layer: Layer;
@group(0) @binding(1) var ul_atlas: texture_2d<f32>;
@group(0) @binding(2) var ul_sampler: sampler;
@group(0) @binding(3) var texture0: texture_2d<f32>;
@group(0) @binding(4) var sampler0: sampler;
@group(0) @binding(5) var texture1: texture_2d<f32>;
@group(0) @binding(6) var sampler1: sampler;
@group(0) @binding(7) var texture2: texture_2d<f32>;
@group(0) @binding(8) var sampler2: sampler;
@group(0) @binding(9) var texture3: texture_2d<f32>;
@group(0) @binding(10) var sampler3: sampler;

struct ul_Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) region: vec4f,
    @location(2) @interpolate(flat) tint: vec4f,
    @location(3) @interpolate(flat) frame: u32,
}

@vertex
fn ul_place(@builtin(vertex_index) index: u32, @location(0) anchor: vec3f, @location(1) quad: vec4f,
            @location(2) region: vec4u, @location(3) tint: vec4f,
            @location(4) frame: u32) -> ul_Corner {
    let uv = vec2f(vec2u(index & 1, index >> 1));
    let offset = quad.xy + quad.zw * uv;
    let turn = vec2f(cos(anchor.z), sin(anchor.z));
    let in_layer = anchor.xy + turn * offset.x + vec2f(-turn.y, turn.x) * offset.y;
    let pixel = layer.ul_origin + layer.ul_axes.xy * in_layer.x + layer.ul_axes.zw * in_layer.y;
    let clip = (pixel / layer.target_size - 0.5) * vec2f(2, -2);
    return ul_Corner(vec4f(clip, 0, 1), uv, vec4f(region) * layer.ul_atlas_scale.xyxy, tint.abgr, frame);
}

var<private> ul_corner: ul_Corner;
var<private> ul_texels_dx: vec2f;
var<private> ul_texels_dy: vec2f;

fn ul_texel_at(uv: vec2f) -> vec2f {
    let turned = select(uv, vec2f(1 - uv.y, uv.x), (ul_corner.frame & ul_rotated_frame) != 0);
    return ul_corner.region.xy + turned * ul_corner.region.zw;
}

// The four texels around `at`, filtered after multiplying each by its alpha.
fn ul_weighted(at: vec2f) -> vec4f {
    let first = vec2i(at - 0.5);
    let share = fract(at - 0.5);
    let last = vec2i(textureDimensions(ul_atlas)) - 1;
    var sum = vec4f(0);
    for (var i = 0; i < 4; i++) {
        let corner = vec2i(i & 1, i >> 1);
        let texel = textureLoad(ul_atlas, min(first + corner, last), 0);
        let weight = select(1 - share, share, corner == vec2i(1));
        sum += vec4f(texel.rgb, 1) * (texel.a * weight.x * weight.y);
    }
    return sum;
}

// The frame at `uv`, untinted. It never reaches into the frames next to it.
fn frame_color(uv: vec2f) -> vec4f {
    let region = ul_corner.region;
    // In a shrunk atlas a texel at the edge may be shared, and a tiny frame may own none.
    let middle = region.xy + region.zw / 2;
    let at = clamp(ul_texel_at(uv), min(ceil(region.xy) + 0.5, middle),
                   max(floor(region.xy + region.zw) - 0.5, middle));
    let size = vec2f(textureDimensions(ul_atlas));
    let texel = textureSampleGrad(ul_atlas, ul_sampler, at / size, ul_texels_dx / size,
                                  ul_texels_dy / size);
    let footprint = max(length(ul_texels_dx), length(ul_texels_dy));
    let first_level = footprint < 2 || textureNumLevels(ul_atlas) == 1;
    var color = texel.rgb;
    if (layer.ul_flags & ul_atlas_premultiplied) != 0 {
        color /= max(texel.a, 1.0 / 1024);
    } else if first_level && abs(texel.a - textureLoad(ul_atlas, vec2i(at), 0).a) > 1.0 / 512 {
        // The sampler has mixed in the colour of more transparent texels, which makes a fringe.
        let weighted = ul_weighted(at);
        color = select(color, weighted.rgb / weighted.a, weighted.a > 0);
    }
    if (layer.ul_flags & ul_atlas_linear) != 0 {
        color = select(1.055 * pow(color, vec3f(1 / 2.4)) - 0.055, 12.92 * color,
                       color <= vec3f(0.0031308));
    }
    return vec4f(color, texel.a);
}

@fragment
fn ul_color(corner: ul_Corner) -> @location(0) vec4f {
    ul_corner = corner;
    let at = ul_texel_at(corner.uv);
    ul_texels_dx = dpdx(at);
    ul_texels_dy = dpdy(at);
    let shaded = shade(Fragment(frame_color(corner.uv) * corner.tint, corner.tint, corner.uv,
                                corner.position.xy, corner.frame & ~ul_rotated_frame));
    var color = shaded.rgb;
    if (layer.ul_flags & ul_target_linear) != 0 {
        color = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92,
                       color <= vec3f(0.04045));
    }
    return vec4f(color, 1) * (saturate(shaded.a) * layer.ul_opacity);
}
