/* The fault injector: a Vulkan layer beneath the guard that returns real Vulkan errors on cue. The
 * GPU itself is never disturbed. One loss takes every device alive, as a driver reset does.
 *
 * UNLOST_LOSE_AT=N[,M...] and UNLOST_LOSE_EVERY=N count the program's own submissions. Tests use
 * UNLOST_FAULTS, or `configure`, with space-separated faults. Counts start at 1; K and MS may be
 * `always`.
 *
 *   submit=N[,M...]   the Nth driver call of that kind loses the devices; likewise wait=,
 *                     present=, acquire=, swapchain=, and call= for the five counted together
 *   late=K            a loss is admitted K calls late: until then work is dropped and calls succeed
 *   killer=X          a submission that dispatches X workgroups along x loses the devices
 *   watchdog=N        a submission of more than N dispatches loses the devices
 *   stillborn=K       after a loss, the next K devices are lost on arrival
 *   refuse=K          after each loss, K device requests are refused
 *   exclusive=1       device requests are refused while a lost device, or its swapchain, exists
 *   absent=MS         after each loss, no adapter is listed for this long
 *   max_texture=N     after a loss, the largest 2D texture side; likewise max_storage= for the
 *                     largest storage binding and max_workgroup= for invocations in a workgroup
 *   pose=NAME         until the first loss, the adapter poses as a discrete GPU called NAME
 *   pose_after=NAME   the same, from the first loss on
 *   oom=N[,M...]      the Nth memory allocation fails
 *   oom_above=BYTES   every memory allocation larger than this fails
 *   oom_after=BYTES   the same, from the first loss on
 *   surface_lost=N    the Nth acquire reports a lost surface, on a healthy device
 *   no_timelines=1    the adapter has no timeline semaphores, so the backend waits on fences
 *   anonymous=1       losses are not announced, so the layer takes them for real ones
 *   log=1             prints `unlost-injector: lost at ...` for each loss, and at exit
 *                     `unlost-injector: totals` with each counter as name=value */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define UL_INJECTOR_LAYER "VK_LAYER_UNLOST_injector"
#define UL_INJECTOR_MANIFEST "unlost_injector.json"
#define UL_INJECTOR_LIBRARY "libunlost_injector.so"
#define UL_INJECTOR_SYMBOL "unlost_injector" /* A const ul_injector_api. */

typedef struct ul_injector_counters {
    uint64_t losses, announced_losses;
    uint64_t calls, submits, waits, presents, acquires, swapchains; /* On devices not yet lost. */
    uint64_t allocations, failed_allocations;
    uint64_t instance_requests, device_requests, refused_devices;
    uint64_t live_instances, live_devices, live_allocations, live_bytes;
} ul_injector_counters;

typedef struct ul_injector_api {
    /* Replaces the faults, and restarts every counter but the live_ ones. False on a bad string. */
    bool (*configure)(const char *faults);
    /* Loses every device now. Each meets the loss at its next counted call. */
    void (*lose_now)(void);
    /* While true, this thread's submissions are the layer's and not the program's. */
    void (*set_own_work)(bool own);
    ul_injector_counters (*counters)(void);
} ul_injector_api;
