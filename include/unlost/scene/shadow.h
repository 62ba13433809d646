/* Shadows of directional lights. Every mesh casts and receives them unless its node's flags say
 * otherwise; blended and shadow-only ones only receive, as does glass where it is over half clear.
 */
#ifndef UNLOST_SCENE_SHADOW_H
#define UNLOST_SCENE_SHADOW_H

#include <unlost/scene/node.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_shadow unlost_shadow;

enum {
    UNLOST_MAX_SHADOWS = 4, /* In one scene. */
    UNLOST_MAX_CASCADES = 4
};

typedef enum unlost_shadow_type {
    UNLOST_SHADOW_PCF, /* One map round the casters, with filtered comparisons. */
    UNLOST_SHADOW_ESM, /* One map round the casters, exponential and blurred. */
    UNLOST_SHADOW_CSM  /* A map for each slice of the camera's view, filtered as PCF. */
} unlost_shadow_type;

typedef struct unlost_shadow_desc {
    unlost_shadow_type type;
    uint32_t map_size;  /* 1024. */
    float bias;         /* As a share of the depth range: 0.001. */
    float darkness;     /* The share of the light that is left in full shadow. */
    float edge_falloff; /* From 0 to 1: the outer share of the map over which shadows fade. */
    /* The depth range, as distances along the light from its node. Zeros: round the casters. */
    float ortho_min_z, ortho_max_z;
    bool refresh_every_frame; /* Otherwise a map is drawn only when it could differ. */

    /* ESM */
    float depth_scale;    /* How fast a shadow darkens behind its caster, per depth range: 50. */
    uint32_t blur_kernel; /* Its width in texels of the blurred map, up to 64: 9. */
    float blur_scale;     /* How many times smaller the blurred map is, from 1 up: 2. */

    /* CSM */
    uint32_t cascades;  /* 4. */
    float max_distance; /* From the camera. 0: as far as the scene reaches. */
    bool static_cache;  /* Keep UNLOST_NODE_STATIC casters in a second array, drawn less often. */
} unlost_shadow_desc;

/**
 * Makes the directional light of a node cast shadows.
 *
 * Ownership: the result is the node's.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, also if the node has a shadow already;
 *   UNLOST_ERROR_OVER_LIMIT, UNLOST_ERROR_OUT_OF_MEMORY. The result is then NULL.
 */
UNLOST_EXPORT unlost_shadow *
unlost_shadow_create(unlost_node *light, const unlost_shadow_desc *desc, unlost_error *error);

/**
 * Removes a shadow. Accepts NULL.
 *
 * Ownership: frees `shadow`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_shadow_destroy(unlost_shadow *shadow);

/**
 * Switches a shadow off, keeping its maps, or on again.
 *
 * Ownership: borrows `shadow`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_shadow_set_enabled(unlost_shadow *shadow, bool enabled);

/* What a receiver of the program's own needs. The handles stay the same through every loss,
 * unless the next adapter needs a smaller `desc.map_size`, or allows the first again. Then
 * `texture` and `view` are new: drop what holds the old ones in a rebuilder's `shrink`. */
typedef struct unlost_shadow_info {
    unlost_shadow_desc desc; /* With the defaults filled in. */
    bool enabled;
    WGPUTexture texture;  /* Depth32Float, a layer for each cascade; it may be copied from. */
    WGPUTextureView view; /* A texture_depth_2d_array. */
    WGPUSampler sampler;  /* Compares: 1 where the reference is lit. */
    /* From the scene's space to each layer's clip space, column by column. */
    float matrices[UNLOST_MAX_CASCADES][16];
    float splits[UNLOST_MAX_CASCADES]; /* Where each cascade ends, along the camera's view. */
    uint64_t redraws, cache_redraws;
} unlost_shadow_info;

/**
 * Describes a shadow as it was last drawn.
 *
 * Ownership: the handles in the result are borrowed from `shadow`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_shadow_info unlost_shadow_get_info(const unlost_shadow *shadow);

typedef void unlost_shadow_receiver(const unlost_shadow_info *info, void *userdata);

/**
 * Add and remove a function that is called in each frame that redraws the maps, once the scene has
 * been encoded. It may write to the queue, but must not change the scene or its receivers.
 *
 * Ownership: the shadow keeps the pair until it is removed.
 * Threads: the engine's.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_shadow_add_receiver(unlost_shadow *shadow,
                                                       unlost_shadow_receiver *receiver,
                                                       void *userdata, unlost_error *error);
UNLOST_EXPORT void unlost_shadow_remove_receiver(unlost_shadow *shadow,
                                                 unlost_shadow_receiver *receiver, void *userdata);

#ifdef __cplusplus
}
#endif

#endif
