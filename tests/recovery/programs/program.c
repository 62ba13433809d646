#include "programs/program.h"

void job_start(job *self)
{
    if (self->side == 0)
        self->side = SMALL_SIDE;
    self->state = test_calloc(1, self->program->state_size);
    self->program->start(self);
}

void job_run(job *self, uint32_t steps)
{
    for (uint32_t i = 0; i < steps; i++) {
        self->program->step(self);
        self->steps++;
        if (!self->never_polls)
            wgpuDevicePoll(self->gpu->device, self->steps % 2 == 0, NULL);
    }
}

void job_finish(job *self)
{
    self->program->finish(self);
    test_free(self->state);
    self->state = NULL;
}

size_t job_bytes(const job *self)
{
    return (size_t)self->side * self->side * sizeof(uint32_t);
}

WGPUBuffer job_seeded_buffer(job *self, WGPUBufferUsage usage, uint32_t seed)
{
    void *bytes = test_malloc(job_bytes(self));
    test_fill(bytes, job_bytes(self), seed);
    WGPUBuffer buffer = test_buffer(self->gpu, usage, job_bytes(self), bytes);
    test_free(bytes);
    return buffer;
}

void job_record(job *self, const void *bytes, size_t size)
{
    output *out = &self->output;
    if (out->count >= OUTPUT_PARTS) {
        fail_msg("the output has too many parts");
        return;
    }
    const size_t part = out->count++;
    if (!bytes)
        return;
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a. */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    out->parts[part].arrived = true;
    out->parts[part].hash = hash;
    out->blank |= test_is_blank(bytes, size);
}

void job_record_buffer(job *self, WGPUBuffer buffer)
{
    const size_t size = job_bytes(self);
    void *bytes = test_malloc(size);
    job_record(self, test_read_buffer(self->gpu, buffer, bytes, size) ? bytes : NULL, size);
    test_free(bytes);
}

void job_record_texture(job *self, WGPUTexture texture)
{
    const size_t size = job_bytes(self);
    void *bytes = test_malloc(size);
    job_record(self, test_read_texture(self->gpu, texture, 4, bytes) ? bytes : NULL, size);
    test_free(bytes);
}
