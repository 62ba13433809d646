/* Collects the geometry of one vector tile. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <unlost/error.h>

#include "map/decode/content.h"

typedef struct ul_stream {
    FILE *file;
    char *data;
    size_t size;
} ul_stream;

typedef struct ul_mesh {
    ul_stream shapes[UL_SHAPE_TOTAL], batches;
    uint32_t counts[UL_SHAPE_TOTAL];
    ul_batch open;
    bool out_of_memory;
} ul_mesh;

/* `mesh` must not move until it is finished. Want of memory is reported at the end. */
void ul_mesh_begin(ul_mesh *mesh);
void ul_mesh_add(ul_mesh *mesh, ul_shape shape, const ul_vertex *vertices, uint32_t count);
/* Names what was added since the last batch. */
void ul_mesh_end_batch(ul_mesh *mesh, const char *name, ul_role role);
/* Frees the mesh. With `decoded` NULL it makes nothing. */
unlost_status ul_mesh_finish(ul_mesh *mesh, ul_decoded *decoded, unlost_error *error);
