/* Files, URLs and images on the host. Part of the engine's library, but none of it needs an engine.
 * Every error names the file, and leaves the result empty. */
#ifndef UNLOST_IMAGE_H
#define UNLOST_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unlost/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_bytes {
    uint8_t *data; /* From malloc, and followed by a zero byte that `size` does not count. */
    size_t size;
} unlost_bytes;

typedef struct unlost_read_desc {
    size_t max_bytes;    /* 1 GiB. */
    uint32_t timeout_ms; /* For a whole download: 120,000. */
} unlost_read_desc;

/**
 * Read a whole file. unlost_read_file takes only a path. unlost_read also takes an http://,
 * https:// or file:// URL, and follows up to 5 redirects: only to http or https, and for an https
 * URL only to https. `desc` may be NULL.
 *
 * Ownership: the caller frees `bytes->data` with free.
 * Threads: any. They block.
 * Errors: UNLOST_ERROR_IO, UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_UNSUPPORTED for another scheme,
 *   UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_read(const char *location, const unlost_read_desc *desc,
                                        unlost_bytes *bytes, unlost_error *error);
UNLOST_EXPORT unlost_status unlost_read_file(const char *path, const unlost_read_desc *desc,
                                             unlost_bytes *bytes, unlost_error *error);

/* Gets the bytes so far, and all that there will be (0: unknown). Returns false to stop. */
typedef bool unlost_read_progress(uint64_t done, uint64_t total, void *userdata);

/**
 * As unlost_read, but during a download it calls `progress`, at least once a second.
 *
 * Ownership: as unlost_read.
 * Threads: any. It blocks.
 * Errors: those of unlost_read; UNLOST_ERROR_VETOED if `progress` stops it.
 */
UNLOST_EXPORT unlost_status unlost_read_with_progress(const char *location,
                                                      const unlost_read_desc *desc,
                                                      unlost_read_progress *progress,
                                                      void *userdata, unlost_bytes *bytes,
                                                      unlost_error *error);

enum {
    UNLOST_MAX_IMAGE_SIDE = 16384
};

/* RGBA with 8 bits each and straight alpha, top row first, with no padding. */
typedef struct unlost_image {
    uint32_t width, height;
    uint8_t *pixels; /* From malloc. */
} unlost_image;

/**
 * Decodes a PNG, a JPEG or a still WebP, told apart by content. Values are taken as stored: gamma,
 * colour profiles and orientation are ignored, and a JPEG's CMYK becomes RGB by the plain formula.
 * `name` is for errors. An image with a side over `max_side` (0: UNLOST_MAX_IMAGE_SIDE, which is
 * also the most) is refused from its header.
 *
 * Ownership: borrows `bytes`. The caller frees `image` with unlost_image_free.
 * Threads: any.
 * Errors: UNLOST_ERROR_BAD_DATA, also for a truncated image; UNLOST_ERROR_UNSUPPORTED for KTX;
 * UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_image_decode(const void *bytes, size_t size, const char *name,
                                                uint32_t max_side, unlost_image *image,
                                                unlost_error *error);

/**
 * Reads and decodes the image at a path or URL.
 *
 * Ownership: the caller frees `image` with unlost_image_free.
 * Threads: any. It blocks.
 * Errors: those of unlost_read and unlost_image_decode.
 */
UNLOST_EXPORT unlost_status unlost_image_load(const char *location, unlost_image *image,
                                              unlost_error *error);

/**
 * Writes a PNG file. The same pixels give the same bytes.
 *
 * Ownership: borrows its arguments.
 * Threads: any.
 * Errors: UNLOST_ERROR_IO, UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_image_write_png(const unlost_image *image, const char *path,
                                                   unlost_error *error);

/**
 * Frees the pixels, and empties `image`.
 *
 * Ownership: borrows `image`.
 * Threads: any.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_image_free(unlost_image *image);

#ifdef __cplusplus
}
#endif

#endif
