/* A wall at z = 0, and before it a small square whose shadow lies from -0.4 to 0.4 both ways. */
#pragma once

#include <math.h>

#include "scene/set.h"

typedef struct test_wall {
    unlost_node *sun, *caster, *wall;
    unlost_shadow *shadow;
} test_wall;

static inline test_wall test_wall_in(unlost_scene *in, unlost_shadow_desc desc,
                                     unlost_shading shading)
{
    test_wall made = {
        .sun = test_sun(in, 1, 0, -1, 3),
        .caster = test_square(in, -1, 0, 1, 0.4f, (unlost_material_desc){.roughness = 1}),
        .wall = test_square(in, 0, 0, 0, 2,
                            (unlost_material_desc){.shading = shading, .roughness = 1})};
    desc.map_size = desc.map_size ? desc.map_size : 128;
    unlost_error error;
    if (!(made.shadow = unlost_shadow_create(made.sun, &desc, &error)))
        fail_msg("%s", error.message);
    return made;
}

static inline void test_move_caster(const test_wall *wall, float y)
{
    unlost_node_set_transform(
        wall->caster, &(unlost_transform){.translation = {-1, y, 1}, .scale = {0.4f, 0.4f, 0.4f}});
}

/* The share of the sun's light at a point of the wall. */
static inline double test_lit(double x, double y)
{
    return test_at(x, y).r / test_at(1.5, -1.5).r;
}

static inline void test_count_call(TEST_UNUSED const unlost_shadow_info *info, void *calls)
{
    ++*(int *)calls;
}
