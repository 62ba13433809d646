/* TexturePacker's JSON, with its frames in a hash or an array. Aseprite and others write it too. */
#include <iconv.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sprite/formats/formats.h"

typedef struct reader {
    const ul_sheet_sink *sink;
    unlost_error *error; /* Still without the sheet's name. */
    /* Those met so far, if the sheet has polygons. Their names are borrowed from the document. */
    unlost_sprite_frame *frames;
    size_t count;
} reader;

static bool read_number(const reader *sheet, const json_t *frame, const char *group,
                        const char *name, int32_t least, int32_t *out)
{
    const json_t *number = json_object_get(json_object_get(frame, group), name);
    const double value = json_number_value(number);
    if (!json_is_number(number) || value != floor(value) || value < least ||
        value > UL_MAX_SHEET_NUMBER) {
        unlost_fail(sheet->error, UNLOST_ERROR_BAD_DATA,
                    "%s.%s must be a whole number from %d to %d", group, name, least,
                    UL_MAX_SHEET_NUMBER);
        return false;
    }
    *out = (int32_t)value;
    return true;
}

static bool read_size(const reader *sheet, const json_t *frame, const char *group, const char *name,
                      uint32_t *out)
{
    return read_number(sheet, frame, group, name, 0, (int32_t *)out);
}

static bool read_flag(const reader *sheet, const json_t *frame, const char *name, bool *out)
{
    const json_t *flag = json_object_get(frame, name);
    if (flag && !json_is_boolean(flag)) {
        unlost_fail(sheet->error, UNLOST_ERROR_BAD_DATA, "%s must be true or false", name);
        return false;
    }
    *out = flag ? json_is_true(flag) : *out;
    return true;
}

static bool read_geometry(const reader *sheet, const json_t *json, unlost_sprite_frame *frame)
{
    bool trimmed = json_object_get(json, "spriteSourceSize") != NULL;
    if (!read_flag(sheet, json, "rotated", &frame->rotated) ||
        !read_flag(sheet, json, "trimmed", &trimmed))
        return false;
    /* The sheet gives the picture's size, before it was turned. */
    if (!read_size(sheet, json, "frame", "x", &frame->x) ||
        !read_size(sheet, json, "frame", "y", &frame->y) ||
        !read_size(sheet, json, "frame", "w", frame->rotated ? &frame->height : &frame->width) ||
        !read_size(sheet, json, "frame", "h", frame->rotated ? &frame->width : &frame->height))
        return false;
    return !trimmed ||
           (read_number(sheet, json, "spriteSourceSize", "x", -UL_MAX_SHEET_NUMBER, &frame->left) &&
            read_number(sheet, json, "spriteSourceSize", "y", -UL_MAX_SHEET_NUMBER, &frame->top) &&
            read_size(sheet, json, "sourceSize", "w", &frame->full_width) &&
            read_size(sheet, json, "sourceSize", "h", &frame->full_height));
}

/* Two names for one picture share a region, which is no overlap. */
static bool overlap(const unlost_sprite_frame *a, const unlost_sprite_frame *b)
{
    const bool same =
        a->x == b->x && a->y == b->y && a->width == b->width && a->height == b->height;
    return !same && a->x < b->x + b->width && b->x < a->x + a->width && a->y < b->y + b->height &&
           b->y < a->y + a->height;
}

/* A frame is drawn as its rectangle, which would show parts of a polygon that reaches into it. */
static bool check_apart(reader *sheet, const unlost_sprite_frame *frame)
{
    for (size_t i = 0; i < sheet->count; i++) {
        if (overlap(frame, &sheet->frames[i])) {
            unlost_fail(
                sheet->error, UNLOST_ERROR_UNSUPPORTED,
                "its rectangle overlaps another's; pack the sheet with MaxRects, not Polygon");
            return false;
        }
    }
    sheet->frames[sheet->count] = *frame;
    return true;
}

static bool read_frame(reader *sheet, const char *name, const json_t *json)
{
    unlost_sprite_frame frame = {.name = name};
    if (read_geometry(sheet, json, &frame) && (!sheet->frames || check_apart(sheet, &frame)) &&
        sheet->sink->frame(&frame, sheet->sink->userdata, sheet->error) == UNLOST_OK) {
        sheet->count++;
        return true;
    }
    unlost_error *error = sheet->error;
    if (name)
        unlost_fail(error, error->status, "frame \"%.100s\": %s", name, error->message);
    else
        unlost_fail(error, error->status, "frame %zu: %s", sheet->count, error->message);
    return false;
}

static unlost_status read_frames(reader *sheet, json_t *frames)
{
    const size_t count = json_array_size(frames) + json_object_size(frames);
    const json_t *first = json_is_array(frames) ? json_array_get(frames, 0)
                                                : json_object_iter_value(json_object_iter(frames));
    if (json_object_get(first, "triangles")) {
        if (count > UNLOST_MAX_POLYGON_FRAMES)
            return unlost_fail(sheet->error, UNLOST_ERROR_OVER_LIMIT,
                               "a sheet of polygons has at most %d frames, not %zu",
                               UNLOST_MAX_POLYGON_FRAMES, count);
        if (!(sheet->frames = calloc(count, sizeof *sheet->frames)))
            return unlost_fail(sheet->error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        ok = read_frame(sheet, json_string_value(json_object_get(frame, "filename")), frame);
    }
    for (void *at = json_object_iter(frames); ok && at; at = json_object_iter_next(frames, at))
        ok = read_frame(sheet, json_object_iter_key(at), json_object_iter_value(at));
    free(sheet->frames);
    return ok ? UNLOST_OK : sheet->error->status;
}

static unlost_status read_document(const json_t *root, const ul_sheet_sink *sink,
                                   unlost_error *error)
{
    /* The form for Phaser 3 has a list of pages, each of which names its own image. */
    const json_t *pages = json_object_get(root, "textures");
    if (json_array_size(pages) > 1)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "has %zu images, but an atlas has one; export a sheet for each",
                           json_array_size(pages));
    const json_t *page = json_array_get(pages, 0);
    json_t *frames = json_object_get(page ? page : root, "frames");
    if (json_array_size(frames) + json_object_size(frames) == 0)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                           "has no \"frames\"; export it as JSON (Hash) or JSON (Array)");
    const char *image =
        json_string_value(json_object_get(page ? page : json_object_get(root, "meta"), "image"));
    const unlost_status status = sink->image(image ? image : "", sink->userdata, error);
    return status == UNLOST_OK ? read_frames(&(reader){.sink = sink, .error = error}, frames)
                               : status;
}

static unlost_status parse_utf8(const char *location, const char *text, size_t size,
                                const ul_sheet_sink *sink, unlost_error *error)
{
    const size_t mark = size >= 3 && memcmp(text, "\ufeff", 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *root = json_loadb(text + mark, size - mark,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (!root)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s:%d: bad JSON: %s", location,
                           fault.line, fault.text);
    const unlost_status status = read_document(root, sink, error);
    json_decref(root);
    return status == UNLOST_OK ? status
                               : unlost_fail(error, status, "%s: %s", location, error->message);
}

static unlost_status parse_utf16(const char *location, const uint8_t *bytes, size_t size,
                                 const ul_sheet_sink *sink, unlost_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED, "%s: cannot read UTF-16", location);
    size_t room = 2 * size;
    char *text = malloc(room), *end = text, *from = (char *)bytes;
    unlost_status status;
    if (!text)
        status = unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", location);
    else if (iconv(converter, &from, &size, &end, &room) == (size_t)-1)
        status = unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s: bad UTF-16 at byte %td", location,
                             from - (const char *)bytes);
    else
        status = parse_utf8(location, text, (size_t)(end - text), sink, error);
    free(text);
    iconv_close(converter);
    return status;
}

unlost_status ul_parse_json_sheet(const char *location, const uint8_t *bytes, size_t size,
                                  const ul_sheet_sink *sink, unlost_error *error)
{
    if (size > UNLOST_MAX_JSON_SHEET_BYTES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "%s: a JSON sheet has at most %d bytes, not %zu", location,
                           UNLOST_MAX_JSON_SHEET_BYTES, size);
    const bool utf16 =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    return utf16 ? parse_utf16(location, bytes, size, sink, error)
                 : parse_utf8(location, (const char *)bytes, size, sink, error);
}
