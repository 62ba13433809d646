/* The curves of every glyph met so far, as hb-gpu encodes them, in one storage buffer. */
#pragma once

#include <hb-gpu.h>

#include "common/array.h"
#include "text/installed.h"

typedef struct ul_glyph {
    int16_t left, bottom, right, top; /* In the font's units. Equal for a glyph with no ink. */
    uint32_t location;                /* In texels of four 16-bit numbers. */
} ul_glyph;

typedef struct ul_atlas_font {
    unlost_font *font;
    hb_map_t *glyphs; /* From the font's number for a glyph to the atlas's. */
} ul_atlas_font;

struct unlost_glyph_atlas {
    uint32_t references;
    unlost_engine *engine;
    hb_gpu_draw_t *encoder;
    ul_array fonts; /* ul_atlas_font */
    ul_installed installed;
    ul_array glyphs; /* ul_glyph */
    ul_array curves; /* The bytes of all of them, to fill a larger buffer from. */
    size_t uploaded;
    WGPUBuffer buffer; /* Replaced as it grows. */
};

/* Looks a glyph up, encoding it if it is new. ul_atlas_upload sends those to the GPU; its `error`
 * is not optional. */
unlost_status ul_atlas_glyph(unlost_glyph_atlas *atlas, unlost_font *font, uint32_t id,
                             ul_glyph *glyph, unlost_error *error);
unlost_status ul_atlas_upload(unlost_glyph_atlas *atlas, unlost_error *error);
