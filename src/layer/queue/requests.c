#include "layer/queue/requests.h"

#include "layer/checkpoint/scheduler.h"
#include "layer/journal/unrepeatable.h"
#include "layer/queue/fetch.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

#define REQUEST(link_) UL_CONTAINER(link_, ul_request, link)

static void withdraw(ul_request *request)
{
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
        if (request->overtaken)
            ul_forget_host_copy(request->buffer);
    }
    ul_event_settle(request->event, (ul_outcome){.status = status, .message = message});
    withdraw(request);
    ul_link_remove(&request->link);
    free(request);
}

static void ask_for_bytes(ul_device *device, ul_request *request)
{
    ul_journal *journal = ul_journal_of(device);
    ul_buffer *buffer = request->buffer;
    request->overtaken = false;
    buffer->copy.unused = 0;
    if (!device->settings.accept_divergence) {
        ul_follow_unrepeatable(device);
        request->racing_step = buffer->resource.history->racing_step;
        journal->must_settle = ul_max(journal->must_settle, request->racing_step);
    }
    /* Not at once, so that the maps that follow this one can share its fetch. */
    if (!ul_map_is_fetched(buffer))
        ul_backend_wake_soon();
}

static void issue(ul_device *device, ul_request *request)
{
    if (ul_device_is_troubled(device) || ul_device_is_restoring(device))
        return;
    if (request->buffer && request->buffer->resource.bytes_lost) {
        ul_request_settle(
            request, WGPUMapAsyncStatus_Aborted,
            "The buffer's bytes came from transient data, and were lost with the device");
    } else if (ul_request_needs_bytes(request)) {
        ask_for_bytes(device, request);
    } else if (request->serial > device->timeline.completed) {
        request->work = ul_backend_fence(device->base.twin, device->gpu.queue);
        if (!request->work)
            ul_device_fail_for_memory(device);
    }
}

bool ul_request_add(ul_device *device, ul_event *event, ul_buffer *buffer)
{
    ul_request *request = ul_allocate(sizeof *request, 0);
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

static bool work_is_done(const ul_device *device, const ul_request *request)
{
    return request->serial <= device->timeline.completed ||
           (request->work && request->work->answer != UL_UNANSWERED);
}

static void complete_map(ul_device *device, ul_request *request)
{
    ul_buffer *buffer = request->buffer;
    if (ul_request_needs_bytes(request)) {
        /* The program may have written to what it has seen before. */
        bool seen = buffer->copy.state == UL_COPY_SEEN &&
                    buffer->map_offset == buffer->copy.seen_offset &&
                    buffer->map_size == buffer->copy.seen_size;
        if (!request->overtaken && !seen)
            ul_witness(buffer, buffer->map_offset,
                       buffer->host->bytes + (buffer->map_offset - buffer->host_offset),
                       buffer->map_size);
        buffer->copy.state = UL_COPY_SEEN;
        buffer->copy.seen_offset = buffer->map_offset;
        buffer->copy.seen_size = buffer->map_size;
        buffer->copy.unused = 0;
    } else if (!buffer->host) {
        buffer->host = ul_blob_new(&ul_resources_of(device)->store,
                                   ul_buffer_is_mirrored(buffer) ? buffer->size : 0,
                                   UL_BLOB_MAPPABLE | UL_BLOB_SPARSE);
    }
    if (buffer->host)
        ul_request_settle(request, WGPUMapAsyncStatus_Success, "");
    else
        ul_device_fail_for_memory(device);
}

static bool is_settled(const ul_device *device, const ul_request *request)
{
    return request->racing_step <= ul_journal_of(device)->settled ||
           !ul_device_is_protected(device);
}

static bool map_is_ready(const ul_device *device, const ul_request *request)
{
    if (!ul_request_needs_bytes(request))
        return work_is_done(device, request);
    return ul_map_is_fetched(request->buffer) && request->buffer->copy.state != UL_COPY_UNDER_WAY &&
           is_settled(device, request);
}

void ul_requests_deliver(ul_device *device)
{
    if (ul_device_is_restoring(device))
        return;
    if (ul_timeline_may_send(device) && !ul_device_is_troubled(device))
        ul_fetch_for_maps(device);
    ul_collect_fetches(device);
    UL_LIST_EACH (link, &ul_queue_of(device)->requests) {
        ul_request *request = REQUEST(link);
        if (request->buffer && !ul_device_is_troubled(device) && map_is_ready(device, request))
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

static const ul_request *first_overdue_map(const ul_device *device)
{
    UL_LIST_EACH (link, &ul_queue_of(device)->requests)
        if (ul_request_needs_bytes(REQUEST(link)) &&
            REQUEST(link)->serial <= device->timeline.completed)
            return REQUEST(link);
    return NULL;
}

static void wait_for_map(ul_device *device, const ul_request *request)
{
    const ul_buffer *buffer = request->buffer;
    if (!is_settled(device, request)) {
        ul_upkeep_urgently(device);
        if (ul_journal_of(device)->must_settle > ul_journal_of(device)->settled)
            ul_await_checkpoint(device);
        ul_upkeep_urgently(device);
    } else if (ul_map_is_fetched(buffer) && !device->timeline.unconfirmed) {
        ul_wait_for_gpu(device, buffer->copy.index);
    } else {
        ul_wait_for_gpu(device, device->timeline.last_index);
    }
}

void ul_requests_complete(ul_device *device, bool wait)
{
    for (;;) {
        ul_requests_deliver(device);
        const ul_request *request = first_overdue_map(device);
        if (!UL_MAY_BLOCK || !request || ul_device_is_troubled(device) ||
            ul_device_is_restoring(device) || (!wait && !ul_timeline_is_idle(&device->timeline)))
            return;
        wait_for_map(device, request);
    }
}

void ul_requests_suspend(ul_device *device)
{
    ul_drop_fetches(device);
    ul_readback_end(&ul_queue_of(device)->proof);
    UL_LIST_EACH (link, &ul_queue_of(device)->requests)
        withdraw(REQUEST(link));
}

void ul_requests_reissue(ul_device *device)
{
    /* Issuing one may settle others, so the list is never walked past it. */
    ul_link waiting;
    ul_link *requests = &ul_queue_of(device)->requests;
    ul_list_init(&waiting);
    while (!ul_list_is_empty(requests))
        ul_list_append(&waiting, ul_list_take_first(requests));
    while (!ul_list_is_empty(&waiting)) {
        ul_link *link = ul_list_take_first(&waiting);
        ul_list_append(requests, link);
        issue(device, REQUEST(link));
    }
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
