#include "text/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "text/runs.h"

enum {
    TAB_SPACES = 4
};

typedef struct typesetter {
    const unlost_text_desc *desc;
    hb_buffer_t *buffer;
    ul_layout layout;
    size_t capacity;
    const uint32_t *line;
    size_t line_length;
    double x, y; /* The pen. */
} typesetter;

static bool is_line_break(uint32_t character)
{
    return (character >= '\n' && character <= '\r') || character == 0x85 || character == 0x2028 ||
           character == 0x2029;
}

static unlost_status out_of_memory(unlost_error *error)
{
    return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a text");
}

/* Each line of the result ends in one '\n'. It has room for `size` + 1 characters. */
static unlost_status decode(hb_buffer_t *buffer, const char *string, size_t size, uint32_t *out,
                            size_t *count, unlost_error *error)
{
    hb_buffer_set_replacement_codepoint(buffer, HB_CODEPOINT_INVALID);
    hb_buffer_add_utf8(buffer, string, (int)size, 0, (int)size);
    if (!hb_buffer_allocation_successful(buffer))
        return out_of_memory(error);

    unsigned length, line = 1, isolates = 0;
    const hb_glyph_info_t *decoded = hb_buffer_get_glyph_infos(buffer, &length);
    for (unsigned i = 0; i < length; i++) {
        const uint32_t character = decoded[i].codepoint, offset = decoded[i].cluster;
        if (character == HB_CODEPOINT_INVALID)
            return unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                               "the text is not UTF-8: line %u has 0x%02x, at byte %u", line,
                               (uint8_t)string[offset], offset);
        if (character == 0xfeff || (character == '\r' && string[offset + 1] == '\n'))
            continue;
        isolates += character >= 0x2066 && character <= 0x2068;
        if (isolates > UNLOST_MAX_LINE_ISOLATES)
            return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                               "line %u of the text has more than %d directional isolates", line,
                               UNLOST_MAX_LINE_ISOLATES);
        if (is_line_break(character)) {
            line++;
            isolates = 0;
        }
        out[(*count)++] = is_line_break(character) ? '\n' : character;
    }
    out[(*count)++] = '\n';
    return UNLOST_OK;
}

static void advance_to_tab_stop(typesetter *setter)
{
    const unlost_font *font = setter->desc->font;
    hb_codepoint_t space = 0;
    hb_font_get_nominal_glyph(font->hb, ' ', &space);
    const double advance = fmax(hb_font_get_glyph_h_advance(font->hb, space), 1);
    const double stop = TAB_SPACES * advance * setter->desc->size / font->units;
    /* A pen that rounding has left just short of a stop is on it. */
    setter->x = (floor(setter->x / stop + 1e-6) + 1) * stop;
}

static bool set_run(const ul_run *run, void *userdata)
{
    typesetter *setter = userdata;
    if (setter->line[run->start] == '\t') {
        advance_to_tab_stop(setter);
        return true;
    }

    hb_buffer_t *buffer = setter->buffer;
    hb_buffer_clear_contents(buffer);
    hb_buffer_add_codepoints(buffer, setter->line, (int)setter->line_length, (unsigned)run->start,
                             (int)run->length);
    hb_buffer_set_direction(buffer, run->right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, run->script);
    hb_shape(run->font->hb, buffer, NULL, 0);
    if (!hb_buffer_allocation_successful(buffer))
        return false;

    unsigned count;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, &count);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(buffer, NULL);
    ul_layout *layout = &setter->layout;
    if (layout->metrics.glyphs + count > setter->capacity) {
        setter->capacity = 2 * ((size_t)layout->metrics.glyphs + count);
        void *grown = reallocarray(layout->glyphs, setter->capacity, sizeof *layout->glyphs);
        if (!grown)
            return false;
        layout->glyphs = grown;
    }
    const double pixels = (double)setter->desc->size / run->font->units;
    for (unsigned i = 0; i < count; i++) {
        layout->glyphs[layout->metrics.glyphs++] = (ul_placed_glyph){
            .font = run->font,
            .id = glyphs[i].codepoint,
            .x = (float)(setter->x + positions[i].x_offset * pixels),
            .y = (float)(setter->y - positions[i].y_offset * pixels),
        };
        layout->metrics.missing += glyphs[i].codepoint == 0;
        setter->x += positions[i].x_advance * pixels;
    }
    return true;
}

static void shift_glyphs(ul_layout *layout, size_t first, double by)
{
    for (size_t i = first; i < layout->metrics.glyphs; i++)
        layout->glyphs[i].x += (float)by;
}

static bool set_lines(typesetter *setter, const uint32_t *characters, size_t count)
{
    const unlost_text_desc *desc = setter->desc;
    unlost_text_metrics *metrics = &setter->layout.metrics;
    hb_font_extents_t font;
    hb_font_get_extents_for_direction(desc->font->hb, HB_DIRECTION_LTR, &font);
    const double pixels = (double)desc->size / desc->font->units;
    const double pitch =
        (font.ascender - font.descender + font.line_gap) * pixels * desc->line_spacing;
    const double alignment = desc->align / 2.0;

    metrics->baseline = (float)(font.ascender * pixels);
    for (size_t start = 0, end = 0; end < count; end++) {
        if (characters[end] != '\n')
            continue;
        const size_t first_glyph = metrics->glyphs;
        setter->line = characters + start;
        setter->line_length = end - start;
        setter->x = 0;
        setter->y = metrics->baseline + pitch * metrics->lines++;
        if (!ul_each_run(desc, setter->line, setter->line_length, set_run, setter))
            return false;
        shift_glyphs(&setter->layout, first_glyph, -alignment * setter->x);
        metrics->width = fmaxf(metrics->width, (float)setter->x);
        start = end + 1;
    }
    shift_glyphs(&setter->layout, 0, alignment * metrics->width);
    metrics->height = (float)(setter->y - font.descender * pixels);
    return true;
}

unlost_status ul_lay_out(const unlost_text_desc *desc, ul_layout *layout, unlost_error *error)
{
    const size_t size = strnlen(desc->string, UNLOST_MAX_TEXT_BYTES + 1);
    if (size > UNLOST_MAX_TEXT_BYTES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "the text is longer than %d bytes; split it into several",
                           UNLOST_MAX_TEXT_BYTES);
    uint32_t *characters = calloc(size + 1, sizeof *characters);
    if (!characters)
        return out_of_memory(error);

    typesetter setter = {.desc = desc, .buffer = hb_buffer_create()};
    size_t count = 0;
    unlost_status status = decode(setter.buffer, desc->string, size, characters, &count, error);
    if (status == UNLOST_OK && !set_lines(&setter, characters, count))
        status = out_of_memory(error);
    if (status == UNLOST_OK)
        *layout = setter.layout;
    else
        free(setter.layout.glyphs);
    hb_buffer_destroy(setter.buffer);
    free(characters);
    return status;
}
