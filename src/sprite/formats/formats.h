/* The formats of a sheet. Their parsers need no device, so that they can be fuzzed alone. */
#pragma once

#include <unlost/sprite.h>

enum {
    UL_MAX_SHEET_NUMBER = 1 << 20
};

/* Hears of the image once, and then of each frame. Strings last only for the call. */
typedef struct ul_sheet_sink {
    unlost_status (*image)(const char *name, void *userdata, unlost_error *error); /* May be "". */
    unlost_status (*frame)(const unlost_sprite_frame *frame, void *userdata, unlost_error *error);
    void *userdata;
} ul_sheet_sink;

/* Each gives at least one frame, or fails. `error` is not optional, and its message begins with
 * `location` and the place, even if it came from the sink. ul_parse_sheet goes by the content. */
unlost_status ul_parse_sheet(const char *location, const uint8_t *bytes, size_t size,
                             const ul_sheet_sink *sink, unlost_error *error);
unlost_status ul_parse_xml_sheet(const char *location, const uint8_t *bytes, size_t size,
                                 const ul_sheet_sink *sink, unlost_error *error);
unlost_status ul_parse_json_sheet(const char *location, const uint8_t *bytes, size_t size,
                                  const ul_sheet_sink *sink, unlost_error *error);
