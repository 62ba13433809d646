/* One run of a program for `unlost check`, and how two of them differ. */
#pragma once

#include "cli/options.h"
#include "cli/phrase.h"
#include "cli/report.h"

typedef struct ul_digest {
    bool written; /* By this run: a file left by an earlier one proves nothing. */
    uint64_t size;
    uint64_t hash;
} ul_digest;

typedef struct ul_trial {
    int status; /* As waitpid gives it. */
    bool timed_out;
    uint64_t ms;
    ul_usage usage;
    ul_phrase bypass;     /* Why some process was not protected, or "". */
    char last_words[300]; /* The last line of its standard error. */
    ul_digest standard_output;
    ul_digest *files; /* One for each --output. */
} ul_trial;

/* With a loss at submission `lose_at`, or none if that is 0. A `limit_ms` of 0 is no limit. */
ul_trial ul_trial_run(const ul_options *options, uint64_t lose_at, uint64_t limit_ms);
void ul_trial_free(ul_trial *trial);

/* "exit status 1", "killed by signal 6 (Aborted)" or "no end within the time limit". */
ul_phrase ul_trial_ending(const ul_trial *trial);

/* Returns whether `trial` differs from `reference`, and if so says how. */
bool ul_trial_differs(const ul_options *options, const ul_trial *reference, const ul_trial *trial,
                      ul_phrase *how);
