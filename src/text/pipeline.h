/* The pipeline that draws glyphs from their curves, by the Slug method. */
#pragma once

#include <unlost/engine.h>

/* `Layer` of text.wgsl. */
typedef struct ul_text_uniforms {
    float color[4];
    float origin[2];
    float x_axis[2];
    float surface_size[2];
    float exponent;
    float padding;
} ul_text_uniforms;

/* Its one bind group has the uniforms at 0, and the atlas at 1. */
WGPURenderPipeline ul_text_pipeline(unlost_engine *engine, WGPUTextureFormat format,
                                    WGPUBindGroupLayout *group_layout, unlost_error *error);
