#pragma once

#include "map/draw/last_frame.h"

struct unlost_map {
    unlost_engine *engine;
    unlost_context *context;
    unlost_recovery_handle rebuilder;

    ul_camera camera;
    ul_layer_stack stack;
    ul_tile_cache cache;
    ul_plan plan;
    ul_canvas canvas;
    ul_last_frame last_frame;
    bool changed; /* Since the picture was painted. */
};

void ul_map_repaint(unlost_map *map);
