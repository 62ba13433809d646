#pragma once

#include <unlost/map.h>

#include "map/source/source.h"

enum {
    UL_MAX_MAP_LAYERS = 256
};

struct unlost_map_layer {
    unlost_map *map;
    ul_source *source;
    char *attribution;
    uint32_t max_zoom;
    int level_offset; /* Of its tiles from the camera's zoom, by their size. */

    bool filtered;
    uint64_t vector_layer; /* By ul_name_hash. */
    bool has_color;
    WGPUColor color;
    float line_width; /* 0: the style's. */
    float point_radius;

    float opacity;
    bool visible;
};

typedef struct ul_layer_stack {
    unlost_map_layer *layers[UL_MAX_MAP_LAYERS]; /* Bottom first. */
    uint32_t count;
    uint64_t version; /* Grows with every change. */
} ul_layer_stack;
