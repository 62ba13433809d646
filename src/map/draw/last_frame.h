/* A host copy of the picture, for a map whose tiles are transient. On a new device it covers each
 * place until the tiles that belong there are back. */
#pragma once

#include "map/draw/canvas.h"
#include "map/draw/plan.h"

typedef struct ul_frame_facts {
    ul_rect extent; /* Of the world. */
    uint64_t layers_version;
} ul_frame_facts;

typedef struct ul_last_frame {
    ul_frame_facts painted, kept;
    bool outdated;
    uint64_t not_before_ms;
    struct ul_frame_read *read; /* Under way. */

    ul_decoded copy;
    bool showing;
    ul_gpu_tile shown;
    ul_frame_facts shown_facts;
} ul_last_frame;

/* Adds the copy, if it is showing, over the plan's incomplete cells. Call it for every picture. */
void ul_last_frame_add_strokes(ul_last_frame *last, ul_canvas *canvas, const ul_plan *plan,
                               const ul_layer_stack *stack, const ul_camera *camera);
/* Keeps the copy current, without waiting for the GPU. Returns true until it is. */
bool ul_last_frame_pump(ul_last_frame *last, const ul_canvas *canvas);

/* The GPU's contents are gone: show the copy from the next picture on. */
void ul_last_frame_show(ul_last_frame *last, unlost_engine *engine);
void ul_last_frame_close(ul_last_frame *last, unlost_engine *engine);
