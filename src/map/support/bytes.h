#pragma once

#include <unlost/image.h>

enum {
    /* Of a tile, a directory or a description: as stored or sent, and again when decompressed. */
    UL_MAX_TILE_BYTES = 16 << 20
};

/* A part of a file. */
typedef struct ul_byte_range {
    uint64_t offset, length;
} ul_byte_range;
