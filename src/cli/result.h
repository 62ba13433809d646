/* What `unlost check` found, and its two printed forms. */
#pragma once

#include "cli/trial.h"

typedef struct ul_case {
    uint64_t lose_at;
    bool survived;
    ul_phrase difference;
    ul_phrase last_words;
} ul_case;

typedef struct ul_result {
    const char *undecided; /* NULL, or a key for why no answer can be given. */
    ul_phrase reason;      /* The same, for people. */
    uint64_t submissions;
    ul_case *cases;
    size_t case_count;
    size_t survived;
} ul_result;

void ul_result_print(const ul_result *result, const ul_options *options);
