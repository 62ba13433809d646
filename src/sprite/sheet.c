/* The TextureAtlas XML of Sparrow and Starling, which most packers write. */
#include <ctype.h>
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unlost/sprite.h>

enum {
    MAX_NUMBER = 1 << 20
};

typedef struct reader {
    unlost_engine *engine;
    const unlost_sprite_sheet_desc *desc;
    XML_Parser parser;
    unlost_sprite_atlas *atlas; /* From the root element on. */
    unlost_error error;         /* Still without the sheet's name and line. */
} reader;

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

/* Some packers write 12 as "12.0". */
static bool read_number(reader *sheet, const char **attributes, const char *name, long least,
                        bool required, int32_t *out)
{
    const char *text = attribute(attributes, name);
    if (!text) {
        if (required)
            unlost_fail(&sheet->error, UNLOST_ERROR_BAD_DATA, "the SubTexture has no %s", name);
        return !required;
    }
    char *end;
    const long value = strtol(text, &end, 10);
    const bool has_digits = end != text;
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    if (!has_digits || end[strspn(end, " ")] || value < least || value > MAX_NUMBER) {
        unlost_fail(&sheet->error, UNLOST_ERROR_BAD_DATA,
                    "%s is \"%.40s\", but must be a whole number from %ld to %d", name, text, least,
                    MAX_NUMBER);
        return false;
    }
    *out = (int32_t)value;
    return true;
}

static bool read_rotation(reader *sheet, const char **attributes, bool *rotated)
{
    const char *text = attribute(attributes, "rotated");
    *rotated = text && (strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0);
    if (!text || *rotated || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0)
        return true;
    unlost_fail(&sheet->error, UNLOST_ERROR_BAD_DATA,
                "rotated is \"%.40s\", but must be true or false", text);
    return false;
}

static void read_frame(reader *sheet, const char **attributes)
{
    int32_t x = 0, y = 0, width = 0, height = 0, left = 0, top = 0, full_width = 0, full_height = 0;
    bool rotated;
    if (!read_number(sheet, attributes, "x", 0, true, &x) ||
        !read_number(sheet, attributes, "y", 0, true, &y) ||
        !read_number(sheet, attributes, "width", 0, true, &width) ||
        !read_number(sheet, attributes, "height", 0, true, &height) ||
        !read_number(sheet, attributes, "frameX", -MAX_NUMBER, false, &left) ||
        !read_number(sheet, attributes, "frameY", -MAX_NUMBER, false, &top) ||
        !read_number(sheet, attributes, "frameWidth", 0, false, &full_width) ||
        !read_number(sheet, attributes, "frameHeight", 0, false, &full_height) ||
        !read_rotation(sheet, attributes, &rotated))
        return;
    const unlost_sprite_frame frame = {.name = attribute(attributes, "name"),
                                       .x = (uint32_t)x,
                                       .y = (uint32_t)y,
                                       .width = (uint32_t)width,
                                       .height = (uint32_t)height,
                                       .rotated = rotated,
                                       .full_width = (uint32_t)full_width,
                                       .full_height = (uint32_t)full_height,
                                       .left = -left,
                                       .top = -top};
    if (unlost_sprite_atlas_add_frame(sheet->atlas, &frame, NULL, &sheet->error) ==
        UNLOST_ERROR_INVALID_ARGUMENT)
        sheet->error.status = UNLOST_ERROR_BAD_DATA;
}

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
static unlost_texture *load_image(reader *sheet, const char *image_path)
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
            unlost_fail(&sheet->error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
            return NULL;
        }
        unlost_texture *named = load_beside(sheet, folder, name, strlen(name), "", &sheet->error);
        free(name);
        if (named || sheet->error.status != UNLOST_ERROR_IO)
            return named;
    }

    const char *own = location + folder, *dot = memrchr(own, '.', end - folder);
    unlost_error second;
    unlost_texture *namesake =
        load_beside(sheet, folder, own, dot ? (size_t)(dot - own) : end - folder, ".png", &second);
    if (namesake)
        sheet->error.status = UNLOST_OK;
    else if (!*image_path || second.status != UNLOST_ERROR_IO)
        sheet->error = second;
    return namesake;
}

static void read_root(reader *sheet, const char *name, const char **attributes)
{
    if (strcmp(name, "TextureAtlas") != 0) {
        unlost_fail(&sheet->error, UNLOST_ERROR_BAD_DATA,
                    "the root element is <%.40s>, not <TextureAtlas>", name);
        return;
    }
    const unlost_sprite_sheet_desc *desc = sheet->desc;
    const char *image_path = attribute(attributes, "imagePath");
    unlost_texture *texture =
        desc->image ? unlost_texture_load(sheet->engine, desc->image, &desc->texture, &sheet->error)
                    : load_image(sheet, image_path ? image_path : "");
    if (texture)
        sheet->atlas = unlost_sprite_atlas_create(
            &(unlost_sprite_atlas_desc){.texture = texture, .empty = true}, &sheet->error);
    unlost_texture_release(texture);
}

static void on_element(void *userdata, const char *name, const char **attributes)
{
    reader *sheet = userdata;
    if (!sheet->atlas)
        read_root(sheet, name, attributes);
    else if (strcmp(name, "SubTexture") == 0)
        read_frame(sheet, attributes);
    if (sheet->error.status != UNLOST_OK) {
        unlost_fail(&sheet->error, sheet->error.status, "%s:%lu: %s", sheet->desc->location,
                    XML_GetCurrentLineNumber(sheet->parser), sheet->error.message);
        XML_StopParser(sheet->parser, XML_FALSE);
    }
}

static void parse(reader *sheet, const unlost_bytes *xml)
{
    const char *location = sheet->desc->location;
    XML_SetUserData(sheet->parser, sheet);
    XML_SetStartElementHandler(sheet->parser, on_element);
    const enum XML_Status parsed =
        XML_Parse(sheet->parser, (const char *)xml->data, (int)xml->size, XML_TRUE);
    if (sheet->error.status != UNLOST_OK)
        return;
    if (parsed != XML_STATUS_OK)
        unlost_fail(&sheet->error, UNLOST_ERROR_BAD_DATA, "%s:%lu: bad XML: %s", location,
                    XML_GetCurrentLineNumber(sheet->parser),
                    XML_ErrorString(XML_GetErrorCode(sheet->parser)));
    else if (unlost_sprite_atlas_get_info(sheet->atlas).frame_count == 0)
        unlost_fail(&sheet->error, UNLOST_ERROR_BAD_DATA,
                    "%s: has no <SubTexture>; export it for Sparrow or Starling", location);
}

unlost_sprite_atlas *unlost_sprite_atlas_load(unlost_engine *engine,
                                              const unlost_sprite_sheet_desc *desc,
                                              unlost_error *error)
{
    if (!engine || !desc || !desc->location) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a sheet needs an engine and a location");
        return NULL;
    }
    unlost_bytes xml;
    const unlost_read_desc limit = {.max_bytes = UNLOST_MAX_SHEET_BYTES};
    if (unlost_read(desc->location, &limit, &xml, error) != UNLOST_OK)
        return NULL;

    reader sheet = {.engine = engine, .desc = desc, .parser = XML_ParserCreate(NULL)};
    if (sheet.parser)
        parse(&sheet, &xml);
    else
        unlost_fail(&sheet.error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", desc->location);
    XML_ParserFree(sheet.parser);
    free(xml.data);
    if (sheet.error.status == UNLOST_OK)
        return sheet.atlas;
    unlost_sprite_atlas_release(sheet.atlas);
    if (error)
        *error = sheet.error;
    return NULL;
}
