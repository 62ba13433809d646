#include "layer/api/call.h"
#include "layer/api/features.h"
#include "layer/api/handles.h"
#include "layer/api/host.h"
#include "layer/api/petition.h"
#include "layer/api/queue.h"
#include "layer/objects/connection.h"
#include "layer/recovery/hooks.h"

static void retire(ul_object *object)
{
    ul_device *device = (ul_device *)object;
    ul_instance_lock(device->instance);
    ul_link_remove(&device->in_instance);
    ul_instance_unlock(device->instance);
    ul_host_remove_device(device);
    if (device->recovery)
        ul_recovery_shut_down(device);
    else
        ul_connection_close(device);
}

static void dispose(ul_object *object)
{
    ul_device *device = (ul_device *)object;
    ul_hooks_free(device);
    ul_recovery_free(device->recovery);
    free(device->journal);
    ul_device_dispose(device);
}

static const ul_class device_class = {
    .name = "device",
    .type = UL_Device,
    .size = sizeof(ul_device),
    .layout = &ul_layout_DeviceDescriptor,
    .retire = retire,
    .dispose = dispose,
};

static bool start(ul_device *device, ul_ticket *granted)
{
    device->journal = ul_connection_open(device, granted) ? ul_journal_new() : NULL;
    device->recovery = device->journal ? ul_recovery_new(device) : NULL;
    if (!device->recovery || !ul_host_add_device(device))
        return false;
    ul_device_check_chain(device, &device->instance->base.kept, "instance");
    ul_device_check_chain(device, &device->base.kept, "device");
    ul_object_enrol(&device->base, device->instance->census);
    ul_instance_lock(device->instance);
    ul_list_append(&device->instance->devices, &device->in_instance);
    ul_instance_unlock(device->instance);
    return true;
}

static ul_outcome conclude(const ul_petition *petition)
{
    ul_device *device = petition->subject;
    ul_ticket *ticket = petition->ticket;
    ul_outcome outcome = {.status = WGPURequestDeviceStatus_Error, .message = petition->failure};
    if (ticket && ticket->answer == UL_GRANTED && start(device, ticket))
        outcome.handle = device;
    else if (device)
        ul_object_unuse(&device->base);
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
    ul_seat seat;
    ul_device *device = adapter ? ul_object_new(&device_class, NULL, descriptor) : NULL;
    ul_petition petition = {.conclude = conclude,
                            .callback = UL_CALLBACK(UL_EVENT_DEVICE, callbackInfo),
                            .subject = device,
                            .failure = adapter ? "out of memory" : "there is no adapter"};
    if (device && ul_device_init(device, (ul_adapter *)adapter)) {
        if (ul_adapter_borrow(device->adapter, NULL, &seat))
            petition.ticket = ul_connection_request(device, seat, *descriptor);
        else
            petition.failure = "the adapter is gone";
    }
    return ul_petition_follow(petition);
}

void wgpuDeviceDestroy(WGPUDevice device)
{
    ul_device *self = (ul_device *)device;
    ul_call call = ul_call_begin(self);
    if (!self->doom[0]) {
        ul_device_fail(self, UNLOST_ERROR_DEVICE_LOST, "it was destroyed");
        self->destroyed = true;
    }
    ul_recovery_run(self);
    ul_call_end(&call);
}

/* As in the backend, pending callbacks run now: the program can no longer poll for them. */
void ul_device_abandon(WGPUDevice handle)
{
    ul_call call = ul_call_begin((ul_device *)handle);
    bool pending =
        !ul_list_is_empty(&call.device->requests) || !ul_list_is_empty(&call.device->backlog);
    ul_call_end(&call);
    if (pending)
        ul_poll(handle, true, NULL);
}

WGPUFuture wgpuDeviceGetLostFuture(WGPUDevice device)
{
    return ((ul_device *)device)->lost_future;
}

WGPUStatus wgpuDeviceGetLimits(WGPUDevice device, WGPULimits *limits)
{
    WGPUStatus status = WGPUStatus_Success;
    ul_call call = ul_call_begin((ul_device *)device);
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
    ul_call call = ul_call_begin((ul_device *)device);
    *features = ul_feature_list(call.device->features.items, call.device->features.count);
    ul_call_end(&call);
}

void wgpuSupportedFeaturesFreeMembers(WGPUSupportedFeatures supportedFeatures)
{
    free((void *)supportedFeatures.features);
}

WGPUBool wgpuDeviceHasFeature(WGPUDevice device, WGPUFeatureName feature)
{
    ul_call call = ul_call_begin((ul_device *)device);
    bool has = ul_device_has_feature(call.device, feature);
    ul_call_end(&call);
    return has;
}

static WGPUStatus get_adapter_info(ul_device *device, WGPUAdapterInfo *info)
{
    ul_call call = ul_call_begin(device);
    ul_call_settle(&call);
    WGPUAdapter twin = device->gpu.seat.adapter;
    WGPUStatus status = twin ? ul_gpu.AdapterGetInfo(twin, info)
                             : wgpuAdapterGetInfo((WGPUAdapter)device->adapter, info);
    ul_call_end(&call);
    return status;
}

#if UL_ADAPTER_INFO_IS_RETURNED
WGPUAdapterInfo wgpuDeviceGetAdapterInfo(WGPUDevice device)
{
    WGPUAdapterInfo info = {0};
    get_adapter_info((ul_device *)device, &info);
    return info;
}
#else
WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo *adapterInfo)
{
    return get_adapter_info((ul_device *)device, adapterInfo);
}
#endif
