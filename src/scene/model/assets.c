#include "scene/model/assets.h"

#include <stdio.h>
#include <stdlib.h>

#include "scene/resources/mesh.h"
#include "scene/support/host.h"

#define MAX_TEXTURE_GIB 4 /* At four bytes a texel. */

bool ul_assets_open(ul_assets *assets, unlost_engine *engine, const ul_gltf *gltf,
                    unlost_error *error)
{
    *assets = (ul_assets){
        .engine = engine,
        .gltf = gltf,
        .error = error,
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
    const ul_bytes bytes = assets->gltf->images[index];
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
    unlost_material_desc desc = source->desc;
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++) {
        const bool srgb = slot == UNLOST_BASE_COLOR_MAP || slot == UNLOST_EMISSIVE_MAP;
        if (source->textures[slot] != UL_NONE &&
            !(desc.maps[slot].texture = get_texture(assets, source->textures[slot], srgb)))
            return NULL;
    }
    return assets->materials[index] = unlost_material_create(assets->engine, &desc, assets->error);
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
            !(parts[i].mesh = ul_mesh_from_primitive(assets->engine, primitive, assets->error)))
            return NULL;
    }
    return parts;
}
