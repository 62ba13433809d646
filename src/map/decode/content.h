/* A decoded tile: the very bytes that its texture or vertex buffer is filled with. */
#pragma once

#include <stdatomic.h>

#include "map/decode/roles.h"
#include "map/support/bytes.h"

typedef enum ul_shape {
    UL_FILLS,    /* Triangles. */
    UL_OUTLINES, /* The rest are pairs of ends; a point is a pair of equal ones. */
    UL_LINES,
    UL_POINTS,
    UL_SHAPE_TOTAL
} ul_shape;

/* In tiles, from the north-west corner. */
typedef struct ul_vertex {
    float x, y;
} ul_vertex;

typedef struct ul_range {
    uint32_t first, count; /* In vertices. */
} ul_range;

/* The features of one role in one named layer of a vector tile. */
typedef struct ul_batch {
    uint64_t name; /* By ul_name_hash. */
    ul_role role;
    ul_range shapes[UL_SHAPE_TOTAL];
} ul_batch;

/* Immutable bytes, shared by reference count across threads. */
typedef struct ul_content {
    atomic_uint references;
    unlost_bytes bytes; /* Premultiplied RGBA, or vertices. */
} ul_content;

/* How to read the bytes. It outlives them when only the GPU keeps the tile. */
typedef struct ul_tile_form {
    uint32_t width, height; /* Zero for a vector tile. */
    ul_batch *batches;
    uint32_t batch_count;
} ul_tile_form;

typedef struct ul_decoded {
    ul_content *content; /* NULL if there is nothing to draw. */
    ul_tile_form form;
} ul_decoded;

/* Takes over `bytes`, also when it fails and returns NULL. */
ul_content *ul_content_create(unlost_bytes bytes);
ul_content *ul_content_retain(ul_content *content);
void ul_content_release(ul_content *content);

void ul_decoded_clear(ul_decoded *decoded);

uint64_t ul_name_hash(const char *name);
