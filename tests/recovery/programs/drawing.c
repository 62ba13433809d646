#include "programs/brush.h"
#include "programs/program.h"

typedef struct state {
    WGPURenderPipeline pipeline;
    WGPUTexture target;
    WGPUTextureView view;
} state;

static void start(job *self)
{
    state *s = self->state;
    s->pipeline = brush_pipeline(self->gpu, 1);
    s->target = test_texture(self->gpu, BRUSH_FORMAT,
                             WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                             self->side, self->side, 1);
    s->view = wgpuTextureCreateView(s->target, NULL);
}

static void step(job *self)
{
    const state *s = self->state;
    stroke next = {
        .pipeline = s->pipeline, .target = s->view, .clear = true, .number = self->steps};
    brush_submit(self->gpu, next);
    next.clear = false; /* An overlay, which builds on this frame alone. */
    next.number += 7;
    brush_submit(self->gpu, next);
}

static void finish(job *self)
{
    const state *s = self->state;
    job_record_texture(self, s->target);
    wgpuTextureViewRelease(s->view);
    wgpuTextureRelease(s->target);
    wgpuRenderPipelineRelease(s->pipeline);
}

const program drawing = {"drawing", sizeof(state), false, start, step, finish};
