#include "map/draw/plan.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "map/support/fail.h"

enum {
    MAX_CELLS = 2048 /* Of one layer. */
};

static void add_cell(ul_plan *plan, ul_cell cell)
{
    ul_cell *room = ul_array_push(&plan->cells, sizeof cell);
    if (room)
        *room = cell;
    else
        ul_map_no_memory(&plan->error);
}

/* Nearest first, since tiles are asked for in this order. */
static int compare_cells(const void *left, const void *right)
{
    const ul_cell *a = left, *b = right;
    if (a->layer != b->layer)
        return a->layer < b->layer ? -1 : 1;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static void sort_cells(ul_plan *plan)
{
    if (plan->cells.count > 0)
        qsort(plan->cells.items, plan->cells.count, sizeof(ul_cell), compare_cells);
}

/* Adds the cells of `level` that are in view and within `bounds`; none if they are too many. */
static bool cover(ul_plan *plan, const ul_camera *camera, uint32_t layer, int level, ul_rect bounds)
{
    const size_t before = plan->cells.count;
    const ul_rect view = ul_camera_extent(camera);
    const double tiles = ldexp(1, level);
    for (int32_t copy = (int32_t)floor(view.left); copy < view.right; copy++) {
        const ul_rect part = ul_rect_intersect(
            bounds, (ul_rect){view.left - copy, view.top, view.right - copy, view.bottom});
        if (ul_rect_is_empty(part))
            continue;
        for (uint32_t y = (uint32_t)(part.top * tiles); y < part.bottom * tiles; y++) {
            for (uint32_t x = (uint32_t)(part.left * tiles); x < part.right * tiles; x++) {
                const double distance =
                    hypot(copy + ((x + 0.5) / tiles) - camera->x, ((y + 0.5) / tiles) - camera->y);
                add_cell(plan, (ul_cell){layer, {level, x, y}, copy, distance, NULL, false, false});
                if (plan->cells.count - before > MAX_CELLS ||
                    plan->error.status == UNLOST_ERROR_OUT_OF_MEMORY) {
                    plan->cells.count = before;
                    return false;
                }
            }
        }
    }
    return true;
}

static bool is_shown(const unlost_map_layer *layer)
{
    return layer->visible && layer->opacity > 0;
}

/* Says whether a coarser level remains. */
static bool cover_layer(ul_plan *plan, const ul_camera *camera, const ul_layer_stack *stack,
                        uint32_t index)
{
    const unlost_map_layer *layer = stack->layers[index];
    if (!is_shown(layer))
        return false;
    const ul_tileset *tileset = &layer->source->tileset;
    const int coarsest = (int)tileset->min_zoom;
    const int ideal = (int)plan->conditions.level + layer->level_offset;
    int level = MIN(ideal, (int)layer->max_zoom) - (int)plan->stats.levels_dropped;
    level = MAX(level, coarsest);

    /* A file's finer levels may reach further than its coarsest. */
    const bool bounded = tileset->keeps_to_reach || MAX(ideal, 0) < coarsest;
    const ul_rect bounds = bounded ? tileset->reach : UL_WORLD;
    while (level >= coarsest && !cover(plan, camera, index, level, bounds))
        level--;
    if (level < coarsest && plan->error.status == UNLOST_OK)
        unlost_fail(
            &plan->error, UNLOST_ERROR_OVER_LIMIT,
            "%s is not drawn, since the view takes more than %d tiles of its coarsest level,"
            " %d; zoom in",
            layer->source->name, MAX_CELLS, coarsest);
    return level > coarsest;
}

static void note_failure(ul_plan *plan, const ul_tile *tile, unlost_status status, const char *why)
{
    plan->stats.tiles_failed++;
    if (plan->error.status == UNLOST_OK)
        unlost_fail(&plan->error, status, "%s, tile %u/%u/%u: %s%s", tile->source->name, tile->id.z,
                    tile->id.x, tile->id.y, why ? why : "out of memory",
                    tile->source->has_given_a_tile ? "" : "; no tile has come from this source");
}

/* Climbs past the tiles that are absent or have failed, to one that is or may become ready. */
static void resolve(ul_plan *plan, ul_tile_cache *cache, ul_source *source, ul_cell *cell)
{
    for (ul_tile_id id = cell->id;; id = ul_tile_parent(id)) {
        ul_tile *tile = ul_tile_cache_want(cache, source, id);
        if (!tile) {
            ul_map_no_memory(&plan->error);
            return;
        }
        if (tile->state == UL_TILE_FAILED)
            note_failure(plan, tile, tile->failure, tile->why);
        cell->tile = tile->state == UL_TILE_READY ? tile : NULL;
        cell->waiting = tile->state == UL_TILE_WAITING;
        cell->incomplete |= cell->waiting || tile->refetching;
        if (cell->tile || cell->waiting || id.z <= source->tileset.min_zoom)
            return;
    }
}

/* Marks what the view needs. False if that is too much for the pool, and could be less. */
static bool want_tiles(ul_plan *plan, ul_tile_cache *cache, const ul_layer_stack *stack,
                       const ul_camera *camera)
{
    plan->cells.count = 0;
    plan->stats = (unlost_map_stats){.levels_dropped = plan->stats.levels_dropped};
    plan->error.status = UNLOST_OK;
    ul_tile_cache_begin(cache);
    bool can_coarsen = false;
    for (uint32_t i = 0; i < stack->count; i++)
        can_coarsen |= cover_layer(plan, camera, stack, i);
    sort_cells(plan);
    UL_ARRAY_EACH (ul_cell, cell, &plan->cells)
        resolve(plan, cache, stack->layers[cell->layer]->source, cell);
    return cache->marked_cost <= cache->gpu_capacity || !can_coarsen;
}

/* An ancestor that is at hand; or else the children, which are at hand after zooming out. */
static void find_stand_in(ul_plan *plan, ul_tile_cache *cache, ul_source *source, size_t index)
{
    const ul_cell cell = UL_ARRAY_AT(ul_cell, &plan->cells, index);
    for (ul_tile_id id = cell.id; id.z > 0;) {
        id = ul_tile_parent(id);
        if ((UL_ARRAY_AT(ul_cell, &plan->cells, index).tile =
                 ul_tile_cache_borrow(cache, source, id)))
            return;
    }
    for (uint32_t i = 0; i < 4; i++) {
        const ul_tile_id id = {cell.id.z + 1, (2 * cell.id.x) + (i % 2), (2 * cell.id.y) + (i / 2)};
        ul_tile *child = ul_tile_cache_borrow(cache, source, id);
        if (child)
            add_cell(plan, (ul_cell){cell.layer, id, cell.copy, cell.distance, child, false, true});
    }
}

static void upload(ul_plan *plan, ul_tile_cache *cache, ul_cell *cell)
{
    unlost_error why;
    if (ul_tile_cache_upload(cache, cell->tile, &why) != UNLOST_OK) {
        note_failure(plan, cell->tile, why.status, why.message);
        cell->tile = NULL;
        return;
    }
    plan->stats.tiles_drawn++;
    plan->stats.stand_ins += cell->incomplete || cell->tile->id.z != cell->id.z;
}

/* A server that has never had a tile is most likely asked wrongly. An archive or a folder is known
 * to have some, so it is at fault only if the whole picture is blank. */
static void check_sources(ul_plan *plan, const ul_layer_stack *stack)
{
    if (plan->stats.tiles_waiting > 0 || plan->error.status != UNLOST_OK)
        return;
    UL_ARRAY_EACH (const ul_cell, cell, &plan->cells) {
        const ul_source *source = stack->layers[cell->layer]->source;
        if (source->kind == UL_SOURCE_URL && !source->has_given_a_tile) {
            unlost_fail(&plan->error, UNLOST_ERROR_IO,
                        "no tile has come from %s: the server has none in this view, such as "
                        "%u/%u/%u; check the URL and the view",
                        source->name, cell->id.z, cell->id.x, cell->id.y);
            return;
        }
    }
    for (uint32_t i = 0; plan->stats.tiles_drawn == 0 && i < stack->count; i++) {
        const ul_source *source = stack->layers[i]->source;
        if (is_shown(stack->layers[i]) && source->kind != UL_SOURCE_GRATICULE &&
            !source->has_given_a_tile) {
            unlost_fail(&plan->error, UNLOST_ERROR_IO,
                        "no tile has come from %s: it has none in this view", source->name);
            return;
        }
    }
}

void ul_plan_make(ul_plan *plan, ul_tile_cache *cache, const ul_layer_stack *stack,
                  const ul_camera *camera)
{
    /* Sizes are known only from loaded tiles, so finer ones are not tried anew at every frame. */
    const struct ul_plan_conditions conditions = {lround(camera->zoom),
                                                  (uint64_t)camera->width * camera->height,
                                                  stack->version, cache->gpu_capacity};
    if (memcmp(&conditions, &plan->conditions, sizeof conditions) != 0)
        plan->stats.levels_dropped = 0;
    plan->conditions = conditions;
    while (!want_tiles(plan, cache, stack, camera))
        plan->stats.levels_dropped++;

    for (size_t i = 0, wanted = plan->cells.count; i < wanted; i++) {
        const ul_cell cell = UL_ARRAY_AT(ul_cell, &plan->cells, i);
        if (cell.waiting) {
            plan->stats.tiles_waiting++;
            find_stand_in(plan, cache, stack->layers[cell.layer]->source, i);
        }
    }
    sort_cells(plan);
    UL_ARRAY_EACH (ul_cell, cell, &plan->cells) {
        if (cell->tile)
            upload(plan, cache, cell);
    }
    ul_tile_cache_end(cache);
    check_sources(plan, stack);
}

void ul_plan_free(ul_plan *plan)
{
    ul_array_free(&plan->cells);
}
