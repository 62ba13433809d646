/* How the features of a vector tile look. */
#pragma once

#include "map/decode/content.h"
#include "map/draw/layer.h"

/* A part whose colour is all zeros is not drawn. */
typedef struct ul_style {
    WGPUColor fill, outline, line, casing, point;
    float outline_width, line_width, casing_width; /* In pixels. */
    bool is_terrain;
    bool shades; /* Its fill darkens or tints the terrain, and more so where it overlaps itself. */
} ul_style;

typedef struct ul_scale {
    double zoom;
    double tile_pixels; /* How wide the whole tile is drawn. */
} ul_scale;

ul_style ul_style_of(const unlost_map_layer *layer, const ul_batch *batch, ul_scale scale);

/* The colour of the land, for a base map whose schema has no polygons for it; or all zeros. */
WGPUColor ul_ground_color(const unlost_map_layer *layer);
