#include "cli/view/reach.h"

#include <math.h>

/* A prime, so that a motion that repeats is not met at the same phase each time. */
#define STEPS 61

bool ul_reach_of(unlost_scene *scene, unlost_model *model, uint32_t animation, unlost_box *box)
{
    bool found = unlost_scene_get_bounds(scene, box);
    const double duration = unlost_model_get_animation(model, animation).duration;
    for (int step = 0; duration > 0 && step <= STEPS; step++) {
        const unlost_playback moment = {
            .time = duration * step / STEPS, .paused = true, .once = true};
        unlost_box pose;
        unlost_model_play(model, animation, &moment, NULL);
        if (!unlost_scene_get_bounds(scene, &pose))
            continue;
        for (int i = 0; i < 3; i++) {
            box->min[i] = found ? fminf(box->min[i], pose.min[i]) : pose.min[i];
            box->max[i] = found ? fmaxf(box->max[i], pose.max[i]) : pose.max[i];
        }
        found = true;
    }
    unlost_model_play(model, animation, NULL, NULL);
    return found;
}
