/* Plays the journal to a new device, a slice at a time, and never blocks between slices. */
#pragma once

#include "layer/journal/journal.h"
#include "layer/resources/readback.h"

typedef struct ul_replay {
    ul_link *next;
    ul_readback proof;         /* Ends each slice. */
    const ul_entry *witness;   /* What the proof reads, if anything. */
    const ul_entry *latest;    /* The submission played last. */
    bool proof_is_due;         /* Once the slice has run. */
    const char *other_adapter; /* That the journal was made on, if not this one. */
    bool careful;              /* One submission a slice, so that a loss has one suspect. */
} ul_replay;

/* The journal must just have been pruned. */
void ul_replay_begin(ul_replay *replay, ul_device *device, bool careful);
/* Returns true when all is played and proven. Otherwise the device is in trouble, or this is to be
 * called again once the queue has reached its last index. */
bool ul_replay_advance(ul_replay *replay, ul_device *device);
/* Harmless if none is under way. */
void ul_replay_end(ul_replay *replay, ul_device *device);

/* The cause of the loss that a replay declares when it runs out of memory. */
extern const char UL_REPLAY_IS_SHORT[];
