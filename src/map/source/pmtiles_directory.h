/* The directories of PMTiles, which list tiles by their place on a Hilbert curve of each level. */
#pragma once

#include "map/decode/decompress.h"
#include "map/support/tile_id.h"

enum {
    UL_MAX_ENTRIES = 1 << 20
};

typedef struct ul_entry {
    uint64_t first, offset;
    uint32_t length;
    uint32_t
        run; /* So many tiles from the first share these bytes. 0: they are a leaf directory. */
} ul_entry;

typedef struct ul_directory {
    ul_entry *entries; /* From malloc, in order. */
    size_t count;
} ul_directory;

unlost_status ul_directory_read(ul_directory *directory, ul_compression compression,
                                unlost_bytes bytes, unlost_error *error);
/* The entry of that tile, or of the leaf that would list it; or NULL. */
const ul_entry *ul_directory_find(const ul_directory *directory, uint64_t number);

uint64_t ul_number_of_tile(ul_tile_id id);
/* Past UL_MAX_ZOOM, only the level means anything. */
ul_tile_id ul_tile_of_number(uint64_t number);
