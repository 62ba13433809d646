/* Short ways to make and use things in a scene. The scene owns all that these return. */
#pragma once

#include "scene.h"

/* A test that runs the block after it as a scenario, with `s` as the scene. */
#define SCENARIO_WITH(feature, name)                                                               \
    static void name##_scenario(scene *s);                                                         \
    TEST(name)                                                                                     \
    {                                                                                              \
        assert_comes_back(feature, name##_scenario);                                               \
    }                                                                                              \
    static void name##_scenario(scene *s)
#define SCENARIO(name) SCENARIO_WITH(0, name)

#define WGSL_STIR                                                                                  \
    "fn stir(a: u32, b: u32) -> u32 {"                                                             \
    "  let x = (a ^ (b * 0x85ebca6bu)) * 0x9e3779b1u + 1u; return (x ^ (x >> 15)) * 0x2c1b3c6du; " \
    "}"

/* `cover` fills the target with one triangle. */
#define WGSL_COVER                                                                                 \
    "struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) seed: u32 }"    \
    "@vertex fn cover(@builtin(vertex_index) v: u32, @builtin(instance_index) n: u32) -> Corner {" \
    "  return Corner(vec4f(f32(v & 1) * 4 - 1, f32(v & 2) * 2 - 1, 0, 1), n); }"

#define STORAGE (WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

enum {
    CANVAS_SIDE = 16
};

WGPUCommandEncoder new_encoder(scene *s);
/* A buffer of bytes that depend on `seed`. */
WGPUBuffer noise(scene *s, WGPUBufferUsage usage, size_t size, uint32_t seed);
/* Has the GPU copy such bytes to the start of `buffer`, from a source that is then destroyed. */
void fill_on_gpu(scene *s, WGPUBuffer buffer, size_t size, uint32_t seed);

WGPUTextureView view_of(scene *s, WGPUTexture texture, WGPUTextureViewDimension dimension,
                        WGPUTextureAspect aspect, uint32_t mip, uint32_t layer);
/* Takes over `layout`. The entries get the bindings 0, 1 and so on. */
WGPUBindGroup group_of(scene *s, WGPUBindGroupLayout layout, size_t count,
                       WGPUBindGroupEntry *entries);
/* One dispatch, submitted. */
void run(scene *s, WGPUComputePipeline pipeline, WGPUBindGroup group, uint32_t workgroups);

/* Completes `descriptor` with `wgsl`, which has one entry point for each stage.
 * An undefined `colour` means none. */
WGPURenderPipeline painter(scene *s, const char *wgsl, WGPUTextureFormat colour,
                           WGPURenderPipelineDescriptor descriptor);
/* A small RGBA8 target. */
WGPUTexture canvas(scene *s);
/* Completes `descriptor` with `target`, unless NULL, which is loaded and stored. */
WGPURenderPassEncoder begin_painting(scene *s, WGPUCommandEncoder encoder, WGPUTexture target,
                                     WGPURenderPassDescriptor descriptor);
/* Ends the pass, and submits the encoder. */
void end_painting(scene *s, WGPUCommandEncoder encoder, WGPURenderPassEncoder pass);

WGPUQuerySet query_set(scene *s, WGPUQueryType type, uint32_t count, WGPUChainedStruct *extras);
/* A new buffer with the results, each of `values` numbers. */
WGPUBuffer resolve(scene *s, WGPUQuerySet queries, uint32_t first, uint32_t count, uint32_t values);
