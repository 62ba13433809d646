/* The end of a flagged device. The backend frees whatever it is told has finished, so first the
 * driver is *drained*: it finishes or drops its work. That, and destroying the device, may never
 * return. So each is a *chore* for a thread of the device's own, and callers wait only for a
 * moment. While that thread is at work, all that the backend destroys queues up behind it. */
#pragma once

#include <stdatomic.h>

#include "common/array.h"
#include "vulkan/chain/chain.h"
#include "vulkan/guard.h"

typedef struct ul_guarded ul_guarded;
typedef void (*ul_chore)(ul_guarded *device, uint64_t handle);

/* Under the lock of cleanup.c, but for `settled`. */
typedef struct ul_cleanup {
    atomic_bool settled; /* Callers need wait no longer. */
    uint64_t began;      /* When the drain did, or 0. */
    bool busy, drained, completed;
    bool closed, gone;    /* By the backend, and by the driver. */
    bool abandoned;       /* Its instance or the process is ending, and its chores with it. */
    bool holds_swapchain; /* One is among the chores. */

    bool working; /* It has a thread, and is in the list of those that do. */
    ul_guarded *next_working;
    ul_array chores;
    size_t next_chore;
    void (*then)(void *data);
    void *data;
} ul_cleanup;

/* Starts to drain a flagged device, unless that has begun. */
void ul_cleanup_begin(ul_guarded *device);
/* Comes before any answer that the work of a flagged device has finished. It returns once that is
 * true or destruction is deferred. The caller must hold no lock. */
void ul_cleanup_settle(ul_guarded *device);

/* Runs `chore` now, or queues it if the device's thread is at work. */
void ul_cleanup_destroy(ul_guarded *device, ul_chore chore, uint64_t handle);
void ul_cleanup_destroy_swapchain(ul_guarded *device, VkSwapchainKHR swapchain);
void ul_cleanup_destroy_surface(const ul_vk_instance *instance, VkSurfaceKHR surface);
/* Says that the backend has got a real swapchain. */
void ul_cleanup_note_swapchain(void);

/* For `ul_vk_layer`. The backends pass no allocator. */
void ul_cleanup_close_device(ul_vk_device *record, ul_vk_allocator allocator);
void ul_cleanup_close_instance(ul_vk_instance *instance);

/* For `ul_guard_api`. The first adds what the drain has shown. */
void ul_cleanup_report(ul_guarded *device, ul_guard_progress *progress);
void ul_cleanup_when_done(ul_guarded *device, void (*then)(void *data), void *data);
bool ul_cleanup_await_all(uint64_t milliseconds);
