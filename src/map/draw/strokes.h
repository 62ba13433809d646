#pragma once

#include "map/draw/canvas.h"
#include "map/draw/plan.h"

/* Adds the planned tiles to the canvas, in the style of their layers. */
void ul_add_tile_strokes(ul_canvas *canvas, const ul_plan *plan, const ul_layer_stack *stack,
                         const ul_camera *camera);
