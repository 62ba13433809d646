/* Makes an image smaller, on the host. */
#pragma once

#include <unlost/texture.h>

/* The part of a `width` x `height` copy of `image` that a change of `region` reaches. */
unlost_texture_region ul_resampled_region(const unlost_image *image, uint32_t width,
                                          uint32_t height, const unlost_texture_region *region);

/* Returns that `part` of the copy, with no padding and from malloc, or NULL. With `srgb`, light is
 * averaged rather than its encoding. */
uint8_t *ul_resample(const unlost_image *image, uint32_t width, uint32_t height,
                     const unlost_texture_region *part, bool srgb);
