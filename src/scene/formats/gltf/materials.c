/* Samplers, textures and materials. */
#include <math.h>

#include "scene/formats/gltf/document.h"

enum {
    NEAREST = 9728,
    LINEAR,
    NEAREST_MIPMAP_NEAREST = 9984,
    LINEAR_MIPMAP_NEAREST,
    NEAREST_MIPMAP_LINEAR,
    LINEAR_MIPMAP_LINEAR,
    REPEAT = 10497,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648
};

static WGPUAddressMode read_wrap(ul_reader *reader, const json_t *sampler, const char *key)
{
    const uint32_t wrap = ul_json_whole(reader, sampler, key, REPEAT);
    switch (wrap) {
    case REPEAT:
        return WGPUAddressMode_Repeat;
    case CLAMP_TO_EDGE:
        return WGPUAddressMode_ClampToEdge;
    case MIRRORED_REPEAT:
        return WGPUAddressMode_MirrorRepeat;
    default:
        ul_refuse(reader, "\"%s\" cannot be %u", key, wrap);
    }
}

static unlost_sampler_desc read_sampler(ul_reader *reader, const json_t *sampler)
{
    const uint32_t mag = ul_json_whole(reader, sampler, "magFilter", LINEAR);
    const uint32_t min = ul_json_whole(reader, sampler, "minFilter", LINEAR_MIPMAP_LINEAR);
    const bool no_mipmaps = min == NEAREST || min == LINEAR;
    if (mag != NEAREST && mag != LINEAR)
        ul_refuse(reader, "\"magFilter\" cannot be %u", mag);
    if (!no_mipmaps && (min < NEAREST_MIPMAP_NEAREST || min > LINEAR_MIPMAP_LINEAR))
        ul_refuse(reader, "\"minFilter\" cannot be %u", min);

    /* Of the filters' numbers, the odd ones are linear within a level. */
    return (unlost_sampler_desc){
        .address_u = read_wrap(reader, sampler, "wrapS"),
        .address_v = read_wrap(reader, sampler, "wrapT"),
        .mag_filter = mag % 2 ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest,
        .min_filter = min % 2 ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest,
        .mipmap_filter = min >= NEAREST_MIPMAP_LINEAR ? WGPUMipmapFilterMode_Linear
                                                      : WGPUMipmapFilterMode_Nearest,
        .no_mipmaps = no_mipmaps};
}

static void read_textures(ul_document *document)
{
    ul_reader *reader = document->reader;
    ul_gltf *gltf = document->gltf;
    uint32_t sampler_count;
    const json_t *samplers = ul_gltf_list(document, "samplers", &sampler_count);
    const json_t *list = ul_gltf_list(document, "textures", &gltf->texture_count);
    gltf->textures = UL_TAKE(reader, ul_gltf_texture, gltf->texture_count);
    for (uint32_t i = 0; i < gltf->texture_count; i++) {
        const json_t *texture = ul_json_enter(reader, list, "textures", i);
        const json_t *webp = ul_gltf_extension(reader, texture, "EXT_texture_webp");
        gltf->textures[i].image = ul_json_index(
            reader, json_object_get(webp, "source") ? webp : texture, "source", gltf->image_count);
        const uint32_t sampler = ul_json_index(reader, texture, "sampler", sampler_count);
        gltf->textures[i].sampler = read_sampler(
            reader,
            sampler == UL_NONE ? NULL : ul_json_enter(reader, samplers, "samplers", sampler));
    }
}

/* Returns the member, which may be absent. */
static const json_t *read_map(ul_document *document, const json_t *object, const char *key,
                              ul_gltf_material *material, int slot)
{
    ul_reader *reader = document->reader;
    const json_t *info = ul_json_object(reader, object, key);
    if (!info)
        return NULL;

    const json_t *transform = ul_gltf_extension(reader, info, "KHR_texture_transform");
    unlost_material_map *map = ul_map_of(&material->look, slot);
    *map = (unlost_material_map){.rotation = ul_json_float(reader, transform, "rotation", 0),
                                 .scale = {1, 1}};
    ul_json_floats(reader, transform, "offset", map->offset, 2);
    ul_json_floats(reader, transform, "scale", map->scale, 2);
    map->uv_set =
        ul_json_whole(reader, transform, "texCoord", ul_json_whole(reader, info, "texCoord", 0));
    if (map->uv_set > 1) {
        ul_gltf_ignore(document, "maps on TEXCOORD_2 and up");
        map->uv_set = 0;
        return NULL;
    }

    const uint32_t texture = ul_json_as_index(reader, json_object_get(info, "index"), "index",
                                              document->gltf->texture_count);
    const uint32_t image = document->gltf->textures[texture].image;
    if (image != UL_NONE) {
        ul_gltf_image(document, image);
        material->textures[slot] = texture;
    }
    return info;
}

static void read_specular(ul_document *document, const json_t *object, ul_gltf_material *material)
{
    ul_reader *reader = document->reader;
    unlost_material_layers *layers = &material->look.layers;
    const json_t *refraction = ul_gltf_extension(reader, object, "KHR_materials_ior");
    layers->ior = ul_json_float(reader, refraction, "ior", 1.5f);
    layers->ior = layers->ior == 0 ? INFINITY : fmaxf(layers->ior, 1);

    const json_t *specular = ul_gltf_extension(reader, object, "KHR_materials_specular");
    layers->specular = (unlost_specular){
        .strength = ul_json_float(reader, specular, "specularFactor", 1), .color = {1, 1, 1}};
    ul_json_floats(reader, specular, "specularColorFactor", layers->specular.color, 3);
    read_map(document, specular, "specularTexture", material, UL_SPECULAR_MAP);
    read_map(document, specular, "specularColorTexture", material, UL_SPECULAR_COLOR_MAP);
}

static void read_metallic_roughness(ul_document *document, const json_t *pbr,
                                    ul_gltf_material *material)
{
    ul_reader *reader = document->reader;
    unlost_material_desc *desc = &material->look.core;
    desc->metallic = ul_json_float(reader, pbr, "metallicFactor", 1);
    desc->roughness = ul_json_float(reader, pbr, "roughnessFactor", 1);
    ul_json_floats(reader, pbr, "baseColorFactor", desc->base_color, 4);
    read_map(document, pbr, "baseColorTexture", material, UNLOST_BASE_COLOR_MAP);
    read_map(document, pbr, "metallicRoughnessTexture", material, UNLOST_METALLIC_ROUGHNESS_MAP);
}

/* As a dielectric whose reflectance is its specular colour, which KHR_materials_specular advises.
 */
static void read_specular_glossiness(ul_document *document, const json_t *pbr,
                                     ul_gltf_material *material)
{
    ul_reader *reader = document->reader;
    unlost_material_desc *desc = &material->look.core;
    unlost_material_layers *layers = &material->look.layers;
    layers->ior = INFINITY;
    desc->roughness = 1 - ul_json_float(reader, pbr, "glossinessFactor", 1);
    layers->specular = (unlost_specular){.strength = 1, .color = {1, 1, 1}, .glossiness = true};
    ul_json_floats(reader, pbr, "diffuseFactor", desc->base_color, 4);
    ul_json_floats(reader, pbr, "specularFactor", layers->specular.color, 3);
    read_map(document, pbr, "diffuseTexture", material, UNLOST_BASE_COLOR_MAP);
    read_map(document, pbr, "specularGlossinessTexture", material, UL_SPECULAR_COLOR_MAP);
}

static void read_layers(ul_document *document, const json_t *object, ul_gltf_material *material)
{
    ul_reader *reader = document->reader;
    unlost_material_layers *layers = &material->look.layers;
    const json_t *sheen = ul_gltf_extension(reader, object, "KHR_materials_sheen");
    ul_json_floats(reader, sheen, "sheenColorFactor", layers->sheen.color, 3);
    layers->sheen.roughness = ul_json_float(reader, sheen, "sheenRoughnessFactor", 0);
    read_map(document, sheen, "sheenColorTexture", material, UL_SHEEN_COLOR_MAP);
    read_map(document, sheen, "sheenRoughnessTexture", material, UL_SHEEN_ROUGHNESS_MAP);

    const json_t *coat = ul_gltf_extension(reader, object, "KHR_materials_clearcoat");
    layers->clearcoat.strength = ul_json_float(reader, coat, "clearcoatFactor", 0);
    layers->clearcoat.roughness = ul_json_float(reader, coat, "clearcoatRoughnessFactor", 0);
    read_map(document, coat, "clearcoatTexture", material, UL_CLEARCOAT_MAP);
    read_map(document, coat, "clearcoatRoughnessTexture", material, UL_CLEARCOAT_ROUGHNESS_MAP);
    const json_t *normal =
        read_map(document, coat, "clearcoatNormalTexture", material, UL_CLEARCOAT_NORMAL_MAP);
    layers->clearcoat.normal_scale = ul_json_float(reader, normal, "scale", 1);
}

static void read_transmission(ul_document *document, const json_t *object,
                              ul_gltf_material *material)
{
    ul_reader *reader = document->reader;
    const json_t *surface = ul_gltf_extension(reader, object, "KHR_materials_transmission");
    const json_t *volume = ul_gltf_extension(reader, object, "KHR_materials_volume");
    unlost_transmission *out = &material->look.layers.transmission;
    *out = (unlost_transmission){
        .strength = ul_json_float(reader, surface, "transmissionFactor", 0),
        .thickness = ul_json_float(reader, volume, "thicknessFactor", 0),
        .attenuation_distance = ul_json_float(reader, volume, "attenuationDistance", 0),
        .attenuation_color = {1, 1, 1}};
    ul_json_floats(reader, volume, "attenuationColor", out->attenuation_color, 3);
    read_map(document, surface, "transmissionTexture", material, UL_TRANSMISSION_MAP);
    read_map(document, volume, "thicknessTexture", material, UL_THICKNESS_MAP);
}

static void read_material(ul_document *document, const json_t *object, ul_gltf_material *material)
{
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND", NULL};

    ul_reader *reader = document->reader;
    for (int slot = 0; slot < UL_ALL_MAPS; slot++)
        material->textures[slot] = UL_NONE;
    material->look.layers.literal = true;
    unlost_material_desc *desc = &material->look.core;
    *desc = (unlost_material_desc){
        .literal = true,
        .base_color = {1, 1, 1, 1},
        .alpha_mode = ul_json_choice(reader, object, "alphaMode", alpha_modes, 0),
        .alpha_cutoff = ul_json_float(reader, object, "alphaCutoff", 0.5f),
        .double_sided = ul_json_flag(reader, object, "doubleSided")};
    if (ul_gltf_extension(reader, object, "KHR_materials_unlit"))
        desc->shading = UNLOST_SHADING_UNLIT;

    const json_t *glossy = ul_gltf_extension(reader, object, "KHR_materials_pbrSpecularGlossiness");
    if (glossy) {
        read_specular_glossiness(document, glossy, material);
    } else {
        read_metallic_roughness(document, ul_json_object(reader, object, "pbrMetallicRoughness"),
                                material);
        read_specular(document, object, material);
    }
    read_layers(document, object, material);
    read_transmission(document, object, material);

    const json_t *glow = ul_gltf_extension(reader, object, "KHR_materials_emissive_strength");
    ul_json_floats(reader, object, "emissiveFactor", desc->emissive, 3);
    for (int i = 0; i < 3; i++)
        desc->emissive[i] *= ul_json_float(reader, glow, "emissiveStrength", 1);
    read_map(document, object, "emissiveTexture", material, UNLOST_EMISSIVE_MAP);
    const json_t *normal = read_map(document, object, "normalTexture", material, UNLOST_NORMAL_MAP);
    const json_t *occlusion =
        read_map(document, object, "occlusionTexture", material, UNLOST_OCCLUSION_MAP);
    desc->normal_scale = ul_json_float(reader, normal, "scale", 1);
    desc->occlusion_strength = ul_json_float(reader, occlusion, "strength", 1);
}

void ul_gltf_read_materials(ul_document *document)
{
    read_textures(document);

    /* One more follows the file's own: the default, for primitives that name none. */
    ul_gltf *gltf = document->gltf;
    uint32_t count;
    const json_t *list = ul_gltf_list(document, "materials", &count);
    gltf->material_count = count + 1;
    gltf->materials = UL_TAKE(document->reader, ul_gltf_material, gltf->material_count);
    for (uint32_t i = 0; i < count; i++)
        read_material(document, ul_json_enter(document->reader, list, "materials", i),
                      &gltf->materials[i]);
    read_material(document, NULL, &gltf->materials[count]);
}
