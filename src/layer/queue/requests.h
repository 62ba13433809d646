/* The program's pending maps and work-done requests. They outlive a loss, and settle exactly once.
 */
#pragma once

#include "layer/queue/state.h"
#include "layer/resources/readback.h"

#define UL_DEVICE_IS_LOST "The device is lost"

typedef struct ul_request {
    ul_link link;
    ul_event *event;
    ul_buffer *buffer; /* NULL for work done. */
    uint64_t serial;   /* The last submission that it waits for. */
    ul_ticket *work;
    ul_readback readback;
    bool unobstructed; /* No work of the program's lies before the readback. */
    bool overtaken;    /* The buffer was written after the readback. */
} ul_request;

/* NULL if no map of the buffer is pending. */
static inline ul_request *ul_pending_map(const ul_buffer *buffer)
{
    return buffer->pending_map ? UL_CONTAINER(buffer->pending_map, ul_request, link) : NULL;
}

/* Takes over `event`, unless memory is short, which fails the device. */
bool ul_request_add(ul_device *device, ul_event *event, ul_buffer *buffer);
void ul_request_settle(ul_request *request, int status, const char *message);

/* The backend index to wait for, so that all that depends only on `serial` can settle. */
uint64_t ul_requests_index_for(const ul_device *device, uint64_t serial);
/* Settles what is ready. The queue is known to have got as far as the index `reached`. */
void ul_requests_deliver(ul_device *device, uint64_t reached);

void ul_requests_suspend(ul_device *device);
void ul_requests_reissue(ul_device *device);
/* For a device that has ended: maps are aborted, and work counts as done. */
void ul_requests_cancel(ul_device *device);
