/* What one frame draws: the graph, flattened, posed and measured. */
#pragma once

#include "common/array.h"
#include "scene/graph/graph.h"

enum {
    UL_DRAW_SKINNED = 1,
    UL_DRAW_VERTEX_COLORS = 2,
    UL_DRAW_RECEIVES_SHADOWS = 4,
    UL_DRAW_HAS_FACES = 8
};

/* Draw, in mesh.wgsl. */
typedef struct ul_draw_uniforms {
    float model[16];
    uint32_t flags;
    uint32_t first_joint_row;
    uint32_t first_weight_row, weight_count;
    uint32_t first_displacement_row, vertex_count;
    uint32_t padding[42];
} ul_draw_uniforms;

/* When a draw comes in the camera's passes. */
typedef enum ul_draw_stage {
    UL_STAGE_UNSEEN,
    UL_STAGE_SOLID,
    UL_STAGE_BLENDED,
    UL_STAGE_GLASS /* Transmissive draws, and the blended ones in front of them. */
} ul_draw_stage;

typedef struct ul_draw {
    unlost_mesh *mesh;
    unlost_material *material;
    struct ul_instances *instances; /* Or NULL. */
    uint32_t part;                  /* Among its node's. */
    uint32_t index;                 /* Of its uniforms. */
    unlost_box bounds;
    float depth; /* Of its centre. ul_order_draws sets this and the next. */
    ul_draw_stage stage;
    uint64_t shape; /* Changes with anything that the host knows to change its shadow. */
    bool mirrored, casts_shadow, is_static;
} ul_draw;

typedef float ul_row[4];

typedef struct ul_draw_list {
    uint64_t serial;
    ul_array draws;    /* ul_draw */
    ul_array uniforms; /* ul_draw_uniforms */
    ul_array rows;     /* ul_row. The shaders' table: joint matrices, morph weights and lights. */
    unlost_box bounds;
    unsigned layers; /* Those of all its materials. */
} ul_draw_list;

/* Replaces the contents with the scene's visible meshes. `plain` stands in for no material. */
bool ul_draw_list_fill(ul_draw_list *list, unlost_scene *scene, unlost_material *plain,
                       unlost_error *error);
bool ul_draw_list_add_rows(ul_draw_list *list, const void *rows, size_t count, unlost_error *error);
void ul_draw_list_free(ul_draw_list *list);

/* Whether a view, given by its matrix to clip space, can leave the draw out. */
bool ul_draw_is_unseen(const ul_draw *draw, const graphene_matrix_t *to_clip);
