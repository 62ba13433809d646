#include "layer/api/call.h"

/* A scope needs no backend, but must keep its place among calls that wait for one. */
static void push(const ul_ordered_call *ordered)
{
    ul_device *device = ul_as_device(ordered->target);
    if (!ul_scope_push(&device->errors, (WGPUErrorFilter)ordered->number))
        ul_device_fail_for_memory(device);
}

void wgpuDevicePushErrorScope(WGPUDevice device, WGPUErrorFilter filter)
{
    ul_call_in_order(
        (ul_ordered_call){.run = push, .target = (ul_object *)device, .number = filter});
}

static const ul_outcome NO_ERROR = {.status = WGPUPopErrorScopeStatus_Success,
                                    .error = WGPUErrorType_NoError};

static void pop(const ul_ordered_call *ordered)
{
    ul_device *device = ul_as_device(ordered->target);
    ul_outcome outcome = NO_ERROR;
    ul_event *error;
    if (!ul_scope_pop(&device->errors, &error) && !ul_device_must_end(device)) {
        outcome.status = UL_EMPTY_SCOPE_STACK;
        outcome.message = "There is no error scope to pop";
    } else if (error) {
        outcome.error = error->outcome.error;
        outcome.message = error->outcome.message;
    }
    ul_event_settle(ordered->event, outcome);
    ul_event_free(error);
}

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo callbackInfo)
{
    ul_callback callback = UL_CALLBACK(UL_EVENT_SCOPE, callbackInfo, ul_instance_of(device));
    ul_event *event = ul_event_promise(callback);
    if (!event) {
        ul_out_of_memory(ul_as_device(device));
        return ul_callback_fire(callback, NO_ERROR);
    }
    WGPUFuture future = {event->future};
    ul_call_in_order((ul_ordered_call){.run = pop, .target = (ul_object *)device, .event = event});
    return future;
}
