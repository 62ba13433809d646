/* The real WebGPU implementation, and every difference between its header versions. */
#pragma once

#include "layer/support/platform.h"

#ifdef __EMSCRIPTEN__
#include "layer/backend/web/platform.h"
#elif defined(UL_DAWN)
#include "layer/backend/dawn/platform.h"
#else
#include "layer/backend/wgpu/platform.h"
#endif

#include <stdbool.h>
#include <string.h>

/* Loads the backend on the first call. If it cannot, says why on stderr, once. */
bool ul_backend_load(void);

/* Whether it has timed waits is for the backend to decide: the program's are ours. */
WGPUInstance ul_backend_create_instance(const WGPUInstanceDescriptor *descriptor);
/* wgpu-native never frees a command buffer that was not submitted. It keeps its device alive until
 * the instance goes. */
bool ul_backend_holds_commands(WGPUInstance instance);
/* wgpu-native 27 never lists CopyDst, though it goes with CopySrc. */
bool ul_backend_get_surface_offer(WGPUSurface surface, WGPUAdapter adapter,
                                  WGPUSurfaceCapabilities *offer);

/* Returns the submission's index. `last_index` is that of the one before. */
uint64_t ul_backend_submit(WGPUQueue queue, size_t count, const WGPUCommandBuffer *commands,
                           uint64_t last_index);

/* Answered when the work submitted so far is done, or lost. NULL when memory is short. */
struct ul_ticket *ul_backend_fence(WGPUDevice device, WGPUQueue queue);

/* What a backend that cannot be polled needs to follow its queue. */
typedef struct ul_progress {
    WGPUInstance instance; /* The device's, borrowed. */
    struct ul_ticket *ticket;
    uint64_t asked, reached;
} ul_progress;

/* Returns whether the queue is idle. If not, lowers `*index`, the last one submitted, to one that
 * the queue is known to have reached. */
bool ul_backend_poll(WGPUDevice device, WGPUQueue queue, ul_progress *progress, uint64_t *index);
/* Only if UL_MAY_BLOCK. Returns whether the queue has reached `index`. With
 * ul_quirk.cannot_time_waits, `nanoseconds` is UINT64_MAX. */
bool ul_backend_wait(WGPUDevice device, const ul_progress *progress, uint64_t index,
                     uint64_t nanoseconds);
/* False if the program cannot be paused. */
bool ul_backend_pause(uint64_t nanoseconds);

/* What a struct that is chained to a bind group's entry binds. */
typedef struct ul_binding_arrays {
    const WGPUBuffer *buffers;
    const WGPUTextureView *views;
    size_t buffer_count, view_count;
} ul_binding_arrays;

ul_binding_arrays ul_backend_binding_arrays(const WGPUChainedStruct *link);
/* If the struct is a GLSL source: its code, then the value of each definition. Otherwise, and past
 * the last, a null view. */
WGPUStringView ul_backend_glsl_text(const WGPUChainedStruct *link, size_t index);
/* Whether a struct that is chained to a shader module's descriptor is no source. */
bool ul_backend_is_shader_option(const WGPUChainedStruct *link);
uint64_t ul_backend_bytes_per_query(const WGPUQuerySetDescriptor *descriptor);

/* Does nothing unless it is a buffer or a texture. */
void ul_backend_destroy(ul_type type, void *twin);
void ul_backend_add_ref(ul_type type, void *twin);
/* Accepts NULL. */
void ul_backend_release(ul_type type, void *twin);

#define UL_TEXT(text) ((WGPUStringView){(text), WGPU_STRLEN})

static inline size_t ul_text_length(WGPUStringView text)
{
    if (!text.data)
        return 0;
    return text.length == WGPU_STRLEN ? strlen(text.data) : text.length;
}

/* The arguments for "%.*s". */
#define UL_PRINT_TEXT(text) (int)ul_text_length(text), (text).data ? (text).data : ""

#ifdef UL_HAS_GetInstanceFeatures /* The stable header. */

#define UL_BACKEND_MAJOR 29
#define UL_CANNOT_WAIT WGPUWaitStatus_Error
#define UL_EMPTY_SCOPE_STACK WGPUPopErrorScopeStatus_Error
#define UL_FRAME_OF_LOST_DEVICE WGPUSurfaceGetCurrentTextureStatus_Error
#define UL_WORK_DONE_MESSAGE(message) message,
#define UL_NORM16_FORMAT(stable, early) WGPUTextureFormat_##stable
#define UL_TRANSIENT_USAGE WGPUTextureUsage_TransientAttachment
#define UL_ADAPTER_INFO_IS_RETURNED 0
#define UL_LANGUAGE_FEATURES_HAVE_STATUS 0

#else /* The header of November 2024. */

#define UL_BACKEND_MAJOR 27
#define UL_CANNOT_WAIT WGPUWaitStatus_UnsupportedTimeout
#define UL_EMPTY_SCOPE_STACK WGPUPopErrorScopeStatus_EmptyStack
#define UL_FRAME_OF_LOST_DEVICE WGPUSurfaceGetCurrentTextureStatus_DeviceLost
#define UL_WORK_DONE_MESSAGE(message)
#define UL_NORM16_FORMAT(stable, early) (WGPUTextureFormat) WGPUNativeTextureFormat_##early
#define UL_TRANSIENT_USAGE 0
#define UL_ADAPTER_INFO_IS_RETURNED 1
#define UL_LANGUAGE_FEATURES_HAVE_STATUS 1

#endif

/* These also go by the text, since an error's type may not tell. */
bool ul_error_is_about_memory(WGPUErrorType type, WGPUStringView message);
bool ul_error_is_about_usage(const char *message);
