#include "map/decode/tangles.h"

#include <math.h>

enum {
    OVERLAPS_PER_EDGE = 5, /* Itself and its two neighbours are three. */
    SPARE_OVERLAPS = 400000,
    NODE_CAPACITY = 10
};

typedef struct survey {
    GEOSContextHandle_t geos;
    GEOSSTRtree *boxes;
    int64_t allowance;
} survey;

static void index_edge(survey *edges, const GEOSGeometry *box)
{
    GEOSSTRtree_insert_r(edges->geos, edges->boxes, box, edges);
    edges->allowance += OVERLAPS_PER_EDGE;
}

static void count_overlap(void *item, void *userdata)
{
    (void)item;
    ((survey *)userdata)->allowance--;
}

static void count_overlaps(survey *edges, const GEOSGeometry *box)
{
    GEOSSTRtree_query_r(edges->geos, edges->boxes, box, count_overlap, edges);
}

static void visit_edges(survey *edges, const ul_path *rings, uint32_t ring_count,
                        void (*visit)(survey *edges, const GEOSGeometry *box))
{
    for (const ul_path *ring = rings; ring < rings + ring_count; ring++) {
        for (uint32_t i = 1; i < ring->count && edges->allowance >= 0; i++) {
            const ul_point a = ring->points[i - 1], b = ring->points[i];
            GEOSGeometry *box = GEOSGeom_createRectangle_r(
                edges->geos, fmin(a.x, b.x), fmin(a.y, b.y), fmax(a.x, b.x), fmax(a.y, b.y));
            if (box)
                visit(edges, box);
            GEOSGeom_destroy_r(edges->geos, box);
        }
    }
}

bool ul_is_too_tangled(GEOSContextHandle_t geos, const ul_path *rings, uint32_t ring_count)
{
    survey edges = {geos, GEOSSTRtree_create_r(geos, NODE_CAPACITY), SPARE_OVERLAPS};
    if (!edges.boxes)
        return true;
    visit_edges(&edges, rings, ring_count, index_edge);
    visit_edges(&edges, rings, ring_count, count_overlaps);
    GEOSSTRtree_destroy_r(geos, edges.boxes);
    return edges.allowance < 0;
}
