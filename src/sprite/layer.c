#include "sprite/layer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct unlost_sprite_layer {
    TAILQ_ENTRY(unlost_sprite_layer) link;
    ul_stack *stack;
    uint64_t serial;
    unlost_sprite_style style;
    unlost_sprite_shader *shader;
    unlost_texture *textures[UL_SPRITE_TEXTURES];
    unlost_texture_watch *watches[UL_SPRITE_TEXTURES];
    WGPUBuffer uniforms;
    ul_sprite_uniforms written;
    WGPUBindGroup group; /* Both are made when they are first drawn with. */
    WGPURenderBundle bundle;
    /* What the bundle was recorded for. A new capacity means a new buffer. */
    struct recorded {
        size_t capacity, count, blend;
    } recorded;
    ul_batch batch;
};

bool ul_is_linear(WGPUTextureFormat format)
{
    return format == WGPUTextureFormat_RGBA8UnormSrgb || format == WGPUTextureFormat_BGRA8UnormSrgb;
}

static void write_uniforms(unlost_sprite_layer *layer, uint32_t width, uint32_t height, double time)
{
    const ul_stack *stack = layer->stack;
    const unlost_sprite_style *style = &layer->style;
    const unlost_texture_info atlas = unlost_texture_get_info(layer->textures[0]);
    const float scale_x = style->scale_x != 0 ? style->scale_x : 1;
    const float scale_y = style->scale_y != 0 ? style->scale_y : 1;
    const float cosine = cosf(style->rotation), sine = sinf(style->rotation);
    ul_sprite_uniforms now = {
        .axes = {cosine * scale_x, sine * scale_x, -sine * scale_y, cosine * scale_y},
        .origin = {style->x, style->y},
        .target_size = {(float)width, (float)height},
        .atlas_scale = {(float)wgpuTextureGetWidth(atlas.texture) / (float)atlas.width,
                        (float)wgpuTextureGetHeight(atlas.texture) / (float)atlas.height},
        .time = layer->shader == stack->plain_shader ? 0 : (float)time,
        .opacity = fminf(1 - style->transparency, 1),
        .flags = (atlas.target ? UL_ATLAS_PREMULTIPLIED : 0) |
                 (ul_is_linear(atlas.format) ? UL_ATLAS_LINEAR : 0) |
                 (ul_is_linear(stack->format) ? UL_TARGET_LINEAR : 0),
    };
    memcpy(now.params, style->params, sizeof now.params);
    if (memcmp((const char *)&now, (const char *)&layer->written, sizeof now) == 0)
        return;
    wgpuQueueWriteBuffer(unlost_engine_queue(stack->engine), layer->uniforms, 0, &now, sizeof now);
    layer->written = now;
}

static void bind(unlost_sprite_layer *layer)
{
    WGPUBindGroupEntry entries[UL_SPRITE_BINDINGS] = {
        {.buffer = layer->uniforms, .size = sizeof(ul_sprite_uniforms)}};
    for (uint32_t i = 1; i < UL_SPRITE_BINDINGS; i += 2) {
        const unlost_texture_info texture = unlost_texture_get_info(layer->textures[i / 2]);
        entries[i] = (WGPUBindGroupEntry){.binding = i, .textureView = texture.view};
        entries[i + 1] = (WGPUBindGroupEntry){.binding = i + 1, .sampler = texture.sampler};
    }
    const WGPUBindGroupDescriptor desc = {.layout = layer->shader->group_layout,
                                          .entryCount = UL_SPRITE_BINDINGS,
                                          .entries = entries};
    layer->group = wgpuDeviceCreateBindGroup(unlost_engine_device(layer->stack->engine), &desc);
}

static void unbind(void *userdata)
{
    unlost_sprite_layer *layer = userdata;
    if (layer->bundle)
        wgpuRenderBundleRelease(layer->bundle);
    if (layer->group)
        wgpuBindGroupRelease(layer->group);
    layer->bundle = NULL;
    layer->group = NULL;
}

static void record(unlost_sprite_layer *layer)
{
    const ul_stack *stack = layer->stack;
    const struct recorded now = {layer->batch.capacity, layer->batch.count, layer->style.blend};
    if (layer->bundle && memcmp(&now, &layer->recorded, sizeof now) == 0)
        return;
    if (!layer->group)
        bind(layer);
    const WGPURenderBundleEncoderDescriptor desc = {.label = UNLOST_STRING("sprites"),
                                                    .colorFormatCount = 1,
                                                    .colorFormats = &stack->format,
                                                    .sampleCount = 1};
    WGPURenderBundleEncoder encoder =
        wgpuDeviceCreateRenderBundleEncoder(unlost_engine_device(stack->engine), &desc);
    wgpuRenderBundleEncoderSetPipeline(
        encoder, ul_shader_pipeline(layer->shader, stack->format, layer->style.blend));
    wgpuRenderBundleEncoderSetBindGroup(encoder, 0, layer->group, 0, NULL);
    wgpuRenderBundleEncoderSetVertexBuffer(encoder, 0, layer->batch.buffer, 0,
                                           now.count * sizeof(ul_sprite_instance));
    wgpuRenderBundleEncoderDraw(encoder, 4, (uint32_t)now.count, 0, 0);
    if (layer->bundle)
        wgpuRenderBundleRelease(layer->bundle);
    layer->bundle = wgpuRenderBundleEncoderFinish(encoder, NULL);
    layer->recorded = now;
    wgpuRenderBundleEncoderRelease(encoder);
}

void ul_stack_draw(ul_stack *stack, WGPURenderPassEncoder pass, uint32_t width, uint32_t height,
                   double time)
{
    for (unlost_sprite_layer *layer = TAILQ_FIRST(&stack->layers); layer;
         layer = TAILQ_NEXT(layer, link)) {
        if (layer->style.hidden || layer->style.transparency >= 1 || !layer->batch.count)
            continue;
        ul_batch_upload(&layer->batch, time);
        write_uniforms(layer, width, height, time);
        record(layer);
        wgpuRenderPassEncoderExecuteBundles(pass, 1, &layer->bundle);
    }
}

static unlost_status check_style(const unlost_sprite_style *style, unlost_error *error)
{
    if ((unsigned)style->blend > UNLOST_BLEND_REPLACE)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "blend is %d, which is unknown",
                           (int)style->blend);
    if (!isfinite((double)style->x + style->y + style->scale_x + style->scale_y + style->rotation +
                  style->transparency))
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the layer's position, scale, rotation or transparency is not finite");
    return UNLOST_OK;
}

static unlost_texture *texture_of(const unlost_sprite_layer_desc *desc, size_t slot)
{
    return slot > 0 && desc->textures[slot - 1] ? desc->textures[slot - 1] : desc->atlas->texture;
}

static unlost_status check_desc(const ul_stack *stack, const unlost_sprite_layer_desc *desc,
                                unlost_error *error)
{
    if (desc->shader && desc->shader->engine != stack->engine)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the layer's shader belongs to another engine");
    for (size_t i = 0; i < UL_SPRITE_TEXTURES; i++) {
        const unlost_texture_info texture = unlost_texture_get_info(texture_of(desc, i));
        const char *role = i ? "a texture of the layer" : "the layer's atlas";
        if (texture.engine != stack->engine)
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "%s belongs to another engine",
                               role);
        if (stack->target && texture.texture == unlost_texture_get_info(stack->target).texture)
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "%s is the target that it is drawn into", role);
    }
    return check_style(&desc->style, error);
}

static bool lies_above(const unlost_sprite_layer *a, const unlost_sprite_layer *b)
{
    return a->style.order != b->style.order ? a->style.order > b->style.order
                                            : a->serial > b->serial;
}

static void link_in_order(unlost_sprite_layer *layer)
{
    struct ul_layers *layers = &layer->stack->layers;
    unlost_sprite_layer *below = TAILQ_LAST(layers, ul_layers);
    while (below && lies_above(below, layer))
        below = TAILQ_PREV(below, ul_layers, link);
    if (below)
        TAILQ_INSERT_AFTER(layers, below, layer, link);
    else
        TAILQ_INSERT_HEAD(layers, layer, link);
}

unlost_sprite_layer *ul_stack_add(ul_stack *stack, const unlost_sprite_layer_desc *desc,
                                  unlost_error *error)
{
    if (check_desc(stack, desc, error) != UNLOST_OK)
        return NULL;
    const WGPUBufferDescriptor buffer = {.label = UNLOST_STRING("sprite layer"),
                                         .usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                                         .size = sizeof(ul_sprite_uniforms)};
    WGPUBuffer uniforms =
        unlost_kind_create_buffer(stack->engine, UNLOST_KIND_SPRITE, &buffer, NULL, error);
    if (!uniforms)
        return NULL;
    unlost_sprite_layer *layer = calloc(1, sizeof *layer);
    if (!layer) {
        unlost_kind_release_buffer(stack->engine, uniforms);
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a sprite layer");
        return NULL;
    }
    layer->stack = stack;
    layer->serial = stack->layers_made++;
    layer->style = desc->style;
    layer->uniforms = uniforms;
    layer->shader = desc->shader ? desc->shader : stack->plain_shader;
    layer->shader->references++;
    layer->batch.engine = stack->engine;
    layer->batch.atlas = desc->atlas;
    desc->atlas->references++;
    for (size_t i = 0; i < UL_SPRITE_TEXTURES; i++)
        layer->textures[i] = unlost_texture_acquire(texture_of(desc, i));
    link_in_order(layer);
    for (size_t i = 0; i < UL_SPRITE_TEXTURES; i++) {
        layer->watches[i] = unlost_texture_watch_create(layer->textures[i], unbind, layer, error);
        if (!layer->watches[i]) {
            unlost_sprite_layer_destroy(layer);
            return NULL;
        }
    }
    return layer;
}

static void free_layer(unlost_sprite_layer *layer)
{
    unbind(layer);
    for (size_t i = 0; i < UL_SPRITE_TEXTURES; i++) {
        unlost_texture_watch_destroy(layer->watches[i]);
        unlost_texture_release(layer->textures[i]);
    }
    ul_batch_free(&layer->batch);
    unlost_sprite_atlas_release(layer->batch.atlas);
    unlost_sprite_shader_release(layer->shader);
    unlost_kind_release_buffer(layer->stack->engine, layer->uniforms);
    free(layer);
}

void unlost_sprite_layer_destroy(unlost_sprite_layer *layer)
{
    if (!layer)
        return;
    TAILQ_REMOVE(&layer->stack->layers, layer, link);
    free_layer(layer);
}

void ul_stack_clear(ul_stack *stack)
{
    for (unlost_sprite_layer *layer = TAILQ_FIRST(&stack->layers), *next; layer; layer = next) {
        next = TAILQ_NEXT(layer, link);
        free_layer(layer);
    }
    TAILQ_INIT(&stack->layers);
}

unlost_sprite_style unlost_sprite_layer_get_style(const unlost_sprite_layer *layer)
{
    return layer->style;
}

unlost_status unlost_sprite_layer_set_style(unlost_sprite_layer *layer,
                                            const unlost_sprite_style *style, unlost_error *error)
{
    const int order = layer->style.order;
    const unlost_status status = style ? check_style(style, error) : UNLOST_OK;
    if (status == UNLOST_OK)
        layer->style = style ? *style : (unlost_sprite_style){0};
    if (layer->style.order != order) {
        TAILQ_REMOVE(&layer->stack->layers, layer, link);
        link_in_order(layer);
    }
    return status;
}

unlost_status unlost_sprite_layer_add(unlost_sprite_layer *layer, const unlost_sprite *sprites,
                                      size_t count, unlost_error *error)
{
    return ul_batch_add(&layer->batch, sprites, count, error);
}

unlost_status unlost_sprite_layer_set(unlost_sprite_layer *layer, size_t first,
                                      const unlost_sprite *sprites, size_t count,
                                      unlost_error *error)
{
    return ul_batch_set(&layer->batch, first, sprites, count, error);
}

unlost_status unlost_sprite_layer_remove(unlost_sprite_layer *layer, size_t first, size_t count,
                                         unlost_error *error)
{
    return ul_batch_remove(&layer->batch, first, count, error);
}

const unlost_sprite *unlost_sprite_layer_get(const unlost_sprite_layer *layer, size_t *count)
{
    if (count)
        *count = layer->batch.count;
    return layer->batch.sprites;
}
