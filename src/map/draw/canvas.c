#include "map/draw/canvas.h"

#include "map/draw/layer.h"
#include "map/support/fail.h"

enum {
    UNIFORM_STRIDE = 256 /* The largest alignment that a device may ask for. */
};

typedef union slot {
    ul_stroke_uniforms uniforms;
    uint8_t padding[UNIFORM_STRIDE];
} slot;

static const unlost_retention_desc transient = {.retention = UNLOST_RETAIN_TRANSIENT};

static WGPUTexture create_target(ul_canvas *canvas, WGPUTextureFormat format, uint32_t samples,
                                 unlost_error *error)
{
    const WGPUTextureUsage reads = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc;
    const WGPUTextureDescriptor desc = {.label = UNLOST_STRING("map picture"),
                                        .usage = WGPUTextureUsage_RenderAttachment |
                                                 (samples == 1 ? reads : 0),
                                        .dimension = WGPUTextureDimension_2D,
                                        .size = {canvas->width, canvas->height, 1},
                                        .format = format,
                                        .mipLevelCount = 1,
                                        .sampleCount = samples};
    return unlost_kind_create_texture(canvas->engine, UNLOST_KIND_MAP, &desc, &transient, error);
}

static void release_uniforms(ul_canvas *canvas)
{
    if (canvas->uniform_group)
        wgpuBindGroupRelease(canvas->uniform_group);
    unlost_kind_release_buffer(canvas->engine, canvas->uniforms);
    canvas->uniform_group = NULL;
    canvas->uniforms = NULL;
}

void ul_canvas_release_targets(ul_canvas *canvas)
{
    release_uniforms(canvas);
    ul_gpu_tile_release(&canvas->picture, canvas->engine);
    unlost_kind_release_texture(canvas->engine, canvas->samples);
    unlost_kind_release_texture(canvas->engine, canvas->depth);
    canvas->samples = canvas->depth = NULL;
    canvas->painted = false;
}

void ul_canvas_close(ul_canvas *canvas)
{
    ul_canvas_release_targets(canvas);
    ul_pipelines_release(&canvas->pipelines);
    ul_array_free(&canvas->strokes);
}

bool ul_canvas_begin(ul_canvas *canvas, uint32_t width, uint32_t height, unlost_error *error)
{
    if (!canvas->picture.group || width != canvas->width || height != canvas->height) {
        ul_canvas_release_targets(canvas);
        canvas->width = width;
        canvas->height = height;
        canvas->samples = create_target(canvas, UL_PICTURE_FORMAT, UL_PICTURE_SAMPLES, error);
        canvas->depth = create_target(canvas, UL_DEPTH_FORMAT, UL_PICTURE_SAMPLES, error);
        canvas->picture.texture = create_target(canvas, UL_PICTURE_FORMAT, 1, error);
        if (!canvas->samples || !canvas->depth || !canvas->picture.texture)
            return false;
        canvas->picture.group = ul_bind_texture(canvas->engine, canvas->pipelines.image_layout,
                                                canvas->picture.texture);
    }
    canvas->strokes.count = 0;
    canvas->out_of_memory = canvas->painted = false;
    const ul_rect all = {0, 0, width, height};
    ul_canvas_add(canvas, (ul_stroke){.brush = UL_BRUSH_PRESENT,
                                      .tile = &canvas->picture,
                                      .place = all,
                                      .clip = all,
                                      .color = {1, 1, 1, 1}});
    return true;
}

void ul_canvas_add(ul_canvas *canvas, ul_stroke stroke)
{
    stroke.clip = ul_rect_intersect(stroke.clip, (ul_rect){0, 0, canvas->width, canvas->height});
    if (ul_rect_is_empty(stroke.clip))
        return;
    ul_stroke *room = ul_array_push(&canvas->strokes, sizeof stroke);
    canvas->out_of_memory |= !room;
    if (room)
        *room = stroke;
}

/* Relative to the clip, so that floats suffice for a tile far larger than the surface. */
static ul_stroke_uniforms uniforms_of(const ul_canvas *canvas, const ul_stroke *stroke)
{
    const ul_rect place = stroke->place, clip = stroke->clip;
    const double width = place.right - place.left, height = place.bottom - place.top;
    const WGPUColor color = stroke->color;
    return (ul_stroke_uniforms){
        .clip = {(float)clip.left, (float)clip.top, (float)clip.right, (float)clip.bottom},
        .color = {(float)(color.r * color.a), (float)(color.g * color.a),
                  (float)(color.b * color.a), (float)color.a},
        .origin = {(float)((clip.left - place.left) / width),
                   (float)((clip.top - place.top) / height)},
        .scale = {(float)width, (float)height},
        .viewport = {(float)canvas->width, (float)canvas->height},
        .radius = stroke->radius,
        .depth = (float)((2 * (UL_MAX_MAP_LAYERS - stroke->layer)) + stroke->is_terrain) /
                 (2 * (UL_MAX_MAP_LAYERS + 1))};
}

static bool reserve_uniforms(ul_canvas *canvas, unlost_error *error)
{
    if (canvas->uniforms &&
        wgpuBufferGetSize(canvas->uniforms) >= canvas->strokes.count * sizeof(slot))
        return true;
    release_uniforms(canvas);
    const WGPUBufferDescriptor desc = {.label = UNLOST_STRING("map strokes"),
                                       .usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                                       .size = canvas->strokes.capacity * sizeof(slot)};
    canvas->uniforms =
        unlost_kind_create_buffer(canvas->engine, UNLOST_KIND_MAP, &desc, &transient, error);
    if (!canvas->uniforms)
        return false;
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = canvas->uniforms, .size = sizeof(ul_stroke_uniforms)},
        {.binding = 1, .sampler = canvas->pipelines.sampler}};
    canvas->uniform_group = wgpuDeviceCreateBindGroup(
        unlost_engine_device(canvas->engine),
        &(WGPUBindGroupDescriptor){
            .layout = canvas->pipelines.stroke_layout, .entryCount = 2, .entries = entries});
    return true;
}

static bool write_uniforms(ul_canvas *canvas, unlost_error *error)
{
    if (!reserve_uniforms(canvas, error))
        return false;
    slot *slots = canvas->out_of_memory ? NULL : calloc(canvas->strokes.count, sizeof *slots);
    if (!slots) {
        ul_map_no_memory(error);
        return false;
    }
    for (size_t i = 0; i < canvas->strokes.count; i++)
        slots[i].uniforms = uniforms_of(canvas, &UL_ARRAY_AT(ul_stroke, &canvas->strokes, i));
    wgpuQueueWriteBuffer(unlost_engine_queue(canvas->engine), canvas->uniforms, 0, slots,
                         canvas->strokes.count * sizeof *slots);
    free(slots);
    return true;
}

static void draw(const ul_canvas *canvas, WGPURenderPassEncoder pass, size_t index)
{
    const ul_stroke *stroke = &UL_ARRAY_AT(ul_stroke, &canvas->strokes, index);
    const uint32_t offset = (uint32_t)(index * sizeof(slot));
    if (index == 0 || stroke->brush != stroke[-1].brush)
        wgpuRenderPassEncoderSetPipeline(pass, canvas->pipelines.brushes[stroke->brush]);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, canvas->uniform_group, 1, &offset);
    const ul_rect clip = stroke->brush == UL_BRUSH_POINT
                             ? (ul_rect){0, 0, canvas->width, canvas->height}
                             : stroke->clip;
    wgpuRenderPassEncoderSetScissorRect(pass, (uint32_t)clip.left, (uint32_t)clip.top,
                                        (uint32_t)(clip.right - clip.left),
                                        (uint32_t)(clip.bottom - clip.top));
    if (stroke->tile->group)
        wgpuRenderPassEncoderSetBindGroup(pass, 1, stroke->tile->group, 0, NULL);
    if (stroke->range.count == 0) {
        wgpuRenderPassEncoderDraw(pass, 4, 1, 0, 0);
        return;
    }
    const ul_range range = stroke->range;
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, stroke->tile->vertices,
                                         range.first * sizeof(ul_vertex),
                                         range.count * sizeof(ul_vertex));
    if (stroke->brush == UL_BRUSH_FILL || stroke->brush == UL_BRUSH_SHADE)
        wgpuRenderPassEncoderDraw(pass, range.count, 1, 0, 0);
    else
        wgpuRenderPassEncoderDraw(pass, 4, range.count / 2, 0, 0);
}

static void run_pass(const ul_canvas *canvas, WGPUCommandEncoder encoder,
                     WGPURenderPassColorAttachment color,
                     const WGPURenderPassDepthStencilAttachment *depth, size_t first, size_t end)
{
    color.depthSlice = WGPU_DEPTH_SLICE_UNDEFINED;
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){.label = UNLOST_STRING("map"),
                                             .colorAttachmentCount = 1,
                                             .colorAttachments = &color,
                                             .depthStencilAttachment = depth});
    for (size_t i = first; i < end; i++)
        draw(canvas, pass, i);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

void ul_canvas_paint(ul_canvas *canvas, WGPUCommandEncoder encoder, unlost_error *error)
{
    if (!write_uniforms(canvas, error))
        return;
    const WGPURenderPassColorAttachment color = {
        .view = wgpuTextureCreateView(canvas->samples, NULL),
        .resolveTarget = wgpuTextureCreateView(canvas->picture.texture, NULL),
        .loadOp = WGPULoadOp_Clear,
        .storeOp = WGPUStoreOp_Discard};
    const WGPURenderPassDepthStencilAttachment depth = {
        .view = wgpuTextureCreateView(canvas->depth, NULL),
        .depthLoadOp = WGPULoadOp_Clear,
        .depthStoreOp = WGPUStoreOp_Discard,
        .depthClearValue = 1};
    run_pass(canvas, encoder, color, &depth, 1, canvas->strokes.count);
    wgpuTextureViewRelease(depth.view);
    wgpuTextureViewRelease(color.resolveTarget);
    wgpuTextureViewRelease(color.view);
    canvas->painted = true;
}

void ul_canvas_present(const ul_canvas *canvas, const unlost_frame *frame)
{
    const WGPURenderPassColorAttachment color = {
        .view = frame->target, .loadOp = WGPULoadOp_Load, .storeOp = WGPUStoreOp_Store};
    if (canvas->painted)
        run_pass(canvas, frame->encoder, color, NULL, 0, 1);
}
