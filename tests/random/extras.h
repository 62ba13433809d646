/* Two kinds of work that a transcript cannot hold byte for byte, so each has an oracle of its own
 * and says only whether that is satisfied. They go between a program's steps, with dice of their
 * own. */
#pragma once

#include "model.h"

enum {
    RACING_GROUPS =
        11 /* The width of a dispatch that the injector is to reorder; no other is as wide. */
};

/* books.c: a GPU allocator, whose table may come out otherwise each time. What the host has read of
 * it, directly or through what was computed from it, must hold ever after. */
typedef struct books books;
books *open_books(program *p, uint64_t seed);
void keep_books(books *b);
void close_books(books *b);

/* stores.c: a shader that stores to some of its bindings, in some roundabout way. The layer's
 * analysis must name all that really changed, and none that the shader only reads. */
void check_stores(program *p, dice *d);
