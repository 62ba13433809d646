#include "layer/objects/buffer.h"

#include "layer/device/connection.h"
#include "layer/device/lookup.h"
#include "layer/resources/readback.h"
#include "layer/resources/upload.h"

#include <inttypes.h>
#include <stdio.h>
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
    buffer->resource.bindable.uses = &buffer->read_whole;
    buffer->resource.bindable.use_count = 1;
    buffer->resource.divisible = descriptor->size % 4 == 0;
    buffer->resource.readable = descriptor->usage & WGPUBufferUsage_MapRead;
}

/* Whether the descriptor has a fault that our changes to it would hide. */
static bool has_maskable_fault(const ul_buffer *buffer)
{
    WGPUBufferUsage usage = buffer->usage;
    bool mismatch = (usage & WGPUBufferUsage_MapRead &&
                     usage & ~(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)) ||
                    (usage & WGPUBufferUsage_MapWrite && !ul_buffer_is_mirrored(buffer));
    if (mismatch && !ul_maps_bindable_buffers(buffer->resource.base.device))
        return true;
    return !usage || (buffer->mapped_at_creation && buffer->size % 4);
}

static void *build(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    const ul_buffer *buffer = ul_as_buffer(object);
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
    ul_blob_free(ul_as_buffer(object)->host);
    ul_resource_dispose(object);
}

static void *make_decoy(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    return ul_buffer_make_decoy(ul_as_buffer(object));
}

/* Buffer copies move whole words; only a copy to a texture reaches the last odd bytes. */
static void add_odd_tail(ul_readback *readback, WGPUBuffer buffer, uint32_t size, ul_address to)
{
    WGPUTextureUsage usage = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
    WGPUTexelCopyTextureInfo carrier = {
        .texture = ul_make_texture(readback->device, WGPUTextureFormat_R8Uint, usage, size, 1),
        .aspect = WGPUTextureAspect_All};
    WGPUTexelCopyBufferInfo from = {
        .buffer = buffer,
        .layout = {to.offset, WGPU_COPY_STRIDE_UNDEFINED, WGPU_COPY_STRIDE_UNDEFINED}};
    ul_gpu.CommandEncoderCopyBufferToTexture(readback->encoder, &from, &carrier,
                                             &(WGPUExtent3D){size, 1, 1});
    ul_readback_add_image(
        readback,
        (ul_image){
            .place = carrier, .width = size, .block_height = 1, .row_bytes = size, .rows = 1},
        to);
    ul_gpu.TextureRelease(carrier.texture);
}

static void download(ul_readback *readback, const ul_resource *buffer, const ul_box *box,
                     size_t item)
{
    uint64_t words = box->shape.row_bytes & ~UINT64_C(3);
    ul_readback_add_buffer(readback, buffer->base.twin, box->x, words, (ul_address){item, 0});
    if (words < box->shape.row_bytes)
        add_odd_tail(readback, buffer->base.twin, (uint32_t)(box->shape.row_bytes - words),
                     (ul_address){item, words});
}

static void describe(const ul_object *object, char *text, size_t size)
{
    (void)snprintf(text, size, "%" PRIu64 " bytes", ul_as_buffer(object)->size);
}

static void upload(ul_upload *from, ul_resource *buffer, const ul_box *box)
{
    ul_upload_bytes(from, buffer->base.twin, box->x, box->shape.row_bytes);
}

/* wgpu misses what a binding reaches by a dynamic offset. */
static void zero(ul_resource *buffer, ul_cell_place place)
{
    (void)place;
    ul_device *device = buffer->base.device;
    if (!(ul_as_buffer(buffer)->usage & (WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage)) ||
        buffer->width < 4)
        return;
    WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
    ul_gpu.CommandEncoderClearBuffer(encoder, buffer->base.twin, 0, buffer->width & ~UINT64_C(3));
    ul_timeline_submit_encoder(device, encoder);
}

const ul_resource_class ul_buffer_class = {
    .base.name = "buffer",
    .base.type = UL_Buffer,
    .base.size = sizeof(ul_buffer),
    .base.layout = &ul_layout_BufferDescriptor,
    .base.build = build,
    .base.accept = ul_resource_accept,
    .base.fill = ul_resource_fill,
    .base.make_decoy = make_decoy,
    .base.twin_is_destroyed = ul_resource_twin_is_destroyed,
    .base.destroy_twin = ul_resource_destroy_twin,
    .base.describe = describe,
    .base.drop_twin = ul_resource_drop_twin,
    .base.retire = ul_resource_retire,
    .base.dispose = dispose,
    .download = download,
    .upload = upload,
    .zero = zero,
};
