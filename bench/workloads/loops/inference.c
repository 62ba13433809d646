/* Loops that run a token through layers of weights, and read four bytes of the outcome. */
#include <stdlib.h>

#include "loop.h"

enum {
    LAYER_BYTES = 32 * LOOP_MIB,
    PARTS = 4, /* The decoder's dispatches for a layer. */
    CACHE_BYTES = 4 * LOOP_MIB,
    THREADS = 1 << 16
};

typedef struct layer {
    WGPUBuffer weights, cache;
    WGPUBindGroup group;
} layer;

static uint32_t layer_count;
static layer *layers;
static WGPUBuffer state, place, answer;
static WGPUComputePipeline pipeline;

static void load(uint32_t count, const char *entry_point)
{
    layer_count = count;
    layers = bench_allocate(count, sizeof *layers);
    uint32_t *noise = loop_noise((LAYER_BYTES / 4) + count, 5);
    for (uint32_t i = 0; i < count; i++) {
        layers[i].weights = loop_storage(LAYER_BYTES);
        wgpuQueueWriteBuffer(loop_gpu.queue, layers[i].weights, 0, noise + i, LAYER_BYTES);
        wgpuQueueSubmit(loop_gpu.queue, 0, NULL);
        bench_wait(&loop_gpu);
    }
    free(noise);
    state = loop_storage((uint64_t)THREADS * 4);
    answer = bench_buffer(&loop_gpu, WGPUBufferUsage_MapRead, 4);
    pipeline = loop_pipeline(entry_point);
}

static WGPUComputePassEncoder begin_token(WGPUCommandEncoder encoder)
{
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    return pass;
}

static void apply(WGPUComputePassEncoder pass, WGPUBindGroup group)
{
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, THREADS / LOOP_WORKGROUP, 1, 1);
}

static void end_token(WGPUCommandEncoder encoder, WGPUComputePassEncoder pass)
{
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, state, 0, answer, 0, 4);
    bench_submit(&loop_gpu, encoder);
    loop_map(answer, WGPUMapMode_Read);
    bench_wait(&loop_gpu);
    loop_read(answer);
}

static WGPUBuffer prepare_weights(uint32_t count)
{
    load(count, "apply_constants");
    for (uint32_t i = 0; i < count; i++)
        layers[i].group =
            LOOP_GROUP(pipeline, LOOP_BUFFER(0, state), LOOP_BUFFER(8, layers[i].weights));
    return state;
}

static void apply_weights(uint32_t token)
{
    (void)token;
    WGPUCommandEncoder encoder = loop_encoder();
    WGPUComputePassEncoder pass = begin_token(encoder);
    for (uint32_t i = 0; i < layer_count; i++)
        apply(pass, layers[i].group);
    end_token(encoder, pass);
}

static WGPUBuffer prepare_decoder(uint32_t count)
{
    load(count, "apply_weights");
    place = bench_buffer(&loop_gpu, WGPUBufferUsage_Uniform, 16);
    for (uint32_t i = 0; i < count; i++)
        layers[i].cache = loop_storage(CACHE_BYTES);
    return state;
}

static void decode(uint32_t token)
{
    wgpuQueueWriteBuffer(loop_gpu.queue, place, 0, &token, sizeof token);
    WGPUCommandEncoder encoder = loop_encoder();
    WGPUComputePassEncoder pass = begin_token(encoder);
    for (uint32_t i = 0; i < layer_count * PARTS; i++) {
        const layer *at = &layers[i / PARTS];
        WGPUBindGroup group = LOOP_GROUP(pipeline, LOOP_BUFFER(0, state),
                                         {.binding = 3,
                                          .buffer = at->weights,
                                          .offset = (uint64_t)(i % PARTS) * (LAYER_BYTES / PARTS),
                                          .size = LAYER_BYTES / PARTS},
                                         LOOP_BUFFER(4, at->cache), LOOP_BUFFER(7, place));
        apply(pass, group);
        wgpuBindGroupRelease(group);
    }
    end_token(encoder, pass);
}

const loop loop_weights = {"weights", prepare_weights, apply_weights};
const loop loop_decoder = {"decoder", prepare_decoder, decode};
