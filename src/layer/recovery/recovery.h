/* The state machine that takes a device from a loss back to running, or to its end. A step never
 * blocks on time, on other threads or on the replay; it says what to wait for instead. */
#pragma once

#include "layer/journal/replay.h"
#include "layer/recovery/search.h"

typedef enum ul_phase {
    UL_RUNNING,
    UL_DRAINING,
    UL_SEARCHING,
    UL_REPLAYING,
    UL_ENDED
} ul_phase;

typedef struct ul_recovery {
    ul_phase phase;
    bool driven; /* A thread is running the steps. */
    ul_origin origin;
    ul_search search;
    ul_replay replay;

    const char *cause; /* Of the loss that began this recovery; NULL outside one. */
    uint64_t began;
    bool on_weaker_adapter;
    uint64_t losses_in_a_row;
    uint64_t serial_at_loss;
    ul_array real_losses; /* Their times, within the last minute. */
    char suspect[128];    /* The label of the submission that was running. */
} ul_recovery;

typedef enum ul_wait {
    UL_WAIT_NOTHING, /* The device is running, or has ended. */
    UL_WAIT_THREADS, /* `device->outside` must fall to zero. */
    UL_WAIT_TIME,    /* Until `search.next_attempt`. */
    UL_WAIT_REQUEST, /* For the backend's answer. */
    UL_WAIT_GPU      /* For `replay.proof`. */
} ul_wait;

/* For a device that has just got its first connection. */
ul_recovery *ul_recovery_new(const ul_device *device);
ul_wait ul_recovery_step(ul_device *device);
void ul_recovery_suspect(ul_device *device, WGPUStringView label);
/* Releases everything, with no report, when nothing uses the device any more. */
void ul_recovery_shut_down(ul_device *device);

/* The driver for native programs: runs the steps to the end, or waits for the thread that does. */
void ul_recovery_run(ul_device *device);
