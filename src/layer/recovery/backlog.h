/* Calls that arrive while the device is away and cannot wait for it. Each is kept, with copies of
 * its arguments, and made again when the device is back or has ended. */
#pragma once

#include "layer/recovery/recovery.h"

/* Its arguments follow it; see generated/deferred.h. */
typedef struct ul_deferred {
    ul_link link;
    void (*again)(const struct ul_deferred *call);
    ul_keeper kept;
    ul_object *target; /* Held. */
} ul_deferred;

/* Returns a record of `size` bytes to fill in and then add, or NULL with the device failed. */
void *ul_deferred_new(ul_object *target, size_t size, void (*again)(const ul_deferred *));
/* False, with the device failed and the record freed, if it could not be filled in. */
bool ul_backlog_add(ul_deferred *call);
/* Frees a call that has been added. */
void ul_backlog_remove(ul_deferred *call);
/* Makes the calls in order, with the lock released, until there is new trouble. False if there were
 * none. */
bool ul_backlog_run(ul_device *device);
