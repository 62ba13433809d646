/* Babylon's .env: a signature, a JSON manifest that ends in a zero, and the images it points to.
 * Version 2 only adds the images' type, which their own signatures tell. */
#include <string.h>

#include "scene/formats/json.h"
#include "scene/formats/sky.h"

#define SIGNATURE_SIZE 8

void ul_parse_babylon_env(ul_reader *reader, unlost_bytes file, void *result)
{
    ul_sky *sky = result;
    uint8_t *start = ul_slice(reader, file, SIGNATURE_SIZE, 0, "the signature").data;
    uint8_t *end = memchr(start, 0, file.size - SIGNATURE_SIZE);
    if (!end)
        ul_refuse(reader, "the manifest is cut short");
    const json_t *manifest = ul_json_parse(reader, (unlost_bytes){start, (size_t)(end - start)});
    const unlost_bytes payload = {end + 1, file.size - (size_t)(end + 1 - file.data)};

    const uint32_t version = ul_json_whole(reader, manifest, "version", UL_REQUIRED);
    if (version != 1 && version != 2)
        ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED, "version %u is not supported, only 1 and 2",
                     version);

    sky->form = UL_SKY_PREFILTERED;
    sky->left_handed = true;
    sky->width = sky->height = ul_json_whole(reader, manifest, "width", UL_REQUIRED);
    sky->level_count = ul_check_cube_size(reader, sky->width);

    const json_t *specular = ul_json_object(reader, manifest, "specular");
    sky->lod_scale = ul_json_float(reader, specular, "lodGenerationScale", 0);
    if (sky->lod_scale <= 0)
        sky->lod_scale = 0.8f;

    const json_t *images = ul_json_array(reader, specular, "mipmaps");
    if (json_array_size(images) != (size_t)sky->level_count * 6)
        ul_refuse(reader, "a cube of %u pixels needs %u images, but the manifest lists %zu",
                  sky->width, sky->level_count * 6, json_array_size(images));
    for (uint32_t i = 0; i < sky->level_count * 6; i++) {
        const json_t *image = ul_json_enter(reader, images, "mipmaps", i);
        const uint32_t position = ul_json_whole(reader, image, "position", UL_REQUIRED);
        const uint32_t length = ul_json_whole(reader, image, "length", UL_REQUIRED);
        sky->faces[i / 6][i % 6] = ul_slice(reader, payload, position, length, "the image");
    }
}
