/* The state machine that takes a device from a loss back to running, or to its end. A step never
 * blocks on time, on other threads or on the replay; it says what to wait for instead. */
#pragma once

#include "layer/journal/replay.h"
#include "layer/queue/state.h"
#include "layer/recovery/loss_limits.h"
#include "layer/recovery/search.h"

/* See on_purpose.h. */
typedef struct ul_way_back {
    ul_probe *probe;
    uint64_t serial; /* At the last one, so that an idle program makes none. */
    uint64_t pause, next_time;
    bool open;
} ul_way_back;

typedef struct ul_recovery {
    ul_queue queue;
    ul_array hooks;
    unlost_retry_prompt retry_prompt;
    void *retry_userdata;
    ul_link backlog;
    uint64_t backlog_bytes, backlog_submissions;

    uint64_t turns_to_skip; /* See validate.h. */
    bool driven;            /* A thread of the program's is having the steps run. */
    pthread_t driver;
    ul_origin origin;
    ul_recent_losses losses;

    /* From a loss to the report of its end, further losses included: */
    const char *cause; /* NULL outside that time. */
    uint64_t began;
    uint64_t shortages; /* New devices that ran out of memory. */
    uint64_t lost_at;   /* The journal's sequence. */
    bool on_weaker_adapter;
    bool after_hang;
    uint64_t replay_began;
    ul_search search;
    ul_replay replay;
    uint64_t last_rebuilder; /* Its id. */
    char rebuilder_name[64];
    bool rebuilder_returned;
    uint64_t rebuild_deadline;
    uint64_t awaited_token, last_token;

    uint64_t frameless_since;
    bool tried_for_frames;
    ul_way_back way_back;

    /* For a loss on request: */
    bool requested;
    uint64_t requested_delay_ms;
} ul_recovery;

static inline ul_recovery *ul_recovery_of(const ul_device *device)
{
    return (ul_recovery *)device;
}

typedef enum ul_awaited {
    UL_WAIT_NOTHING,  /* The device is running, or has ended. */
    UL_WAIT_THREADS,  /* `device->outside` must fall to zero. */
    UL_WAIT_TIME,     /* Until `search.next_attempt`. */
    UL_WAIT_REQUEST,  /* For the backend's answer. */
    UL_WAIT_GPU,      /* Until the queue has reached its last index. */
    UL_WAIT_REBUILDER /* Until it finishes, or `rebuild_deadline`. */
} ul_awaited;

/* Sets up and ends the data of this folder and those below it, down to the device's own. */
void ul_recovery_init(ul_device *device);
void ul_recovery_dispose(ul_device *device);
/* For a device that has just got its first connection. */
void ul_recovery_note_origin(ul_device *device);
/* On the device's thread. It may release the lock, to call the program. */
ul_awaited ul_recovery_step(ul_device *device);
void ul_recovery_finish_rebuild(ul_device *device, uint64_t token, const char *failure);
/* Releases everything, with no report, when nothing uses the device any more. */
void ul_recovery_shut_down(ul_device *device);
