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
 * Replaces all of a material's settings but its layers, for every node that uses it.
 *
 * Ownership: as unlost_material_create.
 * Threads: the engine's, callbacks included.
 * Errors: as unlost_material_set_layers.
 */
UNLOST_EXPORT unlost_status unlost_material_update(unlost_material *material,
                                                   const unlost_material_desc *desc,
                                                   unlost_error *error);

/* The next four are as glTF's KHR_materials extensions have them. A map multiplies its number.
 * Make the colour maps with `srgb`. */

typedef struct unlost_specular {
    float strength;          /* 1. */
    float color[3];          /* Zeros: white. */
    unlost_material_map map; /* In alpha. */
    unlost_material_map color_map;
    /* The specular-glossiness model: the colour map's alpha multiplies 1 - roughness. */
    bool glossiness;
} unlost_specular;

typedef struct unlost_sheen {
    float color[3];
    float roughness;
    unlost_material_map color_map;
    unlost_material_map roughness_map; /* In alpha. */
} unlost_sheen;

typedef struct unlost_clearcoat {
    float strength, roughness;
    float normal_scale;                /* 1. */
    unlost_material_map map;           /* In red. */
    unlost_material_map roughness_map; /* In green. */
    unlost_material_map normal_map;
} unlost_clearcoat;

typedef struct unlost_transmission {
    float strength;
    float thickness; /* In the mesh's space. 0: a thin wall, which neither bends nor absorbs. */
    /* White light has this colour after that distance in the scene's space. 0: none is absorbed. */
    float attenuation_color[3], attenuation_distance;
    unlost_material_map map;           /* In red. */
    unlost_material_map thickness_map; /* In green. */
} unlost_transmission;

/* A layer that is left at zeros is off, and costs nothing. Only UNLOST_SHADING_PBR has layers. */
typedef struct unlost_material_layers {
    float ior; /* The index of refraction, from 1 to INFINITY: 1.5. */
    unlost_specular specular;
    unlost_sheen sheen;
    unlost_clearcoat clearcoat;
    unlost_transmission transmission;
    bool literal; /* Every zero here means zero, not the default. */
} unlost_material_layers;

enum {
    /* In one material. A layer's map is not counted if another map has the same texture, or if the
     * layer is off. */
    UNLOST_MAX_MAPS = 9
};

/**
 * Replaces a material's layers, for every node that uses it. NULL removes them.
 *
 * Ownership: it takes references to the textures.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OVER_LIMIT past UNLOST_MAX_MAPS,
 *   UNLOST_ERROR_OUT_OF_MEMORY; nothing has then changed.
 */
UNLOST_EXPORT unlost_status unlost_material_set_layers(unlost_material *material,
                                                       const unlost_material_layers *layers,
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
