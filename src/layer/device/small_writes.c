#include "layer/device/small_writes.h"

#include "layer/device/connection.h"

enum {
    LARGEST_WRITE = 4096,
    MOST_BYTES = 4 << 20,
    MOST_WRITES = 1 << 15,
    WORTH_A_COMMAND_BUFFER = 8 /* Writes. */
};

/* Its bytes follow those of the one before. */
typedef struct small_write {
    WGPUBuffer twin;
    uint64_t offset;
    size_t size;
} small_write;

static bool extend(small_write *last, WGPUBuffer twin, uint64_t offset, size_t size)
{
    bool follows = last->twin == twin && last->offset + last->size == offset;
    if (follows)
        last->size += size;
    return follows;
}

static bool gather(ul_small_writes *gathered, WGPUBuffer twin, uint64_t offset, const void *data,
                   size_t size)
{
    ul_array *writes = &gathered->writes, *bytes = &gathered->bytes;
    if (!ul_array_reserve(bytes, bytes->count + size, 1))
        return false;
    if (!writes->count ||
        !extend(&UL_ARRAY_AT(small_write, writes, writes->count - 1), twin, offset, size)) {
        small_write *added = ul_array_push(writes, sizeof *added);
        if (!added)
            return false;
        *added = (small_write){twin, offset, size};
        ul_gpu.BufferAddRef(twin);
    }
    memcpy((char *)bytes->items + bytes->count, data, size);
    bytes->count += size;
    return true;
}

void ul_write_twin(ul_device *device, WGPUBuffer twin, uint32_t *batch, bool sure, uint64_t offset,
                   const void *data, size_t size)
{
    if (ul_quirk.small_writes_are_slow) {
        ul_small_writes *gathered = &device->small_writes;
        if (gathered->bytes.count >= MOST_BYTES || gathered->writes.count >= MOST_WRITES)
            ul_small_writes_pass_on(device);
        if (sure && size && size <= LARGEST_WRITE && gather(gathered, twin, offset, data, size)) {
            *batch = gathered->batch + 1;
            return;
        }
        /* The backend's own writes run before any commands. */
        if (*batch == gathered->batch + 1)
            ul_small_writes_pass_on(device);
    }
    ul_gpu.QueueWriteBuffer(device->gpu.queue, twin, offset, data, size);
}

void ul_small_writes_pass_on(ul_device *device)
{
    ul_small_writes *gathered = &device->small_writes;
    if (!gathered->writes.count)
        return;
    ul_trap trap;
    ul_trap_open(&trap);
    const char *bytes = gathered->bytes.items;
    UL_ARRAY_EACH (small_write, write, &gathered->writes) {
        if (!ul_device_is_troubled(device))
            ul_gpu.QueueWriteBuffer(device->gpu.queue, write->twin, write->offset, bytes,
                                    write->size);
        bytes += write->size;
    }
    /* The program's calls have returned, so only a replay can make up for it. */
    if (ul_trap_close(&trap))
        ul_device_mark_lost(device, "it had no memory for a write");
    ul_small_writes_clear(gathered);
}

/* It is kept, since a buffer that is made and freed in each frame costs a driver milliseconds. */
static bool make_source(ul_device *device)
{
    ul_small_writes *gathered = &device->small_writes;
    if (gathered->source && gathered->source_size >= gathered->bytes.count)
        return true;
    ul_backend_release(UL_Buffer, gathered->source);
    gathered->source =
        ul_make_buffer(device, "unlost writes", WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst,
                       2 * gathered->bytes.count);
    gathered->source_size = ul_trap_sprung() ? 0 : 2 * gathered->bytes.count;
    return gathered->source_size != 0;
}

/* Failures land in the trap. */
static WGPUCommandBuffer encode(ul_device *device)
{
    const ul_small_writes *gathered = &device->small_writes;
    if (!make_source(device) || ul_device_is_troubled(device))
        return NULL;
    ul_gpu.QueueWriteBuffer(device->gpu.queue, gathered->source, 0, gathered->bytes.items,
                            gathered->bytes.count);
    WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
    uint64_t from = 0;
    UL_ARRAY_EACH (small_write, write, &gathered->writes) {
        ul_gpu.CommandEncoderCopyBufferToBuffer(encoder, gathered->source, from, write->twin,
                                                write->offset, write->size);
        from += write->size;
    }
    WGPUCommandBuffer commands = ul_gpu.CommandEncoderFinish(encoder, NULL);
    ul_gpu.CommandEncoderRelease(encoder);
    return commands;
}

WGPUCommandBuffer ul_small_writes_encode(ul_device *device)
{
    if (device->small_writes.writes.count >= WORTH_A_COMMAND_BUFFER) {
        ul_trap trap;
        ul_trap_open(&trap);
        WGPUCommandBuffer commands = encode(device);
        if (!ul_trap_close(&trap) && !ul_device_is_troubled(device))
            return commands;
        ul_backend_release(UL_CommandBuffer, commands);
    }
    ul_small_writes_pass_on(device);
    return NULL;
}

void ul_small_writes_clear(ul_small_writes *gathered)
{
    UL_ARRAY_EACH (small_write, write, &gathered->writes)
        ul_gpu.BufferRelease(write->twin);
    gathered->writes.count = gathered->bytes.count = 0;
    gathered->batch++;
}

void ul_small_writes_free(ul_small_writes *gathered)
{
    ul_small_writes_clear(gathered);
    ul_array_free(&gathered->writes);
    ul_array_free(&gathered->bytes);
    ul_backend_release(UL_Buffer, gathered->source);
    gathered->source = NULL;
}
