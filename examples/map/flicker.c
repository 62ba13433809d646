/* Draws a map, loses the device, and draws it again without loading a tile.
 *
 *     flicker OUT.png [SOURCE]
 */
#include <inttypes.h>
#include <stdio.h>
#include <unlost/map.h>

static bool draw_through_a_loss(unlost_surface *surface, unlost_map *map, const char *source,
                                const char *path, unlost_error *error)
{
    unlost_engine *engine = unlost_surface_get_info(surface).engine;
    if (source && !unlost_map_add_layer(map, &(unlost_map_layer_desc){.source = source}, error))
        return false;
    unlost_map_layer *graticule =
        unlost_map_add_layer(map, &(unlost_map_layer_desc){.color = {0.3, 0.6, 1, 1}}, error);
    if (!graticule)
        return false;
    unlost_map_layer_set_opacity(graticule, 0.5F);
    unlost_map_set_view(map, (unlost_map_view){.longitude = 15, .latitude = 45, .zoom = 3}, NULL);
    if (unlost_engine_settle(engine, 0, error) != UNLOST_OK)
        return false;

    const uint64_t loads = unlost_map_get_stats(map).loads;
#ifndef UNLOST_NO_DEBUG_LOSS
    unlost_lose_device(unlost_engine_device(engine), 0);
#endif
    if (unlost_surface_write_png(surface, path, error) != UNLOST_OK)
        return false;
    printf("%" PRIu64 " tiles loaded before the loss, %" PRIu64 " after\n", loads,
           unlost_map_get_stats(map).loads - loads);
    return unlost_map_check(map, error) == UNLOST_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("usage: flicker OUT.png [SOURCE]\n", stderr);
        return 2;
    }
    unlost_error error;
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    unlost_surface *surface = engine ? unlost_surface_create(engine, NULL, &error) : NULL;
    unlost_map *map = surface ? unlost_map_create(surface, NULL, &error) : NULL;
    if (map)
        unlost_enable_map_recovery(engine, NULL);
    const bool drawn = map && draw_through_a_loss(surface, map, argv[2], argv[1], &error);
    if (!drawn)
        fprintf(stderr, "flicker: %s\n", error.message);
    unlost_map_destroy(map);
    unlost_engine_destroy(engine);
    return !drawn;
}
