/* What the guard offers the layer. The guard is a Vulkan layer that keeps from the WebGPU backend
 * every error that it would abort on, and every wait that might never end. It tries again what may
 * pass, and for the rest it raises a flag. docs/driver-faults.md has the whole behaviour. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define UL_GUARD_LAYER "VK_LAYER_UNLOST_guard"
#define UL_GUARD_LIBRARY "libunlost_guard.so"
#define UL_GUARD_SYMBOL "unlost_guard" /* A const ul_guard_api. */
#define UL_GUARD_NO_FRAME "no frame within a second"

/* All the strings that the guard gives or is given last for ever. */
typedef struct ul_watch {
    /* NULL while the device lives; then the name of the Vulkan call that first met the loss, with
     * its error if that was not VK_ERROR_DEVICE_LOST. Set before that call returns. */
    const char *_Atomic lost_in;
} ul_watch;

typedef struct ul_guard_progress {
    bool busy;           /* The driver has unfinished work, also of a device that was given up. */
    uint64_t stalled_ms; /* If so, for how long none has been seen to finish. */
    bool completed;      /* It is flagged, yet all its work ended with no error: it did not hang. */
    bool gone;           /* The driver has destroyed the device, and so has its memory back. */
} ul_guard_progress;

/* Any thread may make any of these calls. */
typedef struct ul_guard_api {
    /* Guards the next VkDevice that this thread creates. Every other device is left alone. */
    void (*arm)(void);
    /* Ends `arm`. Returns the watch on the device created since, or NULL if none came through. */
    ul_watch *(*disarm)(void);
    /* Gives back the result of `disarm`, before or after its device is destroyed. */
    void (*release)(ul_watch *watch);
    /* Asks the kernel about every guarded device, so that a loss nobody has met yet is flagged. */
    void (*probe)(void);

    /* Never waits. It asks the kernel only while work is unfinished, and may flag the device.
     * Progress counts from when it is seen, so `stalled_ms` is never too large. */
    ul_guard_progress (*progress)(ul_watch *watch);
    /* Flags the device, and returns at once. Every wait on it, under way or to come, ends within
     * about 50 ms. While its work runs on, what the backend destroys is left to a thread of the
     * guard's, which holds up neither a new device nor the process's exit. */
    void (*give_up)(ul_watch *watch, const char *why);
    /* Calls `then` once that thread is done with the device: at once if it has nothing to do, and
     * otherwise on that thread, if ever. The device's instance must live until then, so this is how
     * to release it. Once for a watch, after the backend's device has been released. */
    void (*when_done)(ul_watch *watch, void (*then)(void *data), void *data);
    /* Waits at most this long until no such thread is left, and says whether none is. Meanwhile
     * they may destroy swapchains, so the connection to the window system must be open. */
    bool (*await_old_devices)(uint64_t milliseconds);

    /* Until it is called with NULL, `*why` is set if the driver keeps refusing this thread a
     * pipeline or a swapchain. That is then no loss: the backend gets a pipeline that must never be
     * used, or a swapchain that gives no frames. Meanwhile, a query about a surface that keeps
     * failing gets the answer that this thread last had. And an endless wait for a frame ends after
     * a second, as if the surface were lost, with UL_GUARD_NO_FRAME. */
    void (*catch_refusal)(const char **why);
} ul_guard_api;
