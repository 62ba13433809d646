/* A checkpoint saves what the GPU has written, as of one point of the queue, so that the journal
 * before that point can go. Nothing changes until all of it has arrived and is proven. */
#pragma once

#include "layer/checkpoint/state.h"
#include "layer/resources/readback.h"

typedef struct ul_checkpoint {
    ul_readback readback;
    ul_array items;
    uint64_t sequence; /* The last entry that it covers. */
    bool in_part;      /* See scope.h. */
    bool owed;
    bool finishing; /* A thread is at it, perhaps without the lock. */
    uint64_t journal_bytes;
    uint64_t folded_bytes; /* Of host writes. */
    uint64_t hashed_bytes; /* On the GPU, to find the changed blocks. */
    uint64_t cost;         /* Nanoseconds of the program's time. */
} ul_checkpoint;

/* The journal must just have been pruned, or be `chained`. `only_to_settle`: nothing else makes one
 * due. On false, `failure` says why. */
bool ul_checkpoint_begin(ul_device *device, bool only_to_settle);
/* The same in two parts, for ahead.h. The first is NULL on failure. */
WGPUCommandBuffer ul_checkpoint_encode(ul_device *device);
void ul_checkpoint_note_submission(ul_device *device, bool submitted);
/* Its readback must be ready. Commits it if it is good, and ends it unless the device is in
 * trouble. It releases the lock while it copies. A commit leaves covered entries to drop. */
void ul_checkpoint_finish(ul_device *device);
/* Releases the lock until no thread is finishing one. */
void ul_checkpoint_await_finisher(ul_device *device);
/* None may be. Harmless if none is in flight. */
void ul_checkpoint_abandon(ul_device *device);
