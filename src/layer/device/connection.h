/* Getting a backend device for one of ours, and giving it back. */
#pragma once

#include "layer/device/device.h"

/* Takes over `real`, and points the callbacks of `descriptor` at the device. */
void ul_connection_begin(ul_device *device, ul_backend_adapter real,
                         WGPUDeviceDescriptor *descriptor);
/* Needs no lock. `*watch` is NULL if the guard does not cover the device. */
ul_ticket *ul_request_guarded_device(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                     ul_watch **watch);
/* Once the backend's device, if there was one, has been released. Needs no lock. */
void ul_release_origin(ul_backend_adapter origin, ul_watch *watch);
/* Takes over `watch`. */
void ul_connection_set_watch(ul_device *device, ul_watch *watch);
unlost_capabilities ul_next_capabilities(const ul_device *device, const ul_identity *adapter,
                                         const WGPULimits *limits);
/* Takes the device from a granted ticket. False when memory is short. */
bool ul_connection_open(ul_device *device, ul_ticket *granted);
/* Every twin made on the connection must be gone. Harmless if there is none. */
void ul_connection_close(ul_device *device);

/* The layer's own pipelines and buffers, made on first use and released with the connection. */
typedef enum ul_tool_kind {
    UL_TOOL_CANARY,
    UL_TOOL_SAMPLER, /* The first of its kind; see objects/sampler.c. */
    UL_TOOL_BLOCK_DIFF,
    UL_TOOL_SAVE_SHADER,
    UL_TOOL_RESTORE_SHADER,
    UL_TOOL_CORRECT_SHADER
} ul_tool_kind;

typedef struct ul_tool_key {
    ul_tool_kind kind;
    uint32_t format, samples, variant;
} ul_tool_key;

void *ul_tool_find(const ul_device *device, ul_tool_key key);
/* Takes over `twin`, and returns it. If the trap has sprung or memory is short, returns NULL. */
void *ul_tool_add(ul_device *device, ul_tool_key key, ul_type type, void *twin);

WGPUShaderModule ul_compile(ul_device *device, const char *wgsl);
WGPUBuffer ul_make_buffer(ul_device *device, const char *label, WGPUBufferUsage usage,
                          uint64_t size);
WGPUTexture ul_make_texture(ul_device *device, WGPUTextureFormat format, WGPUTextureUsage usage,
                            uint32_t width, uint32_t height);

/* Whether workers may call the backend side by side. */
static inline bool ul_backend_suits_threads(const ul_device *device)
{
    return UL_HAS_THREADS && (!ul_quirk.opengl_needs_one_thread ||
                              device->gpu.identity.backend == WGPUBackendType_Vulkan);
}
