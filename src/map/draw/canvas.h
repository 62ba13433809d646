/* Paints strokes into a picture of the surface's size, and shows that until they change. All of its
 * resources are transient. */
#pragma once

#include "common/array.h"
#include "map/cache/gpu_tile.h"
#include "map/draw/camera.h"
#include "map/draw/pipelines.h"

/* One draw call. */
typedef struct ul_stroke {
    ul_brush brush;
    const ul_gpu_tile *tile;
    ul_range range;
    ul_rect place, clip; /* In pixels: all of the tile, and the part to draw. */
    WGPUColor color;
    float radius;
    uint32_t layer;
    bool is_terrain; /* It lies a little behind the rest of its layer. */
} ul_stroke;

typedef struct ul_canvas {
    unlost_engine *engine;
    ul_pipelines pipelines;

    uint32_t width, height;
    WGPUTexture samples, depth;
    ul_gpu_tile picture;
    bool painted;
    WGPUBuffer uniforms;
    WGPUBindGroup uniform_group;

    ul_array strokes; /* Of ul_stroke. The first presents the picture. */
    bool out_of_memory;
} ul_canvas;

/* Makes targets of this size if there are none, and forgets the strokes. */
bool ul_canvas_begin(ul_canvas *canvas, uint32_t width, uint32_t height, unlost_error *error);
void ul_canvas_add(ul_canvas *canvas, ul_stroke stroke);
void ul_canvas_paint(ul_canvas *canvas, WGPUCommandEncoder encoder, unlost_error *error);
/* Lays the picture, if there is one, over the frame. */
void ul_canvas_present(const ul_canvas *canvas, const unlost_frame *frame);

/* Until the next `begin`. */
void ul_canvas_release_targets(ul_canvas *canvas);
void ul_canvas_close(ul_canvas *canvas);
