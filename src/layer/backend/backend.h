/* The real WebGPU implementation, and every difference between its header versions. */
#pragma once

/* The layer defines, and exports, what the headers declare. */
#define WGPU_SHARED_LIBRARY
#define WGPU_IMPLEMENTATION
#pragma GCC visibility push(default)
#include <wgpu.h>
#pragma GCC visibility pop

#include "generated/functions.h"

#include <stdbool.h>
#include <string.h>

/* Valid once ul_backend_load has succeeded. */
extern ul_functions ul_gpu;

/* Loads the backend on the first call. If it cannot, says why on stderr, once. */
bool ul_backend_load(void);

/* Leaves out timed waits, which we provide and the backend aborts on. */
WGPUInstance ul_backend_create_instance(const WGPUInstanceDescriptor *descriptor);
/* wgpu-native never frees a command buffer that was not submitted. It keeps its device alive until
 * the instance goes. */
bool ul_backend_holds_commands(WGPUInstance instance);
/* wgpu-native 27 never lists CopyDst, though it goes with CopySrc. */
bool ul_backend_get_surface_offer(WGPUSurface surface, WGPUAdapter adapter,
                                  WGPUSurfaceCapabilities *offer);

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
#define UL_EMPTY_SCOPE_STACK WGPUPopErrorScopeStatus_Error
#define UL_FRAME_OF_LOST_DEVICE WGPUSurfaceGetCurrentTextureStatus_Error
#define UL_WORK_DONE_MESSAGE(message) message,
#define UL_NORM16_FORMAT(stable, early) WGPUTextureFormat_##stable
#define UL_TRANSIENT_USAGE WGPUTextureUsage_TransientAttachment
#define UL_ADAPTER_INFO_IS_RETURNED 0
#define UL_LANGUAGE_FEATURES_HAVE_STATUS 0

#else /* The header of November 2024. */

#define UL_BACKEND_MAJOR 27
#define UL_EMPTY_SCOPE_STACK WGPUPopErrorScopeStatus_EmptyStack
#define UL_FRAME_OF_LOST_DEVICE WGPUSurfaceGetCurrentTextureStatus_DeviceLost
#define UL_WORK_DONE_MESSAGE(message)
#define UL_NORM16_FORMAT(stable, early) (WGPUTextureFormat) WGPUNativeTextureFormat_##early
#define UL_TRANSIENT_USAGE 0
#define UL_ADAPTER_INFO_IS_RETURNED 1
#define UL_LANGUAGE_FEATURES_HAVE_STATUS 1

#endif

/* wgpu-native calls most errors validation errors, so these two go by the text. */
bool ul_error_is_about_memory(WGPUErrorType type, WGPUStringView message);
bool ul_error_is_about_usage(const char *message);
