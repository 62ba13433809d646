/* Dawn, loaded at run time. */
#pragma once

/* The layer defines, and exports, what the header declares. */
#define WGPU_SHARED_LIBRARY
#define WGPU_IMPLEMENTATION
#pragma GCC visibility push(default)
#include <webgpu.h>
#pragma GCC visibility pop

#include "generated/functions.h"

#include "layer/backend/native/platform.h"
#include "layer/backend/quirks.h"

static const ul_quirks ul_quirk = {
    .has_callback_modes = true,
    .describes_compilations = true,
    .always_reports_loss = true,
    .lists_adapters = true,
    .instances_go_stale = true,
    .instances_list_once = true,
    .opengl_needs_one_thread = true,
    .loss_reason_is_reliable = true,
    .waits_endlessly_for_frames = true,
    .repeats_open_frame = true,
};

#define UL_MAPPABLE_PRIMARY_BUFFERS WGPUFeatureName_BufferMapExtendedUsages
#define UL_WRITABLE_PRIMARY_BUFFERS WGPUFeatureName_BufferMapWriteExtendedUsages
/* Without it, a device is for one thread at a time. */
#define UL_THREAD_SAFETY WGPUFeatureName_ImplicitDeviceSynchronization

/* For notices, which travel as wgpu-native's log lines do. */
typedef int WGPULogLevel;
typedef void (*WGPULogCallback)(WGPULogLevel level, WGPUStringView message, void *userdata);

/* dawn::native::GetProcs, whose table begins with the 20 bytes of Dawn's commit. */
#define UL_DAWN_VERSION_SYMBOL "_ZN4dawn6native8GetProcsEv"
