/* Reference-counted 2D textures, shared between kinds and kept while any kind is enabled. A handle
 * is a GPU texture with a sampler. It stays the same through every loss, and so do its WebGPU
 * handles, unless it is watched and the new adapter's largest texture calls for another size. */
#ifndef UNLOST_TEXTURE_H
#define UNLOST_TEXTURE_H

#include <unlost/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_texture unlost_texture;
typedef struct unlost_texture_watch unlost_texture_watch;

enum {
    UNLOST_MAX_UNSHRUNK_SIDE = 256 /* A texture with no longer side never shrinks. */
};

typedef struct unlost_sampler_desc {
    WGPUAddressMode address_u, address_v;  /* Clamp to the edge. */
    WGPUFilterMode mag_filter, min_filter; /* Linear. */
    WGPUMipmapFilterMode mipmap_filter;    /* Linear. */
    bool no_mipmaps;                       /* Sample the first level alone. */
    uint16_t anisotropy;                   /* 1. Ignored unless all three filters are linear. */
} unlost_sampler_desc;

typedef struct unlost_texture_desc {
    const char *label; /* For reports. The location, if there is one. */
    bool srgb;         /* Shaders read linear colour from it: RGBA8UnormSrgb, not RGBA8Unorm. */
    bool mipmaps;      /* A full chain, made again after each update. */
    /* For unlost_texture_load: keep no copy, but read the location again, once a loss. The engine
     * waits for that, and the recovery fails if the image has gone or changed. */
    bool reload;
    unlost_sampler_desc sampler;
} unlost_texture_desc;

/**
 * Make an RGBA8 texture with straight alpha: from a path or URL, as unlost_read takes them; from a
 * PNG, JPEG or WebP in memory; from pixels; or of one pixel, 0xRRGGBBAA. A dynamic texture starts
 * transparent, for unlost_texture_update to fill.
 *
 * Ownership: they borrow their arguments. The caller holds the result's one reference.
 * Threads: the engine's. unlost_texture_load blocks.
 * Errors: those of unlost_read and unlost_image_decode; UNLOST_ERROR_OVER_LIMIT past the device's
 *   largest texture; UNLOST_ERROR_INVALID_ARGUMENT. The result is then NULL.
 */
UNLOST_EXPORT unlost_texture *unlost_texture_load(unlost_engine *engine, const char *location,
                                                  const unlost_texture_desc *desc,
                                                  unlost_error *error);
UNLOST_EXPORT unlost_texture *unlost_texture_decode(unlost_engine *engine, const void *bytes,
                                                    size_t size, const unlost_texture_desc *desc,
                                                    unlost_error *error);
UNLOST_EXPORT unlost_texture *unlost_texture_from_pixels(unlost_engine *engine, const void *pixels,
                                                         uint32_t width, uint32_t height,
                                                         const unlost_texture_desc *desc,
                                                         unlost_error *error);
UNLOST_EXPORT unlost_texture *unlost_texture_from_color(unlost_engine *engine, uint32_t rgba,
                                                        const unlost_texture_desc *desc,
                                                        unlost_error *error);
UNLOST_EXPORT unlost_texture *unlost_texture_create_dynamic(unlost_engine *engine, uint32_t width,
                                                            uint32_t height,
                                                            const unlost_texture_desc *desc,
                                                            unlost_error *error);

/**
 * Makes a transparent texture to draw into and to sample. What is drawn there is kept. `format` is
 * an 8-bit RGBA or BGRA one, or RGBA16Float; zero follows `desc->srgb`. It has no mipmaps.
 *
 * Ownership: the caller holds the result's one reference.
 * Threads: the engine's.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_OUT_OF_MEMORY; the
 *   result is then NULL.
 */
UNLOST_EXPORT unlost_texture *unlost_texture_create_target(unlost_engine *engine, uint32_t width,
                                                           uint32_t height,
                                                           WGPUTextureFormat format,
                                                           const unlost_texture_desc *desc,
                                                           unlost_error *error);

/**
 * Makes another handle to the same GPU texture, with its own sampler (NULL: that of `texture`). The
 * GPU texture lives until the last of its handles has gone.
 *
 * Ownership: the caller holds the result's one reference.
 * Threads: the engine's.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_texture *unlost_texture_clone(const unlost_texture *texture,
                                                   const unlost_sampler_desc *sampler,
                                                   unlost_error *error);

/**
 * Add and drop a reference. Both accept NULL; unlost_texture_acquire returns its argument.
 *
 * Ownership: the last release frees the handle.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_texture *unlost_texture_acquire(unlost_texture *texture);
UNLOST_EXPORT void unlost_texture_release(unlost_texture *texture);

typedef struct unlost_texture_region {
    uint32_t x, y, width, height;
    size_t bytes_per_row; /* Of `pixels`. 0: no padding. */
} unlost_texture_region;

/**
 * Replaces a region (NULL: all) of the first level, in the texture's format, for every clone too.
 *
 * Ownership: borrows the `size` bytes at `pixels` until it returns.
 * Threads: the engine's.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT if the region leaves the texture or needs more than `size`
 *   bytes, or the texture is one to reload; nothing has then changed. UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_texture_update(unlost_texture *texture,
                                                  const unlost_texture_region *region,
                                                  const void *pixels, size_t size,
                                                  unlost_error *error);

/**
 * Reads the first level of an 8-bit texture, at its size on the GPU. It waits for the GPU, and for
 * a lost device.
 *
 * Ownership: the caller frees `image` with unlost_image_free.
 * Threads: the engine's, outside its callbacks.
 * Errors: as unlost_engine_run; UNLOST_ERROR_UNSUPPORTED, UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_texture_read(const unlost_texture *texture, unlost_image *image,
                                                unlost_error *error);

typedef struct unlost_texture_info {
    unlost_engine *engine;
    WGPUTexture texture;  /* May be sampled, and copied from and to. */
    WGPUTextureView view; /* Of all levels. */
    WGPUSampler sampler;
    WGPUTextureFormat format;
    uint32_t width, height, mip_levels;
    uint32_t references; /* To this handle. */
    bool target;         /* From unlost_texture_create_target: `view` may be drawn into. */
    /* For a weaker adapter, `texture` has `width` and `height` halved this often. Regions are
     * still given in the full size. */
    uint32_t halvings;
} unlost_texture_info;

/**
 * Describes a texture.
 *
 * Ownership: the handles in the result are borrowed from `texture`.
 * Threads: the engine's.
 * Errors: none.
 */
UNLOST_EXPORT unlost_texture_info unlost_texture_get_info(const unlost_texture *texture);

/**
 * Lets a texture and its clones shrink for an adapter that is too weak for them, and grow back on a
 * better one. Sprite atlases, sprite layers and materials watch the textures that they are given.
 *
 * `replaced`, which may be NULL, is called during that recovery, once unlost_texture_get_info gives
 * a new `texture` and `view`. It releases the bind groups and bundles that hold the old ones, and
 * destroys no texture or watch. The new contents come from the file and the updates, not from
 * WebGPU commands. A target, and a dynamic texture that was never updated, do not shrink.
 *
 * Ownership: the caller destroys the result, which holds the GPU texture.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_texture_watch *unlost_texture_watch_create(unlost_texture *texture,
                                                                void (*replaced)(void *userdata),
                                                                void *userdata,
                                                                unlost_error *error);

/**
 * Ends a watch. Accepts NULL.
 *
 * Ownership: frees `watch`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_texture_watch_destroy(unlost_texture_watch *watch);

/**
 * Fills every level after the first, in every layer of any 2D or cube texture, by submitting at
 * once. It must be single-sampled, of a filterable colour format, and usable both as a texture
 * binding and as a render attachment.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's.
 * Errors: none but WebGPU's own.
 */
UNLOST_EXPORT void unlost_generate_mipmaps(unlost_engine *engine, WGPUTexture texture);

#ifdef __cplusplus
}
#endif

#endif
