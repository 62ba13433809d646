/* A guarded device. Until it is flagged, calls pass through. From then on the driver gets no more
 * work, new objects are dummies, and everything that was submitted counts as finished.
 * Locks are taken in this order: `queue_lock`, `work.lock`, the lock of cleanup.c. */
#pragma once

#include <pthread.h>

#include "common/array.h"
#include "common/clock.h"
#include "vulkan/chain/chain.h"
#include "vulkan/guard.h"
#include "vulkan/guard/cleanup.h"
#include "vulkan/guard/commands.h"
#include "vulkan/guard/errors.h"
#include "vulkan/guard/work.h"

struct ul_guarded {
    ul_vk_device vk;
    ul_watch watch;
    ul_guard_commands commands;
    atomic_int holders; /* The backend, the caller of `disarm`, and the cleanup's thread. */
    atomic_bool given_up;
    VkFence probe_fence;        /* Never signalled: asking about it only asks about the device. */
    void *dummy_commands;       /* As much of a command buffer as the loader looks at. */
    pthread_mutex_t queue_lock; /* Lets any thread drain queues that others are using. */
    ul_work work;
    ul_cleanup cleanup;
};

static inline ul_guarded *ul_guarded_of(const void *handle)
{
    return (ul_guarded *)ul_vk_device_of(handle);
}

static inline bool ul_guard_is_lost(const ul_guarded *device)
{
    return device->watch.lost_in != NULL;
}

/* Makes a call in the driver, unless the device is flagged. */
#define UL_GUARD_TRY(device, name, ...)                                                            \
    (ul_guard_is_lost(device) ? VK_ERROR_DEVICE_LOST : (device)->vk.next.name(__VA_ARGS__))

/* Makes a call that waits, in slices: its timeout is to be given as `slice`. */
#define UL_GUARD_WAIT(result, timeout, device, name, ...)                                          \
    for (uint64_t left = (timeout), slice; slice = left < UL_GUARD_SLICE ? left : UL_GUARD_SLICE,  \
                  ((result) = UL_GUARD_TRY(device, name, __VA_ARGS__)) == VK_TIMEOUT &&            \
                                               left > slice;)                                      \
    left -= slice

/* Takes `queue_lock`, unless the device is flagged: its drain may then hold the lock for ever. */
bool ul_guard_enter_queue(ul_guarded *device);

/* Flags the device if `result` is an error, and says whether it is flagged, by this or before. */
bool ul_guard_check(ul_guarded *device, VkResult result, const char *call);

/* Flags the device, in the name of `call`, if the kernel says that it is lost. */
void ul_guard_probe(ul_guarded *device, const char *call);

bool ul_guard_is_armed(void);
void ul_guard_let_go(ul_guarded *device);

/* Says that an acquire on this thread left `fence` for the window system to signal. */
void ul_guard_note_acquire(VkFence fence);

VkResult ul_guard_create_device(PFN_vkCreateDevice create, VkPhysicalDevice gpu,
                                const VkDeviceCreateInfo *info, ul_vk_allocator allocator,
                                VkDevice *device);

extern const ul_vk_hook ul_guard_instance_hooks[];
extern const ul_vk_hook ul_guard_label_hooks[];
extern const ul_vk_hook ul_guard_command_hooks[];
extern const ul_vk_hook ul_guard_object_hooks[];
extern const ul_vk_hook ul_guard_submit_hooks[];
extern const ul_vk_hook ul_guard_wait_hooks[];
extern const ul_vk_hook ul_guard_swapchain_hooks[];
extern const ul_vk_hook ul_guard_memory_hooks[];
