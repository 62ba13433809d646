/* Reference-counted materials, after glTF's metallic-roughness model. Colours are linear. */
#ifndef UNLOST_SCENE_MATERIAL_H
#define UNLOST_SCENE_MATERIAL_H

#include <unlost/texture.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_material unlost_material;

typedef enum unlost_map_slot {
    UNLOST_BASE_COLOR_MAP,         /* Make this texture and the emissive one with `srgb`. */
    UNLOST_METALLIC_ROUGHNESS_MAP, /* Roughness in green, metalness in blue. */
    UNLOST_NORMAL_MAP,
    UNLOST_OCCLUSION_MAP,
    UNLOST_EMISSIVE_MAP,
    UNLOST_MAP_SLOTS
} unlost_map_slot;

typedef struct unlost_material_map {
    unlost_texture *texture;
    uint32_t uv_set; /* 0 or 1. */
    /* As KHR_texture_transform has them. */
    float offset[2];
    float rotation;
    float scale[2]; /* Zeros: ones. */
} unlost_material_map;

typedef enum unlost_alpha_mode {
    UNLOST_ALPHA_OPAQUE,
    UNLOST_ALPHA_MASK,
    UNLOST_ALPHA_BLEND
} unlost_alpha_mode;

typedef enum unlost_shading {
    UNLOST_SHADING_PBR,
    UNLOST_SHADING_UNLIT,      /* The base colour, with no exposure or tone mapping. */
    UNLOST_SHADING_SHADOW_ONLY /* Invisible, but for the shadows on it; alpha is their opacity. */
} unlost_shading;

typedef struct unlost_material_desc {
    unlost_shading shading;
    float base_color[4]; /* Zeros: opaque white, or opaque black for shadow-only shading. */
    float metallic, roughness;
    float emissive[3];
    float normal_scale;       /* 1. */
    float occlusion_strength; /* 1. */
    unlost_alpha_mode alpha_mode;
    float alpha_cutoff; /* 0.5. */
    bool double_sided;
    bool literal; /* Every zero in this descriptor means zero, not the default. */
    unlost_material_map maps[UNLOST_MAP_SLOTS];
} unlost_material_desc;

/**
 * Makes a material.
 *
 * Ownership: it takes references to the textures. The caller holds the result's one reference.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then NULL.
 */
UNLOST_EXPORT unlost_material *unlost_material_create(unlost_engine *engine,
                                                      const unlost_material_desc *desc,
                                                      unlost_error *error);

/**
 * Replaces all of a material's settings, for every node that uses it.
 *
 * Ownership: as unlost_material_create.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT; nothing has then changed.
 */
UNLOST_EXPORT unlost_status unlost_material_update(unlost_material *material,
                                                   const unlost_material_desc *desc,
                                                   unlost_error *error);

/**
 * Add and drop a reference. Both accept NULL; unlost_material_acquire returns its argument.
 *
 * Ownership: the last release frees the material, and must come before the engine is destroyed.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_material *unlost_material_acquire(unlost_material *material);
UNLOST_EXPORT void unlost_material_release(unlost_material *material);

#ifdef __cplusplus
}
#endif

#endif
