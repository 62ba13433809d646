/* A compiled `shade` function, with a pipeline for each format and blend that it is drawn with. */
#pragma once

#include <unlost/sprite.h>

/* `Layer` of sprite.wgsl. */
typedef struct ul_sprite_uniforms {
    float params[4][4];
    float axes[4];
    float origin[2];
    float target_size[2];
    float atlas_scale[2];
    float time;
    float opacity;
    uint32_t flags;
    uint32_t padding[3];
} ul_sprite_uniforms;

enum {
    UL_ATLAS_PREMULTIPLIED = 1,
    UL_ATLAS_LINEAR = 2,
    UL_TARGET_LINEAR = 4
};

enum {
    /* The uniforms are at binding 0. Each texture, the atlas first, is followed by its sampler. */
    UL_SPRITE_TEXTURES = 1 + UNLOST_MAX_SPRITE_TEXTURES,
    UL_SPRITE_BINDINGS = 1 + 2 * UL_SPRITE_TEXTURES,
    UL_TARGET_FORMATS = 5 /* All that a surface or a target may have. */
};

struct unlost_sprite_shader {
    uint32_t references;
    unlost_engine *engine;
    WGPUShaderModule module;
    WGPUBindGroupLayout group_layout;
    WGPUPipelineLayout layout;
    struct {
        WGPUTextureFormat format;
        WGPURenderPipeline by_blend[UNLOST_BLEND_REPLACE + 1];
    } pipelines[UL_TARGET_FORMATS];
};

/* The shader of a layer that has none of its own. It needs no device to check it. */
unlost_sprite_shader *ul_plain_shader(unlost_engine *engine, unlost_error *error);

/* The result is borrowed from `shader`. */
WGPURenderPipeline ul_shader_pipeline(unlost_sprite_shader *shader, WGPUTextureFormat format,
                                      unlost_blend blend);
