/* The picture that transmissive materials show: all that was drawn before them, with mipmaps. */
#pragma once

#include "scene/support/gpu.h"

/* Zeros are an empty one. Nothing is made until a frame needs it. */
typedef struct ul_behind {
    ul_picture picture;
    ul_filter halve;
} ul_behind;

/* Makes the picture, unless there is one. Release it when the size changes. */
bool ul_behind_prepare(ul_behind *behind, unlost_engine *engine, uint32_t width, uint32_t height,
                       unlost_error *error);
void ul_behind_capture(const ul_behind *behind, WGPUCommandEncoder encoder, WGPUTextureView scene,
                       WGPUSampler linear);
void ul_behind_free(ul_behind *behind, unlost_engine *engine);
