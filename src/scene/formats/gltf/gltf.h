/* A glTF 2.0 file, checked and unpacked. Every index in it is in range, or UL_NONE. */
#pragma once

#include <unlost/scene/node.h>

#include "scene/formats/json.h"
#include "scene/formats/look.h"
#include "scene/formats/sky.h"

#define UL_MAX_GLTF_PARTS 250000 /* Primitives, counted once for each node that shows them. */
#define UL_MAX_MORPH_TARGETS 256
#define UL_MAX_INSTANCES 4000000 /* Of one node. */
#define UL_MAX_IGNORED 64

/* These two are laid out as the vertex shader reads them. */
typedef struct ul_influence {
    float joints[4], weights[4];
} ul_influence;

typedef struct ul_displacement {
    float position[4], normal[4], tangent[4];
} ul_displacement;

typedef struct ul_gltf_primitive {
    unlost_mesh_desc mesh;          /* With no vertices if there is nothing to draw. */
    ul_influence *influences;       /* One for each vertex, or NULL. */
    uint32_t joint_count;           /* One more than the highest that they name. */
    ul_displacement *displacements; /* One for each vertex, target after target. */
    uint32_t target_count;
    uint32_t material; /* Never UL_NONE: the last material is the default one. */
} ul_gltf_primitive;

typedef struct ul_gltf_mesh {
    ul_gltf_primitive *primitives;
    uint32_t primitive_count;
    float *weights;
    uint32_t target_count;
    uint32_t joint_count;
} ul_gltf_mesh;

typedef struct ul_gltf_texture {
    uint32_t image;
    unlost_sampler_desc sampler;
} ul_gltf_texture;

typedef struct ul_gltf_material {
    ul_look look; /* Without its textures. */
    uint32_t textures[UL_ALL_MAPS];
} ul_gltf_material;

typedef struct ul_gltf_node {
    const char *name;
    uint32_t parent, mesh, skin;
    unlost_transform transform; /* A zero scale is zero. */
    bool has_matrix;
    float matrix[16];
    const float *weights;        /* One for each of its mesh's targets. */
    unlost_transform *instances; /* A zero scale is zero. With none, its mesh is drawn once. */
    uint32_t instance_count;
    unlost_light light;
    bool hidden; /* With its descendants. */
    bool shown;  /* It is in the default scene. */
} ul_gltf_node;

typedef struct ul_gltf_skin {
    uint32_t *joints;
    float (*inverse_binds)[16];
    uint32_t joint_count;
} ul_gltf_skin;

typedef enum ul_path {
    UL_PATH_TRANSLATION,
    UL_PATH_ROTATION,
    UL_PATH_SCALE,
    UL_PATH_WEIGHTS
} ul_path;

typedef enum ul_interpolation {
    UL_LINEAR,
    UL_STEP,
    UL_CUBIC_SPLINE
} ul_interpolation;

typedef struct ul_channel {
    uint32_t node;
    ul_path path;
    ul_interpolation interpolation;
    uint32_t key_count, width;
    float *times;  /* Never falling. */
    float *values; /* `width` to a key; for a spline, in-tangent, value and out-tangent each. */
} ul_channel;

typedef struct ul_gltf_animation {
    const char *name;
    ul_channel *channels;
    uint32_t channel_count;
    float duration;
} ul_gltf_animation;

typedef struct ul_gltf_image_light {
    ul_sky sky;
    float irradiance[9][3]; /* Spherical harmonics. */
    float rotation[4];
    float intensity;
} ul_gltf_image_light;

typedef struct ul_gltf {
    unlost_bytes *images; /* Still encoded. Those that nothing uses are empty. */
    ul_gltf_texture *textures;
    ul_gltf_material *materials;
    ul_gltf_mesh *meshes;
    ul_gltf_node *nodes;
    uint32_t *node_order; /* Parents before their children. */
    ul_gltf_skin *skins;
    ul_gltf_animation *animations;
    uint32_t image_count, texture_count, material_count, mesh_count, node_count, skin_count,
        animation_count;
    ul_gltf_image_light *image_light;    /* The default scene's, or NULL. */
    const char *ignored[UL_MAX_IGNORED]; /* Printable, and no two alike. */
    uint32_t ignored_count;
} ul_gltf;

/* Fills a zeroed ul_gltf from a .gltf or a .glb. */
ul_parser ul_parse_gltf;
