/* The program's request for an adapter or a device, which the backend may answer later. */
#pragma once

#include "layer/backend/ticket.h"
#include "layer/objects/events.h"

typedef struct ul_petition {
    ul_ticket *ticket; /* May be NULL. */
    /* Called once, with or without an answer. The outcome may point into the ticket. */
    ul_outcome (*conclude)(const struct ul_petition *petition);
    ul_callback callback;

    /* Whatever `conclude` needs. */
    void *subject;
    WGPUInstance home;
    WGPURequestAdapterOptions options;
    const char *failure;
} ul_petition;

/* Concludes it and calls the program, now or when the answer comes. Takes over the ticket. */
WGPUFuture ul_petition_follow(ul_petition petition);
