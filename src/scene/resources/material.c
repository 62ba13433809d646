#include "scene/resources/material.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/support/gpu.h"
#include "scene/support/host.h"
#include "scene/support/space.h"

/* Material, in mesh.wgsl. */
typedef struct material_uniforms {
    float base_color[4];
    float emissive[3], alpha_cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    struct {
        float u[3];
        uint32_t present;
        float v[3];
        uint32_t uv_set;
    } maps[UNLOST_MAP_SLOTS];
} material_uniforms;

static unlost_status check(const unlost_engine *engine, const unlost_material_desc *desc,
                           unlost_error *error)
{
    const unlost_status invalid = UNLOST_ERROR_INVALID_ARGUMENT;
    if ((unsigned)desc->shading > UNLOST_SHADING_SHADOW_ONLY)
        return unlost_fail(error, invalid, "there is no shading %u", desc->shading);
    if ((unsigned)desc->alpha_mode > UNLOST_ALPHA_BLEND)
        return unlost_fail(error, invalid, "there is no alpha_mode %u", desc->alpha_mode);
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++) {
        const unlost_material_map *map = &desc->maps[slot];
        if (map->uv_set > 1)
            return unlost_fail(error, invalid, "maps[%d].uv_set is %u, not 0 or 1", slot,
                               map->uv_set);
        if (map->texture && unlost_texture_get_info(map->texture).engine != engine)
            return unlost_fail(error, invalid, "maps[%d].texture is another engine's", slot);
    }
    return UNLOST_OK;
}

static void fill_defaults(unlost_material_desc *desc)
{
    if (ul_all_zero(desc->base_color, 4))
        for (int i = desc->shading == UNLOST_SHADING_SHADOW_ONLY ? 3 : 0; i < 4; i++)
            desc->base_color[i] = 1;
    desc->normal_scale = ul_or(desc->normal_scale, 1);
    desc->occlusion_strength = ul_or(desc->occlusion_strength, 1);
    desc->alpha_cutoff = ul_or(desc->alpha_cutoff, 0.5f);
    for (unlost_material_map *map = desc->maps; map < desc->maps + UNLOST_MAP_SLOTS; map++)
        if (ul_all_zero(map->scale, 2))
            map->scale[0] = map->scale[1] = 1;
}

static material_uniforms pack(const unlost_material_desc *desc)
{
    material_uniforms out = {.alpha_cutoff = desc->alpha_cutoff,
                             .metallic = desc->metallic,
                             .roughness = desc->roughness,
                             .normal_scale = desc->normal_scale,
                             .occlusion_strength = desc->occlusion_strength};
    memcpy(out.base_color, desc->base_color, sizeof out.base_color);
    memcpy(out.emissive, desc->emissive, sizeof out.emissive);
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++) {
        const unlost_material_map *map = &desc->maps[slot];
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

unlost_status unlost_material_update(unlost_material *material, const unlost_material_desc *desc,
                                     unlost_error *error)
{
    unlost_material_desc fresh = desc ? *desc : (unlost_material_desc){0};
    const unlost_status status = check(material->engine, &fresh, error);
    if (status != UNLOST_OK)
        return status;
    if (!fresh.literal)
        fill_defaults(&fresh);

    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++)
        if (unlost_texture_acquire(fresh.maps[slot].texture) != material->desc.maps[slot].texture)
            UL_RELEASE(BindGroup, material->group);
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++)
        unlost_texture_release(material->desc.maps[slot].texture);
    material->desc = fresh;
    material->serial = ul_next_serial();

    const material_uniforms uniforms = pack(&fresh);
    wgpuQueueWriteBuffer(unlost_engine_queue(material->engine), material->uniforms, 0, &uniforms,
                         sizeof uniforms);
    return UNLOST_OK;
}

unlost_material *unlost_material_create(unlost_engine *engine, const unlost_material_desc *desc,
                                        unlost_error *error)
{
    unlost_material *material = ul_allocate(1, sizeof *material, error);
    if (!material)
        return NULL;
    material->engine = engine;
    material->references = 1;
    material->uniforms = ul_scene_buffer(engine, "material", WGPUBufferUsage_Uniform,
                                         sizeof(material_uniforms), NULL, error);
    if (!material->uniforms || unlost_material_update(material, desc, error) != UNLOST_OK) {
        unlost_material_release(material);
        return NULL;
    }
    return material;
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
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++)
        unlost_texture_release(material->desc.maps[slot].texture);
    unlost_kind_release_buffer(material->engine, material->uniforms);
    free(material);
}

WGPUBindGroupLayout ul_material_layout(WGPUDevice device)
{
    WGPUBindGroupLayoutEntry slots[1 + 2 * UNLOST_MAP_SLOTS] = {
        ul_buffer_slot(WGPUBufferBindingType_Uniform, false)};
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++) {
        slots[1 + 2 * slot] =
            ul_texture_slot(WGPUTextureSampleType_Float, WGPUTextureViewDimension_2D);
        slots[2 + 2 * slot] = ul_sampler_slot(WGPUSamplerBindingType_Filtering);
    }
    return ul_group_layout(device, slots, UL_COUNT(slots));
}

WGPUBindGroup ul_material_group(unlost_material *material, WGPUBindGroupLayout layout,
                                unlost_texture *filler)
{
    if (material->group)
        return material->group;
    if (!material->filler)
        material->filler = unlost_texture_acquire(filler);

    WGPUBindGroupEntry entries[1 + 2 * UNLOST_MAP_SLOTS] = {{.buffer = material->uniforms}};
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++) {
        const unlost_texture *map = material->desc.maps[slot].texture;
        const unlost_texture_info info = unlost_texture_get_info(map ? map : material->filler);
        entries[1 + 2 * slot].textureView = info.view;
        entries[2 + 2 * slot].sampler = info.sampler;
    }
    material->group =
        ul_group(unlost_engine_device(material->engine), layout, entries, UL_COUNT(entries));
    return material->group;
}

bool ul_material_blends(const unlost_material *material)
{
    return material->desc.alpha_mode == UNLOST_ALPHA_BLEND ||
           material->desc.shading == UNLOST_SHADING_SHADOW_ONLY;
}
