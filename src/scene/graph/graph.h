/* A scene as its program describes it. Nothing here draws. */
#pragma once

#include <unlost/scene.h>

#include "scene/support/space.h"

typedef struct ul_skin {
    unlost_node **joints;
    graphene_matrix_t *inverse_binds;
    uint32_t joint_count;
    /* Where its matrices stand in the table of the draw list with that serial. */
    uint64_t list_serial;
    uint32_t first_row;
} ul_skin;

typedef struct ul_part {
    unlost_mesh *mesh;
    unlost_material *material;
} ul_part;

struct unlost_node {
    graphene_matrix_t local, world;
    unlost_scene *scene;
    unlost_node *parent, *first_child, *last_child, *previous, *next;
    unlost_transform transform; /* What animation starts from. */
    uint32_t flags, all_flags;  /* The second with its ancestors', as of the last ul_graph_place. */
    unlost_light light;

    ul_part *parts; /* At least one. `own_part` alone, unless a model gives it more. */
    uint32_t part_count;
    ul_part own_part;
    ul_skin *skin;
    struct ul_instances *instances; /* NULL: it is drawn once. Never with a skin. */
    float *weights;
    uint32_t weight_count;

    bool in_model;
    char *name;
    unlost_shadow *shadow;
    void (*destroy_shadow)(unlost_shadow *shadow);
};

struct unlost_scene {
    unlost_node root;
    unlost_engine *engine;
    unlost_scene_desc desc;
    unlost_camera camera;
    unlost_lighting lighting;
    unlost_background background;
    unlost_model *models;
    unlost_shadow *shadows[UNLOST_MAX_SHADOWS];
    uint32_t shadow_count;

    unlost_context *context;
    struct ul_renderer *renderer;
    unlost_recovery_handle rebuilder;
    bool failing; /* The last frame could not be drawn, and that has been said. */
};

/* Parents before children; NULL after the last. */
unlost_node *ul_node_after(const unlost_node *node);
/* Brings every node's `world` and `all_flags` up to date. */
void ul_graph_place(unlost_scene *scene);
/* Frees a node and its descendants, even a model's. */
void ul_node_free(unlost_node *node);
