#include "layer/api/web/last_frame.h"

#include "layer/api/call.h"
#include "layer/objects/objects.h"

static void copy_to_canvas(ul_surface *surface, ul_texture *picture)
{
    ul_device *device = surface->device;
    WGPUSurfaceTexture canvas = {0};
    if (ul_object_make_current(&picture->resource.base) && ul_surface_apply_config(surface, true))
        ul_gpu.SurfaceGetCurrentTexture(surface->base.twin, &canvas);
    if (!canvas.texture)
        return;
    /* A canvas that the page has resized is blank in any case. */
    const WGPUExtent3D *size = &picture->info.size;
    if (ul_gpu.TextureGetWidth(canvas.texture) == size->width &&
        ul_gpu.TextureGetHeight(canvas.texture) == size->height) {
        WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
        ul_gpu.CommandEncoderCopyTextureToTexture(
            encoder, &(WGPUTexelCopyTextureInfo){.texture = picture->resource.base.twin},
            &(WGPUTexelCopyTextureInfo){.texture = canvas.texture}, size);
        ul_timeline_submit_encoder(device, encoder);
        /* The program's next frame must begin blank, even if this one has yet to expire. */
        surface->twin_configured = false;
    }
    ul_gpu.TextureRelease(canvas.texture);
}

/* With no still, the frame itself. */
static void show(ul_surface *surface, ul_texture *still)
{
    ul_call call = ul_call_begin(surface->device);
    call.silent = true;
    while (ul_call_attempt(&call)) {
        ul_texture *frame = surface->frame;
        if (frame && frame->unshown && frame->resource.bytes_lost == (still != NULL))
            copy_to_canvas(surface, still ? still : frame);
        call.done = true;
    }
    ul_call_end(&call);
}

void ul_show_last_frames(ul_device *device)
{
    UL_LIST_EACH (link, &ul_objects_of(device)->surfaces)
        show(UL_CONTAINER(link, ul_surface, in_device), NULL);
}

void ul_show_still(ul_surface *surface, ul_texture *still)
{
    show(surface, still);
}
