#include "layer/backend/ticket.h"

#include "common/clock.h"

#include <stdlib.h>

static ul_ticket *new_ticket(ul_type type)
{
    ul_ticket *ticket = calloc(1, sizeof *ticket);
    if (ticket) {
        ticket->type = type;
        ticket->owners = 2;
    }
    return ticket;
}

static void answer(ul_ticket *ticket, bool granted, int status, void *result,
                   WGPUStringView message)
{
    /* Orders this after new_ticket, whatever the backend did in between. */
    (void)atomic_load(&ticket->owners);
    ticket->status = status;
    if (result)
        ticket->result = result;
    if (ul_text_length(message))
        ticket->message = strndup(message.data, ul_text_length(message));
    ticket->answer = granted ? UL_GRANTED : UL_REFUSED;
    if (!UL_HAS_THREADS && ticket->then)
        ticket->then(ticket->context);
    ul_backend_wake_soon();
    ul_ticket_drop(ticket);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *ticket, void *unused)
{
    (void)unused;
    answer(ticket, adapter != NULL, (int)status, adapter, message);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *ticket, void *unused)
{
    (void)unused;
    answer(ticket, device != NULL, (int)status, device, message);
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *ticket, void *unused)
{
    (void)unused;
    answer(ticket, status == WGPUMapAsyncStatus_Success, (int)status, NULL, message);
}

static void on_work(WGPUQueueWorkDoneStatus status,
                    UL_WORK_DONE_MESSAGE(WGPUStringView message
                                         __attribute__((unused))) void *ticket,
                    void *unused)
{
    (void)unused;
    answer(ticket, status == WGPUQueueWorkDoneStatus_Success, (int)status, NULL,
           (WGPUStringView){0});
}

static void on_scope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                     void *ticket, void *unused)
{
    (void)unused;
    if (status != WGPUPopErrorScopeStatus_Success)
        type = WGPUErrorType_Unknown;
    if (ticket)
        answer(ticket, type == WGPUErrorType_NoError, (int)type, NULL, message);
}

#define ANSWER_TO(type, function, ticket)                                                          \
    ((type){                                                                                       \
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = (function), .userdata1 = (ticket)})

static ul_ticket *answered(ul_ticket *ticket)
{
    while (UL_MAY_BLOCK && ticket && ticket->answer == UL_UNANSWERED)
        ul_backend_pause(UL_MILLISECOND / 4);
    return ticket;
}

ul_ticket *ul_ticket_for_adapter(WGPUInstance instance, const WGPURequestAdapterOptions *options)
{
    ul_ticket *ticket = new_ticket(UL_Adapter);
    if (ticket)
        ul_gpu.InstanceRequestAdapter(
            instance, options, ANSWER_TO(WGPURequestAdapterCallbackInfo, on_adapter, ticket));
    return answered(ticket);
}

ul_ticket *ul_ticket_for_device(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor)
{
    ul_ticket *ticket = new_ticket(UL_Device);
    if (ticket)
        ul_gpu.AdapterRequestDevice(adapter, descriptor,
                                    ANSWER_TO(WGPURequestDeviceCallbackInfo, on_device, ticket));
    return answered(ticket);
}

ul_ticket *ul_ticket_for_map(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size)
{
    ul_ticket *ticket = new_ticket(UL_Buffer);
    if (ticket)
        ul_gpu.BufferMapAsync(buffer, mode, offset, size,
                              ANSWER_TO(WGPUBufferMapCallbackInfo, on_map, ticket));
    return ticket;
}

ul_ticket *ul_ticket_for_work(WGPUQueue queue)
{
    ul_ticket *ticket = new_ticket(UL_Queue);
    if (ticket)
        ul_gpu.QueueOnSubmittedWorkDone(queue,
                                        ANSWER_TO(WGPUQueueWorkDoneCallbackInfo, on_work, ticket));
    return ticket;
}

ul_ticket *ul_ticket_for_scope(WGPUDevice device)
{
    ul_ticket *ticket = new_ticket(UL_Device);
    ul_gpu.DevicePopErrorScope(device, ANSWER_TO(WGPUPopErrorScopeCallbackInfo, on_scope, ticket));
    return ticket;
}

void *ul_ticket_take_result(ul_ticket *ticket)
{
    void *result = ticket->result;
    ticket->result = NULL;
    return result;
}

const char *ul_ticket_message(const ul_ticket *ticket)
{
    return ticket->message ? ticket->message : "";
}

void ul_ticket_drop(ul_ticket *ticket)
{
    if (!ticket || --ticket->owners)
        return;
    ul_backend_release(ticket->type, ticket->result);
    free(ticket->message);
    free(ticket);
}
