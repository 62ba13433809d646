#include "layer/objects/surface.h"

#include "common/notice.h"
#include "layer/device/device.h"
#include "layer/device/twin.h"
#include "layer/resources/saved.h"

#define COPY_USAGE (WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst)

static void drop_surface_twin(ul_object *object)
{
    ul_surface *surface = ul_as_surface(object);
    ul_backend_release(UL_Instance, surface->twin_instance);
    surface->twin_instance = NULL;
    surface->twin_configured = false;
}

static void dispose_surface(ul_object *object)
{
    ul_object_unuse(&ul_as_surface(object)->instance->base);
}

static const ul_class surface_class = {
    .name = "surface",
    .type = UL_Surface,
    .size = sizeof(ul_surface),
    .layout = &ul_layout_SurfaceDescriptor,
    .drop_twin = drop_surface_twin,
    .dispose = dispose_surface,
};

ul_surface *ul_surface_new(ul_instance *instance, const WGPUSurfaceDescriptor *descriptor)
{
    ul_surface *surface = ul_object_new(&surface_class, NULL, descriptor);
    if (!surface)
        return NULL;
    surface->instance = instance;
    ul_object_use(&instance->base);
    if (surface->base.kept.copier.failed) {
        ul_object_unuse(&surface->base);
        return NULL;
    }
    ul_object_count_handle(&surface->base, instance->handle_counts);
    surface->twin_instance = ul_instance_borrow(instance);
    surface->base.twin = ul_gpu.InstanceCreateSurface(surface->twin_instance, descriptor);
    return surface;
}

WGPUSurface ul_surface_twin_on(ul_surface *surface, WGPUInstance twin_instance)
{
    if (surface->twin_instance != twin_instance) {
        ul_object_drop_twin(&surface->base);
        ul_gpu.InstanceAddRef(twin_instance);
        surface->twin_instance = twin_instance;
        surface->base.twin = ul_gpu.InstanceCreateSurface(twin_instance, surface->base.recipe);
    }
    return surface->base.twin;
}

void ul_surface_set_config(ul_surface *surface, ul_device *device,
                           const WGPUSurfaceConfiguration *config)
{
    if (!surface->device) {
        surface->device = device;
        ul_object_use(&device->base);
        ul_list_append(&ul_objects_of(device)->surfaces, &surface->in_device);
    }
    WGPUSurfaceConfiguration without_device = *config;
    without_device.device = NULL;
    ul_parts_free(&surface->kept_config);
    surface->kept_config = ul_keeper_for(device);
    surface->config = ul_copy_struct(&surface->kept_config.copier, &without_device,
                                     &ul_layout_SurfaceConfiguration);
    surface->twin_configured = false;
    surface->canvas = (WGPUExtent3D){0};

    if (surface->kept_config.copier.failed)
        ul_device_fail_for_memory(device);
    ul_device_check_chain(device, &surface->base.kept, "surface");
    ul_device_check_chain(device, &surface->kept_config, "surface configuration");
}

void ul_surface_unconfigure(ul_surface *surface)
{
    ul_device *device = surface->device;
    assert(!surface->frame);
    if (!ul_quirk.cannot_unconfigure && surface->twin_configured)
        ul_gpu.SurfaceUnconfigure(surface->base.twin);
    ul_object_drop_twin(&surface->base);
    ul_parts_free(&surface->kept_config);
    ul_link_remove(&surface->in_device);
    surface->config = NULL;
    surface->device = NULL;
    ul_object_unuse(&device->base);
}

static bool lists(const void *values, size_t count, uint32_t value)
{
    for (size_t i = 0; i < count; i++)
        if (((const uint32_t *)values)[i] == value)
            return true;
    return false;
}

/* The backend aborts on a configuration that it cannot honour. */
static bool adapt(ul_device *device, WGPUSurfaceConfiguration *config,
                  const WGPUSurfaceCapabilities *offer)
{
    if (!offer->formatCount)
        return false;
    if (!lists(offer->presentModes, offer->presentModeCount, config->presentMode))
        config->presentMode = WGPUPresentMode_Fifo;
    if (!lists(offer->alphaModes, offer->alphaModeCount, config->alphaMode))
        config->alphaMode = WGPUCompositeAlphaMode_Auto;

    uint32_t side = device->capabilities.limits.maxTextureDimension2D;
    if (!lists(offer->formats, offer->formatCount, config->format) ||
        config->usage & ~offer->usages)
        ul_device_fail(device, UNLOST_ERROR_DOES_NOT_FIT,
                       "the new adapter cannot present a surface's format with its usage");
    else if (config->width > side || config->height > side)
        ul_device_fail(device, UNLOST_ERROR_DOES_NOT_FIT,
                       "a surface is larger than the new adapter's maxTextureDimension2D of %u",
                       side);
    return !ul_device_must_end(device);
}

/* False if the driver gives no swapchain. Each request for a frame then asks again. */
static bool configure_twin(ul_surface *surface, const WGPUSurfaceConfiguration *config)
{
    const char *refusal = NULL;
    ul_guard_catch_refusal(&refusal);
    ul_gpu.SurfaceConfigure(surface->base.twin, config);
    ul_guard_catch_refusal(NULL);
    if (refusal && refusal != surface->refusal)
        ul_notice("a window gets no frames until the driver gives it a swapchain: %s", refusal);
    surface->refusal = refusal;
    return !refusal && !ul_trap_sprung();
}

bool ul_surface_apply_config(ul_surface *surface, bool restoring)
{
    ul_device *device = surface->device;
    if (surface->twin_configured || ul_device_is_troubled(device))
        return surface->twin_configured;

    WGPUSurface twin = ul_surface_twin_on(surface, device->gpu.origin.instance);
    WGPUSurfaceConfiguration config = *surface->config;
    WGPUSurfaceCapabilities offer = {0};
    bool offered = ul_backend_get_surface_offer(twin, device->gpu.origin.adapter, &offer);
    /* The backend aborts on configuring a surface whose window has gone. */
    if (restoring ? offered && adapt(device, &config, &offer) : !offered || offer.formatCount) {
        /* A checkpoint may have to save a frame that the program holds open for long. */
        surface->added_usage = !ul_quirk.frames_expire && (offer.usages & COPY_USAGE) == COPY_USAGE
                                   ? COPY_USAGE & ~config.usage
                                   : 0;
        if (ul_quirk.frames_expire && restoring) /* To show the last frame again. */
            config.usage |= WGPUTextureUsage_CopyDst;
        config.usage |= surface->added_usage;
        config.device = device->base.twin;
        /* The page may have resized the canvas since, and zero leaves it so. */
        if (surface->canvas.width)
            config.width = config.height = 0;
        surface->twin_configured = configure_twin(surface, &config);
    }
    if (offered)
        ul_gpu.SurfaceCapabilitiesFreeMembers(offer);
    return surface->twin_configured;
}

static WGPUSurfaceTexture acquire_twin(ul_surface *surface)
{
    WGPUSurfaceTexture result = {.status = WGPUSurfaceGetCurrentTextureStatus_Lost};
    if (!ul_surface_apply_config(surface, true) || ul_device_is_troubled(surface->device))
        return result;
    const char *refusal = NULL;
    if (ul_quirk.waits_endlessly_for_frames)
        ul_guard_catch_refusal(&refusal);
    ul_gpu.SurfaceGetCurrentTexture(surface->base.twin, &result);
    if (ul_quirk.waits_endlessly_for_frames)
        ul_guard_catch_refusal(NULL);
    if (refusal && strcmp(refusal, UL_GUARD_NO_FRAME) == 0)
        result.status = WGPUSurfaceGetCurrentTextureStatus_Timeout;
    return result;
}

/* An offscreen texture stands in for a past frame, and for an open one that cannot be had again. */
static void *build_frame(ul_object *object, ul_lookup *lookup)
{
    ul_texture *frame = ul_as_texture(object);
    WGPUTexture twin =
        frame->surface && !frame->unshown ? acquire_twin(frame->surface).texture : NULL;
    frame->acquired = twin != NULL;
    return twin ? twin : ul_texture_build(object, lookup);
}

static void drop_frame_twin(ul_object *object)
{
    ul_texture *frame = ul_as_texture(object);
    /* wgpu aborts on releasing an unpresented frame of a device that it has given up itself.
     * Destroying the texture frees its image; the handle has to be leaked. */
    if (ul_quirk.aborts_on_releasing_lost_frame && frame->acquired &&
        object->device->gpu.given_up) {
        ul_gpu.TextureDestroy(object->twin);
        object->twin = NULL;
        object->device->counters.backend_objects--;
    }
    frame->acquired = false;
    ul_resource_drop_twin(object);
}

static const ul_resource_class frame_class = {
    UL_TEXTURE_CLASS,
    .base.name = "frame",
    .base.build = build_frame,
    .base.drop_twin = drop_frame_twin,
};

static WGPUExtent3D frame_size(ul_surface *surface, WGPUTexture twin)
{
    if (ul_quirk.frames_expire && twin)
        surface->canvas =
            (WGPUExtent3D){ul_gpu.TextureGetWidth(twin), ul_gpu.TextureGetHeight(twin), 1};
    return surface->canvas.width
               ? surface->canvas
               : (WGPUExtent3D){surface->config->width, surface->config->height, 1};
}

/* With no twin, it is an offscreen one. */
static ul_texture *open_frame(ul_surface *surface, WGPUTexture twin)
{
    const WGPUSurfaceConfiguration *config = surface->config;
    ul_device *device = surface->device;
    WGPUTextureDescriptor descriptor = {
        .label = UL_TEXT("<Surface Texture>"),
        .usage = config->usage,
        .dimension = WGPUTextureDimension_2D,
        .size = frame_size(surface, twin),
        .format = config->format,
        .mipLevelCount = 1,
        .sampleCount = 1,
        .viewFormatCount = config->viewFormatCount,
        .viewFormats = config->viewFormats,
    };
    ul_texture *frame = ul_object_new(&frame_class.base, device, &descriptor);
    if (!frame) {
        ul_backend_release(UL_Texture, twin);
        ul_device_fail_for_memory(device);
        return ul_void_object();
    }
    ul_object *object = &frame->resource.base;
    ul_texture_init(frame, &descriptor);
    /* A browser's is drawn again offscreen after a loss, and copied from there. */
    if (!ul_quirk.frames_expire)
        frame->added_usage = surface->added_usage;
    frame->resource.on_canvas = ul_quirk.frames_expire;
    frame->surface = surface;
    frame->acquired = twin != NULL;
    frame->unshown = !twin;
    object->created = true;
    ul_object_set_twin(object, twin);
    if (ul_quirk.frames_expire)
        frame->resource.retention = UNLOST_RETAIN_TRANSIENT;
    ul_list_append(&device->objects, &object->in_device);
    ul_object_use(object);
    surface->frame = frame;
    if (object->kept.copier.failed || !ul_resource_accept(object))
        ul_device_fail_for_memory(device);
    return frame;
}

void ul_surface_acquire(ul_surface *surface, WGPUSurfaceTexture *result)
{
    if (ul_quirk.repeats_open_frame && surface->frame) {
        result->status = WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal;
        result->texture = ul_object_new_handle(&surface->frame->resource.base);
        return;
    }
    if (!ul_quirk.frames_expire && surface->frame && surface->frame->resource.base.handles) {
        result->status = WGPUSurfaceGetCurrentTextureStatus_Error;
        ul_raise(WGPUErrorType_Validation,
                 "The surface's last texture has been neither presented nor released");
        return;
    }
    ul_surface_close_frame(surface);
    WGPUSurfaceTexture acquired = acquire_twin(surface);
    result->status = acquired.status;
    if (acquired.texture)
        result->texture = (WGPUTexture)open_frame(surface, acquired.texture);
}

WGPUTexture ul_surface_acquire_offscreen(ul_surface *surface)
{
    ul_surface_close_frame(surface);
    return (WGPUTexture)open_frame(surface, NULL);
}

WGPUStatus ul_surface_present(ul_surface *surface)
{
    ul_texture *frame = surface->frame;
    if (!frame || !ul_object_make_current(&frame->resource.base) ||
        ul_device_is_troubled(surface->device))
        return WGPUStatus_Error;
    return !ul_quirk.frames_expire && frame->acquired && !frame->unshown
               ? ul_gpu.SurfacePresent(surface->base.twin)
               : WGPUStatus_Success;
}

ul_texture *ul_surface_detach_frame(ul_surface *surface)
{
    ul_texture *frame = surface->frame;
    surface->frame = NULL;
    frame->surface = NULL;
    /* Now, since the backend takes a late release for a discard of the next frame. */
    if (frame->acquired && !ul_quirk.frames_expire)
        ul_object_drop_twin(&frame->resource.base);
    return frame;
}

void ul_surface_close_frame(ul_surface *surface)
{
    if (!surface->frame)
        return;
    ul_resource *frame = &ul_surface_detach_frame(surface)->resource;
    /* Only the browser knows when it ends: a second request may be for the same frame. */
    if (!ul_quirk.frames_expire) {
        ul_object_drop_twin(&frame->base);
        ul_resource_destroy(frame);
    }
    ul_object_unuse(&frame->base);
}
