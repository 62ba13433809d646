/* The TextureAtlas XML of Sparrow and Starling, which most packers write. */
#include <errno.h>
#include <expat.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "sprite/formats/formats.h"

typedef struct reader {
    const char *location;
    const ul_sheet_sink *sink;
    XML_Parser parser;
    bool past_root;
    size_t frames;
    unlost_error *error;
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
            unlost_fail(sheet->error, UNLOST_ERROR_BAD_DATA, "the SubTexture has no %s", name);
        return !required;
    }
    char *end;
    const long value = strtol(text, &end, 10);
    const bool has_digits = end != text;
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    if (!has_digits || end[strspn(end, " ")] || value < least || value > UL_MAX_SHEET_NUMBER) {
        unlost_fail(sheet->error, UNLOST_ERROR_BAD_DATA,
                    "%s is \"%.40s\", but must be a whole number from %ld to %d", name, text, least,
                    UL_MAX_SHEET_NUMBER);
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
    unlost_fail(sheet->error, UNLOST_ERROR_BAD_DATA,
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
        !read_number(sheet, attributes, "frameX", -UL_MAX_SHEET_NUMBER, false, &left) ||
        !read_number(sheet, attributes, "frameY", -UL_MAX_SHEET_NUMBER, false, &top) ||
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
    sheet->frames++;
    sheet->sink->frame(&frame, sheet->sink->userdata, sheet->error);
}

static void read_root(reader *sheet, const char *name, const char **attributes)
{
    const char *image = attribute(attributes, "imagePath");
    if (strcmp(name, "TextureAtlas") == 0)
        sheet->sink->image(image ? image : "", sheet->sink->userdata, sheet->error);
    else
        unlost_fail(sheet->error, UNLOST_ERROR_BAD_DATA,
                    "the root element is <%.40s>, not <TextureAtlas>", name);
}

static void on_element(void *userdata, const char *name, const char **attributes)
{
    reader *sheet = userdata;
    if (!sheet->past_root)
        read_root(sheet, name, attributes);
    else if (strcmp(name, "SubTexture") == 0)
        read_frame(sheet, attributes);
    sheet->past_root = true;
    if (sheet->error->status != UNLOST_OK) {
        unlost_fail(sheet->error, sheet->error->status, "%s:%lu: %s", sheet->location,
                    XML_GetCurrentLineNumber(sheet->parser), sheet->error->message);
        XML_StopParser(sheet->parser, XML_FALSE);
    }
}

/* Expat knows only Unicode and Latin-1. This adds the other encodings of one byte a character. */
static int on_encoding(void *unused, const char *name, XML_Encoding *encoding)
{
    (void)unused;
    iconv_t converter = iconv_open("WCHAR_T", name);
    if (converter == (iconv_t)-1)
        return XML_STATUS_ERROR;
    bool single_bytes = true;
    for (int byte = 0; byte < 256; byte++) {
        wchar_t character = -1;
        char in = (char)byte, *from = &in, *to = (char *)&character;
        size_t room = sizeof character;
        if (iconv(converter, &from, &(size_t){1}, &to, &room) == (size_t)-1)
            single_bytes &= errno == EILSEQ;
        iconv(converter, NULL, NULL, &to, &room); /* Some hold a letter back, for its accents. */
        encoding->map[byte] = character;
    }
    iconv_close(converter);
    return single_bytes ? XML_STATUS_OK : XML_STATUS_ERROR;
}

unlost_status ul_parse_xml_sheet(const char *location, const uint8_t *bytes, size_t size,
                                 const ul_sheet_sink *sink, unlost_error *error)
{
    reader sheet = {
        .location = location, .sink = sink, .parser = XML_ParserCreate(NULL), .error = error};
    if (!sheet.parser)
        return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", location);
    error->status = UNLOST_OK;
    XML_SetUserData(sheet.parser, &sheet);
    XML_SetStartElementHandler(sheet.parser, on_element);
    XML_SetUnknownEncodingHandler(sheet.parser, on_encoding, NULL);
    const enum XML_Status parsed =
        XML_Parse(sheet.parser, (const char *)bytes, (int)size, XML_TRUE);
    if (error->status == UNLOST_OK && parsed != XML_STATUS_OK)
        unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s:%lu: bad XML: %s", location,
                    XML_GetCurrentLineNumber(sheet.parser),
                    XML_ErrorString(XML_GetErrorCode(sheet.parser)));
    else if (error->status == UNLOST_OK && sheet.frames == 0)
        unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                    "%s: has no <SubTexture>; export it for Sparrow or Starling, or as JSON",
                    location);
    XML_ParserFree(sheet.parser);
    return error->status;
}
