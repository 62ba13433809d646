/* The program's listeners and rebuilders, and calling them in the middle of a recovery. */
#pragma once

#include "layer/device/device.h"

typedef struct ul_hook {
    uint64_t id;
    unlost_listener_desc listener;
    unlost_rebuilder_desc rebuilder; /* Owns its name. */
    bool disabled;
    bool notified; /* Of the present loss. */
} ul_hook;

/* Returns the id, or 0 when memory is short. */
uint64_t ul_hook_add(ul_device *device, ul_hook hook);
void ul_hook_disable(ul_device *device, uint64_t id);
void ul_hooks_free(ul_device *device);
/* The first enabled rebuilder that was registered after `id`. Valid until the lock is released. */
const ul_hook *ul_next_rebuilder(const ul_device *device, uint64_t id);

/* These release the lock while they call the program, so anything may have changed afterwards.
 * A veto fails the device. */
void ul_tell_lost(ul_device *device, unlost_loss_reason reason, const char *cause);
void ul_tell_outcome(ul_device *device, unlost_status status, const char *message);
void ul_ask_to_shrink(ul_device *device, const unlost_capabilities *offered);
/* Fails the device, unless the program's prompt wants another try. Returns whether it does. */
__attribute__((format(printf, 3, 4))) bool ul_retry_or_fail(ul_device *device, unlost_status status,
                                                            const char *format, ...);
