/* The texture formats of random programs: one for each way that contents are saved or restored. */
#pragma once

#include "support/abi.h"

#include "support/dice.h"

typedef enum format_trait {
    FLOAT = 1 << 0,
    UINT = 1 << 1,
    DEPTH = 1 << 2,
    STENCIL = 1 << 3,
    RENDERS = 1 << 4,
    MULTISAMPLES = 1 << 5,
    FILTERS = 1 << 6,
    STORES = 1 << 7,
    COMPRESSED = 1 << 8,
    UPLOADS = 1 << 9,    /* Bytes can be copied into some aspect. */
    DOWNLOADS = 1 << 10, /* And out of one. */
} format_trait;

typedef struct format {
    const char *name;
    WGPUTextureFormat id;
    uint32_t bytes; /* Of a texel or block; of the depth aspect, 0 if that cannot be copied. */
    unsigned traits;
} format;

typedef uint32_t format_set;

/* The formats that have all the traits of `all` and none of `none`. */
format_set formats_with(unsigned all, unsigned none);
format_set only_format(WGPUTextureFormat id);
/* One of `set`, which must not be empty; one that is in `preferred` too, if there is any. */
const format *choose_format(dice *d, format_set set, format_set preferred);

/* The side of a block, in texels. */
static inline uint32_t block_side(const format *f)
{
    return f->traits & COMPRESSED ? 4 : 1;
}

static inline bool has_both_aspects(const format *f)
{
    return (f->traits & DEPTH) && (f->traits & STENCIL);
}
