// A material. For each map, draw/source.c adds a function such as base_color_texel(uvs).

const MASK = 1u;
const BLEND = 2u;

struct Map {
    u: vec3f,
    present: u32,
    v: vec3f,
    uv_set: u32,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    reflectance: vec3f, // Of the dielectric, head-on.
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    glossiness: u32,
    absorption: vec3f, // Halvings of the light in a unit of length.
    transmission: f32,
    thickness: f32,
    inverse_ior: f32,
    maps: array<Map, 14>, // As formats/look.h numbers them.
}

@group(1) @binding(0) var<uniform> material: Material;

fn uv_of(map: Map, uvs: vec4f) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, map.uv_set == 1), 1);
    return vec2f(dot(map.u, uv), dot(map.v, uv));
}

fn texel(map: Map, image: texture_2d<f32>, filtering: sampler, uvs: vec4f) -> vec4f {
    if map.present == 0 {
        return vec4f(1);
    }
    return textureSample(image, filtering, uv_of(map, uvs));
}

fn base_color(in: Fragment) -> vec4f {
    return material.base_color * in.color * base_color_texel(in.uvs);
}

// What lets most of the light through casts no shadow.
@fragment
fn cut_out(in: Fragment) {
    var open = ALPHA_MODE == MASK && base_color(in).a < material.alpha_cutoff;
    if TRANSMISSION {
        let metallic = material.metallic * metallic_roughness_texel(in.uvs).b;
        open |= material.transmission * transmission_texel(in.uvs).r * (1 - metallic) > 0.5;
    }
    if open {
        discard;
    }
}
