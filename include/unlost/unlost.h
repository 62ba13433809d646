/* unlost protects a webgpu.h program with no calls at all. This header is for those that want to
 * know what it is doing. */
#ifndef UNLOST_H
#define UNLOST_H

#include <stdbool.h>
#include <stdint.h>
#include <webgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UNLOST_EXPORT __attribute__((visibility("default")))

typedef struct unlost_counters {
    uint64_t losses;               /* Those met during a recovery included. */
    uint64_t recoveries;           /* Losses that the program outlived; a burst counts once. */
    uint64_t failures;             /* 1 once unlost has given the device up. */
    uint64_t recovery_us;          /* All recoveries together. */
    uint64_t last_recovery_us;     /* From noticing the loss to the end of the replay. */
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

#ifdef __cplusplus
}
#endif

#endif
