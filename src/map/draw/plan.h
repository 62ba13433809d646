/* Decides which tile shows each place of each layer, and gets those tiles onto the GPU. */
#pragma once

#include "common/array.h"
#include "map/cache/tile_cache.h"
#include "map/draw/camera.h"
#include "map/draw/layer.h"

/* The place of one tile of the wanted level. */
typedef struct ul_cell {
    uint32_t layer;
    ul_tile_id id;
    int32_t copy;
    double distance; /* From the centre. */
    ul_tile *tile;   /* Its own or a stand-in; NULL if there is none. */
    bool waiting;
    bool incomplete; /* What belongs here has yet to arrive, or to come back. */
} ul_cell;

/* Its cells are in the order of the layers, and valid until the cache is next used. */
typedef struct ul_plan {
    ul_array cells;         /* Of ul_cell. */
    unlost_map_stats stats; /* Those of a frame. */
    unlost_error error;     /* The first. */

    struct ul_plan_conditions {
        int64_t level;
        uint64_t pixels, layers_version, gpu_capacity;
    } conditions; /* Under which `levels_dropped` was found necessary. */
} ul_plan;

void ul_plan_make(ul_plan *plan, ul_tile_cache *cache, const ul_layer_stack *stack,
                  const ul_camera *camera);
void ul_plan_free(ul_plan *plan);
