/* Calls that arrive while the device is away and cannot wait for it. Each is kept, with copies of
 * its arguments, and made again when the device is back or has ended. */
#pragma once

#include "layer/objects/device.h"

typedef struct ul_deferred {
    ul_link link;
    void (*again)(const struct ul_deferred *call);
    ul_copier kept;
    ul_object *target; /* Held. */

    /* Whatever `again` needs. */
    const void *pointers[4];
    uint64_t numbers[3];
    ul_event *event;
} ul_deferred;

/* Returns a record to fill in and then add, or NULL with the device failed. */
ul_deferred *ul_deferred_new(ul_device *device, void (*again)(const ul_deferred *), void *target);
/* False, with the device failed and the record freed, if it could not be filled in. */
bool ul_backlog_add(ul_device *device, ul_deferred *call);
/* Makes the oldest call, with the lock released. False if there is none. */
bool ul_backlog_run_one(ul_device *device);
