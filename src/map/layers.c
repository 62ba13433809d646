#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "map/map.h"
#include "map/support/fail.h"

enum {
    STANDARD_TILE = 256,
    SMALLEST_TILE = 16,
    LARGEST_TILE = 4096,
    WIDEST_STROKE = 256,
    MOST_TILES_IN_OVERVIEW = 512 /* As many of the standard size as fill the default pool. */
};

static bool is_within(double value, double most)
{
    return value >= 0 && value <= most;
}

/* Returns what is wrong, or NULL. */
static const char *find_fault(const unlost_map_layer_desc *desc)
{
    const uint32_t size = desc->tile_size;
    const WGPUColor color = desc->color;
    if (desc->source && !*desc->source)
        return "source is empty";
    if (size != 0 && (size < SMALLEST_TILE || size > LARGEST_TILE || !powerof2(size)))
        return "tile_size is not a power of two from 16 to 4096";
    if (desc->max_zoom > UL_MAX_ZOOM)
        return "max_zoom is over 24";
    if (!is_within(desc->line_width, WIDEST_STROKE) ||
        !is_within(desc->point_radius, WIDEST_STROKE))
        return "line_width or point_radius is not between 0 and 256";
    if (!is_within(color.r, 1) || !is_within(color.g, 1) || !is_within(color.b, 1) ||
        !is_within(color.a, 1))
        return "color has a part that is not between 0 and 1";
    return NULL;
}

static ul_source *get_source(unlost_map *map, const unlost_map_layer_desc *desc,
                             unlost_error *error)
{
    const char *location = desc->source ? desc->source : "";
    const bool doubled = desc->tile_size > STANDARD_TILE;
    for (uint32_t i = 0; i < map->stack.count; i++) {
        if (ul_source_is(map->stack.layers[i]->source, location, doubled))
            return ul_source_retain(map->stack.layers[i]->source);
    }
    return ul_loader_open_source(map->cache.loader, location, doubled, error);
}

static bool is_in_use(const ul_layer_stack *stack, const ul_source *source)
{
    for (uint32_t i = 0; i < stack->count; i++) {
        if (stack->layers[i]->source == source)
            return true;
    }
    return false;
}

static void restyle(unlost_map *map)
{
    map->stack.version++;
    ul_map_repaint(map);
}

static unlost_map_layer *create_layer(unlost_map *map, ul_source *source,
                                      const unlost_map_layer_desc *desc)
{
    unlost_map_layer *layer = malloc(sizeof *layer);
    char *attribution = strdup(desc->attribution ? desc->attribution : source->tileset.attribution);
    if (!layer || !attribution) {
        free(layer);
        free(attribution);
        return NULL;
    }
    const WGPUColor color = desc->color;
    *layer = (unlost_map_layer){
        .map = map,
        .source = source,
        .attribution = attribution,
        .max_zoom = desc->max_zoom ? desc->max_zoom : source->tileset.max_zoom,
        .level_offset = desc->tile_size ? ilogb((double)STANDARD_TILE / desc->tile_size) : 0,
        .filtered = desc->vector_layer != NULL,
        .vector_layer = desc->vector_layer ? ul_name_hash(desc->vector_layer) : 0,
        .has_color = color.r + color.g + color.b + color.a > 0,
        .color = color,
        .line_width = desc->line_width,
        .point_radius = desc->point_radius > 0 ? desc->point_radius : 3.5F,
        .opacity = 1,
        .visible = true};
    return layer;
}

unlost_map_layer *unlost_map_add_layer(unlost_map *map, const unlost_map_layer_desc *desc,
                                       unlost_error *error)
{
    static const unlost_map_layer_desc defaults;
    desc = desc ? desc : &defaults;
    const char *fault = find_fault(desc);
    if (fault) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the layer's %s", fault);
        return NULL;
    }
    if (map->stack.count == UL_MAX_MAP_LAYERS) {
        unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "a map has at most %d layers",
                    UL_MAX_MAP_LAYERS);
        return NULL;
    }
    ul_source *source = get_source(map, desc, error);
    if (!source)
        return NULL;
    unlost_map_layer *layer = create_layer(map, source, desc);
    if (!layer) {
        ul_source_release(source);
        ul_map_no_memory(error);
        return NULL;
    }
    map->stack.layers[map->stack.count++] = layer;
    restyle(map);
    return layer;
}

void unlost_map_remove_layer(unlost_map_layer *layer)
{
    if (!layer)
        return;
    unlost_map *map = layer->map;
    unlost_map_layer_set_position(layer, SIZE_MAX);
    map->stack.count--;
    if (!is_in_use(&map->stack, layer->source))
        ul_tile_cache_forget(&map->cache, layer->source);
    ul_source_release(layer->source);
    free(layer->attribution);
    free(layer);
}

void unlost_map_layer_set_opacity(unlost_map_layer *layer, float opacity)
{
    opacity = fminf(fmaxf(opacity, 0), 1);
    if (opacity != layer->opacity)
        restyle(layer->map);
    layer->opacity = opacity;
}

void unlost_map_layer_set_visible(unlost_map_layer *layer, bool visible)
{
    if (visible != layer->visible)
        restyle(layer->map);
    layer->visible = visible;
}

void unlost_map_layer_set_position(unlost_map_layer *layer, size_t position)
{
    ul_layer_stack *stack = &layer->map->stack;
    size_t at = 0;
    while (stack->layers[at] != layer)
        at++;
    for (; at < position && at + 1 < stack->count; at++)
        stack->layers[at] = stack->layers[at + 1];
    for (; at > position; at--)
        stack->layers[at] = stack->layers[at - 1];
    stack->layers[at] = layer;
    restyle(layer->map);
}

const char *unlost_map_layer_attribution(const unlost_map_layer *layer)
{
    return layer->attribution;
}

unlost_map_view unlost_map_layer_overview(const unlost_map_layer *layer)
{
    ul_camera camera = layer->map->camera;
    const ul_tileset *tileset = &layer->source->tileset;
    const ul_rect bounds = tileset->bounds;
    ul_camera_fit(&camera, bounds);
    const double side = ldexp(1, (int)tileset->min_zoom);
    const double tiles = (ceil(bounds.right * side) - floor(bounds.left * side)) *
                         (ceil(bounds.bottom * side) - floor(bounds.top * side));
    const double widest_zoom = (double)tileset->min_zoom - layer->level_offset;
    if (tileset->opens_at_center || (tiles > MOST_TILES_IN_OVERVIEW && camera.zoom < widest_zoom)) {
        camera.x = tileset->center.x;
        camera.y = tileset->center.y;
        camera.zoom = fmin(fmax(widest_zoom, tileset->opens_at_center ? tileset->center.zoom : 0),
                           UL_MAX_ZOOM);
    }
    return ul_camera_get(&camera);
}
