#include "layer/api/call.h"
#include "layer/api/features.h"
#include "layer/objects/surface.h"

/* The instance that the adapter must come from: a configured surface cannot move. */
static WGPUInstance choose_home(ul_instance *instance, ul_surface *surface)
{
    if (!surface || !surface->device || !surface->home)
        return ul_instance_borrow(instance);
    ul_gpu.InstanceAddRef(surface->home);
    return surface->home;
}

static ul_ticket *request_twin(ul_instance *instance, const WGPURequestAdapterOptions *options,
                               WGPUInstance *home)
{
    WGPURequestAdapterOptions translated = options ? *options : (WGPURequestAdapterOptions){0};
    ul_surface *surface = (ul_surface *)translated.compatibleSurface;
    if (surface && ul_object_is_void(&surface->base))
        return NULL;
    ul_call call = ul_call_begin(surface ? surface->device : NULL);
    ul_call_settle(&call);
    *home = choose_home(instance, surface);
    if (surface)
        translated.compatibleSurface = ul_surface_twin_on(surface, *home);
    ul_ticket *ticket = ul_ticket_for_adapter(*home, options ? &translated : NULL);
    ul_call_end(&call);
    return ticket;
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions *options,
                                      WGPURequestAdapterCallbackInfo callbackInfo)
{
    ul_outcome outcome = {.status = WGPURequestAdapterStatus_Error,
                          .message = instance ? "out of memory" : "there is no instance"};
    WGPUInstance home = NULL;
    ul_ticket *ticket = instance ? request_twin((ul_instance *)instance, options, &home) : NULL;
    if (ticket && ticket->answer == UL_GRANTED)
        outcome.handle =
            ul_adapter_new((ul_instance *)instance, home, ul_ticket_take_result(ticket));
    if (ticket && (outcome.handle || ticket->answer == UL_REFUSED)) {
        outcome.status = ticket->status;
        outcome.message = ul_ticket_message(ticket);
    }
    ul_backend_release(UL_Instance, home);
    WGPUFuture future = ul_callback_fire(UL_CALLBACK(UL_EVENT_ADAPTER, callbackInfo), outcome);
    ul_ticket_drop(ticket);
    return future;
}

size_t wgpuInstanceEnumerateAdapters(WGPUInstance instance,
                                     const WGPUInstanceEnumerateAdapterOptions *options,
                                     WGPUAdapter *adapters)
{
    if (!instance)
        return 0;
    WGPUInstance home = ul_instance_borrow((ul_instance *)instance);
    ul_adapter_list list = ul_list_adapters(home, options);
    size_t count = adapters ? 0 : list.count;
    for (size_t i = 0; adapters && i < list.count; i++) {
        ul_adapter *adapter = ul_adapter_new((ul_instance *)instance, home, list.adapters[i]);
        list.adapters[i] = NULL;
        if (adapter)
            adapters[count++] = (WGPUAdapter)adapter;
    }
    ul_adapter_list_free(&list);
    ul_gpu.InstanceRelease(home);
    return count;
}

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo *info)
{
    ul_seat seat;
    if (!ul_adapter_borrow((ul_adapter *)adapter, NULL, &seat))
        return WGPUStatus_Error;
    WGPUStatus status = ul_gpu.AdapterGetInfo(seat.adapter, info);
    ul_seat_release(&seat);
    return status;
}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits *limits)
{
    ul_seat seat;
    if (!ul_adapter_borrow((ul_adapter *)adapter, NULL, &seat))
        return WGPUStatus_Error;
    WGPUStatus status = ul_gpu.AdapterGetLimits(seat.adapter, limits);
    ul_seat_release(&seat);
    return status;
}

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature)
{
    ul_seat seat;
    if (!ul_adapter_borrow((ul_adapter *)adapter, NULL, &seat))
        return false;
    WGPUBool has = ul_gpu.AdapterHasFeature(seat.adapter, feature);
    ul_seat_release(&seat);
    return has;
}

void wgpuAdapterGetFeatures(WGPUAdapter adapter, WGPUSupportedFeatures *features)
{
    *features = (WGPUSupportedFeatures){0};
    ul_seat seat;
    if (!ul_adapter_borrow((ul_adapter *)adapter, NULL, &seat))
        return;
    WGPUSupportedFeatures theirs = {0};
    ul_gpu.AdapterGetFeatures(seat.adapter, &theirs);
    *features = ul_feature_list(theirs.features, theirs.featureCount);
    ul_gpu.SupportedFeaturesFreeMembers(theirs);
    ul_seat_release(&seat);
}
