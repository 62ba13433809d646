#pragma once

#include "layer/objects/texture.h"

typedef struct ul_view {
    ul_object base;
    ul_use range;
} ul_view;

UL_DECLARE_CAST(view, TextureView)

extern const ul_class ul_view_class;

#define UL_WHOLE_VIEW                                                                              \
    ((WGPUTextureViewDescriptor){.mipLevelCount = WGPU_MIP_LEVEL_COUNT_UNDEFINED,                  \
                                 .arrayLayerCount = WGPU_ARRAY_LAYER_COUNT_UNDEFINED})

ul_use ul_view_range(ul_resource *texture, const WGPUTextureViewDescriptor *descriptor);
void ul_view_init(ul_view *view, ul_texture *texture);
