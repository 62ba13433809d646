/* unlost protects a webgpu.h program with no calls at all. This header is for programs that want a
 * say in it. Zero means the default throughout, and descriptors are copied.
 *
 * Callbacks run with no lock held, on the thread whose call met the loss, and may call WebGPU and
 * unlost. WebGPU calls made while the device is away, from a callback or on a pumped device, are
 * recorded and take effect, in order, once it is back. */
#ifndef UNLOST_H
#define UNLOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unlost/error.h>
#include <webgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- State ---- */

/* These never wait for another thread, and change nothing. NULL gives zeros, or UNLOST_FAILED. */

typedef struct unlost_capabilities {
    uint64_t generation; /* 1 for the first backend device, and one more for each later one. */
    char adapter[128];
    WGPUAdapterType adapter_type;
    WGPUBackendType backend;
    bool fallback; /* A recovery has moved to the last-resort adapter. */
    WGPULimits limits;
} unlost_capabilities;

/**
 * Returns the record of the present backend device; while it is away, of the last one.
 *
 * Ownership: borrows `device`.
 * Threads: any, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_capabilities unlost_get_capabilities(WGPUDevice device);

typedef enum unlost_state {
    UNLOST_RUNNING,
    UNLOST_LOST, /* From the first sign of a loss until the last rebuilder has finished. */
    UNLOST_FAILED,
    UNLOST_DESTROYED
} unlost_state;

/**
 * Says whether the device is lost now. Starts no recovery.
 *
 * Ownership: borrows `device`.
 * Threads: any, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_state unlost_get_state(WGPUDevice device);

typedef struct unlost_counters {
    uint64_t losses;               /* Those met during a recovery included. */
    uint64_t recoveries;           /* Losses that the program outlived; a burst counts once. */
    uint64_t failures;             /* 1 once unlost has given the device up. */
    uint64_t recovery_us;          /* All recoveries together. */
    uint64_t last_recovery_us;     /* From noticing the loss to the last rebuilder's end. */
    uint64_t submissions;          /* The program's own. */
    uint64_t replayed_submissions; /* Over all recoveries. */
    uint64_t restored_bytes;       /* Saved contents uploaded to a new device. */
    uint64_t checkpoints;          /* Committed ones. */
    uint64_t checkpoint_bytes;     /* Read back from the GPU for them. */
    uint64_t journal_submissions;  /* Held now; the next pruning may drop some. */
    uint64_t journal_bytes;        /* Held now. */
    uint64_t saved_bytes;          /* Contents held now, in memory or on disk. */
    uint64_t spilled_bytes;        /* Of contents and journal, on disk now. */
    uint64_t backend_objects;      /* Held now on the program's behalf. */
} unlost_counters;

/**
 * Returns the device's counters. Starts no recovery.
 *
 * Ownership: borrows `device`.
 * Threads: any, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_counters unlost_get_counters(WGPUDevice device);

/**
 * Says whether the Vulkan guard covers the device. Without it, wgpu-native aborts on a Vulkan
 * driver's loss before unlost can act.
 *
 * Ownership: borrows `device`.
 * Threads: any, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT bool unlost_device_is_guarded(WGPUDevice device);

/* ---- Listeners and rebuilders ---- */

/* Never reused. Zero is no registration. */
typedef struct unlost_registration {
    uint64_t id;
} unlost_registration;

typedef enum unlost_loss_reason {
    UNLOST_LOSS_UNKNOWN, /* The driver's or the system's doing. */
    UNLOST_LOSS_INJECTED /* By unlost_lose_device or the fault injector. */
} unlost_loss_reason;

/* Each function is optional. A listener that is enabled when a loss is noticed hears `on_lost` and
 * then exactly one of the other two, even if it is disabled in between; one added later hears
 * nothing of that loss. Further losses before the end belong to the same one. wgpuDeviceDestroy
 * fires none of them, and ends a recovery under way with no further call. */
typedef struct unlost_listener_desc {
    void (*on_lost)(WGPUDevice device, unlost_loss_reason reason, const char *message,
                    void *userdata);
    void (*on_recovered)(WGPUDevice device, void *userdata);
    void (*on_recovery_failed)(WGPUDevice device, unlost_status code, const char *message,
                               void *userdata);
    /* Asked after every `on_lost`, before anything is released or requested. Returning true fails
     * the recovery with UNLOST_ERROR_VETOED and `why->message`. */
    bool (*veto)(WGPUDevice device, unlost_error *why, void *userdata);
    void *userdata;
} unlost_listener_desc;

/**
 * Adds a listener. Listeners are called in the order of registration.
 *
 * Ownership: the device keeps the registration until it is disabled or the device is freed.
 * Threads: any, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then zero.
 */
UNLOST_EXPORT unlost_registration unlost_add_listener(WGPUDevice device,
                                                      const unlost_listener_desc *desc,
                                                      unlost_error *error);

typedef struct unlost_rebuild {
    WGPUDevice device;
    const unlost_capabilities *capabilities; /* Valid during the call. */
    uint64_t token;                          /* For unlost_finish_rebuild. */
    unlost_error *error;                     /* Say here why, when returning an error. */
} unlost_rebuild;

typedef struct unlost_rebuilder_desc {
    const char *name; /* For reports. */
    /* Refills the subsystem's transient resources. Everything kept is already back. Returns
     * UNLOST_OK, an error that fails the recovery, or UNLOST_PENDING; the next rebuilder waits. */
    unlost_status (*rebuild)(const unlost_rebuild *rebuild, void *userdata);
    /* Optional. Called, with no device yet, before an adapter with lower limits is judged. Release
     * what exceeds `offered`, with its views and bind groups, and make smaller ones. */
    void (*shrink)(WGPUDevice device, const unlost_capabilities *offered, void *userdata);
    void *userdata;
} unlost_rebuilder_desc;

/**
 * Adds a rebuilder. Rebuilders run in the order of registration, and share one fresh deadline.
 *
 * Ownership: as for a listener, but one that is disabled is never called again.
 * Threads: any, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY; the result is then zero.
 */
UNLOST_EXPORT unlost_registration unlost_add_rebuilder(WGPUDevice device,
                                                       const unlost_rebuilder_desc *desc,
                                                       unlost_error *error);

/**
 * Ends a rebuild that returned UNLOST_PENDING. `failure` is NULL for success.
 *
 * Ownership: borrows its arguments.
 * Threads: any, callbacks included.
 * Errors: none. A token that is no longer awaited is ignored.
 */
UNLOST_EXPORT void unlost_finish_rebuild(WGPUDevice device, uint64_t token, const char *failure);

/**
 * Disables a listener or a rebuilder. Doing so again, or with zero, does nothing.
 *
 * Ownership: borrows `device`.
 * Threads: any, callbacks included. It does not wait for a callback on another thread.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_disable(WGPUDevice device, unlost_registration registration);

/* ---- What is kept ---- */

typedef enum unlost_retention {
    UNLOST_RETAIN_DEFAULT, /* Follows the device's default, whenever that changes. */
    UNLOST_RETAIN_KEEP,
    /* The program regenerates it; after a loss its contents are undefined. What is computed from it
     * is safe only once a checkpoint has saved it. Until then a loss aborts a map of the result,
     * and fails the recovery by name if the result is any other kept resource. */
    UNLOST_RETAIN_TRANSIENT,
    /* As KEEP, but whatever the host has written as whole mip levels and layers, or whole buffers,
     * is asked of `source` instead of being copied. It must give the same bytes again. */
    UNLOST_RETAIN_SOURCE
} unlost_retention;

typedef struct unlost_reload unlost_reload;

typedef struct unlost_retention_desc {
    unlost_retention retention;
    /* Called once a recovery, before the replay. Calls unlost_supply for each part. */
    unlost_status (*source)(unlost_reload *reload, void *userdata);
    /* Optional. `source` will not be called again. The history may need it for a moment after the
     * resource's last release. */
    void (*release)(void *userdata);
    void *userdata;
} unlost_retention_desc;

/**
 * Say how a resource survives a loss. Contents that were not kept until now are saved by the next
 * checkpoint, which this brings forward; unlost_checkpoint waits for it.
 *
 * Ownership: borrows the resource. On failure, `release` is not called.
 * Threads: any, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, UNLOST_ERROR_OUT_OF_MEMORY.
 */
UNLOST_EXPORT unlost_status unlost_retain_buffer(WGPUBuffer buffer,
                                                 const unlost_retention_desc *desc,
                                                 unlost_error *error);
UNLOST_EXPORT unlost_status unlost_retain_texture(WGPUTexture texture,
                                                  const unlost_retention_desc *desc,
                                                  unlost_error *error);

/**
 * Sets the device's default, UNLOST_RETAIN_KEEP or UNLOST_RETAIN_TRANSIENT, for present and future
 * resources. It starts as KEEP.
 *
 * Ownership: borrows `device`.
 * Threads: any, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT.
 */
UNLOST_EXPORT unlost_status unlost_retain_by_default(WGPUDevice device, unlost_retention retention,
                                                     unlost_error *error);

/**
 * From a source: gives one mip level of one array layer, tightly packed, or a whole buffer (as mip
 * 0, layer 0). A part that is not needed is ignored.
 *
 * Ownership: borrows `bytes` until it returns.
 * Threads: only inside the source that was given `reload`.
 * Errors: UNLOST_ERROR_SOURCE if the bytes differ from those first written, which fails the
 *   recovery; UNLOST_ERROR_DEVICE_LOST if the new device is lost too, and the source will be
 *   asked again.
 */
UNLOST_EXPORT unlost_status unlost_supply(unlost_reload *reload, uint32_t mip, uint32_t layer,
                                          const void *bytes, size_t size);

/**
 * Saves all that is kept, so that a recovery replays only later work.
 *
 * Ownership: borrows `device`.
 * Threads: any. Blocks on the GPU; in a browser it only starts one, and returns UNLOST_PENDING.
 * Errors: UNLOST_ERROR_DEVICE_LOST, also while a recovery is under way; UNLOST_ERROR_NOT_KEPT.
 *   The previous checkpoint survives every failure but that of the disk.
 */
UNLOST_EXPORT unlost_status unlost_checkpoint(WGPUDevice device, unlost_error *error);

/* ---- Policy ---- */

/* Zero leaves a figure to its UNLOST_* variable, or to the default given here. */
typedef struct unlost_policy {
    uint32_t first_delay_ms; /* Before the first request for a new device: 0. */
    uint32_t retry_delay_ms; /* Between requests: 500. */
    uint32_t attempts;       /* Before the fallback: as many as the deadline allows. */
    uint32_t deadline_ms;    /* For a new device, and again for the rebuilders: 10,000. */
    bool no_fallback;        /* Fail, rather than move to a last-resort adapter. */
    bool accept_divergence;  /* Let a replay contradict what the program has read. */
    bool quiet;              /* Print nothing for a successful recovery. */
    /* No call waits for a recovery; the program drives it with unlost_pump. While the device is
     * away, acquiring a frame times out, and the frame that was open is not shown. Only a blocking
     * wgpuDevicePoll, and a call past the journal's cap of recorded ones, still wait. */
    bool pumped;
} unlost_policy;

/**
 * Replaces the device's policy. NULL restores the defaults.
 *
 * Ownership: borrows its arguments.
 * Threads: any, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_set_policy(WGPUDevice device, const unlost_policy *policy);

/* Returns true to go on trying. It may wait for a person's answer, and the recovery waits with it.
 */
typedef bool (*unlost_retry_prompt)(WGPUDevice device, unlost_status code, const char *message,
                                    void *userdata);

/**
 * Sets who is asked before the policy gives up, with UNLOST_ERROR_NO_DEVICE,
 * UNLOST_ERROR_DOES_NOT_FIT or UNLOST_ERROR_REPEATED_LOSS. Nothing has been dropped by then, and
 * another try starts with a fresh deadline and count. NULL asks nobody.
 *
 * Ownership: the device keeps `userdata` until the prompt is replaced or the device is freed.
 * Threads: any, callbacks included. It does not wait for a prompt on another thread.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_set_retry_prompt(WGPUDevice device, unlost_retry_prompt prompt,
                                           void *userdata);

/**
 * Notices a loss, takes the recovery as far as it can go without waiting, and returns the state.
 * Call it every turn of the program's loop, and every few milliseconds while the result is
 * UNLOST_LOST. It also settles callbacks, as a non-blocking wgpuDevicePoll does.
 *
 * Ownership: borrows `device`.
 * Threads: any. Inside a callback of the recovery it only returns the state.
 * Errors: none.
 */
UNLOST_EXPORT unlost_state unlost_pump(WGPUDevice device);

#ifndef UNLOST_NO_DEBUG_LOSS
/**
 * Loses the device now, beneath the backend: the driver gets no more of its work. A new one is
 * requested no sooner than `delay_ms` later. The CMake option UNLOST_DEBUG_LOSS=OFF removes this
 * function, and defines UNLOST_NO_DEBUG_LOSS for the library's users.
 *
 * Ownership: borrows `device`.
 * Threads: any, callbacks included.
 * Errors: none. It does nothing to a device that is away or has ended.
 */
UNLOST_EXPORT void unlost_lose_device(WGPUDevice device, uint32_t delay_ms);
#endif

#ifdef __cplusplus
}
#endif

#endif
