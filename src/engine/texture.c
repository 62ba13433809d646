/* Textures follow the device's default retention, so nothing here takes part in a recovery but the
 * source of one that is reloaded. */
#include <stdlib.h>
#include <string.h>

#include "common/notice.h"
#include "engine/io/location.h"
#include "engine/state.h"

/* What a handle shares with its clones. */
typedef struct storage {
    unlost_texture_info info; /* Without a sampler or references. */
    unsigned handles;
    bool reloaded;
} storage;

struct unlost_texture {
    storage *shared;
    unlost_sampler_desc sampler_desc;
    WGPUSampler sampler;
    uint32_t references;
};

static const unlost_texture_desc default_desc;

static unlost_texture *refuse(unlost_error *error, const char *message)
{
    unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "%s", message);
    return NULL;
}

static void release_storage(storage *shared)
{
    if (--shared->handles)
        return;
    wgpuTextureViewRelease(shared->info.view);
    wgpuTextureRelease(shared->info.texture);
    shared->info.engine->textures--;
    ul_engine_drop(shared->info.engine);
    free(shared);
}

static unlost_texture *new_handle(storage *shared, const unlost_sampler_desc *sampler,
                                  unlost_error *error)
{
    if (sampler->address_u > WGPUAddressMode_MirrorRepeat ||
        sampler->address_v > WGPUAddressMode_MirrorRepeat ||
        sampler->mag_filter > WGPUFilterMode_Linear || sampler->min_filter > WGPUFilterMode_Linear)
        return refuse(error, "the sampler has an unknown address mode or filter");
    unlost_texture *texture = malloc(sizeof *texture);
    if (!texture) {
        ul_fail_for_memory(error);
        return NULL;
    }
    *texture =
        (unlost_texture){shared, *sampler, ul_create_sampler(shared->info.engine, sampler), 1};
    shared->handles++;
    return texture;
}

static uint32_t full_mip_count(uint32_t width, uint32_t height)
{
    return 32 - (uint32_t)__builtin_clz(width | height);
}

/* `info` gives the engine, the size, whether it is a target, and perhaps the format. */
static unlost_texture *create(unlost_texture_info info, const unlost_texture_desc *desc,
                              unlost_error *error)
{
    unlost_engine *engine = info.engine;
    const char *name = desc->label ? desc->label : "texture";
    if (ul_check_extent(engine, name, info.width, info.height, error) != UNLOST_OK)
        return NULL;
    storage *shared = malloc(sizeof *shared);
    if (!shared) {
        ul_fail_for_memory(error);
        return NULL;
    }
    if (!info.format)
        info.format = desc->srgb ? WGPUTextureFormat_RGBA8UnormSrgb : WGPUTextureFormat_RGBA8Unorm;
    info.mip_levels = desc->mipmaps && !info.target ? full_mip_count(info.width, info.height) : 1;
    const bool drawn_into = info.target || info.mip_levels > 1;

    ul_catch_begin(engine);
    info.texture = wgpuDeviceCreateTexture(
        engine->device, &(WGPUTextureDescriptor){
                            .label = UNLOST_STRING(name),
                            .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc |
                                     WGPUTextureUsage_CopyDst |
                                     (drawn_into ? WGPUTextureUsage_RenderAttachment : 0),
                            .dimension = WGPUTextureDimension_2D,
                            .size = {info.width, info.height, 1},
                            .format = info.format,
                            .mipLevelCount = info.mip_levels,
                            .sampleCount = 1,
                        });
    info.view = wgpuTextureCreateView(info.texture, NULL);
    const unlost_status status = ul_catch_end(engine, name, UNLOST_ERROR_INVALID_ARGUMENT, error);

    *shared = (storage){.info = info, .handles = 1};
    ul_engine_hold(engine)->textures++;
    unlost_texture *texture =
        status == UNLOST_OK ? new_handle(shared, &desc->sampler, error) : NULL;
    release_storage(shared);
    return texture;
}

static size_t texel_bytes(const unlost_texture_info *info)
{
    return info->format == WGPUTextureFormat_RGBA16Float ? 8 : 4;
}

/* `region` lies inside the texture, and has its `bytes_per_row`. */
static void write_region(const unlost_texture_info *info, const unlost_texture_region *region,
                         const void *pixels)
{
    wgpuQueueWriteTexture(
        info->engine->queue,
        &(WGPUTexelCopyTextureInfo){.texture = info->texture,
                                    .origin = {region->x, region->y, 0},
                                    .aspect = WGPUTextureAspect_All},
        pixels, region->bytes_per_row * (region->height - 1) + region->width * texel_bytes(info),
        &(WGPUTexelCopyBufferLayout){0, (uint32_t)region->bytes_per_row, region->height},
        &(WGPUExtent3D){region->width, region->height, 1});
    unlost_generate_mipmaps(info->engine, info->texture);
}

static void write_whole(const unlost_texture *texture, const void *pixels)
{
    const unlost_texture_info *info = &texture->shared->info;
    write_region(info, &(unlost_texture_region){0, 0, info->width, info->height, info->width * 4UL},
                 pixels);
}

unlost_texture *unlost_texture_create_dynamic(unlost_engine *engine, uint32_t width,
                                              uint32_t height, const unlost_texture_desc *desc,
                                              unlost_error *error)
{
    return create((unlost_texture_info){.engine = engine, .width = width, .height = height},
                  desc ? desc : &default_desc, error);
}

unlost_texture *unlost_texture_create_target(unlost_engine *engine, uint32_t width, uint32_t height,
                                             WGPUTextureFormat format,
                                             const unlost_texture_desc *desc, unlost_error *error)
{
    if (format && format != WGPUTextureFormat_RGBA8Unorm &&
        format != WGPUTextureFormat_RGBA8UnormSrgb && format != WGPUTextureFormat_BGRA8Unorm &&
        format != WGPUTextureFormat_BGRA8UnormSrgb && format != WGPUTextureFormat_RGBA16Float)
        return refuse(error, "a target's format must be 8-bit RGBA or BGRA, or RGBA16Float");
    const unlost_texture_info info = {
        .engine = engine, .format = format, .width = width, .height = height, .target = true};
    return create(info, desc ? desc : &default_desc, error);
}

unlost_texture *unlost_texture_from_pixels(unlost_engine *engine, const void *pixels,
                                           uint32_t width, uint32_t height,
                                           const unlost_texture_desc *desc, unlost_error *error)
{
    if (!pixels)
        return refuse(error, "a texture's pixels must not be NULL");
    unlost_texture *texture = unlost_texture_create_dynamic(engine, width, height, desc, error);
    if (texture)
        write_whole(texture, pixels);
    return texture;
}

unlost_texture *unlost_texture_from_color(unlost_engine *engine, uint32_t rgba,
                                          const unlost_texture_desc *desc, unlost_error *error)
{
    const uint8_t pixel[] = {rgba >> 24, rgba >> 16, rgba >> 8, rgba};
    return unlost_texture_from_pixels(engine, pixel, 1, 1, desc, error);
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

static unlost_status set_source(unlost_texture *texture, const char *location, unlost_error *error)
{
    /* The program may change its directory before the loss. */
    char *lasting = ul_is_url(location) ? strdup(location) : realpath(location, NULL);
    if (!lasting)
        return unlost_fail(error, UNLOST_ERROR_IO, "%s: cannot resolve the path", location);
    const unlost_status status = unlost_retain_texture(
        texture->shared->info.texture,
        &(unlost_retention_desc){UNLOST_RETAIN_SOURCE, reload, free, lasting}, error);
    if (status != UNLOST_OK)
        free(lasting);
    texture->shared->reloaded = true;
    return status;
}

/* `source` is the location to reload it from, if any. */
static unlost_texture *decode(unlost_engine *engine, const void *bytes, size_t size,
                              const char *name, const char *source, const unlost_texture_desc *desc,
                              unlost_error *error)
{
    const uint32_t side = unlost_get_capabilities(engine->device).limits.maxTextureDimension2D;
    unlost_image image;
    if (unlost_image_decode(bytes, size, name, side, &image, error) != UNLOST_OK)
        return NULL;
    unlost_texture *texture =
        unlost_texture_create_dynamic(engine, image.width, image.height, desc, error);
    if (texture && source && set_source(texture, source, error) != UNLOST_OK) {
        unlost_texture_release(texture);
        texture = NULL;
    }
    if (texture)
        write_whole(texture, image.pixels);
    unlost_image_free(&image);
    return texture;
}

unlost_texture *unlost_texture_decode(unlost_engine *engine, const void *bytes, size_t size,
                                      const unlost_texture_desc *desc, unlost_error *error)
{
    return decode(engine, bytes, size, desc ? desc->label : NULL, NULL, desc, error);
}

unlost_texture *unlost_texture_load(unlost_engine *engine, const char *location,
                                    const unlost_texture_desc *desc, unlost_error *error)
{
    unlost_texture_desc wanted = desc ? *desc : default_desc;
    wanted.label = wanted.label ? wanted.label : location;
    unlost_bytes file;
    if (unlost_read(location, NULL, &file, error) != UNLOST_OK)
        return NULL;
    unlost_texture *texture = decode(engine, file.data, file.size, location,
                                     wanted.reload ? location : NULL, &wanted, error);
    free(file.data);
    return texture;
}

unlost_texture *unlost_texture_clone(const unlost_texture *texture,
                                     const unlost_sampler_desc *sampler, unlost_error *error)
{
    if (!texture)
        return refuse(error, "there is no texture to clone");
    return new_handle(texture->shared, sampler ? sampler : &texture->sampler_desc, error);
}

unlost_texture *unlost_texture_acquire(unlost_texture *texture)
{
    if (texture)
        texture->references++;
    return texture;
}

void unlost_texture_release(unlost_texture *texture)
{
    if (!texture || --texture->references)
        return;
    wgpuSamplerRelease(texture->sampler);
    release_storage(texture->shared);
    free(texture);
}

unlost_status unlost_texture_update(unlost_texture *texture, const unlost_texture_region *region,
                                    const void *pixels, size_t size, unlost_error *error)
{
    const unlost_texture_info *info = &texture->shared->info;
    unlost_texture_region box =
        region ? *region : (unlost_texture_region){.width = info->width, .height = info->height};
    if (texture->shared->reloaded)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "a texture that is reloaded from its location cannot be updated");
    if ((uint64_t)box.x + box.width > info->width || (uint64_t)box.y + box.height > info->height)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "%u x %u pixels at %u, %u leave the texture of %u x %u", box.width,
                           box.height, box.x, box.y, info->width, info->height);
    if (!box.width || !box.height)
        return UNLOST_OK;

    const size_t row = box.width * texel_bytes(info);
    box.bytes_per_row = box.bytes_per_row ? box.bytes_per_row : row;
    if (box.bytes_per_row < row || box.bytes_per_row > INT32_MAX)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "bytes_per_row is %zu, but must be from %zu to 2 GiB", box.bytes_per_row,
                           row);
    const size_t needed = box.bytes_per_row * (box.height - 1) + row;
    if (!pixels || size < needed)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the region needs %zu bytes, but has %zu", needed, pixels ? size : 0);
    write_region(info, &box, pixels);
    return UNLOST_OK;
}

unlost_status unlost_texture_read(const unlost_texture *texture, unlost_image *image,
                                  unlost_error *error)
{
    const unlost_texture_info info = texture->shared->info;
    *image = (unlost_image){0};
    if (texel_bytes(&info) != 4)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED, "only an 8-bit texture can be read");
    const unlost_status status = ul_read_back(info.engine, info.texture, NULL, image, error);
    if (info.format == WGPUTextureFormat_BGRA8Unorm ||
        info.format == WGPUTextureFormat_BGRA8UnormSrgb) {
        for (size_t at = 0; at < (size_t)image->width * image->height * 4; at += 4) {
            const uint8_t blue = image->pixels[at];
            image->pixels[at] = image->pixels[at + 2];
            image->pixels[at + 2] = blue;
        }
    }
    return status;
}

unlost_texture_info unlost_texture_get_info(const unlost_texture *texture)
{
    unlost_texture_info info = texture->shared->info;
    info.sampler = texture->sampler;
    info.references = texture->references;
    return info;
}
