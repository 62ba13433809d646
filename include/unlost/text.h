/* Text that HarfBuzz shapes and the GPU draws from its curves, so that it is sharp at any scale.
 * A font's glyphs go into an atlas, a text is a shaped string, and a renderer draws each text as a
 * layer. Zero means the default throughout, and descriptors are copied.
 *
 * Fonts, atlases and texts are reference-counted: whatever uses one holds it, so they may be
 * released in any order. Release all but fonts before their engine is destroyed. A change shows in
 * the next frame, and requests none. */
#ifndef UNLOST_TEXT_H
#define UNLOST_TEXT_H

#include <unlost/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_font unlost_font;
typedef struct unlost_glyph_atlas unlost_glyph_atlas;
typedef struct unlost_text unlost_text;
typedef struct unlost_text_renderer unlost_text_renderer;
typedef struct unlost_text_layer unlost_text_layer;

enum {
    UNLOST_MAX_FONT_BYTES = 256 << 20,
    UNLOST_MAX_TEXT_BYTES = 1 << 20,
    UNLOST_MAX_LINE_ISOLATES = 1024, /* Of U+2066 to U+2068, which FriBidi pairs in square time. */
    UNLOST_MAX_GLYPH_ATLAS_BYTES = 128 << 20,
    UNLOST_MAX_FALLBACK_FONTS = 7
};

/* ---- Fonts ---- */

/**
 * Loads a TrueType or OpenType file. `index` picks a face of a collection.
 *
 * Ownership: the caller releases the result.
 * Threads: any. It blocks.
 * Errors: UNLOST_ERROR_IO, UNLOST_ERROR_BAD_DATA, UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_UNSUPPORTED
 *   for WOFF and bitmap fonts, UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the
 *   result is then NULL.
 */
UNLOST_EXPORT unlost_font *unlost_font_load(const char *path, uint32_t index, unlost_error *error);

typedef struct unlost_font_query {
    const char *family; /* An installed one, or "sans-serif" (the default), "serif", "monospace". */
    uint32_t weight;    /* From 1 to 1000: 400. Bold is 700. */
    bool italic;
} unlost_font_query;

/**
 * Loads the family's nearest style, through fontconfig. `query` may be NULL.
 *
 * Ownership: the caller releases the result.
 * Threads: any. It blocks.
 * Errors: UNLOST_ERROR_IO if the family is not installed, and those of unlost_font_load.
 */
UNLOST_EXPORT unlost_font *unlost_font_find(const unlost_font_query *query, unlost_error *error);

/**
 * Returns the file that a font came from.
 *
 * Ownership: the result is borrowed from `font`.
 * Threads: any.
 * Errors: none.
 */
UNLOST_EXPORT const char *unlost_font_path(const unlost_font *font);

/**
 * Drops the caller's reference. Accepts NULL.
 *
 * Ownership: takes over the reference.
 * Threads: any.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_font_release(unlost_font *font);

/* ---- Glyph atlases ---- */

/**
 * Makes an empty store of glyph curves. It grows as texts need glyphs, and holds each once,
 * whatever its sizes. Any number of fonts, texts and renderers may share it.
 *
 * Ownership: the caller releases the result.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_glyph_atlas *unlost_glyph_atlas_create(unlost_engine *engine,
                                                            unlost_error *error);

typedef struct unlost_glyph_atlas_info {
    size_t glyphs;
    size_t bytes, capacity; /* Of curves, and of the GPU buffer that holds them. */
} unlost_glyph_atlas_info;

/**
 * Describes an atlas.
 *
 * Ownership: borrows `atlas`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_glyph_atlas_info unlost_glyph_atlas_get_info(const unlost_glyph_atlas *atlas);

/**
 * Drops the caller's reference. Accepts NULL.
 *
 * Ownership: takes over the reference.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_glyph_atlas_release(unlost_glyph_atlas *atlas);

/* ---- Texts ---- */

typedef enum unlost_text_align {
    UNLOST_ALIGN_LEFT,
    UNLOST_ALIGN_CENTER,
    UNLOST_ALIGN_RIGHT
} unlost_text_align;

typedef struct unlost_text_desc {
    const char *string; /* UTF-8, with any kind of line break. NULL: empty. */
    unlost_font *font;
    /* Tried in order, up to the first NULL, for characters that `font` lacks. Then come the
     * installed fonts, the most like `font` first. */
    unlost_font *fallbacks[UNLOST_MAX_FALLBACK_FONTS];
    float size;              /* Pixels to the em: 16. */
    float line_spacing;      /* A multiple of the font's own: 1. */
    unlost_text_align align; /* Of each line against the widest. */
    float wrap_width;        /* Lines are broken to fit this many pixels. 0: they are not. */
    bool no_installed_fonts; /* Use only the fonts above, and look the same on every machine. */
} unlost_text_desc;

/**
 * Shapes a string, and adds its new glyphs to `atlas`. The first character that needs an installed
 * font blocks while that is found and read; the atlas then keeps it.
 *
 * Ownership: the caller releases the result, which holds `atlas` and the fonts.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_BAD_DATA for bytes that are not UTF-8, or a glyph that cannot be encoded;
 *   UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY. The result
 *   is then NULL.
 */
UNLOST_EXPORT unlost_text *unlost_text_create(unlost_glyph_atlas *atlas,
                                              const unlost_text_desc *desc, unlost_error *error);

/**
 * Replace all of a text, or only its string, in every layer that shows it.
 *
 * Ownership: borrow their arguments; the text holds its new fonts.
 * Threads: the engine's, callbacks included but for `draw`.
 * Errors: as unlost_text_create. The text is then as it was.
 */
UNLOST_EXPORT unlost_status unlost_text_set(unlost_text *text, const unlost_text_desc *desc,
                                            unlost_error *error);
UNLOST_EXPORT unlost_status unlost_text_set_string(unlost_text *text, const char *string,
                                                   unlost_error *error);

typedef struct unlost_text_metrics {
    float width, height; /* Of the block, in pixels: its widest line, and all lines. */
    float baseline;      /* Of the first line, from the block's top. */
    uint32_t lines;
    uint32_t glyphs;  /* Spaces included. */
    uint32_t missing; /* Those that no font has, drawn as the font's box. */
} unlost_text_metrics;

/**
 * Measures a text.
 *
 * Ownership: borrows `text`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_text_metrics unlost_text_get_metrics(const unlost_text *text);

/**
 * Drops the caller's reference. Accepts NULL.
 *
 * Ownership: takes over the reference.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_text_release(unlost_text *text);

/* ---- Renderers and layers ---- */

typedef struct unlost_text_renderer_desc {
    unlost_surface *surface;
    int order; /* Among the surface's contexts: higher is on top. */
} unlost_text_renderer_desc;

/**
 * Makes a renderer, and registers its context of UNLOST_KIND_TEXT.
 *
 * Ownership: the caller destroys the result, before the engine.
 * Threads: the engine's, callbacks included.
 * Errors: those of unlost_context_create; UNLOST_ERROR_UNSUPPORTED if HarfBuzz's shader is not of a
 *   form that is known. The result is then NULL.
 */
UNLOST_EXPORT unlost_text_renderer *
unlost_text_renderer_create(const unlost_text_renderer_desc *desc, unlost_error *error);

/**
 * Destroys a renderer and its layers. The caller's texts and atlases stay valid. Accepts NULL.
 *
 * Ownership: frees `renderer`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_text_renderer_destroy(unlost_text_renderer *renderer);

/**
 * Returns the renderer's context, to unregister it and register it again.
 *
 * Ownership: the result is borrowed from `renderer`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_context *unlost_text_renderer_context(const unlost_text_renderer *renderer);

typedef struct unlost_text_style {
    float x, y;               /* Of the anchor, in pixels from the surface's top left. */
    float anchor_x, anchor_y; /* In the block: 0, 0 is its top left and 1, 1 its bottom right. */
    float scale;              /* About the anchor: 1. */
    float rotation;           /* About the anchor, in radians, clockwise. */
    uint32_t color;           /* 0xRRGGBBAA: white. */
    float transparency;       /* One less the opacity. */
    float gamma;              /* Coverage is raised to 1 / gamma, so more is heavier: 1. */
    int order;                /* Higher is on top. Ties go by creation. */
    bool hidden;
} unlost_text_style;

/**
 * Shows a text, in one draw. Any number of layers may show the same one. `style` may be NULL.
 *
 * Ownership: the renderer's, unless the caller destroys it sooner. It holds `text`.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, also for a text of another engine;
 *   UNLOST_ERROR_OUT_OF_MEMORY. The result is then NULL.
 */
UNLOST_EXPORT unlost_text_layer *unlost_text_layer_create(unlost_text_renderer *renderer,
                                                          unlost_text *text,
                                                          const unlost_text_style *style,
                                                          unlost_error *error);

/**
 * Removes a layer. Accepts NULL.
 *
 * Ownership: frees `layer`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_text_layer_destroy(unlost_text_layer *layer);

/**
 * Get and replace a layer's style. Nothing is shaped again.
 *
 * Ownership: borrow their arguments.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT for a number that is not finite, or a negative `gamma`.
 */
UNLOST_EXPORT unlost_text_style unlost_text_layer_get_style(const unlost_text_layer *layer);
UNLOST_EXPORT unlost_status unlost_text_layer_set_style(unlost_text_layer *layer,
                                                        const unlost_text_style *style,
                                                        unlost_error *error);

#ifdef __cplusplus
}
#endif

#endif
