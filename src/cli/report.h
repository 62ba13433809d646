/* The command's end of common/presence.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cli/layout.h"

typedef struct ul_report {
    int file;
    ul_path path; /* For the program's UL_REPORT_VARIABLE. */
} ul_report;

typedef struct ul_usage {
    bool present;
    uint64_t submissions; /* Of the process that made most. */
} ul_usage;

ul_report ul_report_open(void);
ul_usage ul_report_read(const ul_report *report);

/* Says that `program` `problem`, and what to do about that. */
void ul_notice_unprotected(const char *program, const char *problem);
