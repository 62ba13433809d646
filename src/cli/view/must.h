#pragma once

#include <unlost/error.h>

#include "cli/fail.h"

/* Returns what a call made, or else prints that call's error and exits. */
static inline void *ul_must(void *made, const unlost_error *error)
{
    if (!made)
        UL_FAIL(EXIT_FAILURE, "%s", error->message);
    return made;
}
