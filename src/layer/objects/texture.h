/* Textures and their views. */
#pragma once

#include "layer/objects/resource.h"

typedef struct ul_texture {
    ul_resource resource;
    WGPUTextureDescriptor info;   /* The program's, without its pointers. */
    WGPUTextureUsage added_usage; /* What the twin has besides. */
    struct ul_surface *surface;   /* While this is the surface's open frame. */
    bool unshown;  /* A loss has spoilt this frame: it is drawn offscreen, and not presented. */
    bool acquired; /* The twin belongs to a swapchain. */
} ul_texture;

typedef struct ul_view {
    ul_object base;
    ul_use range;
} ul_view;

extern const ul_class ul_texture_class, ul_view_class;

void ul_texture_init(ul_texture *texture, const WGPUTextureDescriptor *descriptor);
WGPUTexture ul_texture_make_decoy(const ul_texture *texture);
/* An ordinary texture, even for a frame. */
void *ul_texture_build(ul_object *object, ul_lookup *lookup);

/* The box that a copy addresses. False if it addresses none, or cannot be valid. */
bool ul_texture_box(const WGPUTexelCopyTextureInfo *place, const WGPUExtent3D *size, ul_box *box);

#define UL_WHOLE_VIEW                                                                              \
    ((WGPUTextureViewDescriptor){.mipLevelCount = WGPU_MIP_LEVEL_COUNT_UNDEFINED,                  \
                                 .arrayLayerCount = WGPU_ARRAY_LAYER_COUNT_UNDEFINED})

ul_use ul_view_range(ul_resource *texture, const WGPUTextureViewDescriptor *descriptor);
void ul_view_init(ul_view *view, ul_texture *texture);

/* Whether the twin would allow a use that the program's texture does not. */
static inline bool ul_texture_masks(const ul_resource *texture, WGPUTextureUsage usage)
{
    return (((const ul_texture *)texture)->added_usage & usage) != 0;
}
