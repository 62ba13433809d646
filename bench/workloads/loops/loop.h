/* A loop is one kind of everyday frame. Each frame ends with the GPU idle. */
#pragma once

#include "figures.h"
#include "gpu.h"

enum {
    LOOP_MIB = 1 << 20,
    LOOP_WORKGROUP = 256
};

typedef struct loop {
    const char *name;
    /* What `size` counts is the loop's own. Returns the buffer that ends up holding its result. */
    WGPUBuffer (*prepare)(uint32_t size);
    void (*frame)(uint32_t index);
} loop;

extern const loop loop_writes, loop_table, loop_belt, loop_atlas, loop_video_in;
extern const loop loop_answer, loop_maps, loop_scattered, loop_video_out, loop_racing;
extern const loop loop_layers, loop_weights, loop_decoder;

extern bench_gpu loop_gpu;

/* Words that are not all alike, and that depend on `seed`. */
uint32_t *loop_noise(size_t count, uint32_t seed);

WGPUBuffer loop_storage(uint64_t size);
WGPUTexture loop_texture(WGPUTextureUsage usage, WGPUExtent3D size);
WGPUShaderModule loop_shaders(void);
/* With an automatic layout. */
WGPUComputePipeline loop_pipeline(const char *entry_point);

#define LOOP_BUFFER(at, bound) {.binding = (at), .buffer = (bound), .size = WGPU_WHOLE_SIZE}
#define LOOP_GROUP(pipeline, ...)                                                                  \
    loop_group(pipeline, (WGPUBindGroupEntry[]){__VA_ARGS__},                                      \
               sizeof((WGPUBindGroupEntry[]){__VA_ARGS__}) / sizeof(WGPUBindGroupEntry))
WGPUBindGroup loop_group(WGPUComputePipeline pipeline, const WGPUBindGroupEntry *entries,
                         size_t count);

WGPUCommandEncoder loop_encoder(void);
/* A pass of its own, with at least `threads` invocations. */
void loop_dispatch(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline, WGPUBindGroup group,
                   uint32_t threads);

/* Asks for all of it. The next wait brings it. */
void loop_map(WGPUBuffer buffer, WGPUMapMode mode);
/* Adds a word of each page of a mapped buffer to the program's output, and unmaps it. */
void loop_read(WGPUBuffer buffer);
void loop_print_reads(void);
