/* Short forms of the WebGPU calls that the scene makes in several places. */
#pragma once

#include <unlost/engine.h>

#include "common/array.h"

#define UL_RADIANCE_FORMAT WGPUTextureFormat_RGBA16Float
#define UL_DEPTH_FORMAT WGPUTextureFormat_Depth32Float
#define UL_DRAWN_AND_SAMPLED (WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding)
/* The largest alignment of a dynamic offset that a device may ask for. */
#define UL_UNIFORM_STRIDE 256

/* Releases a handle that may be NULL, and forgets it. */
#define UL_RELEASE(Type, handle)                                                                   \
    do {                                                                                           \
        if (handle)                                                                                \
            wgpu##Type##Release(handle);                                                           \
        (handle) = NULL;                                                                           \
    } while (0)

extern const WGPUBlendState ul_premultiplied;

/* `data` may be NULL. The queue may write to the result. */
WGPUBuffer ul_scene_buffer(unlost_engine *engine, const char *label, WGPUBufferUsage usage,
                           size_t size, const void *data, unlost_error *error);

typedef struct ul_picture_desc {
    const char *label;
    WGPUTextureFormat format;
    WGPUTextureUsage usage;
    uint32_t width, height;
    uint32_t layers, levels, samples; /* 0: 1. */
    WGPUTextureViewDimension view;    /* 0: 2D. */
    bool transient;                   /* Every frame that reads it draws it first. */
} ul_picture_desc;

/* A texture of the scene kind, with a view of all of it. */
typedef struct ul_picture {
    WGPUTexture texture;
    WGPUTextureView view;
} ul_picture;

bool ul_picture_create(unlost_engine *engine, const ul_picture_desc *desc, ul_picture *picture,
                       unlost_error *error);
void ul_picture_release(unlost_engine *engine, ul_picture *picture);
WGPUTextureView ul_picture_slice(const ul_picture *picture, uint32_t level, uint32_t layer);

WGPUSampler ul_linear_sampler(WGPUDevice device, WGPUCompareFunction compare);

/* These number the bindings in order. */
WGPUBindGroupLayout ul_group_layout(WGPUDevice device, WGPUBindGroupLayoutEntry *entries,
                                    size_t count);
WGPUBindGroup ul_group(WGPUDevice device, WGPUBindGroupLayout layout, WGPUBindGroupEntry *entries,
                       size_t count);
WGPUBindGroupLayoutEntry ul_texture_slot(WGPUTextureSampleType type,
                                         WGPUTextureViewDimension dimension);
WGPUBindGroupLayoutEntry ul_sampler_slot(WGPUSamplerBindingType type);
WGPUBindGroupLayoutEntry ul_buffer_slot(WGPUBufferBindingType type, bool dynamic);
WGPUPipelineLayout ul_pipeline_layout(WGPUDevice device, const WGPUBindGroupLayout *groups,
                                      size_t count);

/* Draws one triangle over a whole target, with the module's `cover` as the vertex stage. */
typedef struct ul_filter_desc {
    WGPUShaderModule module;
    const char *entry;
    WGPUTextureFormat format;
    bool over; /* Blend with what is there. */
    WGPUBindGroupLayoutEntry *slots;
    size_t slot_count;
    const WGPUConstantEntry *constants;
    size_t constant_count;
} ul_filter_desc;

typedef struct ul_filter {
    WGPUDevice device;
    WGPURenderPipeline pipeline;
    WGPUBindGroupLayout layout;
    size_t slot_count;
    bool over;
} ul_filter;

ul_filter ul_filter_create(WGPUDevice device, const ul_filter_desc *desc);
/* The shader gets `argument` as its instance index. */
void ul_filter_run(const ul_filter *filter, WGPUCommandEncoder encoder, WGPUBindGroupEntry *inputs,
                   WGPUTextureView target, uint32_t argument);
void ul_filter_release(ul_filter *filter);

/* Finishes, submits and releases `encoder`. */
void ul_submit(unlost_engine *engine, WGPUCommandEncoder encoder);
