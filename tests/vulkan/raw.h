/* A small Vulkan program, which sees the very results that a WebGPU backend would. */
#pragma once

#include <pthread.h>
#include <vulkan/vulkan_core.h>

#include "layers.h"

#define RAW_WGPU "wgpu-hal"

typedef struct raw_gpu {
    VkInstance instance;
    VkPhysicalDevice adapter;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkSemaphore timeline, gate;
    uint64_t submitted;
    VkBuffer buffer;
    VkDeviceMemory memory;
    const uint32_t *word; /* The contents of `buffer`. */
    pthread_t gatekeeper;
    uint64_t gate_value;
} raw_gpu;

VkInstance raw_instance(const char *engine);
/* The first adapter, or NULL. */
VkPhysicalDevice raw_adapter(VkInstance instance);
/* Requests a device, and destroys it again. */
VkResult raw_try_device(VkPhysicalDevice adapter);

raw_gpu raw_open(const char *engine);
raw_gpu raw_open_guarded(ul_watch **watch);
void raw_close(raw_gpu *gpu);
/* The same, but for the instance. */
void raw_close_device(raw_gpu *gpu);

/* Submits work that writes its own number, from 1, to `word` and signals it on `timeline`. */
VkResult raw_submit(raw_gpu *gpu);
VkResult raw_submit2(raw_gpu *gpu, VkFence fence);
/* Waits for the latest submission. */
VkResult raw_wait(raw_gpu *gpu);

/* The same, for no longer than `milliseconds`. */
VkResult raw_wait_for(raw_gpu *gpu, uint64_t milliseconds);
uint64_t raw_finished(raw_gpu *gpu);

/* Keeps the next `raw_submit` in flight for a moment. Once for each device. */
void raw_delay_work(raw_gpu *gpu);

VkFence raw_fence(raw_gpu *gpu);
VkBuffer raw_buffer(raw_gpu *gpu, VkBufferUsageFlags usage);
/* Allocates memory, and frees it again. */
VkResult raw_try_memory(raw_gpu *gpu, VkDeviceSize size);
