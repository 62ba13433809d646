/* The context that draws texts, and its layers: a uniform buffer and a render bundle each. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "text/pipeline.h"
#include "text/text.h"

struct unlost_text_layer {
    TAILQ_ENTRY(unlost_text_layer) link;
    unlost_text_renderer *renderer;
    uint64_t serial;
    unlost_text *text;
    unlost_text_style style;
    WGPUBuffer uniforms;
    ul_text_uniforms written;
    WGPURenderBundle bundle;
    /* What the bundle was recorded for. Buffers only grow, so their sizes tell them apart. */
    struct recorded {
        uint64_t atlas_size, instances_size, instance_count, curve_bytes;
    } recorded;
};

struct unlost_text_renderer {
    unlost_engine *engine;
    unlost_context *context;
    WGPUTextureFormat format;
    WGPUBindGroupLayout group_layout;
    WGPURenderPipeline pipeline;
    TAILQ_HEAD(layer_list, unlost_text_layer) layers; /* Bottom first. */
    uint64_t layers_made;
};

static void write_uniforms(unlost_text_layer *layer, const unlost_frame *frame)
{
    const unlost_text_style *style = &layer->style;
    const float scale = style->scale != 0 ? style->scale : 1;
    const float cosine = scale * cosf(style->rotation), sine = scale * sinf(style->rotation);
    const float left = style->anchor_x * layer->text->metrics.width;
    const float top = style->anchor_y * layer->text->metrics.height;
    const uint32_t color = style->color ? style->color : 0xffffffff;
    const float alpha = (float)(color & 0xff) / 255 * fminf(1 - style->transparency, 1);
    ul_text_uniforms now = {
        .color[3] = alpha,
        .origin = {style->x - cosine * left + sine * top, style->y - sine * left - cosine * top},
        .x_axis = {cosine, sine},
        .surface_size = {(float)frame->width, (float)frame->height},
        .exponent = style->gamma > 0 ? 1 / style->gamma : 1,
    };
    for (int i = 0; i < 3; i++)
        now.color[i] = (float)(color >> (24 - 8 * i) & 0xff) / 255 * alpha;
    if (memcmp((const char *)&now, (const char *)&layer->written, sizeof now) == 0)
        return;
    wgpuQueueWriteBuffer(unlost_engine_queue(frame->engine), layer->uniforms, 0, &now, sizeof now);
    layer->written = now;
}

static void record(unlost_text_layer *layer)
{
    const unlost_text_renderer *renderer = layer->renderer;
    const unlost_text *text = layer->text;
    const struct recorded now = {wgpuBufferGetSize(text->atlas->buffer),
                                 wgpuBufferGetSize(text->instances), text->instance_count,
                                 text->curve_bytes};
    if (memcmp(&now, &layer->recorded, sizeof now) == 0)
        return;

    WGPUDevice device = unlost_engine_device(renderer->engine);
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = layer->uniforms, .size = sizeof(ul_text_uniforms)},
        {.binding = 1, .buffer = text->atlas->buffer, .size = now.curve_bytes},
    };
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){
                    .layout = renderer->group_layout, .entryCount = 2, .entries = entries});
    WGPURenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(
        device, &(WGPURenderBundleEncoderDescriptor){
                    .colorFormatCount = 1, .colorFormats = &renderer->format, .sampleCount = 1});
    wgpuRenderBundleEncoderSetPipeline(encoder, renderer->pipeline);
    wgpuRenderBundleEncoderSetBindGroup(encoder, 0, group, 0, NULL);
    wgpuRenderBundleEncoderSetVertexBuffer(encoder, 0, text->instances, 0, now.instances_size);
    wgpuRenderBundleEncoderDraw(encoder, 4, text->instance_count, 0, 0);
    if (layer->bundle)
        wgpuRenderBundleRelease(layer->bundle);
    layer->bundle = wgpuRenderBundleEncoderFinish(encoder, NULL);
    layer->recorded = now;
    wgpuRenderBundleEncoderRelease(encoder);
    wgpuBindGroupRelease(group);
}

static void draw(const unlost_frame *frame, void *userdata)
{
    unlost_text_renderer *renderer = userdata;
    const WGPURenderPassColorAttachment surface = {.view = frame->target,
                                                   .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                   .loadOp = WGPULoadOp_Load,
                                                   .storeOp = WGPUStoreOp_Store};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        frame->encoder, &(WGPURenderPassDescriptor){.label = UNLOST_STRING("text"),
                                                    .colorAttachmentCount = 1,
                                                    .colorAttachments = &surface});
    for (unlost_text_layer *layer = TAILQ_FIRST(&renderer->layers); layer;
         layer = TAILQ_NEXT(layer, link)) {
        if (layer->style.hidden || layer->style.transparency >= 1 || !layer->text->instance_count)
            continue;
        write_uniforms(layer, frame);
        record(layer);
        wgpuRenderPassEncoderExecuteBundles(pass, 1, &layer->bundle);
    }
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

unlost_text_renderer *unlost_text_renderer_create(const unlost_text_renderer_desc *desc,
                                                  unlost_error *error)
{
    if (!desc || !desc->surface) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a text renderer needs a surface");
        return NULL;
    }
    unlost_text_renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a text renderer");
        return NULL;
    }
    const unlost_surface_info surface = unlost_surface_get_info(desc->surface);
    renderer->engine = surface.engine;
    renderer->format = surface.format;
    TAILQ_INIT(&renderer->layers);
    renderer->pipeline =
        ul_text_pipeline(surface.engine, surface.format, &renderer->group_layout, error);
    const unlost_context_desc context = {.kind = UNLOST_KIND_TEXT,
                                         .surface = desc->surface,
                                         .order = desc->order,
                                         .draw = draw,
                                         .userdata = renderer};
    if (renderer->pipeline)
        renderer->context = unlost_context_create(surface.engine, &context, error);
    if (renderer->context)
        return renderer;
    unlost_text_renderer_destroy(renderer);
    return NULL;
}

static void free_layer(unlost_text_layer *layer)
{
    if (layer->bundle)
        wgpuRenderBundleRelease(layer->bundle);
    unlost_kind_release_buffer(layer->renderer->engine, layer->uniforms);
    unlost_text_release(layer->text);
    free(layer);
}

void unlost_text_renderer_destroy(unlost_text_renderer *renderer)
{
    if (!renderer)
        return;
    unlost_context_destroy(renderer->context);
    for (unlost_text_layer *layer = TAILQ_FIRST(&renderer->layers), *next; layer; layer = next) {
        next = TAILQ_NEXT(layer, link);
        free_layer(layer);
    }
    if (renderer->pipeline) {
        wgpuRenderPipelineRelease(renderer->pipeline);
        wgpuBindGroupLayoutRelease(renderer->group_layout);
    }
    free(renderer);
}

unlost_context *unlost_text_renderer_context(const unlost_text_renderer *renderer)
{
    return renderer->context;
}

static unlost_status check_style(const unlost_text_style *style, unlost_error *error)
{
    const struct {
        const char *name;
        float value;
    } numbers[] = {{"x", style->x},
                   {"y", style->y},
                   {"anchor_x", style->anchor_x},
                   {"anchor_y", style->anchor_y},
                   {"scale", style->scale},
                   {"rotation", style->rotation},
                   {"transparency", style->transparency},
                   {"gamma", style->gamma}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (!isfinite(numbers[i].value))
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "%s is %g, but must be finite",
                               numbers[i].name, numbers[i].value);
    if (style->gamma < 0)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "gamma is %g, but must be positive", style->gamma);
    return UNLOST_OK;
}

static void link_in_order(unlost_text_layer *layer)
{
    struct layer_list *layers = &layer->renderer->layers;
    unlost_text_layer *below = TAILQ_LAST(layers, layer_list);
    while (below &&
           (below->style.order != layer->style.order ? below->style.order > layer->style.order
                                                     : below->serial > layer->serial))
        below = TAILQ_PREV(below, layer_list, link);
    if (below)
        TAILQ_INSERT_AFTER(layers, below, layer, link);
    else
        TAILQ_INSERT_HEAD(layers, layer, link);
}

unlost_text_layer *unlost_text_layer_create(unlost_text_renderer *renderer, unlost_text *text,
                                            const unlost_text_style *style, unlost_error *error)
{
    if (!renderer || !text || text->atlas->engine != renderer->engine) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                    "a text layer needs a renderer and a text of the same engine");
        return NULL;
    }
    if (style && check_style(style, error) != UNLOST_OK)
        return NULL;
    unlost_text_layer *layer = calloc(1, sizeof *layer);
    if (!layer) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a text layer");
        return NULL;
    }
    const WGPUBufferDescriptor uniforms = {.label = UNLOST_STRING("text layer"),
                                           .usage =
                                               WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                                           .size = sizeof(ul_text_uniforms)};
    layer->uniforms =
        unlost_kind_create_buffer(renderer->engine, UNLOST_KIND_TEXT, &uniforms, NULL, error);
    if (!layer->uniforms) {
        free(layer);
        return NULL;
    }
    layer->renderer = renderer;
    layer->serial = renderer->layers_made++;
    layer->text = text;
    text->references++;
    if (style)
        layer->style = *style;
    link_in_order(layer);
    return layer;
}

void unlost_text_layer_destroy(unlost_text_layer *layer)
{
    if (!layer)
        return;
    TAILQ_REMOVE(&layer->renderer->layers, layer, link);
    free_layer(layer);
}

unlost_text_style unlost_text_layer_get_style(const unlost_text_layer *layer)
{
    return layer->style;
}

unlost_status unlost_text_layer_set_style(unlost_text_layer *layer, const unlost_text_style *style,
                                          unlost_error *error)
{
    const unlost_text_style wanted = style ? *style : (unlost_text_style){0};
    const unlost_status status = check_style(&wanted, error);
    if (status != UNLOST_OK)
        return status;
    const bool moves = wanted.order != layer->style.order;
    layer->style = wanted;
    if (moves) {
        TAILQ_REMOVE(&layer->renderer->layers, layer, link);
        link_in_order(layer);
    }
    return UNLOST_OK;
}
