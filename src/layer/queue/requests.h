/* The program's pending maps and work-done requests. They outlive a loss, and settle exactly once.
 */
#pragma once

#include "layer/queue/state.h"

#define UL_DEVICE_IS_LOST "The device is lost"

typedef struct ul_request {
    ul_link link;
    ul_event *event;
    ul_buffer *buffer; /* NULL for work done. */
    uint64_t serial;   /* The last submission that it waits for. */
    ul_ticket *work;
    uint64_t racing_step; /* Which must be settled first; see journal/unrepeatable.h. */
    bool overtaken;       /* The buffer was written after its bytes were fetched. */
} ul_request;

/* NULL if no map of the buffer is pending. */
static inline ul_request *ul_pending_map(const ul_buffer *buffer)
{
    return buffer->pending_map ? UL_CONTAINER(buffer->pending_map, ul_request, link) : NULL;
}

static inline bool ul_request_needs_bytes(const ul_request *request)
{
    return request->buffer && request->buffer->map_size && !ul_buffer_is_mirrored(request->buffer);
}

/* Takes over `event`, unless memory is short, which fails the device. */
bool ul_request_add(ul_device *device, ul_event *event, ul_buffer *buffer);
void ul_request_settle(ul_request *request, int status, const char *message);

/* Settles what is ready. */
void ul_requests_deliver(ul_device *device);
/* The same, having done what is ours to do for the maps whose own work is done. The backend would
 * map those at once, and programs count on that. Unless `wait`, that waits for no work of the
 * program's. It releases the lock. */
void ul_requests_complete(ul_device *device, bool wait);

void ul_requests_suspend(ul_device *device);
void ul_requests_reissue(ul_device *device);
/* For a device that has ended: maps are aborted, and work counts as done. */
void ul_requests_cancel(ul_device *device);
