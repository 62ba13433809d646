#include "scene/resources/material.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/support/gpu.h"
#include "scene/support/host.h"
#include "scene/support/space.h"

/* Material, in material.wgsl. */
typedef struct material_uniforms {
    float base_color[4];
    float emissive[3], alpha_cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    float reflectance[3], specular;
    float sheen_color[3], sheen_roughness;
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    uint32_t glossiness;
    float absorption[3], transmission;
    float thickness, inverse_ior, padding[2];
    struct {
        float u[3];
        uint32_t present;
        float v[3];
        uint32_t uv_set;
    } maps[UL_ALL_MAPS];
} material_uniforms;

_Static_assert(UL_ALL_MAPS == 14, "material.wgsl has this number too");

static unlost_status check(const unlost_engine *engine, const ul_look *look, unlost_error *error)
{
    static const char *const names[UL_ALL_MAPS] = {"maps[0]",
                                                   "maps[1]",
                                                   "maps[2]",
                                                   "maps[3]",
                                                   "maps[4]",
                                                   "specular.map",
                                                   "specular.color_map",
                                                   "sheen.color_map",
                                                   "sheen.roughness_map",
                                                   "clearcoat.map",
                                                   "clearcoat.roughness_map",
                                                   "clearcoat.normal_map",
                                                   "transmission.map",
                                                   "transmission.thickness_map"};

    const unlost_status invalid = UNLOST_ERROR_INVALID_ARGUMENT;
    if ((unsigned)look->core.shading > UNLOST_SHADING_SHADOW_ONLY)
        return unlost_fail(error, invalid, "there is no shading %u", look->core.shading);
    if ((unsigned)look->core.alpha_mode > UNLOST_ALPHA_BLEND)
        return unlost_fail(error, invalid, "there is no alpha_mode %u", look->core.alpha_mode);
    if (!(look->layers.ior >= 1))
        return unlost_fail(error, invalid, "ior is %g, but must be at least 1", look->layers.ior);
    for (int slot = 0; slot < UL_ALL_MAPS; slot++) {
        const unlost_material_map *map = ul_map_of(look, slot);
        if (map->uv_set > 1)
            return unlost_fail(error, invalid, "%s.uv_set is %u, not 0 or 1", names[slot],
                               map->uv_set);
        if (map->texture && unlost_texture_get_info(map->texture).engine != engine)
            return unlost_fail(error, invalid, "%s.texture is another engine's", names[slot]);
    }
    return UNLOST_OK;
}

static void fill_defaults(ul_look *look)
{
    unlost_material_desc *core = &look->core;
    if (!core->literal) {
        if (ul_all_zero(core->base_color, 4))
            for (int i = core->shading == UNLOST_SHADING_SHADOW_ONLY ? 3 : 0; i < 4; i++)
                core->base_color[i] = 1;
        core->normal_scale = ul_or(core->normal_scale, 1);
        core->occlusion_strength = ul_or(core->occlusion_strength, 1);
        core->alpha_cutoff = ul_or(core->alpha_cutoff, 0.5f);
    }
    unlost_material_layers *layers = &look->layers;
    if (!layers->literal) {
        layers->ior = ul_or(layers->ior, 1.5f);
        layers->specular.strength = ul_or(layers->specular.strength, 1);
        if (ul_all_zero(layers->specular.color, 3))
            memcpy(layers->specular.color, (float[]){1, 1, 1}, sizeof layers->specular.color);
        layers->clearcoat.normal_scale = ul_or(layers->clearcoat.normal_scale, 1);
    }
    for (int slot = 0; slot < UL_ALL_MAPS; slot++) {
        float *scale = ul_map_of(look, slot)->scale;
        if (!(slot < UNLOST_MAP_SLOTS ? core->literal : layers->literal) && ul_all_zero(scale, 2))
            scale[0] = scale[1] = 1;
    }
}

static void pack_layers(const unlost_material_layers *desc, material_uniforms *out)
{
    const unlost_specular *specular = &desc->specular;
    const unlost_transmission *transmission = &desc->transmission;
    out->inverse_ior = 1 / desc->ior;
    const float amplitude = (1 - out->inverse_ior) / (1 + out->inverse_ior);
    for (int i = 0; i < 3; i++) {
        out->reflectance[i] = amplitude * amplitude * fmaxf(specular->color[i], 0);
        out->sheen_color[i] = desc->sheen.color[i];
        /* Finite, so that a thickness of 0 absorbs nothing. */
        const float halvings = -log2f(fminf(fmaxf(transmission->attenuation_color[i], 1e-30f), 1));
        if (transmission->attenuation_distance > 0)
            out->absorption[i] = fminf(halvings / transmission->attenuation_distance, 1e30f);
    }
    out->specular = specular->strength;
    out->glossiness = specular->glossiness;
    out->sheen_roughness = desc->sheen.roughness;
    out->clearcoat = desc->clearcoat.strength;
    out->clearcoat_roughness = desc->clearcoat.roughness;
    out->clearcoat_normal_scale = desc->clearcoat.normal_scale;
    out->transmission = transmission->strength;
    out->thickness = fmaxf(transmission->thickness, 0);
}

static material_uniforms pack(const ul_look *look)
{
    const unlost_material_desc *desc = &look->core;
    material_uniforms out = {.alpha_cutoff = desc->alpha_cutoff,
                             .metallic = desc->metallic,
                             .roughness = desc->roughness,
                             .normal_scale = desc->normal_scale,
                             .occlusion_strength = desc->occlusion_strength};
    memcpy(out.base_color, desc->base_color, sizeof out.base_color);
    memcpy(out.emissive, desc->emissive, sizeof out.emissive);
    pack_layers(&look->layers, &out);
    for (int slot = 0; slot < UL_ALL_MAPS; slot++) {
        const unlost_material_map *map = ul_map_of(look, slot);
        const float c = cosf(map->rotation), s = sinf(map->rotation);
        const float u[] = {c * map->scale[0], s * map->scale[1], map->offset[0]};
        const float v[] = {-s * map->scale[0], c * map->scale[1], map->offset[1]};
        memcpy(out.maps[slot].u, u, sizeof u);
        memcpy(out.maps[slot].v, v, sizeof v);
        out.maps[slot].present = map->texture != NULL;
        out.maps[slot].uv_set = map->uv_set;
    }
    return out;
}

static void drop_group(void *userdata)
{
    unlost_material *material = userdata;
    UL_RELEASE(BindGroup, material->group);
    material->serial = ul_next_serial();
}

/* Moves the references and the watches to the textures of `fresh`: all, or on failure none. */
static bool take_maps(unlost_material *material, const ul_look *fresh, unlost_error *error)
{
    unlost_texture_watch *watches[UL_ALL_MAPS] = {0};
    for (int slot = 0; slot < UL_ALL_MAPS; slot++) {
        unlost_texture *texture = ul_map_of(fresh, slot)->texture;
        if (texture &&
            !(watches[slot] = unlost_texture_watch_create(texture, drop_group, material, error))) {
            while (slot--)
                unlost_texture_watch_destroy(watches[slot]);
            return false;
        }
    }
    for (int slot = 0; slot < UL_ALL_MAPS; slot++)
        if (unlost_texture_acquire(ul_map_of(fresh, slot)->texture) !=
            ul_map_of(&material->look, slot)->texture)
            drop_group(material);
    for (int slot = 0; slot < UL_ALL_MAPS; slot++) {
        unlost_texture_watch_destroy(material->watches[slot]);
        unlost_texture_release(ul_map_of(&material->look, slot)->texture);
        material->watches[slot] = watches[slot];
    }
    return true;
}

static unlost_status set_look(unlost_material *material, ul_look fresh, unlost_error *error)
{
    fill_defaults(&fresh);
    const unlost_status status = check(material->engine, &fresh, error);
    if (status != UNLOST_OK)
        return status;
    ul_material_form form;
    if (!ul_form_of(&fresh, &form))
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "a material has at most %d maps",
                           UNLOST_MAX_MAPS);

    if (!take_maps(material, &fresh, error))
        return UNLOST_ERROR_OUT_OF_MEMORY;
    if (memcmp(&form, &material->form, sizeof form) != 0)
        drop_group(material);
    material->look = fresh;
    material->form = form;
    material->serial = ul_next_serial();

    const material_uniforms uniforms = pack(&fresh);
    wgpuQueueWriteBuffer(unlost_engine_queue(material->engine), material->uniforms, 0, &uniforms,
                         sizeof uniforms);
    return UNLOST_OK;
}

unlost_status unlost_material_update(unlost_material *material, const unlost_material_desc *desc,
                                     unlost_error *error)
{
    return set_look(material,
                    (ul_look){desc ? *desc : (unlost_material_desc){0}, material->look.layers},
                    error);
}

unlost_status unlost_material_set_layers(unlost_material *material,
                                         const unlost_material_layers *layers, unlost_error *error)
{
    return set_look(material,
                    (ul_look){material->look.core, layers ? *layers : (unlost_material_layers){0}},
                    error);
}

unlost_material *ul_material_create(unlost_engine *engine, const ul_look *look, unlost_error *error)
{
    unlost_material *material = ul_allocate(1, sizeof *material, error);
    if (!material)
        return NULL;
    material->engine = engine;
    material->references = 1;
    material->uniforms = ul_scene_buffer(engine, "material", WGPUBufferUsage_Uniform,
                                         sizeof(material_uniforms), NULL, error);
    if (!material->uniforms || set_look(material, *look, error) != UNLOST_OK) {
        unlost_material_release(material);
        return NULL;
    }
    return material;
}

unlost_material *unlost_material_create(unlost_engine *engine, const unlost_material_desc *desc,
                                        unlost_error *error)
{
    return ul_material_create(engine, &(ul_look){.core = desc ? *desc : (unlost_material_desc){0}},
                              error);
}

unlost_material *unlost_material_acquire(unlost_material *material)
{
    if (material)
        material->references++;
    return material;
}

void unlost_material_release(unlost_material *material)
{
    if (!material || --material->references)
        return;
    UL_RELEASE(BindGroup, material->group);
    unlost_texture_release(material->filler);
    take_maps(material, &(ul_look){0}, NULL);
    unlost_kind_release_buffer(material->engine, material->uniforms);
    free(material);
}

WGPUBindGroupLayout ul_material_layout(WGPUDevice device, bool wide)
{
    WGPUBindGroupLayoutEntry slots[1 + 2 * UNLOST_MAX_MAPS] = {
        ul_buffer_slot(WGPUBufferBindingType_Uniform, false)};
    for (int unit = 0; unit < UNLOST_MAX_MAPS; unit++) {
        slots[1 + 2 * unit] =
            ul_texture_slot(WGPUTextureSampleType_Float, WGPUTextureViewDimension_2D);
        slots[2 + 2 * unit] = ul_sampler_slot(WGPUSamplerBindingType_Filtering);
    }
    return ul_group_layout(device, slots, 1 + 2 * (size_t)ul_unit_count(wide));
}

WGPUBindGroup ul_material_group(unlost_material *material, WGPUBindGroupLayout layout,
                                unlost_texture *filler)
{
    if (material->group)
        return material->group;
    if (!material->filler)
        material->filler = unlost_texture_acquire(filler);

    const unlost_texture *bound[UNLOST_MAX_MAPS] = {0};
    for (int slot = 0; slot < UL_ALL_MAPS; slot++)
        if (ul_unit_of(&material->form, slot) >= 0)
            bound[ul_unit_of(&material->form, slot)] = ul_map_of(&material->look, slot)->texture;
    WGPUBindGroupEntry entries[1 + 2 * UNLOST_MAX_MAPS] = {{.buffer = material->uniforms}};
    for (int unit = 0; unit < UNLOST_MAX_MAPS; unit++) {
        const unlost_texture_info info =
            unlost_texture_get_info(bound[unit] ? bound[unit] : material->filler);
        entries[1 + 2 * unit].textureView = info.view;
        entries[2 + 2 * unit].sampler = info.sampler;
    }
    material->group = ul_group(unlost_engine_device(material->engine), layout, entries,
                               1 + 2 * (size_t)ul_unit_count(material->form.wide));
    return material->group;
}

bool ul_material_blends(const unlost_material *material)
{
    return material->look.core.alpha_mode == UNLOST_ALPHA_BLEND ||
           material->look.core.shading == UNLOST_SHADING_SHADOW_ONLY;
}

bool ul_material_transmits(const unlost_material *material)
{
    return material->form.layers & UL_TRANSMISSION;
}

bool ul_material_has_clear_patches(const unlost_material *material)
{
    const ul_look *look = &material->look;
    return ul_material_transmits(material) &&
           (look->layers.transmission.map.texture ||
            (look->core.metallic > 0 && look->core.maps[UNLOST_METALLIC_ROUGHNESS_MAP].texture));
}

bool ul_material_casts_shadow(const unlost_material *material)
{
    const ul_look *look = &material->look;
    const bool clear = ul_material_transmits(material) &&
                       !ul_material_has_clear_patches(material) &&
                       look->layers.transmission.strength * (1 - look->core.metallic) > 0.5f;
    return !ul_material_blends(material) && !clear;
}
