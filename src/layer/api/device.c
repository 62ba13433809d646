#include "layer/api/backend_request.h"
#include "layer/api/call.h"
#include "layer/api/features.h"
#include "layer/api/handles.h"
#include "layer/api/host.h"
#include "layer/api/queue.h"
#include "layer/device/connection.h"
#include "layer/recovery/hooks.h"

static void retire(ul_object *object)
{
    ul_device *device = ul_as_device(object);
    ul_instance_lock(device->instance);
    ul_link_remove(&device->in_instance);
    ul_instance_unlock(device->instance);
    ul_host_remove_device(device);
    ul_recovery_shut_down(device);
}

static void dispose(ul_object *object)
{
    ul_recovery_dispose(ul_as_device(object));
    ul_device_dispose(ul_as_device(object));
}

static const ul_class device_class = {
    .name = "device",
    .type = UL_Device,
    .size = sizeof(ul_recovery),
    .layout = &ul_layout_DeviceDescriptor,
    .retire = retire,
    .dispose = dispose,
};

static bool start(ul_device *device, ul_ticket *granted)
{
    if (!ul_connection_open(device, granted) || !ul_host_add_device(device))
        return false;
    ul_recovery_note_origin(device);
    ul_device_check_chain(device, &device->instance->base.kept, "instance");
    ul_device_check_chain(device, &device->base.kept, "device");
    ul_object_count_handle(&device->base, device->instance->handle_counts);
    ul_instance_lock(device->instance);
    ul_list_append(&device->instance->devices, &device->in_instance);
    ul_instance_unlock(device->instance);
    return true;
}

/* For a device whose request has failed. */
static void discard(ul_device *device)
{
    ul_call call = ul_call_begin(device);
    ul_object_unuse(&device->base);
    ul_call_end(&call);
}

static ul_outcome conclude(const ul_backend_request *request)
{
    ul_device *device = request->subject;
    ul_ticket *ticket = request->ticket;
    ul_outcome outcome = {.status = WGPURequestDeviceStatus_Error, .message = request->failure};
    if (ticket && ticket->answer == UL_GRANTED && start(device, ticket))
        outcome.handle = device;
    else if (device)
        discard(device);
    if (ticket && (outcome.handle || ticket->answer == UL_REFUSED)) {
        outcome.status = ticket->status;
        outcome.message = ul_ticket_message(ticket);
    }
    return outcome;
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                    WGPURequestDeviceCallbackInfo callbackInfo)
{
    static const WGPUDeviceDescriptor defaults;
    descriptor = descriptor ? descriptor : &defaults;
    ul_backend_adapter real;
    ul_device *device = adapter ? ul_object_new(&device_class, NULL, descriptor) : NULL;
    ul_backend_request request = {.conclude = conclude,
                                  .callback = UL_CALLBACK(UL_EVENT_DEVICE, callbackInfo),
                                  .subject = device,
                                  .failure = adapter ? "out of memory" : "there is no adapter"};
    bool ready = device && ul_device_init(device, ul_as_adapter(adapter));
    if (device)
        ul_recovery_init(device);
    if (ready) {
        if (ul_adapter_borrow(device->adapter, NULL, &real))
            request.ticket = ul_connection_request(device, real, *descriptor);
        else
            request.failure = "the adapter is gone";
    }
    return ul_backend_request_answer(request);
}

void wgpuDeviceDestroy(WGPUDevice device)
{
    ul_device *self = ul_as_device(device);
    ul_call call = ul_call_begin(self);
    ul_device_fail(self, UNLOST_ERROR_DEVICE_LOST, "it was destroyed");
    ul_recovery_run(self);
    ul_call_end(&call);
}

/* As in the backend, pending callbacks run now: the program can no longer poll for them. */
void ul_device_abandon(WGPUDevice handle)
{
    ul_call call = ul_call_begin(ul_as_device(handle));
    bool pending = !ul_list_is_empty(&ul_queue_of(call.device)->requests) ||
                   !ul_list_is_empty(&ul_recovery_of(call.device)->backlog);
    ul_call_end(&call);
    if (pending)
        ul_poll(handle, true, NULL);
}

WGPUFuture wgpuDeviceGetLostFuture(WGPUDevice device)
{
    return ul_as_device(device)->lost_future;
}

WGPUStatus wgpuDeviceGetLimits(WGPUDevice device, WGPULimits *limits)
{
    WGPUStatus status = WGPUStatus_Success;
    ul_call call = ul_call_begin(ul_as_device(device));
    while (ul_call_attempt(&call))
        status = ul_gpu.DeviceGetLimits(call.device->base.twin, limits);
    if (!call.done) {
        WGPULimits last = call.device->capabilities.limits;
        last.nextInChain = limits->nextInChain;
        *limits = last;
    }
    ul_call_end(&call);
    return status;
}

void wgpuDeviceGetFeatures(WGPUDevice device, WGPUSupportedFeatures *features)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    *features = ul_feature_list(call.device->features.items, call.device->features.count);
    ul_call_end(&call);
}

void wgpuSupportedFeaturesFreeMembers(WGPUSupportedFeatures supportedFeatures)
{
    free((void *)supportedFeatures.features);
}

WGPUBool wgpuDeviceHasFeature(WGPUDevice device, WGPUFeatureName feature)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    bool has = ul_device_has_feature(call.device, feature);
    ul_call_end(&call);
    return has;
}

static WGPUStatus get_adapter_info(ul_device *device, WGPUAdapterInfo *info)
{
    ul_call call = ul_call_begin(device);
    ul_call_settle(&call);
    WGPUAdapter twin = device->gpu.origin.adapter;
    WGPUStatus status = twin ? ul_gpu.AdapterGetInfo(twin, info)
                             : wgpuAdapterGetInfo((WGPUAdapter)device->adapter, info);
    ul_call_end(&call);
    return status;
}

#if UL_ADAPTER_INFO_IS_RETURNED
WGPUAdapterInfo wgpuDeviceGetAdapterInfo(WGPUDevice device)
{
    WGPUAdapterInfo info = {0};
    get_adapter_info(ul_as_device(device), &info);
    return info;
}
#else
WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo *adapterInfo)
{
    return get_adapter_info(ul_as_device(device), adapterInfo);
}
#endif
