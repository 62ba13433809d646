/* A guarded device. Until it is flagged, calls pass through. From then on the driver gets no more
 * work, and everything that was submitted counts as finished once the driver has let go of it. */
#pragma once

#include <pthread.h>

#include "vulkan/chain/chain.h"
#include "vulkan/chain/handle_map.h"
#include "vulkan/guard.h"

typedef struct ul_guarded {
    ul_vk_device vk;
    ul_watch *watch;
    VkFence probe_fence; /* Never signalled: asking about it only asks about the device. */

    pthread_mutex_t queue_lock; /* Lets any thread drain queues that others are using. */
    atomic_bool drained;

    pthread_mutex_t timeline_lock;
    ul_handle_map timelines; /* For each timeline semaphore, the highest value submitted. */
} ul_guarded;

static inline ul_guarded *ul_guarded_of(const void *handle)
{
    return (ul_guarded *)ul_vk_device_of(handle);
}

static inline bool ul_guard_is_lost(const ul_guarded *device)
{
    return device->watch->lost_in != NULL;
}

/* Makes a call in the driver, unless the device is flagged. */
#define UL_GUARD_TRY(device, name, ...)                                                            \
    (ul_guard_is_lost(device) ? VK_ERROR_DEVICE_LOST : (device)->vk.next.name(__VA_ARGS__))

/* Only the first `call` is kept. */
void ul_guard_flag(ul_guarded *device, const char *call);

/* Flags the device, in the name of `call`, if the driver says that it is lost. */
void ul_guard_probe(ul_guarded *device, const char *call);

/* Waits for whatever a flagged device still runs. The backend frees what it is told has finished,
 * so this comes before any such answer. The caller must not hold `queue_lock`. */
void ul_guard_drain(ul_guarded *device);

/* Raises the value that `semaphore` reports after a loss. Ignores binary semaphores. */
void ul_guard_note_signal(ul_guarded *device, VkSemaphore semaphore, uint64_t value);

/* Says that an acquire on this thread left `fence` for the window system to signal. */
void ul_guard_note_acquire(VkFence fence);

extern const ul_vk_hook ul_guard_submit_hooks[];
extern const ul_vk_hook ul_guard_wait_hooks[];
extern const ul_vk_hook ul_guard_swapchain_hooks[];
extern const ul_vk_hook ul_guard_memory_hooks[];
