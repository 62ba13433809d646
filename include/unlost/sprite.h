/* Sprites: frames of an atlas, drawn in layers of one instanced draw each. Positions are pixels
 * from the top left, angles are radians clockwise, and colours are sRGB. Zero means the default
 * throughout, and descriptors are copied.
 *
 * Atlases and shaders are reference-counted: a layer holds those that it uses, and its textures.
 * Release them before their engine is destroyed. A change shows in the next frame, and requests
 * none. */
#ifndef UNLOST_SPRITE_H
#define UNLOST_SPRITE_H

#include <unlost/texture.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_sprite_atlas unlost_sprite_atlas;
typedef struct unlost_sprite_shader unlost_sprite_shader;
typedef struct unlost_sprite_renderer unlost_sprite_renderer;
typedef struct unlost_sprite_layer unlost_sprite_layer;

enum {
    UNLOST_MAX_SHEET_BYTES = 64 << 20,
    UNLOST_MAX_JSON_SHEET_BYTES = 16 << 20,
    UNLOST_MAX_POLYGON_FRAMES = 1 << 14, /* In a JSON sheet that has polygons. */
    UNLOST_MAX_SPRITE_FRAMES = 1 << 20,  /* In an atlas, and in a clip. */
    UNLOST_MAX_SPRITES = 1 << 22,        /* In a layer. */
    UNLOST_MAX_SPRITE_TEXTURES = 4       /* Of a layer, besides its atlas. */
};

/* ---- Atlases ---- */

typedef struct unlost_sprite_atlas_desc {
    unlost_texture *texture;
    uint32_t cell_width, cell_height; /* All of the texture, within the margin. */
    uint32_t margin, spacing;         /* Around the grid, and between its cells. */
    bool empty;                       /* No grid: start with no frames. */
} unlost_sprite_atlas_desc;

/**
 * Cuts a texture into a grid of frames, numbered from 0, row by row.
 *
 * Ownership: the caller releases the result, which holds the texture.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT if no cell fits, UNLOST_ERROR_OVER_LIMIT,
 *   UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_sprite_atlas *unlost_sprite_atlas_create(const unlost_sprite_atlas_desc *desc,
                                                              unlost_error *error);

typedef struct unlost_sprite_sheet_desc {
    const char *location; /* A path or URL of TextureAtlas XML, or of TexturePacker's JSON. */
    /* The file that the sheet names, in the sheet's folder; if there is none, the PNG with the
     * sheet's own name. */
    const char *image;
    unlost_texture_desc texture;
} unlost_sprite_sheet_desc;

/**
 * Loads a sheet and its image. Frames are numbered from 0, in the sheet's order.
 *
 * Ownership: the caller releases the result.
 * Threads: the engine's. It blocks.
 * Errors: those of unlost_read and unlost_texture_load; UNLOST_ERROR_BAD_DATA,
 *   UNLOST_ERROR_UNSUPPORTED and UNLOST_ERROR_OVER_LIMIT, with the sheet's name and the line or
 *   frame. The result is then NULL.
 */
UNLOST_EXPORT unlost_sprite_atlas *unlost_sprite_atlas_load(unlost_engine *engine,
                                                            const unlost_sprite_sheet_desc *desc,
                                                            unlost_error *error);

typedef struct unlost_sprite_frame {
    const char *name;             /* Optional, and unique in its atlas. */
    uint32_t x, y, width, height; /* The region of the texture. */
    bool rotated;                 /* The region holds the picture turned clockwise by 90 degrees. */
    /* For a picture whose transparent border was trimmed: its size before, and where in that the
     * region belongs. */
    uint32_t full_width, full_height;
    int32_t left, top;
} unlost_sprite_frame;

/**
 * Add a frame, and store its number in `index` unless that is NULL. unlost_sprite_atlas_add_frame
 * takes a region as it is. unlost_sprite_atlas_append copies an image into the texture, below the
 * grid and all such regions.
 *
 * Ownership: borrow their arguments.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT for a region outside the texture, a name in use, or a
 *   texture that takes no RGBA8 updates; UNLOST_ERROR_OVER_LIMIT if the atlas is full;
 *   UNLOST_ERROR_OUT_OF_MEMORY. Nothing has then changed.
 */
UNLOST_EXPORT unlost_status unlost_sprite_atlas_add_frame(unlost_sprite_atlas *atlas,
                                                          const unlost_sprite_frame *frame,
                                                          uint32_t *index, unlost_error *error);
UNLOST_EXPORT unlost_status unlost_sprite_atlas_append(unlost_sprite_atlas *atlas, const char *name,
                                                       const unlost_image *image, uint32_t *index,
                                                       unlost_error *error);

/**
 * Stores the number of the frame with this name in `index`.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT if there is none.
 */
UNLOST_EXPORT unlost_status unlost_sprite_atlas_find(const unlost_sprite_atlas *atlas,
                                                     const char *name, uint32_t *index,
                                                     unlost_error *error);

typedef enum unlost_sprite_playback {
    UNLOST_PLAY_LOOP,
    UNLOST_PLAY_ONCE, /* Stays on the last frame. */
    UNLOST_PLAY_PING_PONG
} unlost_sprite_playback;

typedef struct unlost_sprite_clip_desc {
    const uint32_t *frames;
    size_t frame_count;
    double frames_per_second; /* 12. */
    unlost_sprite_playback playback;
} unlost_sprite_clip_desc;

/**
 * Defines an animation, and returns its number, from 1, for unlost_sprite's `clip`.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_OUT_OF_MEMORY; the
 *   result is then 0.
 */
UNLOST_EXPORT uint32_t unlost_sprite_atlas_add_clip(unlost_sprite_atlas *atlas,
                                                    const unlost_sprite_clip_desc *desc,
                                                    unlost_error *error);

typedef struct unlost_sprite_atlas_info {
    unlost_texture *texture;
    const unlost_sprite_frame *frames; /* With their defaults filled in. */
    uint32_t frame_count;
} unlost_sprite_atlas_info;

/**
 * Describes an atlas.
 *
 * Ownership: the result is borrowed from `atlas`; `frames` only until another is added.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_sprite_atlas_info
unlost_sprite_atlas_get_info(const unlost_sprite_atlas *atlas);

/**
 * Drops the caller's reference. Accepts NULL.
 *
 * Ownership: takes over the reference.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_sprite_atlas_release(unlost_sprite_atlas *atlas);

/* ---- Custom shaders ---- */

/**
 * Compiles WGSL that defines `fn shade(fragment: Fragment) -> vec4f`, which returns a colour with
 * straight alpha. docs/sprite.md lists what it may read. `label` is for errors.
 *
 * Ownership: the caller releases the result.
 * Threads: the engine's. It waits for a lost device, except inside a callback.
 * Errors: UNLOST_ERROR_BAD_DATA with the compiler's message; UNLOST_ERROR_DEVICE_LOST if the device
 *   is away and nothing can check the source; UNLOST_ERROR_INVALID_ARGUMENT,
 *   UNLOST_ERROR_OUT_OF_MEMORY. The result is then NULL.
 */
UNLOST_EXPORT unlost_sprite_shader *unlost_sprite_shader_create(unlost_engine *engine,
                                                                const char *label, const char *wgsl,
                                                                unlost_error *error);

/**
 * Drops the caller's reference. Accepts NULL.
 *
 * Ownership: takes over the reference.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_sprite_shader_release(unlost_sprite_shader *shader);

/* ---- Renderers ---- */

/* Give either `surface` or `target`. */
typedef struct unlost_sprite_renderer_desc {
    unlost_surface *surface;
    /* From unlost_texture_create_target. It is drawn before any surface, and holds colour that is
     * multiplied by its alpha, as a layer expects of a target that is its atlas. */
    unlost_texture *target;
    WGPUColor clear; /* Each frame on `target` starts with it: transparent. */
    bool accumulate; /* Never clear `target`, so that each update adds to the last. */
    int order;       /* Among the surface's contexts, or those with a target: higher is later. */
} unlost_sprite_renderer_desc;

/**
 * Makes a renderer, and registers its context of UNLOST_KIND_SPRITE.
 *
 * Ownership: the caller destroys the result, before the engine. It holds `target`.
 * Threads: the engine's, callbacks included.
 * Errors: those of unlost_context_create; the result is then NULL.
 */
UNLOST_EXPORT unlost_sprite_renderer *
unlost_sprite_renderer_create(const unlost_sprite_renderer_desc *desc, unlost_error *error);

/**
 * Destroys a renderer and its layers. The caller's atlases, shaders and textures stay valid.
 * Accepts NULL.
 *
 * Ownership: frees `renderer`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_sprite_renderer_destroy(unlost_sprite_renderer *renderer);

/**
 * Returns the renderer's context, to unregister it and register it again.
 *
 * Ownership: the result is borrowed from `renderer`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_context *
unlost_sprite_renderer_context(const unlost_sprite_renderer *renderer);

/* What clips and shaders go by. Each update adds the engine's step, so a loss neither resets it nor
 * makes it jump. */
typedef struct unlost_sprite_clock {
    double time;  /* In seconds. */
    double speed; /* 1. */
    bool paused;
} unlost_sprite_clock;

/**
 * Get and set a renderer's clock.
 *
 * Ownership: borrow `renderer`.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT for a number that is not finite.
 */
UNLOST_EXPORT unlost_sprite_clock
unlost_sprite_renderer_get_clock(const unlost_sprite_renderer *renderer);
UNLOST_EXPORT unlost_status unlost_sprite_renderer_set_clock(unlost_sprite_renderer *renderer,
                                                             unlost_sprite_clock clock,
                                                             unlost_error *error);

/* ---- Layers ---- */

typedef enum unlost_blend {
    UNLOST_BLEND_NORMAL,
    UNLOST_BLEND_ADD,
    UNLOST_BLEND_MULTIPLY,
    UNLOST_BLEND_SCREEN,
    UNLOST_BLEND_REPLACE /* Transparent pixels too. */
} unlost_blend;

typedef struct unlost_sprite_style {
    float x, y;             /* Where the layer's origin is drawn. */
    float scale_x, scale_y; /* About that origin: 1. */
    float rotation;         /* About that origin, after the scale. */
    float transparency;     /* One less the opacity. */
    unlost_blend blend;
    int order; /* Higher is on top. Ties go by creation. */
    bool hidden;
    float params[4][4]; /* For a custom shader. */
} unlost_sprite_style;

typedef struct unlost_sprite_layer_desc {
    unlost_sprite_atlas *atlas;
    unlost_sprite_shader *shader;                         /* NULL: the frame, tinted. */
    unlost_texture *textures[UNLOST_MAX_SPRITE_TEXTURES]; /* For `shader`. NULL: the atlas's. */
    unlost_sprite_style style;
} unlost_sprite_layer_desc;

/**
 * Adds an empty layer.
 *
 * Ownership: the renderer's, unless the caller destroys it sooner.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, also if it would read the renderer's own target, or
 *   anything of another engine; UNLOST_ERROR_OUT_OF_MEMORY. The result is then NULL.
 */
UNLOST_EXPORT unlost_sprite_layer *unlost_sprite_layer_create(unlost_sprite_renderer *renderer,
                                                              const unlost_sprite_layer_desc *desc,
                                                              unlost_error *error);

/**
 * Removes a layer. Accepts NULL.
 *
 * Ownership: frees `layer`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_sprite_layer_destroy(unlost_sprite_layer *layer);

/**
 * Get and replace a layer's style. No sprite is uploaded again.
 *
 * Ownership: borrow their arguments.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT for an unknown blend or a number that is not finite.
 */
UNLOST_EXPORT unlost_sprite_style unlost_sprite_layer_get_style(const unlost_sprite_layer *layer);
UNLOST_EXPORT unlost_status unlost_sprite_layer_set_style(unlost_sprite_layer *layer,
                                                          const unlost_sprite_style *style,
                                                          unlost_error *error);

typedef struct unlost_sprite {
    float x, y;               /* Of the anchor, in the layer. */
    float anchor_x, anchor_y; /* In the frame: 0, 0 is its top left and 1, 1 its bottom right. */
    float scale_x, scale_y;   /* About the anchor: 1. A negative one flips. */
    float rotation;           /* About the anchor, after the scale. */
    uint32_t color;           /* 0xRRGGBBAA, which multiplies the frame: white. */
    uint32_t frame;
    uint32_t clip; /* Played instead of `frame`, unless it is 0. */
    double start;  /* The time on the renderer's clock at which `clip` begins. */
    bool hidden;
} unlost_sprite;

/**
 * A layer is an array of sprites, drawn from first to last. These add `count` at its end, replace
 * `count` from `first` on, and remove as many, which moves the later ones down.
 *
 * Ownership: borrow their arguments. `sprites` may be the layer's own.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT for a range, frame or clip that is not there, or a number
 *   that is not finite; UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_OUT_OF_MEMORY. Nothing has then
 *   changed.
 */
UNLOST_EXPORT unlost_status unlost_sprite_layer_add(unlost_sprite_layer *layer,
                                                    const unlost_sprite *sprites, size_t count,
                                                    unlost_error *error);
UNLOST_EXPORT unlost_status unlost_sprite_layer_set(unlost_sprite_layer *layer, size_t first,
                                                    const unlost_sprite *sprites, size_t count,
                                                    unlost_error *error);
UNLOST_EXPORT unlost_status unlost_sprite_layer_remove(unlost_sprite_layer *layer, size_t first,
                                                       size_t count, unlost_error *error);

/**
 * Returns a layer's sprites, as they were given, and stores their number in `count`.
 *
 * Ownership: the result is borrowed from `layer`, until it next changes.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT const unlost_sprite *unlost_sprite_layer_get(const unlost_sprite_layer *layer,
                                                           size_t *count);

#ifdef __cplusplus
}
#endif

#endif
