#include "text/line.h"

#include <math.h>

enum {
    TAB_SPACES = 4
};

double ul_next_tab_stop(const unlost_text_desc *desc, double x)
{
    hb_codepoint_t space = 0;
    hb_font_get_nominal_glyph(desc->font->hb, ' ', &space);
    const double advance = fmax(hb_font_get_glyph_h_advance(desc->font->hb, space), 1);
    const double stop = TAB_SPACES * advance * desc->size / desc->font->units;
    /* A pen that rounding has left just short of a stop is on it. */
    return (floor(x / stop + 1e-6) + 1) * stop;
}

static bool set_run(const ul_run *run, void *userdata)
{
    ul_typesetter *setter = userdata;
    const ul_paragraph *paragraph = setter->paragraph;
    if (paragraph->characters[run->start] == '\t') {
        setter->x = ul_next_tab_stop(setter->desc, setter->x);
        return true;
    }

    hb_buffer_t *buffer = setter->buffer;
    hb_buffer_clear_contents(buffer);
    hb_buffer_add_codepoints(buffer, paragraph->characters, (int)paragraph->length,
                             (unsigned)run->start, (int)run->length);
    hb_buffer_set_direction(buffer, run->right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, run->script);
    hb_shape(run->font->hb, buffer, NULL, 0);
    if (!hb_buffer_allocation_successful(buffer))
        return false;

    unsigned count;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, &count);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(buffer, NULL);
    ul_layout *layout = &setter->layout;
    if (!ul_array_reserve(&layout->glyphs, layout->glyphs.count + count, sizeof(ul_placed_glyph)))
        return false;
    const double pixels = (double)setter->desc->size / run->font->units;
    for (unsigned i = 0; i < count; i++) {
        UL_ARRAY_AT(ul_placed_glyph, &layout->glyphs, layout->glyphs.count++) = (ul_placed_glyph){
            .font = run->font,
            .id = glyphs[i].codepoint,
            .x = (float)(setter->x + positions[i].x_offset * pixels),
            .y = (float)(setter->y - positions[i].y_offset * pixels),
        };
        setter->x += positions[i].x_advance * pixels;
        if (setter->advances)
            setter->advances[glyphs[i].cluster] += (float)(positions[i].x_advance * pixels);
    }
    return true;
}

bool ul_set_line(ul_typesetter *setter, size_t start, size_t end)
{
    setter->x = 0;
    return ul_each_run(setter->paragraph, start, end, set_run, setter);
}
