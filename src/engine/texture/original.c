#include "engine/texture/original.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/io/location.h"
#include "engine/state.h"

static size_t size_of(const unlost_image *image)
{
    return (size_t)image->width * image->height * 4;
}

static bool always_fits(uint32_t width, uint32_t height)
{
    return width <= UNLOST_MAX_UNSHRUNK_SIDE && height <= UNLOST_MAX_UNSHRUNK_SIDE;
}

bool ul_original_exists(const ul_original *original)
{
    return original->location || original->file.data || original->image.pixels;
}

void ul_original_free(ul_original *original)
{
    free(original->location);
    free(original->file.data);
    unlost_image_free(&original->image);
    *original = (ul_original){0};
}

unlost_status ul_original_keep_file(ul_original *original, const void *bytes, size_t size,
                                    const unlost_image *decoded, unlost_error *error)
{
    if (always_fits(decoded->width, decoded->height))
        return UNLOST_OK;
    void *copy = malloc(size);
    if (!copy)
        return ul_fail_for_memory(error);
    original->file = (unlost_bytes){memcpy(copy, bytes, size), size};
    return UNLOST_OK;
}

unlost_status ul_original_keep_location(ul_original *original, const char *location,
                                        const unlost_image *decoded, unlost_error *error)
{
    /* The program may change its directory before the loss. */
    original->location = ul_is_url(location) ? strdup(location) : realpath(location, NULL);
    if (!original->location)
        return unlost_fail(error, UNLOST_ERROR_IO, "%s: cannot resolve the path", location);
    original->hash = XXH3_64bits(decoded->pixels, size_of(decoded));
    return UNLOST_OK;
}

static unlost_status turn_into_pixels(ul_original *original, const unlost_texture_info *texture,
                                      unlost_error *error)
{
    unlost_image image = {texture->width, texture->height, NULL};
    if (ul_original_exists(original)) {
        const unlost_status status = ul_original_get(original, &image, error);
        if (status != UNLOST_OK)
            return status;
    } else if (!(image.pixels = calloc(1, size_of(&image)))) {
        return ul_fail_for_memory(error);
    }
    ul_original_free(original);
    original->image = image;
    return UNLOST_OK;
}

unlost_status ul_original_update(ul_original *original, const unlost_texture_info *texture,
                                 const unlost_texture_region *region, const void *pixels,
                                 unlost_error *error)
{
    if (texture->target || always_fits(texture->width, texture->height))
        return UNLOST_OK;
    const unlost_status status =
        original->image.pixels ? UNLOST_OK : turn_into_pixels(original, texture, error);
    for (size_t row = 0; original->image.pixels && row < region->height; row++)
        memcpy(original->image.pixels + ((region->y + row) * texture->width + region->x) * 4,
               (const uint8_t *)pixels + row * region->bytes_per_row, (size_t)region->width * 4);
    return status;
}

static unlost_status read_again(const ul_original *original, unlost_image *image,
                                unlost_error *error)
{
    const unlost_status status = unlost_image_load(original->location, image, error);
    if (status != UNLOST_OK || XXH3_64bits(image->pixels, size_of(image)) == original->hash)
        return status;
    unlost_image_free(image);
    return unlost_fail(error, UNLOST_ERROR_SOURCE, "%s: has changed since it was loaded",
                       original->location);
}

unlost_status ul_original_get(const ul_original *original, unlost_image *image, unlost_error *error)
{
    if (original->location)
        return read_again(original, image, error);
    if (original->file.data)
        return unlost_image_decode(original->file.data, original->file.size, NULL, 0, image, error);
    *image = original->image;
    image->pixels = malloc(size_of(image));
    if (!image->pixels)
        return ul_fail_for_memory(error);
    memcpy(image->pixels, original->image.pixels, size_of(image));
    return UNLOST_OK;
}
