/* One seed: its program on the bare backend, then through the layer with losses. */
#pragma once

#include <unlost/unlost.h>

#include "model.h"

typedef struct trial_options {
    bool show;      /* Print the second run's calls as they are made, and every byte read. */
    bool bare;      /* The second run is bare too: is the program deterministic? */
    bool no_losses; /* The second run has the same settings, but no loss. */
} trial_options;

typedef struct trial_totals {
    program_totals programs;
    uint64_t losses, recoveries, checkpoints, replayed_submissions, restored_bytes, spilled_bytes;
} trial_totals;

/* Adds to `totals`. If the two runs differ, prints where and returns false. */
bool run_trial(uint64_t seed, trial_options options, trial_totals *totals);
