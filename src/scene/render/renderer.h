/* Draws a scene: shadows, then linear colour in a target of its own, then that onto the surface. */
#pragma once

#include "scene/graph/graph.h"

typedef struct ul_renderer ul_renderer;

ul_renderer *ul_renderer_create(unlost_engine *engine, WGPUTextureFormat format, uint32_t samples,
                                unlost_error *error);
void ul_renderer_destroy(ul_renderer *renderer);
bool ul_renderer_draw(ul_renderer *renderer, unlost_scene *scene, const unlost_frame *target,
                      unlost_error *error);
/* Releases the targets if they are larger than that. The next frame makes its own. */
void ul_renderer_shrink(ul_renderer *renderer, uint32_t max_side);
bool ul_renderer_measure(ul_renderer *renderer, unlost_scene *scene, unlost_box *bounds);
