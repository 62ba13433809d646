/* The context that draws a stack of layers, on a surface or into a target. */
#include <math.h>
#include <stdlib.h>

#include "sprite/layer.h"

struct unlost_sprite_renderer {
    unlost_context *context;
    ul_stack stack;
    unlost_sprite_clock clock;
    WGPUColor clear; /* As the target takes it. */
    bool accumulate;
    bool updated; /* Since it last drew. */
};

static void update(const unlost_frame *frame, void *userdata)
{
    unlost_sprite_renderer *renderer = userdata;
    unlost_sprite_clock *clock = &renderer->clock;
    if (!clock->paused)
        clock->time += frame->step * (clock->speed != 0 ? clock->speed : 1);
    renderer->updated = true;
}

static void draw(const unlost_frame *frame, void *userdata)
{
    unlost_sprite_renderer *renderer = userdata;
    if (renderer->accumulate && !renderer->updated)
        return;
    renderer->updated = false;

    WGPURenderPassColorAttachment color = {.view = frame->target,
                                           .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                           .loadOp = WGPULoadOp_Load,
                                           .storeOp = WGPUStoreOp_Store,
                                           .clearValue = renderer->clear};
    uint32_t width = frame->width, height = frame->height;
    if (renderer->stack.target) {
        const unlost_texture_info target = unlost_texture_get_info(renderer->stack.target);
        color.view = target.view;
        color.loadOp = renderer->accumulate ? WGPULoadOp_Load : WGPULoadOp_Clear;
        width = target.width;
        height = target.height;
    }
    const WGPURenderPassDescriptor desc = {
        .label = UNLOST_STRING("sprites"), .colorAttachmentCount = 1, .colorAttachments = &color};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(frame->encoder, &desc);
    ul_stack_draw(&renderer->stack, pass, width, height, renderer->clock.time);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

static double clear_channel(double encoded, double alpha, WGPUTextureFormat format)
{
    if (!ul_is_linear(format))
        return alpha * encoded;
    return alpha * (encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4));
}

static void aim(unlost_sprite_renderer *renderer, const unlost_sprite_renderer_desc *desc)
{
    ul_stack *stack = &renderer->stack;
    if (desc->surface) {
        const unlost_surface_info surface = unlost_surface_get_info(desc->surface);
        stack->engine = surface.engine;
        stack->format = surface.format;
        return;
    }
    const unlost_texture_info target = unlost_texture_get_info(desc->target);
    stack->engine = target.engine;
    stack->format = target.format;
    stack->target = unlost_texture_acquire(desc->target);
    const WGPUColor clear = desc->clear;
    renderer->clear = (WGPUColor){clear_channel(clear.r, clear.a, target.format),
                                  clear_channel(clear.g, clear.a, target.format),
                                  clear_channel(clear.b, clear.a, target.format), clear.a};
    renderer->accumulate = desc->accumulate;
}

unlost_sprite_renderer *unlost_sprite_renderer_create(const unlost_sprite_renderer_desc *desc,
                                                      unlost_error *error)
{
    if (!desc || !desc->surface == !desc->target) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                    "a sprite renderer needs either a surface or a target");
        return NULL;
    }
    if (desc->target && !unlost_texture_get_info(desc->target).target) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                    "the target must come from unlost_texture_create_target");
        return NULL;
    }
    unlost_sprite_renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a sprite renderer");
        return NULL;
    }
    ul_stack *stack = &renderer->stack;
    TAILQ_INIT(&stack->layers);
    aim(renderer, desc);
    const unlost_context_desc context = {.kind = UNLOST_KIND_SPRITE,
                                         .surface = desc->surface,
                                         .order = desc->order,
                                         .update = update,
                                         .draw = draw,
                                         .userdata = renderer};
    if ((stack->plain_shader = ul_plain_shader(stack->engine, error)) &&
        (renderer->context = unlost_context_create(stack->engine, &context, error)))
        return renderer;
    unlost_sprite_renderer_destroy(renderer);
    return NULL;
}

void unlost_sprite_renderer_destroy(unlost_sprite_renderer *renderer)
{
    if (!renderer)
        return;
    unlost_context_destroy(renderer->context);
    ul_stack_clear(&renderer->stack);
    unlost_sprite_shader_release(renderer->stack.plain_shader);
    unlost_texture_release(renderer->stack.target);
    free(renderer);
}

unlost_context *unlost_sprite_renderer_context(const unlost_sprite_renderer *renderer)
{
    return renderer->context;
}

unlost_sprite_clock unlost_sprite_renderer_get_clock(const unlost_sprite_renderer *renderer)
{
    return renderer->clock;
}

unlost_status unlost_sprite_renderer_set_clock(unlost_sprite_renderer *renderer,
                                               unlost_sprite_clock clock, unlost_error *error)
{
    if (!isfinite(clock.time) || !isfinite(clock.speed))
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "time is %g and speed is %g, but both must be finite", clock.time,
                           clock.speed);
    renderer->clock = clock;
    return UNLOST_OK;
}

unlost_sprite_layer *unlost_sprite_layer_create(unlost_sprite_renderer *renderer,
                                                const unlost_sprite_layer_desc *desc,
                                                unlost_error *error)
{
    if (renderer && desc && desc->atlas)
        return ul_stack_add(&renderer->stack, desc, error);
    unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                "a sprite layer needs a renderer and an atlas");
    return NULL;
}
