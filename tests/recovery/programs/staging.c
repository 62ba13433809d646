#include "programs/program.h"

enum {
    SLICE = 64
};

typedef struct state {
    WGPUBuffer upload, history, download;
} state;

static void start(job *self)
{
    state *s = self->state;
    s->upload = job_seeded_buffer(self, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, 2);
    s->history = job_seeded_buffer(self, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, 3);
    s->download = test_buffer(self->gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                              job_bytes(self), NULL);
}

/* The pointer is in use from before the encoder opens until after it has finished. */
static WGPUCommandBuffer upload_and_encode(job *self)
{
    const state *s = self->state;
    const size_t size = job_bytes(self);
    const bool mapped = test_map(self->gpu, s->upload, WGPUMapMode_Write);
    uint8_t *bytes = mapped ? wgpuBufferGetMappedRange(s->upload, 0, size) : NULL;
    if (bytes)
        test_fill(bytes, 16, self->steps);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu->device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, s->upload, 0, s->history,
                                         (self->steps * SLICE) % size, SLICE);
    /* The copy is kept as a host write. This makes the GPU a writer too. */
    wgpuCommandEncoderClearBuffer(encoder, s->history, (self->steps * SLICE) % size + 32, 4);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, s->history, 0, s->download, 0, size);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);

    if (bytes)
        bytes[SLICE - 1] += bytes[0]; /* Builds on what the last mapping left. */
    wgpuBufferUnmap(s->upload);
    return commands;
}

static void step(job *self)
{
    const state *s = self->state;
    test_gpu *gpu = self->gpu;
    wgpuDevicePushErrorScope(gpu->device, WGPUErrorFilter_Validation);
    WGPUCommandBuffer commands = upload_and_encode(self);
    if (self->steps % 2 == 0) /* Rejected: a buffer needs a usage. */
        wgpuBufferRelease(test_buffer(gpu, WGPUBufferUsage_None, 4, NULL));
    wgpuQueueSubmit(gpu->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);

    test_answer done;
    test_answer mapped;
    test_answer scope;
    test_work_done(gpu, &done);
    test_map_async(s->download, WGPUMapMode_Read, &mapped);
    test_pop_error_scope(gpu, &scope);
    test_await(gpu, &done);
    test_await(gpu, &mapped);
    test_await(gpu, &scope);

    const void *bytes = mapped.status == WGPUMapAsyncStatus_Success
                            ? wgpuBufferGetConstMappedRange(s->download, 0, job_bytes(self))
                            : NULL;
    const uint32_t answers[] = {done.status, scope.status, scope.error_type, self->steps + 10};
    /* Only the map shows that the device lived: a lost one says yes to the others. */
    job_record(self, bytes ? answers : NULL, sizeof answers);
    wgpuDevicePoll(gpu->device, false, NULL);
    job_record(self, bytes, job_bytes(self));
    wgpuBufferUnmap(s->download);
    assert_int_equal(done.calls, 1);
    assert_int_equal(mapped.calls, 1);
    assert_int_equal(scope.calls, 1);
}

static void finish(job *self)
{
    const state *s = self->state;
    job_record_buffer(self, s->history);
    wgpuBufferRelease(s->download);
    wgpuBufferRelease(s->history);
    wgpuBufferRelease(s->upload);
}

const program staging = {"staging", sizeof(state), false, start, step, finish};
