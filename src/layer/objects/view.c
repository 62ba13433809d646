#include "layer/objects/view.h"

#include "layer/device/lookup.h"
#include "layer/support/numbers.h"

static uint32_t layers_of(const WGPUTextureViewDescriptor *descriptor, const ul_resource *texture)
{
    if (descriptor->arrayLayerCount != WGPU_ARRAY_LAYER_COUNT_UNDEFINED)
        return descriptor->arrayLayerCount;
    if (descriptor->dimension == WGPUTextureViewDimension_2D)
        return 1;
    return descriptor->dimension == WGPUTextureViewDimension_Cube
               ? 6
               : texture->layers - descriptor->baseArrayLayer;
}

ul_use ul_view_range(ul_resource *texture, const WGPUTextureViewDescriptor *descriptor)
{
    return (ul_use){
        .resource = texture,
        .first_layer = descriptor->baseArrayLayer,
        .layers = layers_of(descriptor, texture),
        .first_mip = (uint8_t)descriptor->baseMipLevel,
        .mips =
            (uint8_t)ul_min(descriptor->mipLevelCount, texture->mips - descriptor->baseMipLevel),
        .planes = ul_format_planes(&texture->format, descriptor->aspect),
    };
}

void ul_view_init(ul_view *view, ul_texture *texture)
{
    const WGPUTextureViewDescriptor *descriptor =
        view->base.recipe ? view->base.recipe : &UL_WHOLE_VIEW;
    ul_copy_handle(&view->base.kept.copier, texture);
    view->base.unmasked = ul_texture_masks(&texture->resource, descriptor->usage);
    view->range = ul_view_range(&texture->resource, descriptor);
}

static void *build_view(ul_object *object, ul_lookup *lookup)
{
    WGPUTexture texture = ul_lookup_twin(lookup, ul_as_view(object)->range.resource);
    return texture ? ul_gpu.TextureCreateView(texture, object->recipe) : NULL;
}

static bool twin_is_destroyed(const ul_object *object)
{
    return ul_as_view(object)->range.resource->twin_destroyed;
}

const ul_class ul_view_class = {
    .name = "texture view",
    .type = UL_TextureView,
    .size = sizeof(ul_view),
    .layout = &ul_layout_TextureViewDescriptor,
    .build = build_view,
    .make_decoy = build_view,
    .twin_is_destroyed = twin_is_destroyed,
};
