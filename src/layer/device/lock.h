/* The lock over a device and all its objects, and the one way to wait. */
#pragma once

#include "layer/device/object.h"

#include <pthread.h>

#define UL_NEVER UINT64_MAX

/* Callbacks that are posted meanwhile fire after the unlock. */
void ul_device_lock(ul_device *device);
void ul_device_unlock(ul_device *device);
bool ul_device_is_locked(const ul_device *device);
/* Bracket a slow backend call, which runs without the lock. */
void ul_device_step_out(ul_device *device);
void ul_device_step_in(ul_device *device);

/* The lock alone, with no effect on callbacks. With a deadline, taking it may fail. */
bool ul_device_take_lock(ul_device *device, uint64_t deadline);
void ul_device_release_lock(ul_device *device);

typedef struct ul_until {
    /* With `on_gpu`, until the queue has reached this backend index. The watchdog ends that wait,
     * and without ul_quirk.cannot_time_waits, so does any `deadline`. */
    bool on_gpu;
    uint64_t index;
    /* Only in the middle of restoring a twin, which no other thread may see half made. */
    bool keep_lock;
    /* Otherwise until this time, or until the device's `changed` is signalled. */
    uint64_t deadline;
    bool in_a_call; /* That is to go on with the same connection, so a recovery must wait. */
} ul_until;

/* The lock is released meanwhile, so anything may have changed afterwards. Without UL_MAY_BLOCK, it
 * does nothing. */
void ul_wait(ul_device *device, ul_until until);

static inline void ul_wait_for_gpu(ul_device *device, uint64_t index)
{
    ul_wait(device, (ul_until){.on_gpu = true, .index = index});
}

/* On the clock of ul_now. */
void ul_condition_init(pthread_cond_t *condition);
