/* Hands out ranges of some space, first fit. Zero is empty. */
#pragma once

#include "common/array.h"

#include <stdint.h>

typedef struct ul_extents {
    uint64_t end;  /* Of the last range in use. */
    ul_array gaps; /* Free ranges, by offset. */
} ul_extents;

/* Returns an offset. It may lie at the old `end`, which then moves. */
uint64_t ul_extents_take(ul_extents *extents, uint64_t size);
/* `end` may move back. If there is no memory to note the range, it is simply never used again. */
void ul_extents_give_back(ul_extents *extents, uint64_t offset, uint64_t size);
