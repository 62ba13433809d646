#include "map/decode/decode.h"

#include <stdlib.h>
#include <string.h>

#include "map/decode/decompress.h"
#include "map/support/fail.h"

enum {
    MAX_RASTER_SIDE = 4096,
    MAX_ZIP_DEPTH = 2 /* Servers are known to zip a tile that was zipped already. */
};

static bool has_at(unlost_bytes bytes, size_t offset, const char *magic)
{
    const size_t length = strlen(magic);
    return bytes.size >= offset + length && memcmp(bytes.data + offset, magic, length) == 0;
}

static unlost_status decode_raster(unlost_bytes bytes, ul_decoded *decoded, unlost_error *error)
{
    unlost_image image;
    const unlost_status status =
        unlost_image_decode(bytes.data, bytes.size, "the image", MAX_RASTER_SIDE, &image, error);
    if (status != UNLOST_OK)
        return status;
    const size_t size = (size_t)image.width * image.height * 4;
    for (uint8_t *pixel = image.pixels; pixel < image.pixels + size; pixel += 4) {
        for (int channel = 0; pixel[3] < 255 && channel < 3; channel++)
            pixel[channel] = (uint8_t)(((pixel[channel] * pixel[3]) + 127) / 255);
    }
    *decoded = (ul_decoded){ul_content_create((unlost_bytes){image.pixels, size}),
                            {.width = image.width, .height = image.height}};
    return decoded->content ? UNLOST_OK : ul_map_no_memory(error);
}

unlost_status ul_decode_tile(unlost_bytes bytes, const atomic_bool *cancelled, ul_decoded *decoded,
                             unlost_error *error)
{
    *decoded = (ul_decoded){0};
    unlost_bytes unzipped[MAX_ZIP_DEPTH] = {{0}};
    unlost_status status = UNLOST_OK;
    for (int i = 0; i < MAX_ZIP_DEPTH && ul_compression_of(bytes) != UL_UNCOMPRESSED; i++) {
        status = ul_decompress(ul_compression_of(bytes), bytes, &unzipped[i], error);
        bytes = unzipped[i];
    }
    if (status == UNLOST_OK) {
        const bool raster = has_at(bytes, 0, "\x89PNG") || has_at(bytes, 0, "\xff\xd8\xff") ||
                            (has_at(bytes, 0, "RIFF") && has_at(bytes, 8, "WEBP"));
        status = raster ? decode_raster(bytes, decoded, error)
                        : ul_decode_vector_tile(bytes, cancelled, decoded, error);
    }
    for (int i = 0; i < MAX_ZIP_DEPTH; i++)
        free(unzipped[i].data);
    return status;
}

bool ul_halve_raster(ul_decoded *decoded)
{
    const ul_tile_form old = decoded->form;
    const ul_tile_form form = {.width = (old.width + 1) / 2, .height = (old.height + 1) / 2};
    const size_t size = (size_t)form.width * form.height * 4;
    uint8_t *pixels = malloc(size);
    ul_content *content = pixels ? ul_content_create((unlost_bytes){pixels, size}) : NULL;
    if (!content)
        return false;
    for (size_t y = 0; y < old.height; y += 2) {
        const size_t below = y + 1 < old.height ? (size_t)old.width * 4 : 0;
        for (size_t x = 0; x < old.width; x += 2) {
            const size_t right = x + 1 < old.width ? 4 : 0;
            const uint8_t *from = decoded->content->bytes.data + (((y * old.width) + x) * 4);
            for (int channel = 0; channel < 4; channel++, from++)
                *pixels++ = (from[0] + from[right] + from[below] + from[below + right] + 2) / 4;
        }
    }
    ul_content_release(decoded->content);
    *decoded = (ul_decoded){content, form};
    return true;
}
