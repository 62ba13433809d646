/* From a string to glyphs and their places. Nothing here touches the GPU. */
#pragma once

#include "common/array.h"
#include "text/installed.h"

typedef struct ul_placed_glyph {
    unlost_font *font;
    uint32_t id;
    float x, y; /* Of its origin, in pixels from the block's top left. */
} ul_placed_glyph;

typedef struct ul_layout {
    ul_array glyphs; /* ul_placed_glyph */
    unlost_text_metrics metrics;
} ul_layout;

/* `desc` has its defaults filled in. On failure there is nothing to free. */
unlost_status ul_lay_out(const unlost_text_desc *desc, ul_installed *installed, ul_layout *layout,
                         unlost_error *error);
