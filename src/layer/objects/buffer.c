#include "layer/objects/buffer.h"

#include "layer/objects/device.h"
#include "layer/objects/lookup.h"

#include <stdlib.h>

#define MAP_USAGE (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite)
#define COPY_USAGE (WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

void ul_buffer_init(ul_buffer *buffer, const WGPUBufferDescriptor *descriptor)
{
    buffer->size = descriptor->size;
    buffer->usage = descriptor->usage;
    buffer->mapped_at_creation = descriptor->mappedAtCreation;
    buffer->map_state = WGPUBufferMapState_Unmapped;
    ul_resource_set_bytes(&buffer->resource, descriptor->size, 1);

    ul_box whole = ul_byte_range(0, descriptor->size);
    buffer->read_whole = ul_box_use(&buffer->resource, &whole, UL_READS);
    buffer->resource.base.uses = &buffer->read_whole;
    buffer->resource.base.use_count = 1;
}

/* Whether the descriptor has a fault that our changes to it would hide. */
static bool has_maskable_fault(const ul_buffer *buffer)
{
    WGPUBufferUsage usage = buffer->usage;
    bool mismatch = (usage & WGPUBufferUsage_MapRead &&
                     usage & ~(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)) ||
                    (usage & WGPUBufferUsage_MapWrite && !ul_buffer_is_mirrored(buffer));
    if (mismatch && !buffer->resource.base.device->maps_bindable_buffers)
        return true;
    return !usage || (buffer->mapped_at_creation && buffer->size % 4);
}

static void *build(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    const ul_buffer *buffer = (ul_buffer *)object;
    WGPUBufferDescriptor descriptor = *(const WGPUBufferDescriptor *)object->recipe;
    if (object->rejected) {
        descriptor.usage = WGPUBufferUsage_None; /* Sure to be rejected again. */
    } else if (!has_maskable_fault(buffer)) {
        descriptor.usage = (descriptor.usage & ~MAP_USAGE) | COPY_USAGE;
        descriptor.mappedAtCreation = false;
    }
    return ul_gpu.DeviceCreateBuffer(object->device->base.twin, &descriptor);
}

WGPUBuffer ul_buffer_make_decoy(const ul_buffer *buffer)
{
    const ul_object *object = &buffer->resource.base;
    if (object->rejected) {
        ul_gpu.BufferAddRef(object->twin);
        return object->twin;
    }
    WGPUBufferDescriptor descriptor = *(const WGPUBufferDescriptor *)object->recipe;
    descriptor.mappedAtCreation =
        buffer->map_state == WGPUBufferMapState_Mapped && buffer->size % 4 == 0;
    WGPUBuffer decoy = ul_gpu.DeviceCreateBuffer(object->device->base.twin, &descriptor);
    if (buffer->map_state != WGPUBufferMapState_Unmapped && !descriptor.mappedAtCreation)
        ul_ticket_drop(ul_ticket_for_map(decoy, buffer->map_mode, 0, 0));
    if (buffer->map_state == WGPUBufferMapState_Mapped && !descriptor.mappedAtCreation)
        ul_timeline_poll(object->device);
    return decoy;
}

WGPUBuffer ul_buffer_make_likeness(const ul_buffer *buffer)
{
    WGPUBuffer decoy = ul_buffer_make_decoy(buffer);
    if (buffer->resource.destroyed)
        ul_gpu.BufferDestroy(decoy);
    return decoy;
}

static void dispose(ul_object *object)
{
    free(((ul_buffer *)object)->host);
    ul_resource_dispose(object);
}

const ul_class ul_buffer_class = {
    .name = "buffer",
    .type = UL_Buffer,
    .size = sizeof(ul_buffer),
    .layout = &ul_layout_BufferDescriptor,
    .build = build,
    .accept = ul_resource_accept,
    .fill = ul_resource_fill,
    .drop_twin = ul_resource_drop_twin,
    .retire = ul_resource_retire,
    .dispose = dispose,
};
