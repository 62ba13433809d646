/* The browser's WebGPU, through bindings that are linked with --wrap. */
#pragma once

#include "generated/wrapped.h"

#include <webgpu.h>

#include "generated/functions.h"
#include "generated/real.h"

#include "layer/backend/quirks.h"

#include <stdint.h>

static const ul_quirks ul_quirk = {
    .errors_come_late = true,
    .requests_are_answered_late = true,
    .has_callback_modes = true,
    .cannot_time_waits = true,
    .loss_reason_is_reliable = true,
    .lost_device_takes_calls = true,
    .frames_expire = true,
};

/* Features that it lacks: */
#define UL_MAPPABLE_PRIMARY_BUFFERS 0
#define UL_WRITABLE_PRIMARY_BUFFERS 0
#define UL_THREAD_SAFETY 0

/* Nothing is logged here, but the kinds of event are the same everywhere. */
typedef void (*WGPULogCallback)(int level, WGPUStringView message, void *userdata);

/* These have the page's event loop call `pump`, and keep the runtime alive until it has. "Soon" is
 * before the page does anything else, so it is only for what the browser itself has set off. */
void ul_backend_on_wake(void (*pump)(void));
void ul_backend_wake_soon(void);
void ul_backend_wake_in(uint32_t milliseconds);
/* For JavaScript to call. */
void ul_run_microtask(void);

/* Dispatches a DOM event on the global object. Only the JavaScript package looks at `device`. */
void ul_page_dispatch(WGPUDevice device, const char *type, const char *message);
