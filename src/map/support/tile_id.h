#pragma once

#include <stdint.h>

enum {
    UL_MAX_ZOOM = 24
};

/* XYZ numbering: row 0 is the northernmost. */
typedef struct ul_tile_id {
    uint32_t z, x, y;
} ul_tile_id;

static inline ul_tile_id ul_tile_parent(ul_tile_id id)
{
    return (ul_tile_id){id.z - 1, id.x / 2, id.y / 2};
}

/* The row as TMS and MBTiles count it, from the south. */
static inline uint32_t ul_tile_row_from_south(ul_tile_id id)
{
    return (1U << id.z) - 1 - id.y;
}
