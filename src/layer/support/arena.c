#include "layer/support/arena.h"

#include "layer/support/numbers.h"

#include <stdlib.h>
#include <string.h>

typedef struct ul_arena_chunk {
    struct ul_arena_chunk *older;
    uint64_t data[];
} ul_arena_chunk;

enum {
    SMALLEST_CHUNK = 128,
    LARGEST_CHUNK = 32 * 1024
};

void *ul_allocate(size_t size, size_t room)
{
    void *memory = malloc(size + room);
    /* Or the compiler would make it calloc again. */
    __asm__("" : "+r"(memory));
    return memory ? memset(memory, 0, size) : NULL;
}

void *ul_arena_grow(ul_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = ul_round_up(size, 8);
    size_t room = ul_max(size, ul_min(ul_max(arena->bytes, SMALLEST_CHUNK), LARGEST_CHUNK));
    ul_arena_chunk *chunk = malloc(sizeof *chunk + room);
    if (!chunk)
        return NULL;
    chunk->older = arena->newest;
    *arena = (ul_arena){.newest = chunk,
                        .next = (char *)chunk->data + size,
                        .room = room - size,
                        .bytes = arena->bytes + room};
    return chunk->data;
}

void ul_arena_free(ul_arena *arena)
{
    while (arena->newest) {
        ul_arena_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        free(chunk);
    }
    *arena = (ul_arena){0};
}
