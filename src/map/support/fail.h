#pragma once

#include <unlost/engine.h>

static inline unlost_status ul_map_no_memory(unlost_error *error)
{
    unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
    return UNLOST_ERROR_OUT_OF_MEMORY;
}
