#include "map/decode/decode.h"
#include "map/decode/mesh.h"
#include "map/support/mercator.h"

typedef struct spacing {
    double degrees;
    long lines_per_major;
} spacing;

/* A round number of degrees that puts a handful of lines on a tile. */
static spacing spacing_at(uint32_t zoom)
{
    static const spacing coarse[] = {{30, 3}, {30, 3}, {10, 3}, {10, 3}, {5, 2}};
    if (zoom < sizeof coarse / sizeof *coarse)
        return coarse[zoom];
    const double most = ldexp(360.0 / 4, -(int)zoom);
    const double decade = pow(10, floor(log10(most)));
    if (most >= 5 * decade)
        return (spacing){5 * decade, 2};
    return most >= 2 * decade ? (spacing){2 * decade, 5} : (spacing){decade, 5};
}

static void add_lines(ul_mesh *mesh, ul_tile_id id, bool major)
{
    const spacing step = spacing_at(id.z);
    const double tiles = ldexp(1, (int)id.z);
    const double margin = 0.05; /* For the half of a line that lies over the edge. */
    const double west = ul_longitude((id.x - margin) / tiles);
    const double east = ul_longitude((id.x + 1 + margin) / tiles);
    const double north = ul_latitude((id.y - margin) / tiles);
    const double south = ul_latitude((id.y + 1 + margin) / tiles);

    for (long i = lround(ceil(west / step.degrees)); (double)i * step.degrees <= east; i++) {
        const float x = (float)((ul_mercator_x((double)i * step.degrees) * tiles) - id.x);
        if ((i % step.lines_per_major == 0) == major)
            ul_mesh_add(mesh, UL_LINES, (ul_vertex[]){{x, 0}, {x, 1}}, 2);
    }
    for (long i = lround(ceil(south / step.degrees)); (double)i * step.degrees <= north; i++) {
        const float y = (float)((ul_mercator_y((double)i * step.degrees) * tiles) - id.y);
        if ((i % step.lines_per_major == 0) == major)
            ul_mesh_add(mesh, UL_LINES, (ul_vertex[]){{0, y}, {1, y}}, 2);
    }
    ul_mesh_end_batch(mesh, major ? "major" : "minor", UL_ROLE_UNKNOWN);
}

unlost_status ul_make_graticule(ul_tile_id id, ul_decoded *decoded, unlost_error *error)
{
    ul_mesh mesh;
    ul_mesh_begin(&mesh);
    add_lines(&mesh, id, false);
    add_lines(&mesh, id, true);
    return ul_mesh_finish(&mesh, decoded, error);
}
