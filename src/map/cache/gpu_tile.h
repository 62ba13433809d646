/* One tile on the GPU: a texture or a vertex buffer of its own. So each is written once and whole,
 * and its decoded bytes can be its source for as long as anything needs it. */
#pragma once

#include <unlost/engine.h>

#include "map/decode/content.h"

typedef struct ul_gpu_tile {
    WGPUTexture texture;
    WGPUBindGroup group; /* The texture, at binding 0. */
    WGPUBuffer vertices;
} ul_gpu_tile;

/* With `transient`, it holds no reference to the content, and is undefined after a loss.
 * `error` is not optional. */
unlost_status ul_gpu_tile_create(ul_gpu_tile *tile, unlost_engine *engine,
                                 WGPUBindGroupLayout layout, const ul_decoded *decoded,
                                 bool transient, unlost_error *error);
/* Leaves it zeroed. */
void ul_gpu_tile_release(ul_gpu_tile *tile, unlost_engine *engine);

/* The caller releases the result. */
WGPUBindGroup ul_bind_texture(unlost_engine *engine, WGPUBindGroupLayout layout,
                              WGPUTexture texture);

static inline bool ul_gpu_tile_exists(const ul_gpu_tile *tile)
{
    return tile->texture || tile->vertices;
}
