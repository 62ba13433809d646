/* Makes an atlas of a sheet and the image beside it. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sprite/formats/formats.h"

typedef struct reader {
    unlost_engine *engine;
    const unlost_sprite_sheet_desc *desc;
    unlost_sprite_atlas *atlas;
} reader;

/* Loads `length` bytes of `name` and then `suffix`, after `folder` bytes of the sheet's location.
 */
static unlost_texture *load_beside(const reader *sheet, size_t folder, const char *name,
                                   size_t length, const char *suffix, unlost_error *error)
{
    char *location;
    if (asprintf(&location, "%.*s%.*s%s", (int)folder, sheet->desc->location, (int)length, name,
                 suffix) < 0) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    unlost_texture *texture =
        unlost_texture_load(sheet->engine, location, &sheet->desc->texture, error);
    free(location);
    return texture;
}

/* So that a name stays a name inside a URL. NULL with no memory. */
static char *escape(const char *name)
{
    char *escaped = calloc(strlen(name) + 1, 3), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)name; escaped && *at; at++)
        end +=
            sprintf(end, (*at < 128 && isalnum(*at)) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    return escaped;
}

/* A sheet leads nowhere outside its own folder: only the last part of `image_path` counts. Sheets
 * are often renamed together with their image, which leaves `image_path` stale. */
static unlost_texture *load_image(const reader *sheet, const char *image_path, unlost_error *error)
{
    const char *location = sheet->desc->location;
    const bool url = strstr(location, "://");
    const size_t end = url ? strcspn(location, "?#") : strlen(location);
    const char *slash = memrchr(location, '/', end);
    const size_t folder = slash ? (size_t)(slash + 1 - location) : 0;

    for (const char *separator; (separator = strpbrk(image_path, "/\\"));)
        image_path = separator + 1;
    if (*image_path) {
        char *name = url ? escape(image_path) : strdup(image_path);
        if (!name) {
            unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
            return NULL;
        }
        unlost_texture *named = load_beside(sheet, folder, name, strlen(name), "", error);
        free(name);
        if (named || error->status != UNLOST_ERROR_IO)
            return named;
    }

    const char *own = location + folder, *dot = memrchr(own, '.', end - folder);
    unlost_error second;
    unlost_texture *namesake =
        load_beside(sheet, folder, own, dot ? (size_t)(dot - own) : end - folder, ".png", &second);
    if (namesake)
        error->status = UNLOST_OK;
    else if (!*image_path || second.status != UNLOST_ERROR_IO)
        *error = second;
    return namesake;
}

static unlost_status take_image(const char *name, void *userdata, unlost_error *error)
{
    reader *sheet = userdata;
    const unlost_sprite_sheet_desc *desc = sheet->desc;
    unlost_texture *texture =
        desc->image ? unlost_texture_load(sheet->engine, desc->image, &desc->texture, error)
                    : load_image(sheet, name, error);
    if (texture)
        sheet->atlas = unlost_sprite_atlas_create(
            &(unlost_sprite_atlas_desc){.texture = texture, .empty = true}, error);
    unlost_texture_release(texture);
    return sheet->atlas ? UNLOST_OK : error->status;
}

static unlost_status take_frame(const unlost_sprite_frame *frame, void *userdata,
                                unlost_error *error)
{
    const reader *sheet = userdata;
    const unlost_status status = unlost_sprite_atlas_add_frame(sheet->atlas, frame, NULL, error);
    return error->status = status == UNLOST_ERROR_INVALID_ARGUMENT ? UNLOST_ERROR_BAD_DATA : status;
}

unlost_sprite_atlas *unlost_sprite_atlas_load(unlost_engine *engine,
                                              const unlost_sprite_sheet_desc *desc,
                                              unlost_error *error)
{
    if (!engine || !desc || !desc->location) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a sheet needs an engine and a location");
        return NULL;
    }
    unlost_bytes file;
    const unlost_read_desc limit = {.max_bytes = UNLOST_MAX_SHEET_BYTES};
    if (unlost_read(desc->location, &limit, &file, error) != UNLOST_OK)
        return NULL;

    reader sheet = {.engine = engine, .desc = desc};
    unlost_error why;
    const unlost_status status =
        ul_parse_sheet(desc->location, file.data, file.size,
                       &(ul_sheet_sink){take_image, take_frame, &sheet}, &why);
    free(file.data);
    if (status == UNLOST_OK)
        return sheet.atlas;
    unlost_sprite_atlas_release(sheet.atlas);
    if (error)
        *error = why;
    return NULL;
}
