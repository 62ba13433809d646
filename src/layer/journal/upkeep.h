/* Keeps the journal bounded: decides when to prune, when to take a checkpoint and when to wait. */
#pragma once

#include "layer/journal/journal.h"

/* Call after each change to the queue. It may release the lock to wait. */
void ul_journal_upkeep(ul_device *device);

/* Takes a checkpoint and waits for it. On false, the device is troubled or unprotected, or
 * `pace.failure` says why. */
bool ul_journal_checkpoint_now(ul_device *device);

/* Frees the journal and the saved contents; unless `all`, not those still to be restored. */
void ul_journal_give_up(ul_device *device, bool all);
