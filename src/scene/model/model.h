#pragma once

#include "scene/formats/gltf/gltf.h"
#include "scene/graph/graph.h"

typedef struct ul_animation {
    char *name;
    ul_channel *channels; /* Their keys are the animation's own. */
    uint32_t channel_count;
    double duration;
    unlost_playback playback;
    bool playing;
} ul_animation;

struct unlost_model {
    unlost_scene *scene;
    unlost_model *next;
    unlost_model_info info;
    unlost_environment *environment;
    unlost_node **nodes; /* In the file's order. */
    ul_skin *skins;
    ul_animation *animations;
    uint32_t node_count, skin_count, ignored_count;
    char *ignored[UL_MAX_IGNORED + 2]; /* The parser's, one for too many maps, and NULL. */
};

bool ul_model_copy_animations(unlost_model *model, const ul_gltf *gltf, unlost_error *error);
void ul_model_free_animations(unlost_model *model);
void ul_model_advance(unlost_model *model, double step);
