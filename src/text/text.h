/* A shaped string, as one instance for each glyph with ink. */
#pragma once

#include "text/atlas.h"

/* As text.wgsl reads it. */
typedef struct ul_glyph_instance {
    float x, y;   /* Of its origin. */
    float pixels; /* To the font's unit. */
    ul_glyph glyph;
} ul_glyph_instance;

struct unlost_text {
    uint32_t references;
    unlost_glyph_atlas *atlas;
    unlost_text_desc desc; /* With no string. Holds the fonts. */
    unlost_text_metrics metrics;
    WGPUBuffer instances; /* Replaced as it grows. */
    uint32_t instance_count;
    /* Of the atlas, up to its last glyph. Binding no more suits an adapter with small bindings. */
    size_t curve_bytes;
};
