/* The frame of every entry point that touches a device:
 *
 *     ul_call call = ul_call_begin(device);
 *     while (ul_call_attempt(&call))
 *         call.done = do_the_work();
 *     ul_call_end(&call);
 *
 * The body runs under the device's lock, on a healthy device, inside a trap. If it meets a loss
 * before it is done, its errors are dropped and it runs again after the recovery. On a device that
 * has ended, it does not run at all. Callbacks fire in ul_call_end, after the lock is released. */
#pragma once

#include "layer/objects/twin.h"
#include "layer/recovery/recovery.h"

typedef struct ul_call {
    ul_device *device;
    ul_trap trap;
    unsigned attempts;
    bool done; /* Afterwards, false only if the device has ended. */
} ul_call;

/* Takes the lock, and nothing more. With a NULL device, as of a void object, nothing happens. */
ul_call ul_call_begin(ul_device *device);
bool ul_call_attempt(ul_call *call);
void ul_call_end(ul_call *call);

/* Ends the device, as the only honest answer when a handle or a record cannot be allocated. */
void *ul_out_of_memory(ul_device *device);

/* Creates the first twin of a new object, which may be NULL for want of memory. Returns the handle.
 * `descriptor` is the program's. If `silent`, an error stays in the object. */
void *ul_create(ul_device *device, void *object, const void *descriptor, bool silent);
