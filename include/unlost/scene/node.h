/* A scene's tree. Space is glTF's: right-handed, with +Y up and angles in radians. */
#ifndef UNLOST_SCENE_NODE_H
#define UNLOST_SCENE_NODE_H

#include <unlost/scene/material.h>
#include <unlost/scene/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_scene unlost_scene;
typedef struct unlost_node unlost_node;

typedef struct unlost_transform {
    float translation[3];
    float rotation[4]; /* A quaternion: x, y, z, w. Zeros: none. */
    float scale[3];    /* Zeros: ones. */
} unlost_transform;

typedef enum unlost_light_type {
    UNLOST_LIGHT_NONE,
    UNLOST_LIGHT_DIRECTIONAL,
    UNLOST_LIGHT_POINT,
    UNLOST_LIGHT_SPOT
} unlost_light_type;

/* As KHR_lights_punctual has it. */
typedef struct unlost_light {
    unlost_light_type type;
    float color[3];     /* Zeros: white. */
    float intensity;    /* Lux if directional, else candela: 1. */
    float direction[3]; /* Where it shines, in its node's space. Zeros: along -Z. */
    float range;        /* 0: no end. */
    float inner_cone;
    float outer_cone; /* A quarter of pi. */
} unlost_light;

/* Each holds for the node's descendants too. */
enum {
    UNLOST_NODE_HIDDEN = 1,
    UNLOST_NODE_CASTS_NO_SHADOW = 2,
    UNLOST_NODE_RECEIVES_NO_SHADOW = 4,
    UNLOST_NODE_STATIC = 8 /* Rarely changes, so it belongs in a shadow's static cache. */
};

typedef struct unlost_node_desc {
    unlost_node *parent; /* NULL: the top of the scene. */
    unlost_transform transform;
    unlost_mesh *mesh;
    unlost_material *material; /* NULL: white and rough. */
    unlost_light light;
    uint32_t flags;
} unlost_node_desc;

/**
 * Adds a node to a scene.
 *
 * Ownership: the result is the scene's. It takes references to the mesh and the material.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_node *unlost_node_create(unlost_scene *scene, const unlost_node_desc *desc,
                                              unlost_error *error);

/**
 * Removes a node with its descendants and their shadows. A model's own node lasts as long as the
 * model, and is only hidden. Accepts NULL.
 *
 * Ownership: frees `node`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_node_destroy(unlost_node *node);

/**
 * Replace a node's transform, light or flags. NULL is all zeros.
 *
 * Ownership: they borrow their arguments.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_node_set_transform(unlost_node *node, const unlost_transform *transform);
UNLOST_EXPORT void unlost_node_set_light(unlost_node *node, const unlost_light *light);
UNLOST_EXPORT void unlost_node_set_flags(unlost_node *node, uint32_t flags);

/**
 * Replace a node's mesh, or the material of all that it draws itself. NULL removes it.
 *
 * Ownership: the node takes a reference.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT if it is another engine's; nothing has then changed.
 */
UNLOST_EXPORT unlost_status unlost_node_set_mesh(unlost_node *node, unlost_mesh *mesh,
                                                 unlost_error *error);
UNLOST_EXPORT unlost_status unlost_node_set_material(unlost_node *node, unlost_material *material,
                                                     unlost_error *error);

/**
 * Gives the matrix from the node's space to the scene's, column by column.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_node_get_world(const unlost_node *node, float matrix[16]);

#ifdef __cplusplus
}
#endif

#endif
