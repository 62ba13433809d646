#include "programs/brush.h"
#include "programs/program.h"

enum {
    SAMPLES = 4
};

typedef struct state {
    WGPURenderPipeline pipeline;
    WGPUTextureView canvas, depth;
} state;

/* The view alone keeps its texture alive. */
static WGPUTextureView attachment(job *self, WGPUTextureFormat format)
{
    WGPUTexture texture = test_texture(self->gpu, format, WGPUTextureUsage_RenderAttachment,
                                       self->side, self->side, SAMPLES);
    WGPUTextureView view = wgpuTextureCreateView(texture, NULL);
    wgpuTextureRelease(texture);
    return view;
}

static void start(job *self)
{
    state *s = self->state;
    s->pipeline = brush_pipeline(self->gpu, SAMPLES);
    s->canvas = attachment(self, BRUSH_FORMAT);
    s->depth = attachment(self, BRUSH_DEPTH_FORMAT);
}

static void paint(job *self, WGPUTextureView resolve)
{
    const state *s = self->state;
    brush_submit(self->gpu, (stroke){s->pipeline, s->canvas, s->depth, resolve, self->steps == 0,
                                     self->steps});
}

static void step(job *self)
{
    paint(self, NULL);
}

static void finish(job *self)
{
    const state *s = self->state;
    WGPUTexture picture = test_texture(self->gpu, BRUSH_FORMAT,
                                       WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                                       self->side, self->side, 1);
    WGPUTextureView view = wgpuTextureCreateView(picture, NULL);
    paint(self, view);
    job_record_texture(self, picture);
    wgpuTextureViewRelease(view);
    wgpuTextureRelease(picture);
    wgpuTextureViewRelease(s->depth);
    wgpuTextureViewRelease(s->canvas);
    wgpuRenderPipelineRelease(s->pipeline);
}

const program painting = {"painting", sizeof(state), false, start, step, finish};
