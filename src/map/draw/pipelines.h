#pragma once

#include <unlost/engine.h>

#define UL_PICTURE_FORMAT WGPUTextureFormat_RGBA8Unorm
#define UL_DEPTH_FORMAT WGPUTextureFormat_Depth16Unorm

enum {
    UL_PICTURE_SAMPLES = 4
};

typedef enum ul_brush {
    UL_BRUSH_IMAGE,
    UL_BRUSH_REPLACE, /* An image, with no blending. */
    UL_BRUSH_GROUND,  /* All of the clip, in one colour. */
    UL_BRUSH_FILL,
    UL_BRUSH_SHADE, /* A fill that blends with others of its depth. */
    UL_BRUSH_LINE,
    UL_BRUSH_POINT,
    UL_BRUSH_PRESENT, /* An image, onto the surface. */
    UL_BRUSH_TOTAL
} ul_brush;

/* As in map.wgsl. */
typedef struct ul_stroke_uniforms {
    float clip[4], color[4], origin[2], scale[2], viewport[2], radius, depth;
} ul_stroke_uniforms;

typedef struct ul_pipelines {
    WGPUBindGroupLayout stroke_layout, image_layout;
    WGPUSampler sampler;
    WGPURenderPipeline brushes[UL_BRUSH_TOTAL];
} ul_pipelines;

bool ul_pipelines_create(ul_pipelines *pipelines, unlost_engine *engine,
                         WGPUTextureFormat surface_format, unlost_error *error);
/* Accepts one that is zeroed. */
void ul_pipelines_release(ul_pipelines *pipelines);
