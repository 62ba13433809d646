/* What a texture's first level can be made from again, at another size. */
#pragma once

#include <unlost/texture.h>

/* At most one of `location`, `file` and `image` is set. With none, the texture cannot be remade. */
typedef struct ul_original {
    char *location; /* To read again. */
    uint64_t hash;  /* Of the pixels that were first read there. */
    unlost_bytes file;
    unlost_image image;
} ul_original;

bool ul_original_exists(const ul_original *original);
void ul_original_free(ul_original *original);

/* Each keeps nothing of a texture that is small enough for any adapter. */
unlost_status ul_original_keep_file(ul_original *original, const void *bytes, size_t size,
                                    const unlost_image *decoded, unlost_error *error);
/* `region` lies inside the texture, and has its `bytes_per_row`. */
unlost_status ul_original_update(ul_original *original, const unlost_texture_info *texture,
                                 const unlost_texture_region *region, const void *pixels,
                                 unlost_error *error);

unlost_status ul_original_keep_location(ul_original *original, const char *location,
                                        const unlost_image *decoded, unlost_error *error);

/* The caller frees `image`. */
unlost_status ul_original_get(const ul_original *original, unlost_image *image,
                              unlost_error *error);
