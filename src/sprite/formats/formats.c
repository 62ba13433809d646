#include "sprite/formats/formats.h"

#include <string.h>

/* Looks past white space, a byte order mark, and the zeros of UTF-16. */
static bool is_json(const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    while (at < size && strchr(" \t\r\n\xef\xbb\xbf\xfe\xff", bytes[at]))
        at++;
    return at < size && (bytes[at] == '{' || bytes[at] == '[');
}

unlost_status ul_parse_sheet(const char *location, const uint8_t *bytes, size_t size,
                             const ul_sheet_sink *sink, unlost_error *error)
{
    return is_json(bytes, size) ? ul_parse_json_sheet(location, bytes, size, sink, error)
                                : ul_parse_xml_sheet(location, bytes, size, sink, error);
}
