#include "programs/program.h"

typedef struct state {
    WGPUBuffer cells[2], clock;
    WGPUComputePipeline pipeline;
    WGPUBindGroup groups[2];
} state;

/* Every cell depends on every earlier step, so one that is dropped or repeated shows. */
static const char shader[] =
    "@group(0) @binding(0) var<storage> before: array<u32>;\n"
    "@group(0) @binding(1) var<storage, read_write> after: array<u32>;\n"
    "@group(0) @binding(2) var<uniform> clock: u32;\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "    after[id.x] += before[id.x] * 31u + (before[id.x ^ 1u] >> 3u) + clock;\n"
    "}\n";

static void start(job *self)
{
    state *s = self->state;
    const WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;
    s->cells[0] = job_seeded_buffer(self, usage, 1);
    s->cells[1] = test_buffer(self->gpu, usage, job_bytes(self), NULL);
    s->clock = test_buffer(self->gpu, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst, 4, NULL);
    s->pipeline = test_compute_pipeline(self->gpu, shader);
    for (int i = 0; i < 2; i++) {
        const WGPUBuffer bound[] = {s->cells[i], s->cells[1 - i], s->clock};
        s->groups[i] = test_bind_buffers(self->gpu, s->pipeline, TEST_COUNT(bound), bound);
    }
}

static void step(job *self)
{
    const state *s = self->state;
    const uint32_t clock = self->steps + 1;
    wgpuQueueWriteBuffer(self->gpu->queue, s->clock, 0, &clock, sizeof clock);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu->device, NULL);
    test_dispatch(encoder, s->pipeline, s->groups[self->steps % 2], self->side * self->side / 64);
    test_submit(self->gpu, encoder);
}

static void finish(job *self)
{
    const state *s = self->state;
    job_record_buffer(self, s->cells[self->steps % 2]);
    for (int i = 0; i < 2; i++) {
        wgpuBindGroupRelease(s->groups[i]);
        wgpuBufferRelease(s->cells[i]);
    }
    wgpuComputePipelineRelease(s->pipeline);
    wgpuBufferRelease(s->clock);
}

const program simulation = {"simulation", sizeof(state), false, start, step, finish};
