#include "layer/objects/texture_contents.h"

#include "layer/objects/shader_copy.h"

void ul_texture_download(ul_readback *readback, const ul_resource *resource, const ul_box *box,
                         size_t item)
{
    const ul_texture *texture = ul_as_texture(resource);
    const ul_format *format = &resource->format;
    const ul_plane *texels = &format->planes[box->plane];
    ul_cell_place place = {box->plane, box->mip, box->z};
    ul_shape shape = box->shape;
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
                resource->base.twin,
                place.mip,
                {(uint32_t)(box->x / texels->block_bytes) * format->block_width,
                 box->y * format->block_height, box->z + z},
                ul_plane_aspect(texels)};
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

static void write_texels(ul_upload *from, const ul_resource *texture, const ul_box *box)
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
        ul_upload_image(from, to, format, box->plane, box->shape);
}

static void draw_cell(ul_upload *from, ul_texture *texture, ul_cell_place place)
{
    const ul_resource *resource = &texture->resource;
    ul_device *device = resource->base.device;
    for (uint32_t sample = 0; sample < resource->samples; sample++) {
        WGPUTexelCopyTextureInfo carrier = {.texture = ul_carrier_new(texture, place),
                                            .aspect = WGPUTextureAspect_All};
        ul_upload_image(from, carrier, &resource->format, place.plane,
                        ul_cell_shape(resource, place.plane, place.mip));
        WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
        ul_draw_from_carrier(encoder, texture, place, sample, carrier.texture);
        ul_timeline_submit_encoder(device, encoder);
        ul_gpu.TextureRelease(carrier.texture);
    }
}

void ul_texture_upload(ul_upload *from, ul_resource *resource, const ul_box *box)
{
    if (ul_upload_is_restoring(from) &&
        (resource->samples > 1 || !resource->format.planes[box->plane].copy_in))
        draw_cell(from, ul_as_texture(resource), (ul_cell_place){box->plane, box->mip, box->z});
    else
        write_texels(from, resource, box);
}

/* wgpu misses the far slices of a 3D texture, and depth beside a stencil upload. */
void ul_texture_zero(ul_resource *resource, ul_cell_place place)
{
    ul_device *device = resource->base.device;
    const ul_texture *texture = ul_as_texture(resource);
    if (resource->depth > 1) {
        static const unsigned char zeros[16];
        const ul_format *format = &resource->format;
        WGPUTexelCopyTextureInfo to = {
            .texture = resource->base.twin, .mipLevel = place.mip, .aspect = WGPUTextureAspect_All};
        WGPUTexelCopyBufferLayout layout = {0, WGPU_COPY_STRIDE_UNDEFINED,
                                            WGPU_COPY_STRIDE_UNDEFINED};
        ul_gpu.QueueWriteTexture(device->gpu.queue, &to, zeros, sizeof zeros, &layout,
                                 &(WGPUExtent3D){format->block_width, format->block_height, 1});
    } else if (place.plane == 1 && resource->samples == 1 &&
               !(texture->info.usage & UL_TRANSIENT_USAGE)) {
        WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
        ul_touch_depth_stencil(encoder, texture, place);
        ul_timeline_submit_encoder(device, encoder);
    }
}
