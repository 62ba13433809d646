#include "layer/api/backend_request.h"
#include "layer/api/call.h"
#include "layer/api/features.h"
#include "layer/objects/surface.h"

/* The instance that the adapter must come from: a configured surface cannot move. */
static WGPUInstance choose_twin_instance(ul_instance *instance, ul_surface *surface)
{
    if (!surface || !surface->device || !surface->twin_instance)
        return ul_instance_borrow(instance);
    ul_gpu.InstanceAddRef(surface->twin_instance);
    return surface->twin_instance;
}

static ul_ticket *request_twin(ul_instance *instance, const WGPURequestAdapterOptions *options,
                               WGPUInstance *twin_instance)
{
    WGPURequestAdapterOptions translated = options ? *options : (WGPURequestAdapterOptions){0};
    ul_surface *surface = ul_as_surface(translated.compatibleSurface);
    if (surface && ul_object_is_void(&surface->base))
        return NULL;
    ul_call call = ul_call_begin(surface ? surface->device : NULL);
    ul_call_settle(&call);
    *twin_instance = choose_twin_instance(instance, surface);
    if (surface)
        translated.compatibleSurface = ul_surface_twin_on(surface, *twin_instance);
    ul_ticket *ticket = ul_ticket_for_adapter(*twin_instance, options ? &translated : NULL);
    ul_call_end(&call);
    return ticket;
}

static ul_outcome conclude(const ul_backend_request *request)
{
    ul_instance *instance = request->subject;
    ul_ticket *ticket = request->ticket;
    ul_outcome outcome = {.status = WGPURequestAdapterStatus_Error,
                          .message = instance ? "out of memory" : "there is no instance"};
    ul_adapter *adapter = NULL;
    if (ticket && ticket->answer == UL_GRANTED)
        outcome.handle = adapter = ul_adapter_new(instance, request->twin_instance,
                                                  ul_ticket_take_result(ticket), &request->options);
    if (ticket && (adapter || ticket->answer == UL_REFUSED)) {
        outcome.status = ticket->status;
        outcome.message = ul_ticket_message(ticket);
    }
    ul_backend_release(UL_Instance, request->twin_instance);
    if (instance)
        ul_object_unuse(&instance->base);
    return outcome;
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions *options,
                                      WGPURequestAdapterCallbackInfo callbackInfo)
{
    ul_backend_request request = {.conclude = conclude,
                                  .callback = UL_CALLBACK(UL_EVENT_ADAPTER, callbackInfo, instance),
                                  .subject = instance,
                                  .options = options ? *options : (WGPURequestAdapterOptions){0}};
    if (ul_quirk.requests_are_answered_late) /* By then the program's may be gone. */
        request.options.nextInChain = NULL;
    request.options.compatibleSurface = NULL;
    if (instance) {
        ul_object_use((ul_object *)instance);
        request.ticket = request_twin(ul_as_instance(instance), options, &request.twin_instance);
    }
    return ul_backend_request_answer(request);
}

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo *info)
{
    ul_backend_adapter real;
    if (!ul_adapter_borrow(ul_as_adapter(adapter), NULL, &real))
        return WGPUStatus_Error;
    WGPUStatus status = ul_gpu.AdapterGetInfo(real.adapter, info);
    ul_backend_adapter_release(&real);
    return status;
}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits *limits)
{
    ul_backend_adapter real;
    if (!ul_adapter_borrow(ul_as_adapter(adapter), NULL, &real))
        return WGPUStatus_Error;
    WGPUStatus status = ul_gpu.AdapterGetLimits(real.adapter, limits);
    ul_backend_adapter_release(&real);
    return status;
}

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature)
{
    ul_backend_adapter real;
    if (!ul_adapter_borrow(ul_as_adapter(adapter), NULL, &real))
        return false;
    WGPUBool has = ul_gpu.AdapterHasFeature(real.adapter, feature);
    ul_backend_adapter_release(&real);
    return has;
}

void wgpuAdapterGetFeatures(WGPUAdapter adapter, WGPUSupportedFeatures *features)
{
    *features = (WGPUSupportedFeatures){0};
    ul_backend_adapter real;
    if (!ul_adapter_borrow(ul_as_adapter(adapter), NULL, &real))
        return;
    WGPUSupportedFeatures theirs = {0};
    ul_gpu.AdapterGetFeatures(real.adapter, &theirs);
    *features = ul_feature_list(theirs.features, theirs.featureCount);
    ul_gpu.SupportedFeaturesFreeMembers(theirs);
    ul_backend_adapter_release(&real);
}
