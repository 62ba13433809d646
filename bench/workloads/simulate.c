/* Two buffers that only the GPU writes, each step computing one from the other. The program waits
 * for the GPU after each batch of steps. Step N is submission N. */
#include <math.h>
#include <stdlib.h>

#include "figures.h"
#include "gpu.h"
#include "simulate.wgsl.h"

enum {
    WORKGROUP = 256,
    MOST_WORKGROUPS = 1 << 15,
    BATCH = 16,
    WARM_UP = 2 /* Steps that compile the shader and first touch both buffers. */
};

typedef struct simulation {
    bench_gpu gpu;
    uint32_t cells, steps_done;
    WGPUComputePipeline pipeline;
    WGPUBuffer clock, state[2];
    WGPUBindGroup from[2];
} simulation;

static void prepare(simulation *world)
{
    const WGPUComputePipelineDescriptor pipeline = {
        .compute = {.module = bench_shader(&world->gpu, simulate_wgsl),
                    .entryPoint = BENCH_TEXT("advance")}};
    world->pipeline = wgpuDeviceCreateComputePipeline(world->gpu.device, &pipeline);
    world->clock = bench_buffer(&world->gpu, WGPUBufferUsage_Uniform, 2 * sizeof(uint32_t));
    for (int i = 0; i < 2; i++)
        world->state[i] =
            bench_buffer(&world->gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                         world->cells * sizeof(uint32_t));

    WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(world->pipeline, 0);
    for (int i = 0; i < 2; i++) {
        const WGPUBindGroupEntry entries[] = {
            {.binding = 0, .buffer = world->clock, .size = WGPU_WHOLE_SIZE},
            {.binding = 1, .buffer = world->state[i], .size = WGPU_WHOLE_SIZE},
            {.binding = 2, .buffer = world->state[1 - i], .size = WGPU_WHOLE_SIZE}};
        const WGPUBindGroupDescriptor group = {
            .layout = layout, .entryCount = 3, .entries = entries};
        world->from[i] = wgpuDeviceCreateBindGroup(world->gpu.device, &group);
    }
    wgpuBindGroupLayoutRelease(layout);
}

static void step(simulation *world)
{
    const uint32_t clock[] = {world->steps_done, world->cells};
    const uint32_t groups = (world->cells + WORKGROUP - 1) / WORKGROUP;
    wgpuQueueWriteBuffer(world->gpu.queue, world->clock, 0, clock, sizeof clock);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(world->gpu.device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetBindGroup(pass, 0, world->from[world->steps_done % 2], 0, NULL);
    wgpuComputePassEncoderSetPipeline(pass, world->pipeline);
    wgpuComputePassEncoderDispatchWorkgroups(
        pass, groups < MOST_WORKGROUPS ? groups : MOST_WORKGROUPS, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    bench_submit(&world->gpu, encoder);
    world->steps_done++;
}

/* Submitting and waiting are timed apart, so that a long wait cannot hide a slow submission. */
static void time_batches(simulation *world, uint32_t count)
{
    double *wait_ms = bench_allocate(count, sizeof *wait_ms);
    double *batch_ms = bench_allocate(count, sizeof *batch_ms);
    double worst_submit_ms = 0;
    double worst_wait_ms = 0;
    double worst_batch_ms = 0;
    const double start = bench_now_ms();
    double now = start;
    for (uint32_t batch = 0; batch < count; batch++) {
        const double batch_start = now;
        for (int i = 0; i < BATCH; i++) {
            const double before = now;
            step(world);
            now = bench_now_ms();
            worst_submit_ms = fmax(worst_submit_ms, now - before);
        }
        const double submitted = now;
        bench_wait(&world->gpu);
        now = bench_now_ms();
        wait_ms[batch] = now - submitted;
        worst_wait_ms = fmax(worst_wait_ms, wait_ms[batch]);
        batch_ms[batch] = now - batch_start;
        worst_batch_ms = fmax(worst_batch_ms, batch_ms[batch]);
    }
    bench_print("total_ms", now - start);
    bench_print("step_ms", (now - start) / count / BATCH);
    bench_print("worst_submit_ms", worst_submit_ms);
    bench_print("worst_wait_ms", worst_wait_ms);
    bench_print("usual_wait_ms", bench_median(wait_ms, count));
    bench_print("usual_ms", bench_median(batch_ms, count));
    bench_print("worst_ms", worst_batch_ms);
    bench_print("peak_mib", bench_peak_mib());
    free(wait_ms);
    free(batch_ms);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        bench_fail("usage: simulate CELLS BATCHES_OF_%d_STEPS", BATCH);
    static simulation world;
    world.cells = bench_number("CELLS", argv[1], 2, 1 << 25);
    const uint32_t batches = bench_number("BATCHES", argv[2], 1, 100000000);
    world.gpu = bench_open();
    prepare(&world);
    for (int i = 0; i < WARM_UP; i++)
        step(&world);
    bench_wait(&world.gpu);

    const uint64_t earlier_checkpoints = bench_counters(&world.gpu).checkpoints;
    time_batches(&world, batches);
    bench_print("timed_checkpoints",
                (double)(bench_counters(&world.gpu).checkpoints - earlier_checkpoints));
    bench_print_device(&world.gpu);
    bench_print_buffer(&world.gpu, "cells", world.state[world.steps_done % 2]);
    return 0;
}
