/* The frame of every entry point that touches a device:
 *
 *     ul_call call = ul_call_begin(device);
 *     while (ul_call_attempt(&call))
 *         call.done = do_the_work();
 *     ul_call_end(&call);
 *
 * The body runs under the device's lock, on a healthy device, inside a trap. If it meets a loss
 * before it is done, its errors are dropped and it runs again after the recovery. On a device that
 * has ended, it does not run at all. Nor does it while the device is away and the call cannot wait;
 * then `away` is set, and the caller puts the call in the backlog. Callbacks fire in ul_call_end,
 * after the lock is released. */
#pragma once

#include "layer/device/twin.h"
#include "layer/recovery/backlog.h"
#include "layer/recovery/driver.h"

/* What a call on a pumped device does about a recovery. */
typedef enum ul_patience {
    UL_LEAVES_IT,
    UL_PUMPS_IT,
    UL_RUNS_IT
} ul_patience;

typedef struct ul_call {
    ul_device *device;
    ul_trap trap;
    unsigned attempts;
    ul_patience patience;
    ul_scopes scopes; /* Of its check, with ul_quirk.errors_come_late. */
    bool silent;      /* The program does not hear of its errors. */
    bool done;        /* Afterwards, false only if the device is away or has ended. */
    bool away;
} ul_call;

/* Takes the lock, and nothing more. With a NULL device, as of a void object, or one that a forked
 * child has inherited, nothing happens, and the call's `device` is NULL. */
ul_call ul_call_begin(ul_device *device);
bool ul_call_attempt(ul_call *call);
void ul_call_end(ul_call *call);

/* Deals with any trouble as far as the call may, for one that needs no attempt. */
void ul_call_settle(ul_call *call);
/* A record of `size` bytes for the backlog if the device is away, or else NULL. `using`: it also
 * uses its target. */
void *ul_call_defer(const ul_call *call, void *target, size_t size,
                    void (*again)(const ul_deferred *), bool using);
/* Defers a call that has no arguments but its target. Says whether it did. */
bool ul_call_defer_plain(const ul_call *call, void *target, void (*again)(const ul_deferred *),
                         bool using);

/* Runs `ordered`, under the lock, once all earlier calls have had their errors. */
void ul_call_in_order(ul_ordered_call ordered);

/* Ends the device, as the only honest answer when a handle or a record cannot be allocated. */
void *ul_out_of_memory(ul_device *device);

/* Creates the first twin of a new object, which may be NULL for want of memory. Returns the handle.
 * `descriptor` is the program's. If `silent`, an error stays in the object. */
void *ul_create(ul_device *device, void *object, const void *descriptor, bool silent);
