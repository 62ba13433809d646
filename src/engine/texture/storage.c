#include "engine/texture/storage.h"

#include <SDL3/SDL_stdinc.h>
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/notice.h"
#include "engine/texture/resample.h"

static WGPUExtent3D gpu_size(const unlost_texture_info *info)
{
    return (WGPUExtent3D){SDL_max(info->width >> info->halvings, 1),
                          SDL_max(info->height >> info->halvings, 1), 1};
}

static void release_handles(const unlost_texture_info *info)
{
    wgpuTextureViewRelease(info->view);
    wgpuTextureRelease(info->texture);
}

/* Sets `texture`, `view` and `mip_levels`, even when it fails. */
static unlost_status create_handles(ul_storage *storage, unlost_error *error)
{
    unlost_texture_info *info = &storage->info;
    const WGPUExtent3D size = gpu_size(info);
    info->mip_levels =
        storage->mipmaps ? 32 - (uint32_t)__builtin_clz(size.width | size.height) : 1;
    const bool drawn_into = info->target || info->mip_levels > 1;
    const WGPUTextureDescriptor desc = {
        .label = UNLOST_STRING(storage->label),
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc |
                 WGPUTextureUsage_CopyDst | (drawn_into ? WGPUTextureUsage_RenderAttachment : 0),
        .dimension = WGPUTextureDimension_2D,
        .size = size,
        .format = info->format,
        .mipLevelCount = info->mip_levels,
        .sampleCount = 1,
    };
    ul_catch_begin(info->engine);
    info->texture = wgpuDeviceCreateTexture(info->engine->device, &desc);
    info->view = wgpuTextureCreateView(info->texture, NULL);
    return ul_catch_end(info->engine, storage->label, UNLOST_ERROR_INVALID_ARGUMENT, error);
}

ul_storage *ul_storage_create(unlost_texture_info info, const unlost_texture_desc *desc,
                              unlost_error *error)
{
    const char *label = desc->label ? desc->label : "texture";
    if (ul_check_extent(info.engine, label, info.width, info.height, error) != UNLOST_OK)
        return NULL;
    const size_t label_size = strlen(label) + 1;
    ul_storage *storage = malloc(sizeof *storage + label_size);
    if (!storage) {
        ul_fail_for_memory(error);
        return NULL;
    }
    if (!info.format)
        info.format = desc->srgb ? WGPUTextureFormat_RGBA8UnormSrgb : WGPUTextureFormat_RGBA8Unorm;
    *storage = (ul_storage){.info = info, .holders = 1, .mipmaps = desc->mipmaps && !info.target};
    memcpy(storage->label, label, label_size);
    TAILQ_INIT(&storage->watches);
    TAILQ_INSERT_TAIL(&info.engine->storages, storage, link);
    ul_engine_hold(info.engine)->textures++;
    if (create_handles(storage, error) == UNLOST_OK)
        return storage;
    ul_storage_release(storage);
    return NULL;
}

void ul_storage_release(ul_storage *storage)
{
    if (--storage->holders)
        return;
    assert(TAILQ_EMPTY(&storage->watches));
    TAILQ_REMOVE(&storage->info.engine->storages, storage, link);
    release_handles(&storage->info);
    ul_original_free(&storage->original);
    storage->info.engine->textures--;
    ul_engine_drop(storage->info.engine);
    free(storage);
}

size_t ul_storage_texel_bytes(const ul_storage *storage)
{
    return storage->info.format == WGPUTextureFormat_RGBA16Float ? 8 : 4;
}

/* `region` is in the GPU texture's own pixels. */
static void write_region(const ul_storage *storage, const unlost_texture_region *region,
                         const void *pixels)
{
    const unlost_texture_info *info = &storage->info;
    const size_t last_row = region->width * ul_storage_texel_bytes(storage);
    wgpuQueueWriteTexture(
        info->engine->queue,
        &(WGPUTexelCopyTextureInfo){.texture = info->texture,
                                    .origin = {region->x, region->y, 0},
                                    .aspect = WGPUTextureAspect_All},
        pixels, region->bytes_per_row * (region->height - 1) + last_row,
        &(WGPUTexelCopyBufferLayout){0, (uint32_t)region->bytes_per_row, region->height},
        &(WGPUExtent3D){region->width, region->height, 1});
    unlost_generate_mipmaps(info->engine, info->texture);
}

/* Writes what stands for `region` of the full-sized `image` in a shrunk texture. */
static unlost_status write_resampled(const ul_storage *storage, const unlost_image *image,
                                     const unlost_texture_region *region, unlost_error *error)
{
    const WGPUExtent3D size = gpu_size(&storage->info);
    const unlost_texture_region part = ul_resampled_region(image, size.width, size.height, region);
    uint8_t *pixels = ul_resample(image, size.width, size.height, &part,
                                  storage->info.format == WGPUTextureFormat_RGBA8UnormSrgb);
    if (!pixels)
        return ul_fail_for_memory(error);
    write_region(storage, &part, pixels);
    free(pixels);
    return UNLOST_OK;
}

static unlost_status reload(unlost_reload *request, void *location)
{
    unlost_image image;
    unlost_error error;
    unlost_status status = unlost_image_load(location, &image, &error);
    if (status == UNLOST_OK)
        status = unlost_supply(request, 0, 0, image.pixels, (size_t)image.width * image.height * 4);
    else
        ul_notice("%s", error.message);
    unlost_image_free(&image);
    return status;
}

static unlost_status set_source(const ul_storage *storage, unlost_error *error)
{
    char *location = strdup(storage->original.location);
    if (!location)
        return ul_fail_for_memory(error);
    const unlost_status status = unlost_retain_texture(
        storage->info.texture,
        &(unlost_retention_desc){UNLOST_RETAIN_SOURCE, reload, free, location}, error);
    if (status != UNLOST_OK)
        free(location);
    return status;
}

unlost_status ul_storage_fill(ul_storage *storage, const unlost_image *image, unlost_error *error)
{
    const unlost_texture_region whole = {0, 0, image->width, image->height, image->width * 4UL};
    if (storage->info.halvings)
        return write_resampled(storage, image, &whole, error);
    const unlost_status status =
        storage->original.location ? set_source(storage, error) : UNLOST_OK;
    if (status == UNLOST_OK)
        write_region(storage, &whole, image->pixels);
    return status;
}

unlost_status ul_storage_update(ul_storage *storage, const unlost_texture_region *region,
                                const void *pixels, unlost_error *error)
{
    const unlost_status status =
        ul_original_update(&storage->original, &storage->info, region, pixels, error);
    if (status != UNLOST_OK)
        return status;
    if (storage->info.halvings)
        return write_resampled(storage, &storage->original.image, region, error);
    write_region(storage, region, pixels);
    return UNLOST_OK;
}

unlost_status ul_storage_remake(ul_storage *storage, uint32_t halvings, unlost_error *error)
{
    unlost_image image;
    unlost_status status = ul_original_get(&storage->original, &image, error);
    if (status != UNLOST_OK)
        return status;
    const unlost_texture_info before = storage->info;
    if (image.width != before.width || image.height != before.height) {
        unlost_image_free(&image);
        return unlost_fail(error, UNLOST_ERROR_SOURCE, "its image has changed in size");
    }
    storage->info.halvings = halvings;
    status = create_handles(storage, error);
    if (status == UNLOST_OK)
        status = ul_storage_fill(storage, &image, error);
    unlost_image_free(&image);
    release_handles(status == UNLOST_OK ? &before : &storage->info);
    if (status != UNLOST_OK)
        storage->info = before;
    return status;
}
