#pragma once

#include <stdlib.h>

/* Returns `items` with room for one more than `count`, or NULL with nothing changed. */
static inline void *ul_room_for_one(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    const size_t larger = (2 * *capacity) + 64;
    void *moved = reallocarray(items, larger, item_size);
    if (moved)
        *capacity = larger;
    return moved;
}
