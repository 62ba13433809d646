#include "layer/resources/upload.h"

#include "layer/device/connection.h"
#include "layer/support/bulk.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    SLICE = 4 << 20,
    MOST_UNSENT = 4 << 20,
    SHARED_SLICE = 16 << 20,
    SHARED_PIECE = 2 << 20
};

struct ul_upload {
    ul_device *device;
    const ul_blob *blob;
    const unsigned char *memory; /* If there is no blob. */
    uint64_t offset;
    void *scratch;
    bool restoring;
};

bool ul_upload_is_restoring(const ul_upload *upload)
{
    return upload->restoring;
}

/* The next bytes, once the queue has room for them. NULL if there is no point in going on. */
static const void *read_slice(ul_upload *from, size_t size)
{
    ul_device *device = from->device;
    if (ul_resources_of(device)->unsent_bytes >= MOST_UNSENT && !ul_trap_sprung()) {
        /* One batch runs while the next is written, so the same few pages of staging serve all. */
        uint64_t previous = ul_resources_of(device)->last_upload;
        ul_timeline_submit(device, 0, NULL, true);
        ul_resources_of(device)->last_upload = device->timeline.last_index;
        ul_resources_of(device)->unsent_bytes = 0;
        ul_wait(device, (ul_until){.on_gpu = true, .index = previous, .keep_lock = true});
    }
    if (ul_trap_sprung() || ul_device_is_troubled(device))
        return NULL;

    const void *bytes = from->blob ? ul_blob_view(from->blob, from->offset, size, &from->scratch)
                                   : from->memory + from->offset;
    if (!bytes && ul_resources_of(device)->store.disk_error)
        ul_raise(WGPUErrorType_Internal, "reading from %s: %s",
                 ul_resources_of(device)->store.spill.folder,
                 strerror(ul_resources_of(device)->store.disk_error));
    else if (!bytes)
        ul_raise_out_of_memory();
    from->offset += size;
    ul_resources_of(device)->unsent_bytes += size;
    return bytes;
}

void ul_upload_image(ul_upload *from, WGPUTexelCopyTextureInfo to, const ul_format *format,
                     uint32_t plane, ul_shape shape)
{
    const ul_plane *texels = &format->planes[plane];
    bool indivisible = to.aspect != WGPUTextureAspect_All;
    uint32_t band = indivisible ? shape.rows : (uint32_t)(SLICE / shape.row_bytes);
    uint32_t width = (uint32_t)(shape.row_bytes / texels->block_bytes) * format->block_width;
    for (uint32_t row = 0; row < shape.rows; row += band) {
        uint32_t rows = (uint32_t)ul_min(shape.rows - row, band);
        const void *bytes = read_slice(from, rows * shape.row_bytes);
        if (!bytes)
            return;
        WGPUTexelCopyBufferLayout layout = {.bytesPerRow = (uint32_t)shape.row_bytes,
                                            .rowsPerImage = rows};
        ul_gpu.QueueWriteTexture(from->device->gpu.queue, &to, bytes, rows * shape.row_bytes,
                                 &layout, &(WGPUExtent3D){width, rows * format->block_height, 1});
        to.origin.y += rows * format->block_height;
    }
}

/* Buffer writes move whole words; only a copy from a texture reaches the last odd bytes. */
static void write_odd_tail(ul_upload *from, WGPUBuffer buffer, uint64_t offset, uint32_t size)
{
    ul_device *device = from->device;
    ul_format bytes = ul_format_of(WGPUTextureFormat_R8Uint);
    WGPUTexelCopyTextureInfo carrier = {
        .texture = ul_make_texture(device, WGPUTextureFormat_R8Uint,
                                   WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst, size, 1),
        .aspect = WGPUTextureAspect_All,
    };
    ul_upload_image(from, carrier, &bytes, 0, (ul_shape){size, 1, 1});
    WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
    WGPUTexelCopyBufferInfo to = {
        .buffer = buffer,
        .layout = {offset, WGPU_COPY_STRIDE_UNDEFINED, WGPU_COPY_STRIDE_UNDEFINED}};
    ul_gpu.CommandEncoderCopyTextureToBuffer(encoder, &carrier, &to, &(WGPUExtent3D){size, 1, 1});
    ul_timeline_submit_encoder(device, encoder);
    ul_gpu.TextureRelease(carrier.texture);
}

typedef struct shared_write {
    WGPUQueue queue;
    WGPUBuffer buffer;
    uint64_t offset;
    const char *bytes;
    size_t size;
    atomic_bool failed;
} shared_write;

static void write_piece(void *context, size_t index)
{
    shared_write *self = context;
    size_t start = index * SHARED_PIECE;
    ul_trap trap;
    ul_trap_open(&trap);
    ul_gpu.QueueWriteBuffer(self->queue, self->buffer, self->offset + start, self->bytes + start,
                            ul_min(self->size - start, SHARED_PIECE));
    if (ul_trap_close(&trap))
        self->failed = true;
}

/* One thread cannot copy as fast as a GPU's bus carries. */
static void write_slice(const ul_device *device, WGPUBuffer buffer, uint64_t offset,
                        const void *bytes, size_t size)
{
    shared_write write = {device->gpu.queue, buffer, offset, bytes, size, size <= SLICE};
    if (!write.failed)
        ul_for_each_in_bulk(ul_divide_up(size, SHARED_PIECE), size, write_piece, &write);
    /* Here, an error reaches the caller's trap. */
    if (write.failed)
        ul_gpu.QueueWriteBuffer(device->gpu.queue, buffer, offset, bytes, size);
}

void ul_upload_bytes(ul_upload *from, WGPUBuffer buffer, uint64_t offset, uint64_t size)
{
    uint64_t words = size & ~UINT64_C(3);
    uint64_t most = ul_backend_suits_threads(from->device) ? SHARED_SLICE : SLICE;
    for (uint64_t done = 0; done < words; done += most) {
        size_t slice = ul_min(words - done, most);
        const void *bytes = read_slice(from, slice);
        if (!bytes)
            return;
        write_slice(from->device, buffer, offset + done, bytes, slice);
    }
    if (words < size)
        write_odd_tail(from, buffer, offset + words, (uint32_t)(size - words));
}

static void upload(ul_resource *resource, const ul_box *box, ul_upload from)
{
    assert(resource->base.twin && ul_trap_is_open());
    from.device = resource->base.device;
    ul_class_of_resource(resource)->upload(&from, resource, box);
    free(from.scratch);
}

void ul_upload_box(ul_resource *resource, const ul_box *box, const ul_box_bytes *packed)
{
    upload(resource, box, (ul_upload){.blob = packed->blob, .memory = packed->memory});
}

void ul_upload_saved(ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++) {
        const ul_cell *cell = &resource->cells[i];
        ul_cell_place place = ul_cell_place_of(resource, cell);
        if (cell->saved) {
            ul_box whole = ul_cell_box(resource, place);
            upload(resource, &whole, (ul_upload){.blob = cell->saved, .restoring = true});
        } else if (ul_quirk.misses_lazy_zeroing && cell->record != UL_SOURCED &&
                   ul_class_of_resource(resource)->zero) {
            /* The earlier use that had the backend zero it may have been pruned. */
            ul_class_of_resource(resource)->zero(resource, place);
        }
    }
    UL_ADD_TO_COUNTER(resource->base.device, restored_bytes, resource->saved_bytes);
}
