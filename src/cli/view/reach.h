#pragma once

#include <unlost/scene.h>

/* A box round the model through the whole of one animation, which it leaves playing from its start;
 * with no such animation, round its present pose. Returns false if nothing ever shows. */
bool ul_reach_of(unlost_scene *scene, unlost_model *model, uint32_t animation, unlost_box *box);
