/* The program's request for an adapter or a device, which the backend may answer later. */
#pragma once

#include "layer/backend/ticket.h"
#include "layer/base/events.h"

typedef struct ul_backend_request {
    ul_ticket *ticket; /* May be NULL. */
    /* Called once, with or without an answer. The outcome may point into the ticket. */
    ul_outcome (*conclude)(const struct ul_backend_request *request);
    ul_callback callback;

    /* Whatever `conclude` needs. */
    void *subject;
    WGPUInstance twin_instance;
    WGPURequestAdapterOptions options;
    const char *failure;
} ul_backend_request;

/* Concludes it and calls the program, now or when the answer comes. Takes over the ticket. */
WGPUFuture ul_backend_request_answer(ul_backend_request request);
