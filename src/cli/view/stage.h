/* What stands round a model: its light, its shadow, and its background. */
#pragma once

#include <unlost/scene.h>

typedef struct ul_stage_desc {
    const char *environment; /* NULL: the model's own, or else a studio. */
    bool shadows;
    unlost_shadow_type shadow_type;
    unlost_model_info model; /* Zeros for the built-in scene. */
} ul_stage_desc;

typedef struct ul_stage {
    unlost_scene *scene;
    bool studio;
    unlost_node *catcher; /* Of shadows, or NULL. */
} ul_stage;

ul_stage ul_stage_build(unlost_engine *engine, unlost_scene *scene, const ul_stage_desc *desc);
/* Puts the background round a box, and the floor beneath it. */
void ul_stage_fit(const ul_stage *stage, const unlost_box *bounds);
