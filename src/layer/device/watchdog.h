/* A GPU can hang with no error. So a guarded device that finishes nothing for the hang timeout is
 * given up, as if it were lost. */
#pragma once

#include "layer/backend/vulkan.h"
#include "layer/device/object.h"

/* The cause of such a loss. */
extern const char UL_HANG[];

typedef struct ul_watchdog {
    _Atomic uint64_t limit_ms; /* 0 while it is off. */
    atomic_bool loss_is_fatal; /* Now, so even an endless wait is the better risk. */
    bool met_long_job;         /* A device that it gave up was only busy, so it stays off. */
    ul_watch *timed_out;       /* That it gave up last. Changing it takes the getters' lock. */
} ul_watchdog;

void ul_watchdog_set(ul_device *device, bool on);
/* Whether the queue has been silent for so long that the watchdog takes an interest. */
bool ul_watchdog_is_suspicious(const ul_device *device);
/* Needs no lock. */
void ul_watchdog_look(ul_device *device);
/* Ends the waits of a device whose work is unfinished, since nobody wants the results. Needs no
 * lock.
 */
void ul_watchdog_abandon_work(ul_device *device);

/* Whether the device that it gave up last still takes up GPU memory. */
bool ul_old_device_lingers(const ul_device *device);
