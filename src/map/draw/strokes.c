#include "map/draw/strokes.h"

#include <math.h>

/* The name gives the hue. Two hues may be alike, so lines and points stand out by being vivid. */
static WGPUColor color_of_name(uint64_t name, ul_shape shape)
{
    const double hue = (double)(name % 360) * M_PI / 180, third = 2 * M_PI / 3;
    const bool vivid = shape == UL_LINES || shape == UL_POINTS;
    const double middle = vivid ? 0.58 : 0.66, swing = vivid ? 0.42 : 0.1;
    return (WGPUColor){middle + (swing * cos(hue)), middle + (swing * cos(hue - third)),
                       middle + (swing * cos(hue + third)), 1};
}

static WGPUColor color_of(const unlost_map_layer *layer, const ul_batch *batch, ul_shape shape)
{
    WGPUColor color = layer->has_color ? layer->color : color_of_name(batch->name, shape);
    color.a *= layer->opacity;
    return color;
}

static void add_shape(ul_canvas *canvas, const unlost_map_layer *layer, ul_stroke stroke,
                      const ul_batch *batch, ul_shape shape)
{
    static const ul_brush brushes[UL_SHAPE_TOTAL] = {UL_BRUSH_FILL, UL_BRUSH_LINE, UL_BRUSH_LINE,
                                                     UL_BRUSH_POINT};
    const float radii[UL_SHAPE_TOTAL] = {0, 0.5F, layer->line_width / 2, layer->point_radius};
    const double shade = shape == UL_OUTLINES ? 0.6 : 1;
    const WGPUColor color = color_of(layer, batch, shape);
    stroke.brush = brushes[shape];
    stroke.range = batch->shapes[shape];
    stroke.radius = radii[shape];
    stroke.color = (WGPUColor){color.r * shade, color.g * shade, color.b * shade, color.a};
    if (stroke.range.count > 0)
        ul_canvas_add(canvas, stroke);
}

/* Within a layer the first stroke on a sample wins, so vector shapes go front to back. */
static void add_cell(ul_canvas *canvas, const ul_cell *cell, const unlost_map_layer *layer,
                     const ul_camera *camera, bool points)
{
    const ul_tile *tile = cell->tile;
    if (!tile || !ul_gpu_tile_exists(&tile->gpu))
        return;
    const ul_stroke stroke = {
        .brush = UL_BRUSH_IMAGE,
        .tile = &tile->gpu,
        .place = ul_camera_project(camera, ul_rect_of_tile(tile->id, cell->copy)),
        .clip = ul_camera_project(camera, ul_rect_of_tile(cell->id, cell->copy)),
        .color = {1, 1, 1, layer->opacity},
        .layer = cell->layer};
    if (tile->gpu.texture && !points)
        ul_canvas_add(canvas, stroke);
    for (uint32_t i = tile->decoded.form.batch_count; i-- > 0;) {
        const ul_batch *batch = &tile->decoded.form.batches[i];
        if (layer->filtered && batch->name != layer->vector_layer)
            continue;
        if (points) {
            add_shape(canvas, layer, stroke, batch, UL_POINTS);
        } else {
            add_shape(canvas, layer, stroke, batch, UL_LINES);
            add_shape(canvas, layer, stroke, batch, UL_OUTLINES);
            add_shape(canvas, layer, stroke, batch, UL_FILLS);
        }
    }
}

void ul_add_tile_strokes(ul_canvas *canvas, const ul_plan *plan, const ul_layer_stack *stack,
                         const ul_camera *camera)
{
    for (size_t first = 0, end = 0; first < plan->count; first = end) {
        const uint32_t index = plan->cells[first].layer;
        /* Points reach into other cells, so all of them come before any other shape. */
        for (; end < plan->count && plan->cells[end].layer == index; end++)
            add_cell(canvas, &plan->cells[end], stack->layers[index], camera, true);
        for (size_t i = first; i < end; i++)
            add_cell(canvas, &plan->cells[i], stack->layers[index], camera, false);
    }
}
