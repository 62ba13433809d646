#include "layer/api/call.h"

/* A scope needs no backend, but must keep its place among calls that wait for one. */
static ul_call begin_in_order(WGPUDevice device)
{
    ul_call call = ul_call_begin((ul_device *)device);
    ul_call_settle(&call);
    call.away = call.device->recovery->phase != UL_ENDED && !ul_recovery_admits(call.device);
    return call;
}

static void push_again(const ul_deferred *deferred)
{
    wgpuDevicePushErrorScope((WGPUDevice)deferred->target, (WGPUErrorFilter)deferred->numbers[0]);
}

void wgpuDevicePushErrorScope(WGPUDevice device, WGPUErrorFilter filter)
{
    ul_call call = begin_in_order(device);
    ul_deferred *deferred = ul_call_defer(&call, push_again, device, true);
    if (deferred) {
        deferred->numbers[0] = filter;
        ul_backlog_add(call.device, deferred);
    } else if (!ul_scope_push(&call.device->errors, filter)) {
        ul_device_fail_for_memory(call.device);
        ul_call_settle(&call);
    }
    ul_call_end(&call);
}

static const ul_outcome NO_ERROR = {.status = WGPUPopErrorScopeStatus_Success,
                                    .error = WGPUErrorType_NoError};

static void answer_pop(ul_device *device, ul_event *event)
{
    ul_outcome outcome = NO_ERROR;
    ul_event *error;
    if (!ul_scope_pop(&device->errors, &error) && !device->doom[0]) {
        outcome.status = UL_EMPTY_SCOPE_STACK;
        outcome.message = "There is no error scope to pop";
    } else if (error) {
        outcome.error = error->outcome.error;
        outcome.message = error->outcome.message;
    }
    ul_event_settle(event, outcome);
    ul_event_free(error);
}

static void pop_again(const ul_deferred *deferred);

static void pop(WGPUDevice device, ul_event *event)
{
    ul_call call = begin_in_order(device);
    ul_deferred *deferred = ul_call_defer(&call, pop_again, device, true);
    if (deferred)
        deferred->event = event;
    if (!deferred || !ul_backlog_add(call.device, deferred))
        answer_pop(call.device, event);
    ul_call_end(&call);
}

static void pop_again(const ul_deferred *deferred)
{
    pop((WGPUDevice)deferred->target, deferred->event);
}

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo callbackInfo)
{
    ul_callback callback = UL_CALLBACK(UL_EVENT_SCOPE, callbackInfo);
    ul_event *event = ul_event_promise(callback);
    if (!event) {
        ul_out_of_memory((ul_device *)device);
        return ul_callback_fire(callback, NO_ERROR);
    }
    WGPUFuture future = {event->future};
    pop(device, event);
    return future;
}
