#include "layer/api/backend_request.h"
#include "layer/api/call.h"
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
    ul_thread_start(device);
    ul_device_check_chain(device, &device->instance->base.kept, "instance");
    ul_device_check_chain(device, &device->adapter->base.kept, "request for an adapter");
    ul_device_check_chain(device, &device->base.kept, "device");
    ul_object_count_handle(&device->base, device->instance->handle_counts);
    ul_instance_lock(device->instance);
    ul_list_append(&device->instance->devices, &device->in_instance);
    ul_instance_unlock(device->instance);
    return true;
}

/* For a device whose request has failed. */
static void discard(ul_device *device, const char *why)
{
    ul_call call = ul_call_begin(device);
    if (ul_quirk.always_reports_loss && device->lost_event) {
        ul_event_settle(
            device->lost_event,
            (ul_outcome){.status = WGPUDeviceLostReason_FailedCreation, .message = why});
        device->lost_event = NULL;
    }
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
    if (ticket && (outcome.handle || ticket->answer == UL_REFUSED)) {
        outcome.status = ticket->status;
        outcome.message = ul_ticket_message(ticket);
    }
    if (device && !outcome.handle)
        discard(device, outcome.message);
    return outcome;
}

static ul_ticket *request_twin(ul_device *device, ul_backend_adapter real,
                               WGPUDeviceDescriptor descriptor)
{
    ul_watch *watch;
    ul_connection_begin(device, real, &descriptor);
    ul_ticket *ticket = ul_request_guarded_device(real.adapter, &descriptor, &watch);
    ul_connection_set_watch(device, watch);
    return ticket;
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                    WGPURequestDeviceCallbackInfo callbackInfo)
{
    static const WGPUDeviceDescriptor defaults;
    descriptor = descriptor ? descriptor : &defaults;
    ul_backend_adapter real;
    ul_device *device = adapter ? ul_object_new(&device_class, NULL, descriptor) : NULL;
    ul_backend_request request = {
        .conclude = conclude,
        .callback = UL_CALLBACK(UL_EVENT_DEVICE, callbackInfo,
                                adapter ? ul_as_adapter(adapter)->instance : NULL),
        .subject = device,
        .failure = adapter ? "out of memory" : "there is no adapter"};
    bool ready = device && ul_device_init(device, ul_as_adapter(adapter));
    if (device)
        ul_recovery_init(device);
    if (ready) {
        if (ul_adapter_borrow(device->adapter, NULL, &real))
            request.ticket = request_twin(device, real, *descriptor);
        else
            request.failure = "the adapter is gone";
    }
    return ul_backend_request_answer(request);
}

void wgpuDeviceDestroy(WGPUDevice device)
{
    ul_device *self = ul_as_device(device);
    if (ul_object_is_inherited(&self->base))
        return;
    /* First, since another thread may be waiting for the GPU with the lock. */
    self->destroying = true;
    ul_watchdog_abandon_work(self);
    ul_call call = ul_call_begin(self);
    ul_device_fail(self, UNLOST_ERROR_DEVICE_LOST, UL_DESTROYED);
    ul_watchdog_abandon_work(self);
    ul_recovery_run(self);
    ul_call_end(&call);
}

void ul_device_abandon(WGPUDevice handle)
{
    if (ul_quirk.always_reports_loss) {
        wgpuDeviceDestroy(handle);
        return;
    }
    /* As in the backend, pending callbacks run now: the program can no longer poll for them. */
    ul_call call = ul_call_begin(ul_as_device(handle));
    bool pending = !ul_list_is_empty(&ul_queue_of(call.device)->requests) ||
                   !ul_list_is_empty(&ul_recovery_of(call.device)->backlog);
    ul_call_end(&call);
    if (pending)
        ul_poll(handle, true, NULL);
}
