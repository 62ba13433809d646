/* One frame: every update, then every draw, in one submission. */
#include <SDL3/SDL_stdinc.h>

#include "common/clock.h"
#include "engine/state.h"
#include "engine/window.h"

static const double longest_step = 0.1;

/* The stable webgpu.h adds a message. */
static void on_frame_done(WGPUQueueWorkDoneStatus status,
#ifdef WGPU_PASS_TIMESTAMP_WRITES_INIT
                          __attribute__((unused)) WGPUStringView message,
#endif
                          void *userdata, void *unused)
{
    (void)status, (void)unused;
    unlost_engine *engine = userdata;
    engine->frames_in_flight--;
    ul_engine_drop(engine);
}

static double advance_clock(unlost_engine *engine)
{
    const uint64_t now = ul_now();
    const double passed = engine->last_frame_ns ? (double)(now - engine->last_frame_ns) / 1e9 : 0;
    const double step = engine->fixed_step > 0 ? engine->fixed_step : SDL_min(passed, longest_step);
    engine->last_frame_ns = now;
    engine->time += step;
    engine->frames++;
    return step;
}

static void call_context(unlost_context *context,
                         void (*function)(const unlost_frame *frame, void *userdata),
                         unlost_frame frame)
{
    const unlost_context_desc *desc = &context->desc;
    if (!context->registered || !function)
        return;
    if (desc->surface) {
        frame.format = desc->surface->info.format;
        frame.width = desc->surface->info.width;
        frame.height = desc->surface->info.height;
    }
    if (context->width != frame.width || context->height != frame.height) {
        context->width = frame.width;
        context->height = frame.height;
        if (desc->resize)
            desc->resize(frame.width, frame.height, desc->userdata);
    }
    if (context->registered)
        function(&frame, desc->userdata);
}

static void draw_contexts(const unlost_surface *surface, const unlost_frame *frame)
{
    unlost_context *context;
    TAILQ_FOREACH (context, &frame->engine->contexts, link) {
        if (context->desc.surface == surface)
            call_context(context, context->desc.draw, *frame);
    }
}

static void draw_surface(unlost_surface *surface, unlost_frame frame)
{
    frame.target = wgpuTextureCreateView(surface->texture, NULL);
    const WGPURenderPassColorAttachment cleared = {.view = frame.target,
                                                   .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                   .loadOp = WGPULoadOp_Clear,
                                                   .storeOp = WGPUStoreOp_Store,
                                                   .clearValue = surface->desc.clear};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        frame.encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &cleared});
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    draw_contexts(surface, &frame);
    wgpuTextureViewRelease(frame.target);
}

static void record_and_submit(unlost_engine *engine, const ul_frame_plan *plan)
{
    const uint64_t epoch = engine->epoch;
    const double step = plan->update ? advance_clock(engine) : 0;
    const unlost_frame frame = {
        .engine = engine,
        .encoder = wgpuDeviceCreateCommandEncoder(engine->device, NULL),
        .index = engine->frames,
        .time = engine->time,
        .step = step,
    };
    if (plan->update) {
        unlost_context *context;
        TAILQ_FOREACH (context, &engine->contexts, link)
            call_context(context, context->desc.update, frame);
    }
    draw_contexts(NULL, &frame);
    unlost_surface *surface;
    TAILQ_FOREACH (surface, &engine->surfaces, link) {
        if (surface->texture) {
            draw_surface(surface, frame);
            surface->epoch = epoch;
        }
    }
    if (plan->epilogue)
        plan->epilogue(frame.encoder, plan->userdata);

    ul_submit_labelled(engine, frame.encoder, "frame");
    engine->frames_in_flight++;
    wgpuQueueOnSubmittedWorkDone(engine->queue, (WGPUQueueWorkDoneCallbackInfo){
                                                    .mode = WGPUCallbackMode_AllowSpontaneous,
                                                    .callback = on_frame_done,
                                                    .userdata1 = ul_engine_hold(engine),
                                                });
}

bool ul_frame_run(unlost_engine *engine, const ul_frame_plan *plan)
{
    ul_callbacks_enter(engine);
    engine->redraw = false;
    unlost_surface *surface;
    TAILQ_FOREACH (surface, &engine->surfaces, link) {
        if (surface->window)
            ul_window_begin_frame(surface);
    }
    const bool here = ul_device_is_here(engine);
    if (here) {
        if (plan->update)
            engine->frame_requested = false;
        record_and_submit(engine, plan);
    }
    TAILQ_FOREACH (surface, &engine->surfaces, link) {
        if (surface->window)
            ul_window_end_frame(surface, here);
    }
    if (here && ul_device_is_here(engine))
        ul_recovery_note_frame(engine);
    ul_callbacks_leave(engine);
    return here;
}
