/* A buffer, texture or query set: an object with contents. Contents are kept and tracked in
 * *cells*. A texture has one for each aspect, mip level and array layer, a query set one for each
 * query, and a buffer just one. */
#pragma once

#include "layer/backend/formats.h"
#include "layer/resources/resources.h"

#include <unlost/unlost.h>

typedef enum ul_record {
    UL_SAVED,
    UL_SAVED_AS_WRITTEN, /* By one write of the host's, which a source could repeat. */
    UL_SOURCED,
    UL_UNSAVED /* Only the GPU has the bytes. */
} ul_record;

typedef struct ul_cell {
    ul_blob *saved; /* Tightly packed. If saved, NULL means zeros. */
    uint64_t hash;  /* If sourced. */
    uint8_t record;
    bool awaited; /* From its source. */
} ul_cell;

typedef struct ul_use ul_use;

/* An object that a pass can bind: a buffer, a bind group or a bundle. */
typedef struct ul_bindable {
    ul_object base;
    const ul_use *uses; /* What a command touches by naming it. */
    size_t use_count;
} ul_bindable;

typedef struct ul_resource {
    union {
        ul_object base;
        ul_bindable bindable;
    };
    struct ul_history *history; /* See ul_history_hooks. NULL unless the backend accepted it. */
    ul_format format;           /* Bytes count as texels where there are none. */
    uint64_t width;
    uint32_t height, depth, samples;
    uint32_t mips, layers;
    ul_cell *cells;
    size_t cell_count;
    uint64_t saved_bytes;
    uint64_t saved_version;         /* Goes up whenever hashes of its blocks are forgotten. */
    struct ul_block_record *blocks; /* See saved.h. */

    unlost_retention retention;
    struct ul_source *source;
    bool divisible;  /* Part of a cell can be read back. */
    bool readable;   /* The program can map it for reading. */
    bool on_canvas;  /* A browser's frame, which is shown again after a loss. */
    bool bytes_lost; /* A loss took those of either kind, and it has not been written since. */

    atomic_bool destroyed;
    bool twin_destroyed; /* Lags behind `destroyed` during a replay. */
    bool rebuilt;
    bool orphaned; /* No longer alive, but its saved contents are still needed. */
    uint64_t last_serial;
} ul_resource;

enum {
    UL_READS = 1,
    UL_WRITES = 2,
    UL_OVERWRITES = 4, /* With UL_WRITES: nothing is left of the old bytes. */
    UL_ZEROES = 8      /* With both: the new bytes are zeros. */
};

/* What a command does to a range of cells. */
struct ul_use {
    ul_resource *resource;
    uint32_t first_layer, layers;
    uint8_t first_mip, mips;
    uint8_t planes; /* A bit for each. */
    uint8_t access;
    const struct ul_box *box; /* If only that part of the cells is touched, and that is known. */
};

/* Rows are of blocks. Depth counts 3D slices, samples, or in a box also array layers. */
typedef struct ul_shape {
    uint64_t row_bytes;
    uint32_t rows, depth;
} ul_shape;

typedef struct ul_box {
    uint32_t mip, plane;
    uint64_t x; /* In bytes. */
    uint32_t y, z;
    ul_shape shape;
} ul_box;

typedef struct ul_cell_place {
    uint32_t plane, mip, layer;
} ul_cell_place;

struct ul_readback;
struct ul_upload;

/* How one type of resource gets its bytes to and from its twin. Failures land in the trap. */
typedef struct ul_resource_class {
    ul_class base;
    /* Adds a box within one cell to a readback, tightly packed. Unless `divisible`, it is the cell.
     */
    void (*download)(struct ul_readback *readback, const ul_resource *resource, const ul_box *box,
                     size_t item);
    void (*upload)(struct ul_upload *from, ul_resource *resource, const ul_box *box);
    /* Optional: for a cell of a new twin whose saved contents are zeros. */
    void (*zero)(ul_resource *resource, ul_cell_place place);
} ul_resource_class;

/* NULL if it is none. */
static inline ul_resource *ul_resource_or_null(const ul_object *object)
{
    ul_type type = object->class->type;
    return type == UL_Buffer || type == UL_Texture || type == UL_QuerySet ? (ul_resource *)object
                                                                          : NULL;
}

static inline ul_resource *ul_as_resource(const void *handle)
{
    assert(!handle || ul_object_is_void(handle) || ul_resource_or_null(handle));
    return (ul_resource *)handle;
}

/* NULL if it is none. */
static inline const ul_bindable *ul_bindable_or_null(const ul_object *object)
{
    ul_type type = object->class->type;
    return type == UL_Buffer || type == UL_BindGroup || type == UL_RenderBundle
               ? (const ul_bindable *)object
               : NULL;
}

static inline const ul_resource_class *ul_class_of_resource(const ul_resource *resource)
{
    return (const ul_resource_class *)resource->base.class;
}

/* Whether the program could still see or use its contents. */
static inline bool ul_resource_is_alive(const ul_resource *resource)
{
    return resource->base.users && !resource->destroyed;
}

bool ul_resource_is_kept(const ul_resource *resource);

/* Whether a recovery brings its contents back, if it can. A read in flight deserves the try. */
static inline bool ul_resource_is_replayed(const ul_resource *resource)
{
    return ul_resource_is_kept(resource) || resource->readable || resource->on_canvas;
}

static inline uint64_t ul_shape_bytes(ul_shape shape)
{
    return shape.row_bytes * shape.rows * shape.depth;
}

static inline ul_cell *ul_cell_at(const ul_resource *resource, uint32_t plane, uint32_t mip,
                                  uint32_t layer)
{
    return &resource->cells[((size_t)plane * resource->mips + mip) * resource->layers + layer];
}

ul_cell *ul_use_next_cell(const ul_use *use, const ul_cell *previous);
/* NOLINTBEGIN(bugprone-macro-parentheses): an argument is declared. */
#define UL_EACH_CELL(cell, use)                                                                    \
    for (ul_cell *cell = ul_use_next_cell(use, NULL); cell; (cell) = ul_use_next_cell(use, cell))
/* NOLINTEND(bugprone-macro-parentheses) */

ul_cell_place ul_cell_place_of(const ul_resource *resource, const ul_cell *cell);
ul_shape ul_cell_shape(const ul_resource *resource, uint32_t plane, uint32_t mip);
ul_box ul_cell_box(const ul_resource *resource, ul_cell_place place);
/* Adds UL_OVERWRITES to a write if the box covers its cells. */
ul_use ul_box_use(ul_resource *resource, const ul_box *box, uint8_t access);
bool ul_box_is_inside(const ul_resource *resource, const ul_box *box);
bool ul_use_is_inside(const ul_use *use);
ul_box ul_byte_range(uint64_t offset, uint64_t size);

/* Gives a buffer or query set its geometry. */
void ul_resource_set_bytes(ul_resource *resource, uint64_t cell_bytes, uint32_t cells);
void ul_resource_destroy(ul_resource *resource);

/* For ul_class. */
bool ul_resource_accept(ul_object *object);
void ul_resource_fill(ul_object *object);
bool ul_resource_twin_is_destroyed(const ul_object *object);
void ul_resource_destroy_twin(ul_object *object);
void ul_resource_drop_twin(ul_object *object);
void ul_resource_retire(ul_object *object);
void ul_resource_dispose(ul_object *object);
