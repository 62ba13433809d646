/* Texture handles: making, sharing, updating and reading them. */
#include <stdlib.h>

#include "engine/texture/storage.h"

static const unlost_texture_desc default_desc;

static unlost_texture *refuse(unlost_error *error, const char *message)
{
    unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "%s", message);
    return NULL;
}

static unlost_texture *new_handle(ul_storage *storage, const unlost_sampler_desc *sampler,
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
        (unlost_texture){storage, *sampler, ul_create_sampler(storage->info.engine, sampler), 1};
    storage->holders++;
    return texture;
}

static unlost_texture *create(unlost_texture_info info, const unlost_texture_desc *desc,
                              unlost_error *error)
{
    ul_storage *storage = ul_storage_create(info, desc, error);
    if (!storage)
        return NULL;
    unlost_texture *texture = new_handle(storage, &desc->sampler, error);
    ul_storage_release(storage);
    return texture;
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
    if (texture && unlost_texture_update(texture, NULL, pixels, (size_t)width * height * 4,
                                         error) == UNLOST_OK)
        return texture;
    unlost_texture_release(texture);
    return NULL;
}

unlost_texture *unlost_texture_from_color(unlost_engine *engine, uint32_t rgba,
                                          const unlost_texture_desc *desc, unlost_error *error)
{
    const uint8_t pixel[] = {rgba >> 24, rgba >> 16, rgba >> 8, rgba};
    return unlost_texture_from_pixels(engine, pixel, 1, 1, desc, error);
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
    if (texture) {
        ul_original *original = &texture->storage->original;
        const unlost_status status =
            source ? ul_original_keep_location(original, source, &image, error)
                   : ul_original_keep_file(original, bytes, size, &image, error);
        if (status != UNLOST_OK || ul_storage_fill(texture->storage, &image, error) != UNLOST_OK) {
            unlost_texture_release(texture);
            texture = NULL;
        }
    }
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
    return new_handle(texture->storage, sampler ? sampler : &texture->sampler_desc, error);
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
    ul_storage_release(texture->storage);
    free(texture);
}

unlost_status unlost_texture_update(unlost_texture *texture, const unlost_texture_region *region,
                                    const void *pixels, size_t size, unlost_error *error)
{
    const unlost_texture_info *info = &texture->storage->info;
    unlost_texture_region box =
        region ? *region : (unlost_texture_region){.width = info->width, .height = info->height};
    if (texture->storage->original.location)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "a texture that is reloaded from its location cannot be updated");
    if ((uint64_t)box.x + box.width > info->width || (uint64_t)box.y + box.height > info->height)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "%u x %u pixels at %u, %u leave the texture of %u x %u", box.width,
                           box.height, box.x, box.y, info->width, info->height);
    if (!box.width || !box.height)
        return UNLOST_OK;

    const size_t row = box.width * ul_storage_texel_bytes(texture->storage);
    box.bytes_per_row = box.bytes_per_row ? box.bytes_per_row : row;
    if (box.bytes_per_row < row || box.bytes_per_row > INT32_MAX)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "bytes_per_row is %zu, but must be from %zu to 2 GiB", box.bytes_per_row,
                           row);
    const size_t needed = box.bytes_per_row * (box.height - 1) + row;
    if (!pixels || size < needed)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the region needs %zu bytes, but has %zu", needed, pixels ? size : 0);
    return ul_storage_update(texture->storage, &box, pixels, error);
}

unlost_status unlost_texture_read(const unlost_texture *texture, unlost_image *image,
                                  unlost_error *error)
{
    const unlost_texture_info info = texture->storage->info;
    *image = (unlost_image){0};
    if (ul_storage_texel_bytes(texture->storage) != 4)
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
    unlost_texture_info info = texture->storage->info;
    info.sampler = texture->sampler;
    info.references = texture->references;
    return info;
}
