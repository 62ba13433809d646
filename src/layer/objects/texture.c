#include "layer/objects/texture.h"

#include "layer/device/device.h"
#include "layer/device/lookup.h"
#include "layer/support/numbers.h"

#include <stdio.h>

static WGPUTextureUsage usage_to_keep(const WGPUTextureDescriptor *descriptor,
                                      const ul_format *format)
{
    /* The first is a fault that more bits would hide; the others never hold anything. */
    if (!descriptor->usage || descriptor->usage & UL_TRANSIENT_USAGE || !format->plane_count)
        return 0;
    if (descriptor->sampleCount > 1)
        return descriptor->usage & WGPUTextureUsage_RenderAttachment
                   ? WGPUTextureUsage_TextureBinding
                   : 0;

    WGPUTextureUsage usage = 0;
    for (int i = 0; i < format->plane_count; i++) {
        usage |=
            format->planes[i].copy_out ? WGPUTextureUsage_CopySrc : WGPUTextureUsage_TextureBinding;
        usage |= format->planes[i].copy_in ? WGPUTextureUsage_CopyDst
                                           : WGPUTextureUsage_RenderAttachment;
    }
    return usage;
}

void ul_texture_init(ul_texture *texture, const WGPUTextureDescriptor *descriptor)
{
    ul_resource *resource = &texture->resource;
    bool volume = descriptor->dimension == WGPUTextureDimension_3D;
    /* Multisampled depth travels through shaders, as floats, whatever its own width. */
    bool widened =
        descriptor->format == WGPUTextureFormat_Depth16Unorm && descriptor->sampleCount > 1;
    resource->format = ul_format_of(widened ? WGPUTextureFormat_Depth32Float : descriptor->format);
    resource->width = descriptor->size.width;
    resource->height = descriptor->size.height;
    resource->depth = volume ? descriptor->size.depthOrArrayLayers : 1;
    resource->layers = volume ? 1 : descriptor->size.depthOrArrayLayers;
    resource->samples = descriptor->sampleCount;
    resource->mips = descriptor->mipLevelCount;

    resource->divisible = resource->samples == 1 && resource->format.plane_count == 1 &&
                          ul_plane_aspect(&resource->format.planes[0]) == WGPUTextureAspect_All;

    texture->added_usage = usage_to_keep(descriptor, &resource->format) & ~descriptor->usage;
    texture->info = (WGPUTextureDescriptor){
        .usage = descriptor->usage,
        .dimension = descriptor->dimension,
        .size = descriptor->size,
        .format = descriptor->format,
        .mipLevelCount = descriptor->mipLevelCount,
        .sampleCount = descriptor->sampleCount,
    };
}

void *ul_texture_build(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    WGPUTextureDescriptor descriptor = *(const WGPUTextureDescriptor *)object->recipe;
    descriptor.usage |= ul_as_texture(object)->added_usage;
    if (object->rejected)
        descriptor.usage = WGPUTextureUsage_None; /* Sure to be rejected again. */
    return ul_gpu.DeviceCreateTexture(object->device->base.twin, &descriptor);
}

bool ul_texture_box(const WGPUTexelCopyTextureInfo *place, const WGPUExtent3D *size, ul_box *box)
{
    const ul_resource *resource = ul_as_resource(place->texture);
    const ul_format *format = &resource->format;
    uint8_t planes = ul_format_planes(format, place->aspect);
    if (!planes || resource->base.rejected || place->mipLevel >= resource->mips)
        return false;
    uint32_t plane = planes & 1 ? 0 : 1;
    uint64_t block_bytes = format->planes[plane].block_bytes;
    *box = (ul_box){
        .mip = place->mipLevel,
        .plane = plane,
        .x = place->origin.x / format->block_width * block_bytes,
        .y = place->origin.y / format->block_height,
        .z = place->origin.z,
        .shape = {size->width / format->block_width * block_bytes,
                  size->height / format->block_height, size->depthOrArrayLayers},
    };
    return ul_shape_bytes(box->shape) != 0;
}

void *ul_texture_make_decoy(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    return ul_gpu.DeviceCreateTexture(object->device->base.twin, object->recipe);
}

static void describe(const ul_object *object, char *text, size_t size)
{
    WGPUExtent3D extent = ul_as_texture(object)->info.size;
    (void)snprintf(text, size, "%u x %u x %u", extent.width, extent.height,
                   extent.depthOrArrayLayers);
}

const ul_resource_class ul_texture_class = {
    UL_TEXTURE_CLASS,
    .base.name = "texture",
    .base.build = ul_texture_build,
    .base.describe = describe,
    .base.accept = ul_resource_accept,
    .base.drop_twin = ul_resource_drop_twin,
};
