#include "map/map.h"

#include <stdlib.h>

#include "map/draw/strokes.h"
#include "map/support/fail.h"

#define OR_DEFAULT(field, value) ((field) = (field) ? (field) : (value))

void ul_map_repaint(unlost_map *map)
{
    map->changed = true;
    unlost_engine_request_frame(map->engine);
}

/* ---- The context ---- */

static void paint(unlost_map *map, const unlost_frame *frame)
{
    ul_plan *plan = &map->plan;
    ul_plan_make(plan, &map->cache, &map->stack, &map->camera);
    if (!ul_canvas_begin(&map->canvas, frame->width, frame->height, &plan->error))
        return;
    ul_add_tile_strokes(&map->canvas, plan, &map->stack, &map->camera);
    if (map->cache.transient)
        ul_last_frame_add_strokes(&map->last_frame, &map->canvas, plan, &map->stack, &map->camera);
    ul_canvas_paint(&map->canvas, frame->encoder, &plan->error);
}

static void draw(const unlost_frame *frame, void *userdata)
{
    unlost_map *map = userdata;
    if (map->changed)
        paint(map, frame);
    map->changed = false;
    ul_canvas_present(&map->canvas, frame);
}

static void resize(uint32_t width, uint32_t height, void *userdata)
{
    unlost_map *map = userdata;
    map->camera.width = width;
    map->camera.height = height;
    map->changed = true;
}

static bool take_input(const unlost_input *input, void *userdata)
{
    unlost_map *map = userdata;
    const bool used = ul_camera_steer(&map->camera, input);
    map->changed |= used;
    return used;
}

static bool pump(void *userdata)
{
    unlost_map *map = userdata;
    if (ul_tile_cache_collect(&map->cache) || map->changed)
        ul_map_repaint(map);
    const bool reading = ul_last_frame_pump(&map->last_frame, &map->canvas);
    return map->changed || reading || map->plan.stats.tiles_waiting > 0;
}

/* ---- A new device ---- */

static void drop_picture(WGPUDevice device, const unlost_capabilities *offered, void *userdata)
{
    (void)device;
    (void)offered;
    unlost_map *map = userdata;
    ul_canvas_release_targets(&map->canvas);
    ul_last_frame_show(&map->last_frame, map->engine);
    ul_map_repaint(map);
}

static unlost_status rebuild(const unlost_rebuild *rebuild, void *userdata)
{
    drop_picture(rebuild->device, rebuild->capabilities, userdata);
    return UNLOST_OK;
}

/* ---- The API ---- */

static unlost_map_desc with_defaults(const unlost_map_desc *given)
{
    unlost_map_desc desc = given ? *given : (unlost_map_desc){0};
    OR_DEFAULT(desc.host_bytes, 256 << 20);
    OR_DEFAULT(desc.gpu_bytes, 128 << 20);
    OR_DEFAULT(desc.disk_bytes, 512 << 20);
    OR_DEFAULT(desc.connections, 6);
    OR_DEFAULT(desc.timeout_ms, 15000);
    OR_DEFAULT(desc.retry_delay_ms, 1000);
    OR_DEFAULT(desc.refetch_jitter_ms, 2000);
    OR_DEFAULT(desc.user_agent, "unlost/" UL_VERSION);
    return desc;
}

static bool open_map(unlost_map *map, unlost_surface *surface, const unlost_map_desc *desc,
                     unlost_error *error)
{
    const unlost_surface_info info = unlost_surface_get_info(surface);
    map->engine = map->canvas.engine = info.engine;
    map->camera = (ul_camera){0.5, 0.5, 0, info.width, info.height};
    if (!ul_pipelines_create(&map->canvas.pipelines, map->engine, info.format, error) ||
        ul_tile_cache_open(&map->cache, map->engine, map->canvas.pipelines.image_layout, desc,
                           error) != UNLOST_OK)
        return false;
    map->rebuilder = unlost_kind_add_rebuilder(
        map->engine, UNLOST_KIND_MAP,
        &(unlost_rebuilder_desc){"map layers", rebuild, drop_picture, map}, error);
    if (!map->rebuilder.id)
        return false;
    const unlost_context_desc context = {.kind = UNLOST_KIND_MAP,
                                         .surface = surface,
                                         .order = desc->order,
                                         .draw = draw,
                                         .resize = resize,
                                         .input = desc->no_input ? NULL : take_input,
                                         .pump = pump,
                                         .userdata = map};
    map->context = unlost_context_create(map->engine, &context, error);
    return map->context != NULL;
}

unlost_map *unlost_map_create(unlost_surface *surface, const unlost_map_desc *desc,
                              unlost_error *error)
{
    if (!surface) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a map needs a surface");
        return NULL;
    }
    unlost_map *map = calloc(1, sizeof *map);
    if (!map) {
        ul_map_no_memory(error);
        return NULL;
    }
    const unlost_map_desc resolved = with_defaults(desc);
    if (!open_map(map, surface, &resolved, error)) {
        unlost_map_destroy(map);
        return NULL;
    }
    ul_map_repaint(map);
    return map;
}

void unlost_map_destroy(unlost_map *map)
{
    if (!map)
        return;
    unlost_context_destroy(map->context);
    unlost_disable_recovery(map->engine, map->rebuilder);
    while (map->stack.count > 0)
        unlost_map_remove_layer(map->stack.layers[map->stack.count - 1]);
    ul_tile_cache_close(&map->cache);
    ul_last_frame_close(&map->last_frame, map->engine);
    ul_canvas_close(&map->canvas);
    ul_plan_free(&map->plan);
    free(map);
}

unlost_context *unlost_map_context(const unlost_map *map)
{
    return map->context;
}

unlost_map_stats unlost_map_get_stats(const unlost_map *map)
{
    unlost_map_stats stats = map->plan.stats;
    stats.indexed_tiles = map->cache.count;
    stats.host_bytes = map->cache.host_bytes;
    stats.gpu_bytes = map->cache.gpu_bytes;
    stats.gpu_capacity = map->cache.gpu_capacity;
    stats.loads = map->cache.loads;
    stats.requests = ul_loader_requests(map->cache.loader);
    return stats;
}

unlost_status unlost_map_check(const unlost_map *map, unlost_error *error)
{
    if (error && map->plan.error.status != UNLOST_OK)
        *error = map->plan.error;
    return map->plan.error.status;
}

unlost_status unlost_map_set_view(unlost_map *map, unlost_map_view view, unlost_error *error)
{
    ul_map_repaint(map);
    return ul_camera_set(&map->camera, view, error);
}

unlost_map_view unlost_map_get_view(const unlost_map *map)
{
    return ul_camera_get(&map->camera);
}

void unlost_map_pan(unlost_map *map, double dx, double dy)
{
    ul_camera_pan(&map->camera, dx, dy);
    ul_map_repaint(map);
}

void unlost_map_zoom(unlost_map *map, double levels, double x, double y)
{
    ul_camera_zoom(&map->camera, levels, x, y);
    ul_map_repaint(map);
}
