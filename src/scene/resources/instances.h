/* The places at which one node's meshes are drawn, each in a single call. */
#pragma once

#include "scene/support/space.h"

typedef struct ul_instances {
    unlost_engine *engine;
    uint64_t serial;
    float (*matrices)[3][4]; /* Rows, as in `buffer`. */
    WGPUBuffer buffer;
    uint32_t count;
    uint32_t first_mirrored; /* Those that turn their triangles over come last. */
    struct ul_covered {
        unlost_box one, all;
    } *covered; /* For each part: the last answer of ul_instances_cover. */
} ul_instances;

/* A zero scale is zero. */
ul_instances *ul_instances_create(unlost_engine *engine, const unlost_transform *transforms,
                                  uint32_t count, uint32_t part_count, unlost_error *error);
/* Accepts NULL. */
void ul_instances_destroy(ul_instances *instances);
/* The box, in the node's space, that holds every instance of one part's box. */
unlost_box ul_instances_cover(ul_instances *instances, uint32_t part, const unlost_box *box);
