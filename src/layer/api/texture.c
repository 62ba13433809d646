#include "generated/deferred.h"
#include "layer/objects/surface.h"
#include "layer/objects/view.h"

WGPUTexture wgpuDeviceCreateTexture(WGPUDevice device, const WGPUTextureDescriptor *descriptor)
{
    ul_texture *texture = ul_object_new(&ul_texture_class.base, ul_as_device(device), descriptor);
    if (texture)
        ul_texture_init(texture, descriptor);
    return ul_create(ul_as_device(device), texture, descriptor, false);
}

WGPUTextureView wgpuTextureCreateView(WGPUTexture texture,
                                      const WGPUTextureViewDescriptor *descriptor)
{
    ul_device *device = ul_as_resource(texture)->base.device;
    ul_view *view = device ? ul_object_new(&ul_view_class, device, descriptor) : NULL;
    if (view)
        ul_view_init(view, ul_as_texture(texture));
    return ul_create(device, view, descriptor, false);
}

void wgpuTextureDestroy(WGPUTexture texture)
{
    ul_texture *self = ul_as_texture(texture);
    ul_call call = ul_call_begin(self->resource.base.device);
    while (ul_call_attempt(&call)) {
        if (self->surface)
            ul_surface_close_frame(self->surface);
        else if (!self->resource.base.rejected)
            ul_resource_destroy(&self->resource);
        call.done = true;
    }
    ul_defer_TextureDestroy(&call, texture);
    ul_call_end(&call);
}

#define GETTER(Type, name, field)                                                                  \
    Type wgpuTextureGet##name(WGPUTexture texture)                                                 \
    {                                                                                              \
        return ul_as_texture(texture)->info.field;                                                 \
    }

GETTER(uint32_t, Width, size.width)
GETTER(uint32_t, Height, size.height)
GETTER(uint32_t, DepthOrArrayLayers, size.depthOrArrayLayers)
GETTER(uint32_t, MipLevelCount, mipLevelCount)
GETTER(uint32_t, SampleCount, sampleCount)
GETTER(WGPUTextureDimension, Dimension, dimension)
GETTER(WGPUTextureFormat, Format, format)
GETTER(WGPUTextureUsage, Usage, usage)
