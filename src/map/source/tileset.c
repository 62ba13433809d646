#include "map/source/tileset.h"

#include <locale.h>
#include <sys/param.h>

#include "map/support/mercator.h"

/* ---- What it says ---- */

static double row_of(double latitude)
{
    return fmin(fmax(ul_mercator_y(latitude), 0), 1);
}

void ul_tileset_set_bounds(ul_tileset *tileset, const double bounds[4])
{
    if (!(fabs(bounds[0]) < 181 && fabs(bounds[1]) <= 90 && fabs(bounds[2]) < 181 &&
          fabs(bounds[3]) <= 90))
        return;
    const ul_rect rect =
        ul_rect_intersect(UL_WORLD, (ul_rect){ul_mercator_x(bounds[0]), row_of(bounds[3]),
                                              ul_mercator_x(bounds[2]), row_of(bounds[1])});
    if (!ul_rect_is_empty(rect))
        tileset->bounds = tileset->reach = rect;
}

void ul_tileset_set_center(ul_tileset *tileset, const double center[3])
{
    if (!(fabs(center[0]) <= 180 && fabs(center[1]) <= 90))
        return;
    tileset->center.x = ul_mercator_x(center[0]);
    tileset->center.y = row_of(center[1]);
    tileset->center.zoom = fmin(fmax(center[2], 0), UL_MAX_ZOOM);
    tileset->has_center = true;
}

/* Returns how many of at most four numbers it has read, whatever the program's locale. */
static int read_numbers(const char *text, double numbers[4])
{
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    int count = 0;
    for (char *end = NULL; plain && count < 4; count++, text = end) {
        text += strspn(text, "[, ");
        numbers[count] = strtod_l(text, &end, plain);
        if (end == text)
            break;
    }
    if (plain)
        freelocale(plain);
    return count;
}

void ul_tileset_read_bounds(ul_tileset *tileset, const char *text)
{
    double numbers[4];
    if (read_numbers(text, numbers) == 4)
        ul_tileset_set_bounds(tileset, numbers);
}

void ul_tileset_read_center(ul_tileset *tileset, const char *text)
{
    double numbers[4] = {0};
    if (read_numbers(text, numbers) >= 2)
        ul_tileset_set_center(tileset, numbers);
}

/* ---- What it holds ---- */

bool ul_survey_add(ul_survey *survey, int64_t z, int64_t x, int64_t y)
{
    if (z < 0 || z > UL_MAX_ZOOM || MIN(x, y) < 0 || MAX(x, y) >= INT64_C(1) << z)
        return true;
    ul_tile_id *room =
        survey->tiles.count < UL_SURVEY_SIZE ? ul_array_push(&survey->tiles, sizeof *room) : NULL;
    if (room)
        *room = (ul_tile_id){z, x, y};
    survey->cut_short |= !room;
    return room != NULL;
}

/* Empty if the level has no tiles. */
static ul_rect extent_of_level(const ul_survey *survey, uint32_t z)
{
    ul_rect extent = {1, 1, 0, 0};
    UL_ARRAY_EACH (const ul_tile_id, id, &survey->tiles) {
        if (id->z != z)
            continue;
        const ul_rect tile = ul_rect_of_tile(*id, 0);
        extent = (ul_rect){fmin(extent.left, tile.left), fmin(extent.top, tile.top),
                           fmax(extent.right, tile.right), fmax(extent.bottom, tile.bottom)};
    }
    return extent;
}

/* Finer levels outline a place more closely. But one that falls short of the level before by more
 * than a tile and its buffer is only a detail of it, as a city is on a map of the world. */
static ul_rect closest_extent(const ul_survey *survey, uint32_t coarsest, uint32_t end)
{
    ul_rect extent = extent_of_level(survey, coarsest);
    for (uint32_t z = coarsest + 1, last = coarsest; z < end; z++) {
        const ul_rect finer = extent_of_level(survey, z);
        if (ul_rect_is_empty(finer))
            continue;
        const double shortfall = fmax(fmax(finer.left - extent.left, extent.right - finer.right),
                                      fmax(finer.top - extent.top, extent.bottom - finer.bottom));
        if (shortfall >= ldexp(2, -(int)last))
            break;
        extent = finer;
        last = z;
    }
    return extent;
}

/* Moves the centre onto the nearest tile of the level, unless it is on one. */
static void center_on_a_tile(ul_tileset *tileset, const ul_survey *survey, uint32_t z)
{
    const double x = tileset->center.x, y = tileset->center.y;
    double least = INFINITY;
    UL_ARRAY_EACH (const ul_tile_id, id, &survey->tiles) {
        const ul_rect tile = ul_rect_of_tile(*id, 0);
        const double near_x = fmin(fmax(x, tile.left), tile.right);
        const double near_y = fmin(fmax(y, tile.top), tile.bottom);
        const double distance = hypot(near_x - x, near_y - y);
        if (id->z == z && distance < least) {
            least = distance;
            tileset->center.x = distance > 0 ? (tile.left + tile.right) / 2 : x;
            tileset->center.y = distance > 0 ? (tile.top + tile.bottom) / 2 : y;
        }
    }
}

static void fit(ul_tileset *tileset, const ul_survey *survey)
{
    const ul_tile_id *tiles = survey->tiles.items;
    const uint32_t coarsest = tiles[0].z, finest = tiles[survey->tiles.count - 1].z;
    const uint32_t whole_levels_end = finest + !survey->cut_short;
    tileset->min_zoom = coarsest;
    tileset->max_zoom = survey->cut_short ? MAX(tileset->max_zoom, finest) : finest;

    const bool has_whole_level = coarsest < whole_levels_end;
    const ul_rect extent = closest_extent(survey, coarsest, whole_levels_end);
    const ul_rect common = ul_rect_intersect(tileset->bounds, extent);
    if (has_whole_level) {
        tileset->reach = extent_of_level(survey, coarsest);
        tileset->bounds = ul_rect_is_empty(common) ? extent : common;
    }
    if (!tileset->has_center) {
        tileset->center.x = (extent.left + extent.right) / 2;
        tileset->center.y = (extent.top + extent.bottom) / 2;
    }
    if (has_whole_level || !tileset->has_center)
        center_on_a_tile(tileset, survey, coarsest);
}

bool ul_survey_finish(ul_survey *survey, ul_tileset *tileset)
{
    const bool any = survey->tiles.count > 0;
    if (any)
        fit(tileset, survey);
    ul_array_free(&survey->tiles);
    return any;
}
