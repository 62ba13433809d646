#include "layer/objects/surface.h"
#include "generated/deferred.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/recovery/on_purpose.h"

WGPUSurface wgpuInstanceCreateSurface(WGPUInstance instance,
                                      const WGPUSurfaceDescriptor *descriptor)
{
    ul_surface *surface = instance ? ul_surface_new(ul_as_instance(instance), descriptor) : NULL;
    return surface ? (WGPUSurface)surface : ul_void_object();
}

WGPUStatus wgpuSurfaceGetCapabilities(WGPUSurface surface, WGPUAdapter adapter,
                                      WGPUSurfaceCapabilities *capabilities)
{
    ul_surface *self = ul_as_surface(surface);
    WGPUStatus status = WGPUStatus_Error;
    if (ul_object_is_void(&self->base))
        return status;
    ul_call call = ul_call_begin(self->device);
    ul_call_settle(&call);
    ul_backend_adapter real;
    if (ul_adapter_borrow(ul_as_adapter(adapter), self->device ? self->twin_instance : NULL,
                          &real)) {
        status = ul_gpu.SurfaceGetCapabilities(ul_surface_twin_on(self, real.instance),
                                               real.adapter, capabilities);
        ul_backend_adapter_release(&real);
    }
    ul_call_end(&call);
    return status;
}

/* Calls in the backlog may still draw to the frame or read it, so then it ends after them. */
static void end_frame(ul_surface *surface)
{
    ul_device *device = surface->device;
    if (!surface->frame || ul_quirk.frames_expire ||
        ul_list_is_empty(&ul_recovery_of(device)->backlog)) {
        ul_surface_close_frame(surface);
        return;
    }
    ul_texture *frame = ul_surface_detach_frame(surface);
    ul_defer_TextureDestroy(&(ul_call){.device = device, .away = true}, (WGPUTexture)frame);
    ul_object_unuse(&frame->resource.base);
}

void wgpuSurfaceConfigure(WGPUSurface surface, const WGPUSurfaceConfiguration *config)
{
    ul_surface *self = ul_as_surface(surface);
    ul_device *device = ul_as_device(config->device);
    if (ul_object_is_void(&self->base)) {
        ul_out_of_memory(device);
        return;
    }
    if (self->device != device)
        wgpuSurfaceUnconfigure(surface);
    ul_call call = ul_call_begin(device);
    end_frame(self);
    /* First, so that a recovery does not apply the old size to the new window. */
    ul_surface_set_config(self, device, config);
    while (ul_call_attempt(&call))
        ul_surface_apply_config(self, device->counters.recoveries > 0);
    ul_call_end(&call);
}

void wgpuSurfaceUnconfigure(WGPUSurface surface)
{
    ul_surface *self = ul_as_surface(surface);
    ul_call call = ul_call_begin(self->device);
    if (call.device) {
        end_frame(self);
        ul_surface_unconfigure(self);
    }
    ul_call_end(&call);
}

/* The program of such a backend does not expect a timeout. */
static bool must_wait_on(ul_device *device, WGPUSurfaceGetCurrentTextureStatus status)
{
    return ul_quirk.waits_endlessly_for_frames &&
           status == WGPUSurfaceGetCurrentTextureStatus_Timeout && !ul_device_is_troubled(device) &&
           !device->destroying;
}

void wgpuSurfaceGetCurrentTexture(WGPUSurface surface, WGPUSurfaceTexture *surfaceTexture)
{
    ul_surface *self = ul_as_surface(surface);
    surfaceTexture->texture = NULL;
    ul_call call = ul_call_begin(self->device);
    while (ul_call_attempt(&call)) {
        do {
            ul_surface_acquire(self, surfaceTexture);
            ul_note_acquire(call.device, surfaceTexture->status);
        } while (must_wait_on(call.device, surfaceTexture->status));
        call.done = surfaceTexture->texture != NULL;
    }
    if (ul_quirk.frames_expire && call.device && !call.done)
        *surfaceTexture =
            (WGPUSurfaceTexture){.texture = ul_surface_acquire_offscreen(self),
                                 .status = WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal};
    else if (call.away)
        surfaceTexture->status = WGPUSurfaceGetCurrentTextureStatus_Timeout;
    else if (!call.done)
        surfaceTexture->status = /* NOLINTNEXTLINE(*-branch-clone): one header tells them apart. */
            call.device ? UL_FRAME_OF_LOST_DEVICE : WGPUSurfaceGetCurrentTextureStatus_Error;
    ul_call_end(&call);
}

WGPUStatus wgpuSurfacePresent(WGPUSurface surface)
{
    ul_surface *self = ul_as_surface(surface);
    WGPUStatus status = WGPUStatus_Error;
    ul_call call = ul_call_begin(self->device);
    /* The frame stays open through a loss here, so that it is drawn again and does get shown. */
    while (ul_call_attempt(&call)) {
        status = ul_surface_present(self);
        call.done = !ul_device_is_troubled(call.device);
        if (call.done) {
            ul_surface_close_frame(self);
            ul_upkeep(call.device);
        }
    }
    if (!call.done && call.device) {
        end_frame(self);
        status = call.away ? WGPUStatus_Success : WGPUStatus_Error;
    }
    ul_call_end(&call);
    return status;
}
