/* wgpu-native, loaded at run time. backend.h explains the names. */
#pragma once

/* The layer defines, and exports, what the headers declare. */
#define WGPU_SHARED_LIBRARY
#define WGPU_IMPLEMENTATION
#pragma GCC visibility push(default)
#include <wgpu.h>
#pragma GCC visibility pop

#include "generated/functions.h"

#include <stdint.h>

#define UL_MAY_BLOCK 1
#define UL_LATE_VERDICTS 0
#define UL_COASTS 0
#define UL_FRAMES_EXPIRE 0
#define UL_LISTS_ADAPTERS 1
#define UL_HAS_CALLBACK_MODES 0
#define UL_BUNDLES_MISS_STENCIL 1
#define UL_MAPPABLE_PRIMARY_BUFFERS WGPUNativeFeature_MappablePrimaryBuffers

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
