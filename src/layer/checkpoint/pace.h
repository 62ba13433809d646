/* When pruning and checkpoints are worth their cost. */
#pragma once

#include "layer/checkpoint/state.h"

enum {
    UL_SMALL_JOURNAL = 1 << 20, /* Bytes. */
    UL_LIGHT_JOURNAL = 8        /* A weight. */
};

bool ul_journal_is_nearly_full(const ul_device *device);
bool ul_journal_is_full(const ul_device *device);

/* As of a simulation. It is left to the next checkpoint, which does without a pruning too. */
bool ul_is_long_chain(const ul_journal *journal);
bool ul_pruning_is_due(const ul_device *device);

/* In nanoseconds of work. */
uint64_t ul_checkpoint_interval(const ul_device *device);
/* The work time at which the journal, which must not be empty, is old enough for one. */
uint64_t ul_checkpoint_due_time(const ul_device *device);
bool ul_checkpoint_is_due(const ul_device *device);
