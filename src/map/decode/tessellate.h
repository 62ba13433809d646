/* Polygons to triangles, through GEOS. */
#pragma once

#include <geos_c.h>

#include "map/decode/mesh.h"

typedef struct ul_point {
    double x, y;
} ul_point;

/* In the tile's own units. A ring repeats its first point at the end. */
typedef struct ul_path {
    const ul_point *points;
    uint32_t count;
} ul_path;

typedef struct ul_tessellator {
    GEOSContextHandle_t geos;
    GEOSMakeValidParams *repair;
    const atomic_bool *cancelled;
    uint64_t deadline_ms;
    char complaint[256];
} ul_tessellator;

/* One for each tile; it must not move. Work stops at a deadline, or once `cancelled` is set. */
void ul_tessellator_open(ul_tessellator *tessellator, const atomic_bool *cancelled);
void ul_tessellator_close(ul_tessellator *tessellator);

/* Adds the fills of a feature's rings: each exterior one, less the holes that follow it. Invalid
 * polygons are repaired. */
unlost_status ul_tessellate(ul_tessellator *tessellator, const ul_path *rings, uint32_t ring_count,
                            double extent, ul_mesh *mesh, unlost_error *error);
