#include "programs/screen.h"

#include <unistd.h>

#include "programs/brush.h"
#include "support/test.h"

static void configure(const screen *self)
{
    const WGPUSurfaceConfiguration configuration = {
        .device = self->gpu->device,
        .format = BRUSH_FORMAT,
        .usage =
            WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst,
        .width = self->window.width,
        .height = self->window.height,
        .alphaMode = WGPUCompositeAlphaMode_Opaque,
        .presentMode = WGPUPresentMode_Fifo,
    };
    wgpuSurfaceConfigure(self->surface, &configuration);
}

void screen_open(screen *self, test_gpu *gpu, uint32_t side)
{
    *self = (screen){.gpu = gpu, .window = test_window_open(side, side)};
    self->surface = test_window_surface(&self->window, gpu->instance);
    self->brush = brush_pipeline(gpu, 1);
    configure(self);
}

void screen_resize(screen *self, uint32_t width, uint32_t height)
{
    assert_true(width <= SCREEN_MAX_SIDE && height <= SCREEN_MAX_SIDE);
    test_window_resize(&self->window, width, height);
    configure(self);
}

void screen_close(screen *self)
{
    wgpuRenderPipelineRelease(self->brush);
    wgpuSurfaceUnconfigure(self->surface);
    wgpuSurfaceRelease(self->surface);
    test_window_close(&self->window);
}

bool screen_acquire(screen *self)
{
    WGPUSurfaceTexture acquired = {0};
    wgpuSurfaceGetCurrentTexture(self->surface, &acquired);
    if (acquired.status != WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal) {
        if (self->gpu->lost_calls == 0)
            fail_msg("acquiring a frame gave status %d", acquired.status);
        return false;
    }
    self->frame = acquired.texture;
    self->view = wgpuTextureCreateView(self->frame, NULL);
    return true;
}

void screen_draw(screen *self, bool clear, uint32_t number)
{
    brush_submit(
        self->gpu,
        (stroke){.pipeline = self->brush, .target = self->view, .clear = clear, .number = number});
}

bool screen_read_frame(screen *self, picture *out)
{
    out->size = sizeof(uint32_t) * self->window.width * self->window.height;
    return test_read_texture(self->gpu, self->frame, 4, out->pixels);
}

void screen_present(screen *self)
{
    wgpuSurfacePresent(self->surface);
    wgpuTextureViewRelease(self->view);
    wgpuTextureRelease(self->frame);
}

bool screen_shows(const screen *self, const picture *expected, unsigned patience_ms)
{
    const size_t count = expected->size / sizeof(uint32_t);
    for (unsigned waited = 0; waited < patience_ms; waited++) {
        picture shown;
        test_window_read(&self->window, shown.pixels);
        size_t same = 0;
        while (same < count && shown.pixels[same] == (expected->pixels[same] & 0xffffff))
            same++;
        if (same == count)
            return true;
        usleep(1000);
    }
    return false;
}
