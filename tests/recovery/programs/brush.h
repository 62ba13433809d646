/* Draws translucent triangles, each placed and coloured by its number. */
#pragma once

#include "support/gpu.h"

#define BRUSH_FORMAT WGPUTextureFormat_BGRA8Unorm
#define BRUSH_DEPTH_FORMAT WGPUTextureFormat_Depth24Plus

/* With more than one sample, it also tests and writes depth. */
WGPURenderPipeline brush_pipeline(test_gpu *gpu, uint32_t samples);

typedef struct stroke {
    WGPURenderPipeline pipeline;
    WGPUTextureView target, depth, resolve; /* The last two may be NULL. */
    bool clear;
    uint32_t number;
} stroke;

/* Records a pass of one stroke. */
void brush_stroke(WGPUCommandEncoder encoder, stroke what);
/* The same, as a submission of its own. */
void brush_submit(test_gpu *gpu, stroke what);
