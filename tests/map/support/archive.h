/* PMTiles archives that the tests make. */
#pragma once

#include "map/support/tiles.h"

/* By their numbers in the header. */
typedef enum packing {
    PLAIN = 1,
    GZIP,
    BROTLI,
    ZSTANDARD
} packing;

blob packed(packing how, const void *bytes, size_t size);

typedef struct archive_desc {
    packing index, tiles;   /* 0: PLAIN. */
    size_t tiles_in_a_leaf; /* 0: the root lists them all. */
    const char *metadata;
    uint32_t min_zoom, max_zoom; /* At most 2. */
    /* NULL: a PNG in its tile_color. An empty result leaves the tile out, and equal neighbours on
     * the curve make a run. */
    blob (*make_tile)(uint32_t z, uint32_t x, uint32_t y);
} archive_desc;

blob make_archive(archive_desc desc);
/* Returns the path. */
const char *archive_file(const char *name, archive_desc desc);
