#include "scene/model/assets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/resources/material.h"
#include "scene/resources/mesh.h"
#include "scene/support/host.h"

#define MAX_TEXTURE_GIB 4 /* At four bytes a texel. */

static uint64_t work_of(const ul_gltf_primitive *primitive)
{
    return primitive->mesh.vertex_count * sizeof(float[4]);
}

static uint64_t total_work(const ul_gltf *gltf)
{
    uint64_t total = 1;
    for (uint32_t i = 0; i < gltf->image_count; i++)
        total += gltf->images[i].size;
    for (uint32_t i = 0; i < gltf->mesh_count; i++)
        for (uint32_t p = 0; p < gltf->meshes[i].primitive_count; p++)
            total += work_of(&gltf->meshes[i].primitives[p]);
    return total;
}

/* Tells the program how far the loading is, before `work` more. Returns false if it should stop. */
static bool begin_work(ul_assets *assets, uint64_t work)
{
    const unlost_model_desc *desc = assets->desc;
    const float share = fminf((float)assets->work_done / (float)assets->work_total, 1);
    assets->work_done += work;
    if (!desc->progress || desc->progress(share, desc->userdata))
        return true;
    unlost_fail(assets->error, UNLOST_ERROR_VETOED, "the loading was stopped");
    return false;
}

bool ul_assets_open(ul_assets *assets, unlost_engine *engine, const ul_gltf *gltf,
                    const unlost_model_desc *desc, unlost_error *error)
{
    *assets = (ul_assets){
        .engine = engine,
        .gltf = gltf,
        .desc = desc,
        .error = error,
        .work_total = total_work(gltf),
        .images = ul_allocate(gltf->image_count, sizeof *assets->images, error),
        .textures = ul_allocate(gltf->texture_count, sizeof *assets->textures, error),
        .materials = ul_allocate(gltf->material_count, sizeof(unlost_material *), error),
        .meshes = ul_allocate(gltf->mesh_count, sizeof(ul_part *), error)};
    return assets->images && assets->textures && assets->materials && assets->meshes;
}

static void release_pairs(unlost_texture *(*pairs)[2], uint32_t count)
{
    for (uint32_t i = 0; pairs && i < count; i++) {
        unlost_texture_release(pairs[i][0]);
        unlost_texture_release(pairs[i][1]);
    }
    free(pairs);
}

void ul_assets_close(ul_assets *assets)
{
    const ul_gltf *gltf = assets->gltf;
    release_pairs(assets->images, gltf->image_count);
    release_pairs(assets->textures, gltf->texture_count);
    for (uint32_t i = 0; assets->materials && i < gltf->material_count; i++)
        unlost_material_release(assets->materials[i]);
    for (uint32_t i = 0; assets->meshes && i < gltf->mesh_count; i++) {
        for (uint32_t p = 0; assets->meshes[i] && p < gltf->meshes[i].primitive_count; p++)
            unlost_mesh_release(assets->meshes[i][p].mesh);
        free(assets->meshes[i]);
    }
    free(assets->materials);
    free(assets->meshes);
}

static unlost_texture *decode_image(ul_assets *assets, uint32_t index, bool srgb)
{
    char label[32];
    snprintf(label, sizeof label, "images[%u]", index);
    const unlost_bytes bytes = assets->gltf->images[index];
    if (!begin_work(assets, bytes.size))
        return NULL;
    const unlost_texture_desc desc = {.label = label, .srgb = srgb, .mipmaps = true};
    unlost_texture *image =
        unlost_texture_decode(assets->engine, bytes.data, bytes.size, &desc, assets->error);
    if (!image)
        return NULL;
    const unlost_texture_info info = unlost_texture_get_info(image);
    assets->texels += (uint64_t)info.width * info.height;
    if (assets->texels <= (uint64_t)MAX_TEXTURE_GIB << 28)
        return image;
    unlost_texture_release(image);
    unlost_fail(assets->error, UNLOST_ERROR_OVER_LIMIT,
                "its images unpack to over the limit of %d GiB", MAX_TEXTURE_GIB);
    return NULL;
}

static unlost_texture *get_texture(ul_assets *assets, uint32_t index, bool srgb)
{
    const ul_gltf_texture *source = &assets->gltf->textures[index];
    unlost_texture **image = &assets->images[source->image][srgb];
    if (!*image)
        *image = decode_image(assets, source->image, srgb);
    unlost_texture **texture = &assets->textures[index][srgb];
    if (*image && !*texture)
        *texture = unlost_texture_clone(*image, &source->sampler, assets->error);
    return *texture;
}

static unlost_material *get_material(ul_assets *assets, uint32_t index)
{
    if (assets->materials[index])
        return assets->materials[index];
    const ul_gltf_material *source = &assets->gltf->materials[index];
    ul_look look = source->look;
    for (int slot = 0; slot < UL_ALL_MAPS; slot++) {
        const bool srgb = slot == UNLOST_BASE_COLOR_MAP || slot == UNLOST_EMISSIVE_MAP ||
                          slot == UL_SPECULAR_COLOR_MAP || slot == UL_SHEEN_COLOR_MAP;
        if (source->textures[slot] != UL_NONE &&
            !(ul_map_of(&look, slot)->texture = get_texture(assets, source->textures[slot], srgb)))
            return NULL;
    }
    ul_material_form form;
    assets->dropped_maps |= !ul_form_of(&look, &form);
    for (int slot = 0; slot < UL_ALL_MAPS; slot++)
        if (ul_unit_of(&form, slot) < 0)
            ul_map_of(&look, slot)->texture = NULL;
    return assets->materials[index] = ul_material_create(assets->engine, &look, assets->error);
}

const ul_part *ul_assets_mesh(ul_assets *assets, uint32_t index)
{
    if (assets->meshes[index])
        return assets->meshes[index];
    const ul_gltf_mesh *mesh = &assets->gltf->meshes[index];
    ul_part *parts = ul_allocate(mesh->primitive_count, sizeof *parts, assets->error);
    assets->meshes[index] = parts;
    for (uint32_t i = 0; parts && i < mesh->primitive_count; i++) {
        const ul_gltf_primitive *primitive = &mesh->primitives[i];
        if (!primitive->mesh.vertex_count)
            continue;
        if (!(parts[i].material = get_material(assets, primitive->material)) ||
            !begin_work(assets, work_of(primitive)) ||
            !(parts[i].mesh = ul_mesh_from_primitive(assets->engine, primitive, assets->error)))
            return NULL;
    }
    return parts;
}
