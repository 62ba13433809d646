/* The state machine that takes a device from a loss back to running, or to its end. A step never
 * blocks on time, on other threads or on the replay; it says what to wait for instead. */
#pragma once

#include "layer/journal/replay.h"
#include "layer/recovery/search.h"
#include "layer/recovery/verdict.h"

typedef enum ul_phase {
    UL_RUNNING,
    UL_DRAINING, /* Until no thread is inside the old device. */
    UL_SEARCHING,
    UL_REPLAYING,
    UL_CATCHING_UP, /* With the backlog. */
    UL_REBUILDING,
    UL_ENDED
} ul_phase;

typedef struct ul_recovery {
    ul_phase phase;
    bool ending; /* The end is being reported, or has been. */
    bool driven; /* A thread is running the steps. */
    pthread_t driver;
    ul_origin origin;
    ul_tally_of_losses losses;

    /* From a loss to the report of its end, further losses included: */
    const char *cause; /* NULL outside that time. */
    uint64_t began;
    uint64_t lost_at; /* The journal's sequence. */
    bool on_weaker_adapter;
    ul_search search;
    ul_replay replay;
    uint64_t last_rebuilder; /* Its id. */
    char rebuilder_name[64];
    bool rebuilder_returned;
    uint64_t rebuild_deadline;
    uint64_t awaited_token, last_token;

    /* For a loss on request: */
    bool requested;
    uint64_t requested_delay_ms;
} ul_recovery;

typedef enum ul_wait {
    UL_WAIT_NOTHING,  /* The device is running, or has ended. */
    UL_WAIT_THREADS,  /* `device->outside` must fall to zero. */
    UL_WAIT_TIME,     /* Until `search.next_attempt`. */
    UL_WAIT_REQUEST,  /* For the backend's answer. */
    UL_WAIT_GPU,      /* For `replay.proof`. */
    UL_WAIT_REBUILDER /* Until it finishes, or `rebuild_deadline`. */
} ul_wait;

/* For a device that has just got its first connection. */
ul_recovery *ul_recovery_new(const ul_device *device);
void ul_recovery_free(ul_recovery *recovery);
/* It may release the lock, to call the program. */
ul_wait ul_recovery_step(ul_device *device);
void ul_recovery_finish_rebuild(ul_device *device, uint64_t token, const char *failure);
/* Releases everything, with no report, when nothing uses the device any more. */
void ul_recovery_shut_down(ul_device *device);
