/* Within a layer the first stroke on a sample wins, so vector shapes go front to back. Shading
 * comes last, and reaches only the samples that the terrain won. */
#include "map/draw/strokes.h"

#include "map/draw/style.h"

/* A thinner line would hit few samples, and cost as much as any. */
static const float thinnest_radius = 0.05F;

typedef enum part {
    POINTS,
    LINES,
    CASINGS,
    OUTLINES,
    FILLS
} part;

/* One cell of one layer. */
typedef struct painter {
    ul_canvas *canvas;
    const unlost_map_layer *layer;
    const ul_tile_form *form;
    ul_scale scale;
    ul_stroke stroke; /* What all of its strokes have in common. */
} painter;

static void add_stroke(const painter *cell, ul_stroke stroke, WGPUColor color)
{
    stroke.color = color;
    stroke.color.a *= cell->layer->opacity;
    if (stroke.color.a > 0)
        ul_canvas_add(cell->canvas, stroke);
}

static void add_batch(const painter *cell, const ul_batch *batch, part which)
{
    static const ul_shape shapes[] = {UL_POINTS, UL_LINES, UL_LINES, UL_OUTLINES, UL_FILLS};
    ul_stroke stroke = cell->stroke;
    stroke.range = batch->shapes[shapes[which]];
    if (stroke.range.count == 0)
        return;
    const ul_style style = ul_style_of(cell->layer, batch, cell->scale);
    const struct {
        ul_brush brush;
        WGPUColor color;
        float radius;
    } parts[] = {[POINTS] = {UL_BRUSH_POINT, style.point, cell->layer->point_radius},
                 [LINES] = {UL_BRUSH_LINE, style.line, style.line_width / 2},
                 [CASINGS] = {UL_BRUSH_LINE, style.casing, style.casing_width / 2},
                 [OUTLINES] = {UL_BRUSH_LINE, style.outline, style.outline_width / 2},
                 [FILLS] = {style.shades ? UL_BRUSH_SHADE : UL_BRUSH_FILL, style.fill, 0}};
    stroke.brush = parts[which].brush;
    stroke.radius = parts[which].radius;
    stroke.is_terrain = which == FILLS && style.is_terrain;
    if (stroke.brush != UL_BRUSH_LINE || stroke.radius >= thinnest_radius)
        add_stroke(cell, stroke, parts[which].color);
}

/* Adds one part of the roles from `top` down to `bottom`. */
static void add_part(const painter *cell, part which, int top, int bottom)
{
    for (int role = top; role >= bottom; role--) {
        for (uint32_t i = cell->form->batch_count; i-- > 0;) {
            const ul_batch *batch = &cell->form->batches[i];
            if ((int)batch->role == role &&
                (!cell->layer->filtered || batch->name == cell->layer->vector_layer))
                add_batch(cell, batch, which);
        }
    }
}

static void add_areas(const painter *cell, int top, int bottom)
{
    for (int role = top; role >= bottom; role--) {
        add_part(cell, OUTLINES, role, role);
        add_part(cell, FILLS, role, role);
    }
}

static void add_vector_tile(const painter *cell, bool is_lowest)
{
    add_part(cell, LINES, UL_ROLE_LABEL, UL_ROLE_PATH);
    add_part(cell, CASINGS, UL_ROLE_LABEL, UL_ROLE_LAND);
    add_part(cell, LINES, UL_ROLE_PATH - 1, UL_ROLE_LAND);
    add_areas(cell, UL_ROLE_LABEL, UL_ROLE_CONTOUR);
    add_areas(cell, UL_ROLE_RESERVE - 1, UL_ROLE_LAND);
    /* Above another layer, the ground would hide it. */
    if (is_lowest) {
        ul_stroke ground = cell->stroke;
        ground.brush = UL_BRUSH_GROUND;
        ground.is_terrain = true;
        add_stroke(cell, ground, ul_ground_color(cell->layer));
    }
    add_areas(cell, UL_ROLE_SHADOW, UL_ROLE_RESERVE);
}

static void add_cell(ul_canvas *canvas, const ul_plan *plan, const ul_cell *cell,
                     const unlost_map_layer *layer, const ul_camera *camera, bool points)
{
    const ul_tile *tile = cell->tile;
    if (!tile)
        return;
    static const ul_tile_form nothing;
    const ul_rect place = ul_camera_project(camera, ul_rect_of_tile(tile->id, cell->copy));
    const painter self = {
        canvas,
        layer,
        ul_gpu_tile_exists(&tile->gpu) ? &tile->decoded.form : &nothing,
        {camera->zoom, place.right - place.left},
        (ul_stroke){.brush = UL_BRUSH_IMAGE,
                    .tile = &tile->gpu,
                    .place = place,
                    .clip = ul_camera_project(camera, ul_rect_of_tile(cell->id, cell->copy)),
                    .layer = cell->layer}};
    if (points)
        add_part(&self, POINTS, UL_ROLE_LABEL, UL_ROLE_LAND);
    else if (tile->gpu.texture)
        add_stroke(&self, self.stroke, (WGPUColor){1, 1, 1, 1});
    else
        add_vector_tile(&self, cell->layer == UL_ARRAY_AT(ul_cell, &plan->cells, 0).layer);
}

void ul_add_tile_strokes(ul_canvas *canvas, const ul_plan *plan, const ul_layer_stack *stack,
                         const ul_camera *camera)
{
    const ul_cell *cells = plan->cells.items;
    for (size_t first = 0, end = 0; first < plan->cells.count; first = end) {
        const uint32_t index = cells[first].layer;
        /* Points reach into other cells, so all of them come before any other shape. */
        for (; end < plan->cells.count && cells[end].layer == index; end++)
            add_cell(canvas, plan, &cells[end], stack->layers[index], camera, true);
        for (size_t i = first; i < end; i++)
            add_cell(canvas, plan, &cells[i], stack->layers[index], camera, false);
    }
}
