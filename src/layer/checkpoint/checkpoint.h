/* A checkpoint saves what the GPU has written, as of one point of the queue, so that the journal
 * before that point can go. Nothing changes until all of it has arrived and is proven. */
#pragma once

#include "layer/checkpoint/state.h"
#include "layer/resources/readback.h"
#include "layer/support/worker.h"

typedef struct ul_checkpoint {
    ul_readback readback;
    ul_array items;
    ul_worker copying;
    bool copied;
    uint64_t sequence; /* The last entry that it covers. */
    bool owed;
    uint64_t journal_bytes;
    uint64_t cost; /* Nanoseconds of the program's time. */
} ul_checkpoint;

/* The journal must just have been pruned, or be `chained`. On false, `failure` says why. */
bool ul_checkpoint_begin(ul_device *device);
/* The readback must have arrived. Starts copying it out, and once that is done, commits it if it is
 * good and ends it either way. Call again until it has ended, or the device is in trouble. A commit
 * leaves covered entries to drop. */
void ul_checkpoint_finish(ul_device *device, bool wait);
/* Harmless if none is in flight. */
void ul_checkpoint_abandon(ul_device *device);
