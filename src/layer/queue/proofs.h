/* A program that reads nothing back would never learn that its work is being dropped, or that its
 * textures are junk. So while work flows, a readback of nothing is sent about once a second. */
#pragma once

#include "layer/queue/state.h"

/* May release the lock: after a pause, in which the machine may have slept, it awaits the proof. */
void ul_prove_before_submit(ul_device *device);
/* Returns when it is next due, or UL_NEVER. */
uint64_t ul_prove_in_background(ul_device *device);
/* Checks the one in flight, if it has arrived. */
void ul_check_proof(ul_device *device);
