#include "text/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "text/wrap.h"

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

static void shift_glyphs(ul_layout *layout, size_t first, double by)
{
    for (size_t i = first; i < layout->glyphs.count; i++)
        UL_ARRAY_AT(ul_placed_glyph, &layout->glyphs, i).x += (float)by;
}

/* Aligns the line that has just been set, and moves the pen down. */
static void end_line(ul_typesetter *setter, size_t first_glyph, double pitch)
{
    unlost_text_metrics *metrics = &setter->layout.metrics;
    shift_glyphs(&setter->layout, first_glyph, -setter->x * setter->desc->align / 2);
    metrics->width = fmaxf(metrics->width, (float)setter->x);
    setter->y = metrics->baseline + pitch * ++metrics->lines;
}

static bool set_paragraph(ul_typesetter *setter, double pitch)
{
    const size_t length = setter->paragraph->length;
    const bool wraps = setter->desc->wrap_width > 0 && length > 0;
    ul_wrapper wrapper = {0};
    bool ok = !wraps || ul_wrapper_open(&wrapper, setter);
    for (bool more = true; ok && more; more = wraps && wrapper.next < length) {
        const size_t first_glyph = setter->layout.glyphs.count;
        ok = wraps ? ul_wrap_line(&wrapper) : ul_set_line(setter, 0, length);
        end_line(setter, first_glyph, pitch);
    }
    ul_wrapper_close(&wrapper);
    return ok;
}

static bool set_paragraphs(ul_typesetter *setter, ul_installed *installed, uint32_t *characters,
                           size_t count)
{
    const unlost_text_desc *desc = setter->desc;
    unlost_text_metrics *metrics = &setter->layout.metrics;
    hb_font_extents_t font;
    hb_font_get_extents_for_direction(desc->font->hb, HB_DIRECTION_LTR, &font);
    const double pixels = (double)desc->size / desc->font->units;
    const double pitch =
        (font.ascender - font.descender + font.line_gap) * pixels * desc->line_spacing;

    setter->y = metrics->baseline = (float)(font.ascender * pixels);
    bool ok = true;
    for (size_t start = 0, end = 0; ok && end < count; end++) {
        if (characters[end] != '\n')
            continue;
        ul_paragraph paragraph;
        setter->paragraph = &paragraph;
        ok = ul_paragraph_open(&paragraph, desc, installed, characters + start, end - start) &&
             set_paragraph(setter, pitch);
        setter->paragraph = NULL;
        ul_paragraph_close(&paragraph);
        start = end + 1;
    }
    shift_glyphs(&setter->layout, 0, desc->align / 2.0 * metrics->width);
    metrics->height =
        (float)(metrics->baseline + pitch * (metrics->lines - 1) - font.descender * pixels);
    metrics->glyphs = (uint32_t)setter->layout.glyphs.count;
    UL_ARRAY_EACH (ul_placed_glyph, glyph, &setter->layout.glyphs)
        metrics->missing += glyph->id == 0;
    return ok;
}

unlost_status ul_lay_out(const unlost_text_desc *desc, ul_installed *installed, ul_layout *layout,
                         unlost_error *error)
{
    const size_t size = strnlen(desc->string, UNLOST_MAX_TEXT_BYTES + 1);
    if (size > UNLOST_MAX_TEXT_BYTES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "the text is longer than %d bytes; split it into several",
                           UNLOST_MAX_TEXT_BYTES);
    uint32_t *characters = calloc(size + 1, sizeof *characters);
    if (!characters)
        return out_of_memory(error);

    ul_typesetter setter = {.desc = desc, .buffer = hb_buffer_create()};
    size_t count = 0;
    unlost_status status = decode(setter.buffer, desc->string, size, characters, &count, error);
    if (status == UNLOST_OK && !set_paragraphs(&setter, installed, characters, count))
        status = out_of_memory(error);
    if (status == UNLOST_OK)
        *layout = setter.layout;
    else
        ul_array_free(&setter.layout.glyphs);
    hb_buffer_destroy(setter.buffer);
    free(characters);
    return status;
}
