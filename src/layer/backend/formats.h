/* How each texture format is laid out, and how its contents can be reached. */
#pragma once

#include "layer/backend/backend.h"

typedef enum ul_texel_kind {
    UL_TEXEL_FLOAT,
    UL_TEXEL_UINT,
    UL_TEXEL_SINT,
    UL_TEXEL_DEPTH,
    UL_TEXEL_STENCIL
} ul_texel_kind;

/* One aspect of a format. */
typedef struct ul_plane {
    ul_texel_kind kind;
    uint8_t block_bytes;
    bool copy_out; /* Saved by a plain copy, given one sample. */
    bool copy_in;  /* Restored by one: it is allowed, and disturbs no other aspect. */
} ul_plane;

typedef struct ul_format {
    uint8_t block_width, block_height;
    uint8_t plane_count; /* 0: a format that no copy can address. */
    ul_plane planes[2];
} ul_format;

ul_format ul_format_of(WGPUTextureFormat format);
WGPUTextureAspect ul_plane_aspect(const ul_plane *plane);
/* A bit for each plane that the aspect selects. */
uint8_t ul_format_planes(const ul_format *format, WGPUTextureAspect aspect);
