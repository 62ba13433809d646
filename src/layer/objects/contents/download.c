#include "layer/objects/contents/download.h"

#include "layer/objects/connection.h"
#include "layer/objects/contents/shader_copy.h"
#include "layer/objects/query_set.h"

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

static void add_buffer(ul_readback *readback, const ul_resource *buffer, size_t item)
{
    uint64_t words = buffer->width & ~UINT64_C(3);
    ul_readback_add_buffer(readback, buffer->base.twin, 0, words, (ul_address){item, 0});
    if (words < buffer->width)
        add_odd_tail(readback, buffer->base.twin, (uint32_t)(buffer->width - words),
                     (ul_address){item, words});
}

static void add_texture(ul_readback *readback, const ul_texture *texture, ul_cell_place place,
                        size_t item)
{
    const ul_resource *resource = &texture->resource;
    const ul_plane *texels = &resource->format.planes[place.plane];
    ul_shape shape = ul_cell_shape(resource, place.plane, place.mip);
    ul_image image = {
        .width = (uint32_t)(shape.row_bytes / texels->block_bytes) * resource->format.block_width,
        .block_height = resource->format.block_height,
        .row_bytes = (uint32_t)shape.row_bytes,
        .rows = shape.rows,
    };
    for (uint32_t z = 0; z < shape.depth; z++) {
        ul_address to = {item, z * shape.row_bytes * shape.rows};
        if (resource->samples == 1 && texels->copy_out) {
            image.place = (WGPUTexelCopyTextureInfo){
                resource->base.twin, place.mip, {0, 0, place.layer + z}, ul_plane_aspect(texels)};
            image.indivisible = image.place.aspect != WGPUTextureAspect_All;
            ul_readback_add_image(readback, image, to);
        } else {
            image.place = (WGPUTexelCopyTextureInfo){.texture = ul_carrier_new(texture, place),
                                                     .aspect = WGPUTextureAspect_All};
            ul_draw_to_carrier(readback->encoder, texture, place, z, image.place.texture);
            ul_readback_add_image(readback, image, to);
            ul_gpu.TextureRelease(image.place.texture);
        }
    }
}

void ul_download_cell(ul_readback *readback, const ul_resource *resource, const ul_cell *cell,
                      size_t item)
{
    ul_cell_place place = ul_cell_place_of(resource, cell);
    if (resource->base.class->type == UL_Texture)
        add_texture(readback, (const ul_texture *)resource, place, item);
    else if (resource->base.class->type == UL_Buffer)
        add_buffer(readback, resource, item);
    else
        ul_readback_add_buffer(readback, ((const ul_query_set *)resource)->shadow,
                               place.layer * resource->width, resource->width,
                               (ul_address){item, 0});
}
