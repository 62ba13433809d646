/* wgpu-native, loaded at run time. */
#pragma once

/* The layer defines, and exports, what the headers declare. */
#define WGPU_SHARED_LIBRARY
#define WGPU_IMPLEMENTATION
#pragma GCC visibility push(default)
#include <wgpu.h>
#pragma GCC visibility pop

#include "generated/functions.h"

#include "layer/backend/native/platform.h"
#include "layer/backend/quirks.h"

static const ul_quirks ul_quirk = {
    .aborts_on_unhandled_error = true,
    .cannot_time_waits = true,
    .lists_adapters = true,
    .instances_go_stale = true,
    .opengl_needs_one_thread = true,
    .hides_loss_in_errors = true,
    .aborts_on_releasing_lost_frame = true,
    .cannot_unconfigure = true,
    .bundles_miss_stencil_reference = true,
    .misses_lazy_zeroing = true,
    .destroys_textures_being_zeroed = true,
    .aborts_on_layered_copies = true,
    .writes_pass_pending_maps = true,
    .small_writes_are_slow = true,
};

/* Features, or 0 where there is none: */
#define UL_MAPPABLE_PRIMARY_BUFFERS WGPUNativeFeature_MappablePrimaryBuffers
#define UL_WRITABLE_PRIMARY_BUFFERS 0
#define UL_THREAD_SAFETY 0
