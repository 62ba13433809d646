/* How the layer tells the `unlost` command that a program came through it. Outside the command,
 * these calls do nothing. */
#pragma once

#include <stdint.h>

void ul_report_presence(void);

/* The number of submissions that this process made. */
void ul_report_submissions(uint64_t count);

/* The command holds a memory file of this name, and the variable has its path under /proc, which
 * still works in a child that closed its descriptors. Each report appends one uint64_t: a number of
 * submissions, or 0 for mere presence. */
#define UL_REPORT_NAME "unlost-report"
#define UL_REPORT_VARIABLE "UNLOST_REPORT"
