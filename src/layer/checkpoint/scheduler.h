/* Keeps the journal bounded: decides when to prune, when to take a checkpoint and when to wait.
 * Each function may release the lock. */
#pragma once

#include "layer/checkpoint/state.h"

/* Call after each change to the queue. What takes long, it leaves to the device's thread. */
void ul_upkeep(ul_device *device);
/* The same, for a program that waits for order-dependent work to be settled. */
void ul_upkeep_urgently(ul_device *device);
/* For that thread, or in a page for the event loop. Returns when it is next due, or UL_NEVER. */
uint64_t ul_upkeep_in_background(ul_device *device);

/* Waits for whatever the checkpoint in flight needs next, or with none, for an idle queue. */
void ul_await_checkpoint(ul_device *device);

/* Takes a checkpoint and waits for it. On false, the device is troubled or unprotected, or
 * `failure` says why. */
bool ul_checkpoint_now(ul_device *device);

/* Frees the journal and the saved contents; unless `all`, not those still to be restored. */
void ul_stop_keeping(ul_device *device, bool all);
