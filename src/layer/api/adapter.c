#include "layer/api/call.h"
#include "layer/api/features.h"
#include "layer/api/petition.h"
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

static ul_outcome conclude(const ul_petition *petition)
{
    ul_instance *instance = petition->subject;
    ul_ticket *ticket = petition->ticket;
    ul_outcome outcome = {.status = WGPURequestAdapterStatus_Error,
                          .message = instance ? "out of memory" : "there is no instance"};
    ul_adapter *adapter = NULL;
    if (ticket && ticket->answer == UL_GRANTED)
        outcome.handle = adapter =
            ul_adapter_new(instance, petition->home, ul_ticket_take_result(ticket));
    if (adapter)
        adapter->options = petition->options;
    if (ticket && (adapter || ticket->answer == UL_REFUSED)) {
        outcome.status = ticket->status;
        outcome.message = ul_ticket_message(ticket);
    }
    ul_backend_release(UL_Instance, petition->home);
    if (instance)
        ul_object_unuse(&instance->base);
    return outcome;
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions *options,
                                      WGPURequestAdapterCallbackInfo callbackInfo)
{
    ul_petition petition = {.conclude = conclude,
                            .callback = UL_CALLBACK(UL_EVENT_ADAPTER, callbackInfo),
                            .subject = instance,
                            .options = options ? *options : (WGPURequestAdapterOptions){0}};
    petition.options.nextInChain = NULL;
    petition.options.compatibleSurface = NULL;
    if (instance) {
        ul_object_use((ul_object *)instance);
        petition.ticket = request_twin((ul_instance *)instance, options, &petition.home);
    }
    return ul_petition_follow(petition);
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
