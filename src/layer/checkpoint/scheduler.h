/* Keeps the journal bounded: decides when to prune, when to take a checkpoint and when to wait. */
#pragma once

#include "layer/checkpoint/state.h"

/* Call after each change to the queue. It may release the lock to wait. */
void ul_upkeep(ul_device *device);
/* Where frames expire, that does nothing, and this is called once the program has yielded. */
void ul_upkeep_between_frames(ul_device *device);

/* Takes a checkpoint and waits for it. On false, the device is troubled or unprotected, or
 * `failure` says why. */
bool ul_checkpoint_now(ul_device *device);

/* Frees the journal and the saved contents; unless `all`, not those still to be restored. */
void ul_stop_keeping(ul_device *device, bool all);
