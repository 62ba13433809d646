#include "programs/brush.h"
#include "programs/program.h"
#include "programs/screen.h"

enum {
    FRAMES_TO_SHOW = 200,
    PATIENCE_MS = 20
};

typedef struct state {
    screen screen;
    WGPUTexture canvas; /* Copied into a corner of each frame. */
} state;

static void start(job *self)
{
    state *s = self->state;
    screen_open(&s->screen, self->gpu, self->side);
    s->canvas = test_texture(self->gpu, BRUSH_FORMAT,
                             WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc |
                                 WGPUTextureUsage_CopyDst,
                             self->side, self->side, 1);
}

static void copy(const job *self, WGPUCommandEncoder encoder, WGPUTexture from, WGPUTexture to)
{
    const WGPUTexelCopyTextureInfo source = {.texture = from, .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyTextureInfo target = {.texture = to, .aspect = WGPUTextureAspect_All};
    const WGPUExtent3D size = {self->side, self->side, 1};
    wgpuCommandEncoderCopyTextureToTexture(encoder, &source, &target, &size);
}

static void copy_now(job *self, WGPUTexture from, WGPUTexture to)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu->device, NULL);
    copy(self, encoder, from, to);
    test_submit(self->gpu, encoder);
}

static void step_trails(job *self)
{
    state *s = self->state;
    if (!screen_acquire(&s->screen))
        return;
    copy_now(self, s->canvas, s->screen.frame);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu->device, NULL);
    brush_stroke(
        encoder,
        (stroke){.pipeline = s->screen.brush, .target = s->screen.view, .number = self->steps});
    copy(self, encoder, s->screen.frame, s->canvas);
    test_submit(self->gpu, encoder);
    screen_present(&s->screen);
}

static void step_resizing(job *self)
{
    state *s = self->state;
    WGPUTextureView view = wgpuTextureCreateView(s->canvas, NULL);
    brush_submit(self->gpu,
                 (stroke){.pipeline = s->screen.brush, .target = view, .number = self->steps});
    wgpuTextureViewRelease(view);
    screen_resize(&s->screen, self->side + 1 + (self->steps % 8), self->side + 2);
    if (!screen_acquire(&s->screen))
        return;
    copy_now(self, s->canvas, s->screen.frame);
    screen_present(&s->screen);
}

/* Presents the canvas until the window shows it: a frame that meets a loss may be dropped. */
static bool show_canvas(job *self, picture *frame)
{
    state *s = self->state;
    for (int i = 0; i < FRAMES_TO_SHOW && screen_acquire(&s->screen); i++) {
        copy_now(self, s->canvas, s->screen.frame);
        const bool read = screen_read_frame(&s->screen, frame);
        screen_present(&s->screen);
        if (!read || screen_shows(&s->screen, frame, PATIENCE_MS))
            return read;
    }
    return false;
}

static void finish(job *self)
{
    state *s = self->state;
    picture frame = {0};
    const bool shown = show_canvas(self, &frame);
    job_record(self, shown ? frame.pixels : NULL, frame.size);
    wgpuTextureRelease(s->canvas);
    screen_close(&s->screen);
}

const program trails = {"trails", sizeof(state), true, start, step_trails, finish};
const program resizing = {"resizing", sizeof(state), true, start, step_resizing, finish};
