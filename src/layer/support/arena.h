/* Memory that is handed out piece by piece and freed all at once. Zero is empty. */
#pragma once

#include <stddef.h>

/* `size` bytes of zeros, and `room` more that are not. Faster than calloc, which in glibc passes
 * by the thread's cache. NULL when memory is short. */
void *ul_allocate(size_t size, size_t room);

typedef struct ul_arena {
    struct ul_arena_chunk *newest;
    char *next;
    size_t room;
    size_t bytes;
} ul_arena;

void *ul_arena_grow(ul_arena *arena, size_t size);
void ul_arena_free(ul_arena *arena);

/* Aligned for any WebGPU struct, and not zeroed. NULL when memory is short. */
static inline void *ul_arena_take(ul_arena *arena, size_t size)
{
    if (size >= arena->room)
        return ul_arena_grow(arena, size);
    size = (size + 7) & ~(size_t)7;
    void *piece = arena->next;
    arena->next += size;
    arena->room -= size;
    return piece;
}
