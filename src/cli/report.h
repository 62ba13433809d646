/* The command's end of common/presence.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cli/layout.h"
#include "common/presence.h"

typedef struct ul_report {
    int file;
    ul_path path; /* For the program's UL_REPORT_VARIABLE. */
    ul_shared_report *shared;
} ul_report;

typedef struct ul_usage {
    bool present;
    bool unguarded;
    uint64_t submissions; /* Of the process that made most. */
    uint64_t latest_cue;  /* 0: no asked-for loss fired. */
} ul_usage;

ul_report ul_report_open(void);
void ul_report_close(const ul_report *report);
ul_usage ul_report_read(const ul_report *report);

/* Prints the lines of --stats that processes left unprinted, by _exit or a signal. */
void ul_report_print_stats(const ul_report *report);

/* Gives what the report holds to an unlost command around this one. */
void ul_report_pass_on(const ul_report *report);
