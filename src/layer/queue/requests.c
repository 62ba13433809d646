#include "layer/queue/requests.h"

#include "layer/device/twin.h"
#include "layer/journal/journal.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

#define REQUEST(link_) UL_CONTAINER(link_, ul_request, link)

static void withdraw(ul_request *request)
{
    ul_readback_end(&request->readback);
    ul_ticket_drop(request->work);
    request->work = NULL;
}

void ul_request_settle(ul_request *request, int status, const char *message)
{
    if (request->buffer) {
        bool mapped = status == WGPUMapAsyncStatus_Success;
        request->buffer->map_state =
            mapped ? WGPUBufferMapState_Mapped : WGPUBufferMapState_Unmapped;
        request->buffer->pending_map = NULL;
    }
    ul_event_settle(request->event, (ul_outcome){.status = status, .message = message});
    withdraw(request);
    ul_link_remove(&request->link);
    free(request);
}

static bool needs_readback(const ul_request *request)
{
    return request->buffer && request->buffer->map_size && !ul_buffer_is_mirrored(request->buffer);
}

static void read_back(ul_device *device, ul_request *request)
{
    ul_buffer *buffer = request->buffer;
    request->unobstructed = device->timeline.completed == device->timeline.submitted;
    request->overtaken = false;
    ul_trap trap;
    ul_trap_open(&trap);
    if (ul_object_make_current(&buffer->resource.base)) {
        ul_readback_begin(&request->readback, device);
        ul_readback_add_buffer(&request->readback, buffer->resource.base.twin, buffer->map_offset,
                               buffer->map_size, (ul_address){0});
        ul_readback_submit(&request->readback);
    }
    if (trap.incomplete)
        ul_device_fail_for_memory(device);
    if (!request->readback.index && !ul_device_is_troubled(device)) {
        char reason[256];
        ul_trap_summary(reason, sizeof reason);
        ul_request_settle(request, WGPUMapAsyncStatus_Error, reason);
    }
    ul_trap_close(&trap);
}

static void issue(ul_device *device, ul_request *request)
{
    if (ul_device_is_troubled(device) || ul_device_is_restoring(device))
        return;
    if (request->buffer && request->buffer->resource.bytes_lost) {
        ul_request_settle(
            request, WGPUMapAsyncStatus_Aborted,
            "The buffer's bytes came from transient data, and were lost with the device");
    } else if (needs_readback(request)) {
        read_back(device, request);
    } else if (request->serial > device->timeline.completed) {
        request->work = ul_backend_fence(device->base.twin, device->gpu.queue);
        if (!request->work)
            ul_device_fail_for_memory(device);
    }
}

bool ul_request_add(ul_device *device, ul_event *event, ul_buffer *buffer)
{
    ul_request *request = calloc(1, sizeof *request);
    if (!request) {
        ul_device_fail_for_memory(device);
        return false;
    }
    request->event = event;
    request->buffer = buffer;
    request->serial = buffer ? buffer->resource.last_serial : device->timeline.submitted;
    if (buffer) {
        buffer->map_state = WGPUBufferMapState_Pending;
        buffer->pending_map = &request->link;
    }
    ul_list_append(&ul_queue_of(device)->requests, &request->link);
    issue(device, request);
    return true;
}

uint64_t ul_requests_index_for(const ul_device *device, uint64_t serial)
{
    uint64_t index = ul_timeline_index_of(&device->timeline, serial);
    UL_LIST_EACH (link, &ul_queue_of(device)->requests)
        if (REQUEST(link)->serial <= serial)
            index = ul_max(index, REQUEST(link)->readback.index);
    return index;
}

static bool work_is_done(const ul_device *device, const ul_request *request)
{
    return request->serial <= device->timeline.completed ||
           (request->work && request->work->answer != UL_UNANSWERED);
}

static void complete_map(ul_device *device, ul_request *request)
{
    ul_buffer *buffer = request->buffer;
    bool mirrored = ul_buffer_is_mirrored(buffer);
    if (request->readback.refusal[0]) {
        ul_request_settle(request, WGPUMapAsyncStatus_Error, request->readback.refusal);
        return;
    }
    if (!buffer->host)
        buffer->host =
            mirrored ? calloc(ul_max(buffer->size, 1), 1) : malloc(ul_max(buffer->map_size, 1));
    if (!buffer->host) {
        ul_device_fail_for_memory(device);
        return;
    }
    if (needs_readback(request)) {
        if (!ul_readback_collect(&request->readback, ul_sink_to_memory, buffer->host)) {
            free(buffer->host);
            buffer->host = NULL;
            return;
        }
        if (!request->overtaken)
            ul_journal_add_witness(buffer, buffer->map_offset, buffer->host, buffer->map_size);
    }
    ul_request_settle(request, WGPUMapAsyncStatus_Success, "");
}

static bool map_is_ready(const ul_device *device, const ul_request *request, uint64_t reached)
{
    if (!needs_readback(request))
        return work_is_done(device, request);
    /* The backend maps an idle buffer at the very next poll, and programs count on that. */
    if (request->unobstructed || request->readback.index <= reached)
        ul_readback_await(&request->readback);
    return ul_readback_has_arrived(&request->readback);
}

void ul_requests_deliver(ul_device *device, uint64_t reached)
{
    if (ul_device_is_restoring(device))
        return;
    UL_LIST_EACH (link, &ul_queue_of(device)->requests) {
        ul_request *request = REQUEST(link);
        if (request->buffer && !ul_device_is_troubled(device) &&
            map_is_ready(device, request, reached))
            complete_map(device, request);
    }
    /* Work done promises that every earlier map has settled. */
    UL_LIST_EACH (link, &ul_queue_of(device)->requests) {
        ul_request *request = REQUEST(link);
        if (request->buffer || !work_is_done(device, request) || ul_device_is_troubled(device))
            break;
        ul_request_settle(request, WGPUQueueWorkDoneStatus_Success, NULL);
    }
}

void ul_requests_suspend(ul_device *device)
{
    UL_LIST_EACH (link, &ul_queue_of(device)->requests)
        withdraw(REQUEST(link));
}

void ul_requests_reissue(ul_device *device)
{
    UL_LIST_EACH (link, &ul_queue_of(device)->requests)
        issue(device, REQUEST(link));
}

void ul_requests_cancel(ul_device *device)
{
    UL_LIST_EACH (link, &ul_queue_of(device)->requests) {
        if (REQUEST(link)->buffer)
            ul_request_settle(REQUEST(link), WGPUMapAsyncStatus_Aborted, UL_DEVICE_IS_LOST);
        else
            ul_request_settle(REQUEST(link), WGPUQueueWorkDoneStatus_Success, NULL);
    }
}
