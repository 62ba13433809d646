/* The built-in scene: a golden knot over a plinth, with a ring of spheres. */
#pragma once

#include <unlost/scene.h>

typedef struct ul_showcase {
    unlost_node *knot, *ring;
} ul_showcase;

/* The box to frame, which is tighter than the one round all of it. */
extern const unlost_box ul_showcase_focus;

ul_showcase ul_showcase_create(unlost_engine *engine, unlost_scene *scene);
void ul_showcase_pose(const ul_showcase *showcase, double time);
