#pragma once

#include "layer/objects/objects.h"
#include "layer/objects/texture_contents.h"

typedef struct ul_texture {
    ul_resource resource;
    WGPUTextureDescriptor info;   /* The program's, without its pointers. */
    WGPUTextureUsage added_usage; /* What the twin has besides. */
    struct ul_surface *surface;   /* While this is the surface's open frame. */
    bool unshown;  /* A loss interrupted this frame: it is drawn offscreen, and not presented. */
    bool acquired; /* The twin belongs to a swapchain. */
} ul_texture;

UL_DECLARE_CAST(texture, Texture)

/* What a frame's class shares with it. */
#define UL_TEXTURE_CLASS                                                                           \
    .base.type = UL_Texture, .base.size = sizeof(ul_texture),                                      \
    .base.layout = &ul_layout_TextureDescriptor, .base.fill = ul_resource_fill,                    \
    .base.make_decoy = ul_texture_make_decoy,                                                      \
    .base.twin_is_destroyed = ul_resource_twin_is_destroyed,                                       \
    .base.destroy_twin = ul_resource_destroy_twin, .base.retire = ul_resource_retire,              \
    .base.dispose = ul_resource_dispose, .download = ul_texture_download,                          \
    .upload = ul_texture_upload, .zero = ul_texture_zero

extern const ul_resource_class ul_texture_class;

void ul_texture_init(ul_texture *texture, const WGPUTextureDescriptor *descriptor);
void *ul_texture_make_decoy(ul_object *object, ul_lookup *lookup);
/* An ordinary texture, even for a frame. */
void *ul_texture_build(ul_object *object, ul_lookup *lookup);

/* The box that a copy addresses. False if it addresses none, or cannot be valid. */
bool ul_texture_box(const WGPUTexelCopyTextureInfo *place, const WGPUExtent3D *size, ul_box *box);

/* Whether the twin would allow a use that the program's texture does not. */
static inline bool ul_texture_masks(const ul_resource *texture, WGPUTextureUsage usage)
{
    return (ul_as_texture(texture)->added_usage & usage) != 0;
}
