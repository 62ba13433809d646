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
 *   one_device=1      device requests are refused while any other device exists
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
 *   cached=1          asking for a fence's status or a semaphore's value never reveals a loss
 *   anonymous=1       losses are not announced, so the layer takes them for real ones
 *   log=1             prints `unlost-injector: lost at ...` for each loss, and at exit
 *                     `unlost-injector: totals` with each counter as name=value
 *
 * The rest are not a clean loss. Work that stalls has really run, or was dropped: only the news of
 * its end is held back, and that of all work queued behind it.
 *
 *   stall=MS          how long `kill`, `long_job` and `late_frame` stall; 1500 if not given
 *   kill=N[,M...]     the Nth dispatch recorded never runs, and its submission stalls. One more
 *                     submission may queue behind it and runs; further ones are dropped. Every wait
 *                     succeeds. The first submission with commands after the stall is a loss
 *   kill_hidden=1     with that: all that queue behind it run, and then there is never a loss
 *   junk=N[,M...]     before the Nth submit, every buffer that is not plain staging turns to junk,
 *                     with no error. So does every image, on a software adapter
 *   hang=N[,M...]     from the Nth submit, that device's work is dropped and never ends; it gets no
 *                     frames, and destroying it blocks. A new device is healthy
 *   long_job=X        a submission that dispatches X workgroups along x stalls, on every device
 *   reorder=X         on a software adapter, a dispatch of X workgroups along x starts at
 *                     another of them after each loss, as a race might
 *   slow=MS           every submission with commands stalls this long
 *   late_frame=N[,M...]  the fence of the Nth acquire stalls
 *   frameless=N[,M...]   from the Nth submit, that device's acquires time out
 *   hidden=N          the same for every device, old or new, as with a hidden window
 *   stuck_create=K    after each loss, K device requests block, and are then refused
 *   stuck_destroy=1   destroying a lost device blocks
 *   bad_pipeline=NAME a pipeline with this entry point is always refused, with VK_ERROR_UNKNOWN
 *   error=CALL:N:K:RESULT  from the Nth, K calls of this name return this negative VkResult and
 *                     do nothing; -4 also loses the devices. CALL is vkCreateDevice, or one that
 *                     chain/calls.h lists as fallible
 *   error_after=...   the same, counted from the first loss
 *
 * What blocks goes on at the next `configure`, which also loses a device that would stall for ever.
 * Any loss ends a stall too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define UL_INJECTOR_LAYER "VK_LAYER_UNLOST_injector"
#define UL_INJECTOR_LIBRARY "libunlost_injector.so"
#define UL_INJECTOR_SYMBOL "unlost_injector" /* A const ul_injector_api. */

typedef struct ul_injector_counters {
    uint64_t losses, announced_losses;
    uint64_t calls, submits, waits, presents, acquires, swapchains; /* On devices not yet lost. */
    uint64_t allocations, failed_allocations;
    uint64_t instance_requests, device_requests, refused_devices;
    uint64_t dispatches;  /* Recorded. */
    uint64_t named_calls; /* Of the call that `error` names. */
    uint64_t misdeeds;    /* How often a fault that is not a clean loss has struck. */
    uint64_t live_instances, live_devices, live_allocations, live_bytes;
} ul_injector_counters;

typedef struct ul_injector_api {
    /* Replaces the faults, and restarts every counter but the live_ ones. False on a bad string. */
    bool (*configure)(const char *faults);
    /* Loses every device now. Each meets the loss at its next counted call. */
    void (*lose_now)(void);
    /* As `junk`, on every device that has had a submission. */
    void (*junk_now)(void);
    /* While true, this thread's submissions are the layer's and not the program's. */
    void (*set_own_work)(bool own);
    ul_injector_counters (*counters)(void);
} ul_injector_api;
