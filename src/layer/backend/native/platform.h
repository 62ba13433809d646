/* What the native backends share. It needs generated/functions.h. */
#pragma once

#include <stdint.h>

/* Valid once ul_backend_load has succeeded. */
extern ul_functions ul_gpu;

/* The program's own calls do all the driving. */
static inline void ul_backend_wake_soon(void)
{
}

static inline void ul_backend_wake_in(uint32_t milliseconds)
{
    (void)milliseconds;
}
