/* The command's exit statuses, and its way out on an error. */
#pragma once

#include <stdlib.h>

#include "common/notice.h"

enum {
    UL_EXIT_USAGE = 2,
    UL_EXIT_UNDECIDED = 3,
    /* As env and timeout have them, out of the way of a program's own. */
    UL_EXIT_SETUP = 125,
    UL_EXIT_CANNOT_RUN = 126,
    UL_EXIT_NOT_FOUND = 127,
};

#define UL_FAIL(status, ...) (ul_notice(__VA_ARGS__), exit(status))
