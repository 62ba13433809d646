#pragma once

#include "scene/draw/painter.h"
#include "scene/draw/view.h"

/* Shadow, in frame.wgsl. */
typedef struct ul_shadow_uniforms {
    float matrices[UNLOST_MAX_CASCADES][16];
    float splits[UNLOST_MAX_CASCADES];
    float texel_sizes[UNLOST_MAX_CASCADES];
    uint32_t cascades;
    float bias, darkness, edge_falloff, depth_scale, padding[3];
} ul_shadow_uniforms;

struct unlost_shadow {
    unlost_node *light;
    unlost_shadow_info info;
    uint32_t asked_size; /* `info` has the size of the maps, which a weaker adapter lowers. */
    float texel_sizes[UNLOST_MAX_CASCADES]; /* In the scene's units. */
    ul_picture map, cache;
    WGPUBuffer views; /* A matrix for each cascade. */
    uint64_t map_shape, cache_shape;
    bool lent;    /* The program may hold the map's handles. */
    bool redrawn; /* The receivers have yet to hear of it. */

    /* ESM: across, then down. A texel holds the casters' mean depth, and their cover. */
    ul_filter blurs[2];
    ul_picture blurred[2];

    ul_array receivers;
};

/* Releases the maps, and with them the work that drew them, which may have used textures that a
 * weaker adapter cannot hold. Those that were lent stay, if they fit. */
void ul_shadow_shrink(unlost_shadow *shadow, uint32_t max_side);
/* Halves the size that was asked for until it fits, and sees that there are maps of that size. */
bool ul_shadow_resize(unlost_shadow *shadow, uint32_t max_side, unlost_error *error);

/* Where a node's light shines, as of the last ul_graph_place. */
graphene_vec3_t ul_light_direction(const unlost_node *node);

/* Sets the matrices, splits and texel sizes for this frame. */
void ul_shadow_fit(unlost_shadow *shadow, const ul_draw_list *list, const ul_view *view);

bool ul_shadow_is_active(const unlost_shadow *shadow);
/* Brings the maps up to date, and returns what the receivers need. */
ul_shadow_uniforms ul_shadow_draw(unlost_shadow *shadow, WGPUCommandEncoder encoder,
                                  ul_painter *painter, const ul_draw_list *list,
                                  const ul_view *view);
void ul_shadow_tell_receivers(unlost_shadow *shadow);
