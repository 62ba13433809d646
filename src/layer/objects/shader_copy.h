/* Copies that WebGPU has no command for: of multisampled textures, and of depth and stencil. Each
 * sample is drawn to or from a *carrier*, a plain colour texture of the cell's size. */
#pragma once

#include "layer/objects/texture.h"

WGPUTexture ul_carrier_new(const ul_texture *texture, ul_cell_place place);
void ul_draw_to_carrier(WGPUCommandEncoder encoder, const ul_texture *texture, ul_cell_place place,
                        uint32_t sample, WGPUTexture carrier);
/* The cell must be zero, as in a new texture. */
void ul_draw_from_carrier(WGPUCommandEncoder encoder, const ul_texture *texture,
                          ul_cell_place place, uint32_t sample, WGPUTexture carrier);
/* An empty pass, which has the backend zero both aspects of a new texture. */
void ul_touch_depth_stencil(WGPUCommandEncoder encoder, const ul_texture *texture,
                            ul_cell_place place);
