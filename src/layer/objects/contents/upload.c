#include "layer/objects/contents/upload.h"

#include "layer/objects/buffer.h"
#include "layer/objects/connection.h"
#include "layer/objects/contents/shader_copy.h"
#include "layer/objects/query_set.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    SLICE = 4 << 20,
    MOST_UNSENT = 4 << 20
};

typedef struct reader {
    ul_device *device;
    const ul_blob *blob;
    const unsigned char *memory; /* If there is no blob. */
    uint64_t offset;
    void *scratch;
} reader;

/* The next bytes, once the queue has room for them. NULL if there is no point in going on. */
static const void *read_slice(reader *from, size_t size)
{
    ul_device *device = from->device;
    if (device->timeline.unsent_bytes >= MOST_UNSENT && !ul_trap_sprung()) {
        /* One batch runs while the next is written, so the same few pages of staging serve all. */
        uint64_t previous = device->timeline.last_upload;
        ul_timeline_submit(device, 0, NULL, true);
        device->timeline.last_upload = device->timeline.last_index;
        device->timeline.unsent_bytes = 0;
        ul_timeline_wait(device, previous);
    }
    if (ul_trap_sprung() || ul_device_is_troubled(device))
        return NULL;

    const void *bytes = from->blob ? ul_blob_view(from->blob, from->offset, size, &from->scratch)
                                   : from->memory + from->offset;
    if (!bytes && device->store.disk_error)
        ul_raise(WGPUErrorType_Internal, "reading from %s: %s", device->store.spill.folder,
                 strerror(device->store.disk_error));
    else if (!bytes)
        ul_raise_out_of_memory();
    from->offset += size;
    device->timeline.unsent_bytes += size;
    return bytes;
}

static void write_image(reader *from, WGPUTexelCopyTextureInfo to, const ul_format *format,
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
static void write_odd_tail(reader *from, WGPUBuffer buffer, uint64_t offset, uint32_t size)
{
    ul_device *device = from->device;
    ul_format bytes = ul_format_of(WGPUTextureFormat_R8Uint);
    WGPUTexelCopyTextureInfo carrier = {
        .texture = ul_make_texture(device, WGPUTextureFormat_R8Uint,
                                   WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst, size, 1),
        .aspect = WGPUTextureAspect_All,
    };
    write_image(from, carrier, &bytes, 0, (ul_shape){size, 1, 1});
    WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
    WGPUTexelCopyBufferInfo to = {
        .buffer = buffer,
        .layout = {offset, WGPU_COPY_STRIDE_UNDEFINED, WGPU_COPY_STRIDE_UNDEFINED}};
    ul_gpu.CommandEncoderCopyTextureToBuffer(encoder, &carrier, &to, &(WGPUExtent3D){size, 1, 1});
    ul_timeline_submit_encoder(device, encoder);
    ul_gpu.TextureRelease(carrier.texture);
}

static void write_bytes(reader *from, WGPUBuffer buffer, uint64_t offset, uint64_t size)
{
    uint64_t words = size & ~UINT64_C(3);
    for (uint64_t done = 0; done < words; done += SLICE) {
        size_t slice = ul_min(words - done, SLICE);
        const void *bytes = read_slice(from, slice);
        if (!bytes)
            return;
        ul_gpu.QueueWriteBuffer(from->device->gpu.queue, buffer, offset + done, bytes, slice);
    }
    if (words < size)
        write_odd_tail(from, buffer, offset + words, (uint32_t)(size - words));
}

static void write_texels(reader *from, const ul_resource *texture, const ul_box *box)
{
    const ul_format *format = &texture->format;
    const ul_plane *texels = &format->planes[box->plane];
    WGPUTexelCopyTextureInfo to = {
        .texture = texture->base.twin,
        .mipLevel = box->mip,
        .aspect = ul_plane_aspect(texels),
        .origin = {(uint32_t)(box->x / texels->block_bytes) * format->block_width,
                   box->y * format->block_height, box->z},
    };
    for (uint32_t image = 0; image < box->shape.depth; image++, to.origin.z++)
        write_image(from, to, format, box->plane, box->shape);
}

void ul_upload_box(ul_resource *resource, const ul_box *box, const ul_box_bytes *packed)
{
    reader from = {.device = resource->base.device, .blob = packed->blob, .memory = packed->memory};
    if (resource->base.class->type == UL_Texture)
        write_texels(&from, resource, box);
    else if (resource->base.class->type == UL_Buffer)
        write_bytes(&from, resource->base.twin, box->x, box->shape.row_bytes);
    else
        write_bytes(&from, ((ul_query_set *)resource)->shadow, box->z * resource->width,
                    resource->width);
    free(from.scratch);
}

static void draw_cell(ul_texture *texture, ul_cell_place place, const ul_blob *saved)
{
    const ul_resource *resource = &texture->resource;
    reader from = {.device = resource->base.device, .blob = saved};
    for (uint32_t sample = 0; sample < resource->samples; sample++) {
        WGPUTexelCopyTextureInfo carrier = {.texture = ul_carrier_new(texture, place),
                                            .aspect = WGPUTextureAspect_All};
        write_image(&from, carrier, &resource->format, place.plane,
                    ul_cell_shape(resource, place.plane, place.mip));
        WGPUCommandEncoder encoder =
            ul_gpu.DeviceCreateCommandEncoder(from.device->base.twin, NULL);
        ul_draw_from_carrier(encoder, texture, place, sample, carrier.texture);
        ul_timeline_submit_encoder(from.device, encoder);
        ul_gpu.TextureRelease(carrier.texture);
    }
    free(from.scratch);
}

/* wgpu zeroes memory at first use, but misses some uses: dynamic offsets, far slices of a 3D
 * texture, and depth beside a stencil upload. The earlier use that covered for it may have been
 * pruned. */
static void zero_eagerly(ul_resource *resource, const ul_cell *cell)
{
    ul_device *device = resource->base.device;
    ul_cell_place place = ul_cell_place_of(resource, cell);
    bool bindable =
        resource->base.class->type == UL_Buffer &&
        ((ul_buffer *)resource)->usage & (WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage) &&
        resource->width >= 4;
    bool combined = place.plane == 1 && resource->samples == 1 &&
                    !(((ul_texture *)resource)->info.usage & UL_TRANSIENT_USAGE);
    if (resource->depth > 1) {
        static const unsigned char zeros[16];
        const ul_format *format = &resource->format;
        WGPUTexelCopyTextureInfo to = {
            .texture = resource->base.twin, .mipLevel = place.mip, .aspect = WGPUTextureAspect_All};
        WGPUTexelCopyBufferLayout layout = {0, WGPU_COPY_STRIDE_UNDEFINED,
                                            WGPU_COPY_STRIDE_UNDEFINED};
        ul_gpu.QueueWriteTexture(device->gpu.queue, &to, zeros, sizeof zeros, &layout,
                                 &(WGPUExtent3D){format->block_width, format->block_height, 1});
    } else if (bindable || combined) {
        WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
        if (bindable)
            ul_gpu.CommandEncoderClearBuffer(encoder, resource->base.twin, 0,
                                             resource->width & ~UINT64_C(3));
        else
            ul_touch_depth_stencil(encoder, (ul_texture *)resource, place);
        ul_timeline_submit_encoder(device, encoder);
    }
}

void ul_upload_saved(ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++) {
        const ul_cell *cell = &resource->cells[i];
        if (!cell->saved) {
            if (cell->record != UL_SOURCED)
                zero_eagerly(resource, cell);
            continue;
        }
        ul_cell_place place = ul_cell_place_of(resource, cell);
        if (resource->samples > 1 || !resource->format.planes[place.plane].copy_in) {
            draw_cell((ul_texture *)resource, place, cell->saved);
        } else {
            ul_box whole = {.mip = place.mip,
                            .plane = place.plane,
                            .z = place.layer,
                            .shape = ul_cell_shape(resource, place.plane, place.mip)};
            ul_upload_box(resource, &whole, &(ul_box_bytes){.blob = cell->saved});
        }
    }
    UL_TALLY(resource->base.device, restored_bytes, resource->saved_bytes);
}
