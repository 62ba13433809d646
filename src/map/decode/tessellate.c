#include "map/decode/tessellate.h"

#include <stdlib.h>

#include "common/clock.h"
#include "map/decode/tangles.h"
#include "map/support/fail.h"

enum {
    TIME_LIMIT_S = 20,
    SMALLEST_RING = 4
};

static void note_complaint(const char *message, void *userdata)
{
    ul_tessellator *tessellator = userdata;
    (void)snprintf(tessellator->complaint, sizeof tessellator->complaint, "%s", message);
}

static int should_stop(void *userdata)
{
    const ul_tessellator *tessellator = userdata;
    return atomic_load(tessellator->cancelled) || ul_now_ms() > tessellator->deadline_ms;
}

void ul_tessellator_open(ul_tessellator *tessellator, const atomic_bool *cancelled)
{
    GEOSContextHandle_t geos = GEOS_init_r();
    *tessellator = (ul_tessellator){.geos = geos,
                                    .repair = GEOSMakeValidParams_create_r(geos),
                                    .cancelled = cancelled,
                                    .deadline_ms = ul_now_ms() + (TIME_LIMIT_S * 1000)};
    GEOSContext_setErrorMessageHandler_r(geos, note_complaint, tessellator);
    GEOSContext_setInterruptCallback_r(geos, should_stop, tessellator);
    GEOSMakeValidParams_setMethod_r(geos, tessellator->repair, GEOS_MAKE_VALID_STRUCTURE);
    GEOSMakeValidParams_setKeepCollapsed_r(geos, tessellator->repair, 0);
}

void ul_tessellator_close(ul_tessellator *tessellator)
{
    GEOSMakeValidParams_destroy_r(tessellator->geos, tessellator->repair);
    GEOS_finish_r(tessellator->geos);
}

static int winding(ul_path ring)
{
    double area = 0;
    for (uint32_t i = 1; i < ring.count; i++)
        area +=
            (ring.points[i - 1].x * ring.points[i].y) - (ring.points[i].x * ring.points[i - 1].y);
    return (area > 0) - (area < 0);
}

static bool add_triangles(GEOSContextHandle_t geos, const GEOSGeometry *triangles, double extent,
                          ul_mesh *mesh)
{
    const int count = GEOSGetNumGeometries_r(geos, triangles);
    for (int i = 0; i < count; i++) {
        const GEOSGeometry *ring =
            GEOSGetExteriorRing_r(geos, GEOSGetGeometryN_r(geos, triangles, i));
        const GEOSCoordSequence *points = GEOSGeom_getCoordSeq_r(geos, ring);
        ul_vertex corners[3];
        for (unsigned corner = 0; corner < 3; corner++) {
            ul_point point;
            if (!GEOSCoordSeq_getXY_r(geos, points, corner, &point.x, &point.y))
                return false;
            corners[corner] = (ul_vertex){(float)(point.x / extent), (float)(point.y / extent)};
        }
        ul_mesh_add(mesh, UL_FILLS, corners, 3);
    }
    return true;
}

typedef struct feature {
    const ul_path *rings;
    uint32_t ring_count;
    double extent;
    ul_mesh *mesh;
    bool surveyed, too_tangled;
} feature;

static GEOSGeometry *repair(ul_tessellator *tessellator, feature *whole,
                            const GEOSGeometry *polygon)
{
    if (!whole->surveyed)
        whole->too_tangled = ul_is_too_tangled(tessellator->geos, whole->rings, whole->ring_count);
    whole->surveyed = true;
    return whole->too_tangled
               ? NULL
               : GEOSMakeValidWithParams_r(tessellator->geos, polygon, tessellator->repair);
}

/* Takes over the rings, of which the first is the exterior one. */
static bool add_polygon(ul_tessellator *tessellator, feature *whole, GEOSGeometry **rings,
                        uint32_t count)
{
    if (count == 0)
        return true;
    GEOSContextHandle_t geos = tessellator->geos;
    GEOSGeometry *polygon = GEOSGeom_createPolygon_r(geos, rings[0], rings + 1, count - 1);
    if (polygon && GEOSisValid_r(geos, polygon) != 1) {
        GEOSGeometry *repaired = repair(tessellator, whole, polygon);
        GEOSGeom_destroy_r(geos, polygon);
        polygon = repaired;
    }
    GEOSGeometry *triangles =
        polygon ? GEOSConstrainedDelaunayTriangulation_r(geos, polygon) : NULL;
    const bool added = triangles && add_triangles(geos, triangles, whole->extent, whole->mesh);
    GEOSGeom_destroy_r(geos, triangles);
    GEOSGeom_destroy_r(geos, polygon);
    return added && !should_stop(tessellator);
}

static GEOSGeometry *make_ring(GEOSContextHandle_t geos, ul_path ring)
{
    GEOSCoordSequence *points =
        GEOSCoordSeq_copyFromBuffer_r(geos, &ring.points->x, ring.count, 0, 0);
    return points ? GEOSGeom_createLinearRing_r(geos, points) : NULL;
}

unlost_status ul_tessellate(ul_tessellator *tessellator, const ul_path *rings, uint32_t ring_count,
                            double extent, ul_mesh *mesh, unlost_error *error)
{
    GEOSGeometry **held = calloc(ring_count + 1, sizeof(GEOSGeometry *));
    if (!held)
        return ul_map_no_memory(error);
    feature whole = {rings, ring_count, extent, mesh, false, false};
    uint32_t held_count = 0;
    int exterior = 0; /* Version 1 fixed no winding, so the first ring sets it. */
    bool fine = true;
    for (uint32_t i = 0; fine && i < ring_count; i++) {
        if (rings[i].count < SMALLEST_RING)
            continue;
        const int turn = winding(rings[i]);
        exterior = exterior ? exterior : turn;
        if (turn != 0 && turn == exterior) {
            fine = add_polygon(tessellator, &whole, held, held_count);
            held_count = 0;
        }
        GEOSGeometry *ring = fine ? make_ring(tessellator->geos, rings[i]) : NULL;
        if (!ring)
            fine = false;
        else if (turn == 0) /* A sliver or a figure of eight: it owns no holes. */
            fine = add_polygon(tessellator, &whole, &ring, 1);
        else
            held[held_count++] = ring;
    }
    fine &= add_polygon(tessellator, &whole, held, held_count);
    free((void *)held);

    if (fine)
        return UNLOST_OK;
    if (whole.too_tangled)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "a polygon crosses itself too often to be repaired");
    if (should_stop(tessellator))
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "its polygons take more than %d s to tessellate", TIME_LIMIT_S);
    return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "a polygon cannot be tessellated: %s",
                       tessellator->complaint);
}
