/* What a device has been given, and how much of it has finished. wgpu signals one timeline
 * semaphore with every submission or, where there are none, a fence. */
#pragma once

#include <pthread.h>

#include "common/array.h"
#include "common/clock.h"
#include "vulkan/chain/calls.h"
#include "vulkan/guard.h"

/* The longest wait that the driver is given, so that a waiting thread soon sees the flag. */
#define UL_GUARD_SLICE (25 * UL_MILLISECOND)

typedef struct ul_guarded ul_guarded;

typedef struct ul_work {
    pthread_mutex_t lock;
    ul_array timelines;
    ul_array fences;       /* Of unfinished submissions, oldest first. */
    uint64_t last_advance; /* When work was seen to finish, or came to an idle queue. */
} ul_work;

/* False when memory is short. */
bool ul_work_add_timeline(ul_work *work, VkSemaphore semaphore, uint64_t value);
/* Before a semaphore or a fence is destroyed, or a fence is reset. */
void ul_work_forget(ul_work *work, uint64_t handle);
/* Whatever has not finished never will. */
void ul_work_note_drained(ul_work *work);
/* Forgets everything. */
void ul_work_clear(ul_work *work);

/* A submission signals these. `sent` is false if the driver did not get it. */
void ul_work_note_signal(ul_work *work, VkSemaphore semaphore, uint64_t value, bool sent);
void ul_work_note_fence(ul_work *work, VkFence fence);
bool ul_work_is_news(ul_work *work, VkSemaphore semaphore, uint64_t value);
void ul_work_note_reached(ul_work *work, VkSemaphore semaphore, uint64_t value);
/* The value of the last submission, whether or not the driver got it. */
uint64_t ul_work_highest(ul_work *work, VkSemaphore semaphore);

/* Waits, for one slice if `waits`, for all that the driver has. VK_TIMEOUT if some is unfinished.
 */
VkResult ul_work_ask(ul_guarded *device, bool waits);
/* Waits in slices until all has finished or the device is flagged, in the name of `call`. */
void ul_work_await(ul_guarded *device, const char *call);
/* Sets `busy` and `stalled_ms` from what is known, without asking the driver. */
void ul_work_report(ul_work *work, ul_guard_progress *progress);
