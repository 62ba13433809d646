/* The browser's WebGPU, through bindings that are linked with --wrap. backend.h explains the names.
 */
#pragma once

#include "generated/wrapped.h"

#include <webgpu.h>

#include "generated/functions.h"
#include "generated/real.h"

#include <stdint.h>

#define UL_MAY_BLOCK 0
#define UL_LATE_VERDICTS 1
#define UL_COASTS 1
#define UL_FRAMES_EXPIRE 1
#define UL_LISTS_ADAPTERS 0
#define UL_HAS_CALLBACK_MODES 1
#define UL_BUNDLES_MISS_STENCIL 0
#define UL_MAPPABLE_PRIMARY_BUFFERS 0 /* No feature. */

/* Nothing is logged here, but the kinds of event are the same everywhere. */
typedef void (*WGPULogCallback)(int level, WGPUStringView message, void *userdata);

/* These have the page's event loop call `pump`, and keep the runtime alive until it has. "Soon" is
 * before the page does anything else, so it is only for what the browser itself has set off. */
void ul_backend_on_wake(void (*pump)(void));
void ul_backend_wake_soon(void);
void ul_backend_wake_in(uint32_t milliseconds);
/* For JavaScript to call. */
void ul_run_microtask(void);

/* Dispatches a DOM event on the global object. */
void ul_page_dispatch(const char *type, const char *message);
