/* A device: the state that all its objects share, the lock over it, and the signs of trouble.
 *
 * Nothing here or in the folders just above starts a recovery. They note the trouble and return;
 * the entry point that called them deals with it. */
#pragma once

#include "layer/backend/ticket.h"
#include "layer/backend/vulkan.h"
#include "layer/objects/docket.h"
#include "layer/objects/errors.h"
#include "layer/objects/instance.h"
#include "layer/objects/timeline.h"
#include "layer/support/blob.h"

#include <unlost/unlost.h>

enum {
    UL_REASON_SIZE = 640
};

/* One backend device, from its request to its loss. The device's own twin goes with it. */
typedef struct ul_connection {
    ul_seat seat;
    ul_identity identity;
    WGPUQueue queue;
    ul_watch *watch;
    uint64_t injected_losses; /* The injector's count when it was requested. */
    ul_array tools;
    ul_array staging;
    ul_progress progress;
    bool checkpointed;
    bool coasting; /* It is lost, but takes calls for the journal's sake until another is found. */

    /* Set by backend callbacks, on any thread. */
    const char *_Atomic lost;
    atomic_bool doubted; /* There was an error, which may have been a loss in disguise. */
    atomic_bool short_of_memory;
    bool given_up; /* The backend itself regards the device as lost. */
} ul_connection;

struct ul_device {
    ul_object base;
    ul_instance *instance;
    ul_adapter *adapter;
    ul_settings settings;
    bool pumped;
    ul_link in_instance;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned
        outside; /* Threads in a slow backend call without the lock; recovery waits for them. */

    ul_connection gpu;
    unlost_capabilities capabilities;
    ul_array features; /* WGPUFeatureName */
    bool restoring;    /* From a loss until the backlog is done: nothing is read back or pruned. */
    bool replaying;
    bool between_frames; /* With UL_FRAMES_EXPIRE: the program has yielded. */

    /* The first reason why the device must end, or "". */
    char doom[UL_REASON_SIZE];
    unlost_status doom_status;
    bool destroyed;
    /* The first reason why a loss could no longer be survived, or "". */
    char unprotected[UL_REASON_SIZE];
    ul_event *lost_event;
    WGPUFuture lost_future;
    ul_error_sink errors;
    ul_docket docket;

    ul_lane lanes[UL_LANES];
    ul_link objects, surfaces, requests;
    ul_link pinned;    /* Resources that the journal mentions. */
    ul_array borrowed; /* See twin.h. */
    ul_timeline timeline;
    ul_store store;
    uint64_t orphaned_bytes; /* Saved contents that only the journal still needs. */
    bool transient_by_default;
    /* So that a submission need not look for what cannot be there. */
    _Atomic uint64_t destructions;
    atomic_size_t mapped_at_creation;
    bool maps_bindable_buffers;
    bool reads_unpinned; /* The journal may read resources that it has not pinned yet. */
    bool has_timestamps, has_unkept; /* Ever; they spare other programs some bookkeeping. */
    unlost_counters counters;

    /* Of the folders above: */
    ul_array hooks;
    ul_link backlog;
    uint64_t backlog_bytes, backlog_submissions;
    struct ul_journal *journal;
    struct ul_recovery *recovery;
};

/* Adds to one of the device's counters, and to the process's. */
#define UL_TALLY(device, counter, amount)                                                          \
    ul_tally(device, offsetof(unlost_counters, counter), amount)
void ul_tally(ul_device *device, size_t offset, uint64_t amount);
unlost_counters ul_process_counters(void);

/* Sets up a new device object that has no connection yet. False when memory is short. */
bool ul_device_init(ul_device *device, ul_adapter *adapter);
void ul_device_dispose(ul_device *device);

void ul_device_step_out(ul_device *device);
void ul_device_step_in(ul_device *device);

void ul_device_mark_lost(ul_device *device, const char *cause);
/* Why the connection is lost, or NULL. */
const char *ul_device_loss(ul_device *device);

static inline bool ul_device_is_troubled(ul_device *device)
{
    return device->doom[0] || ul_device_loss(device);
}

/* For an invalid call that raised no error: only a lost device rejects nothing. Where verdicts
 * come late, it raises the error instead. */
void ul_device_distrust(ul_device *device);

__attribute__((format(printf, 3, 4))) void ul_device_fail(ul_device *device, unlost_status status,
                                                          const char *format, ...);
void ul_device_fail_for_memory(ul_device *device);

/* The program goes on, is told once, and a later loss fails with this reason. */
__attribute__((format(printf, 2, 3))) void ul_device_unprotect(ul_device *device,
                                                               const char *format, ...);
void ul_device_unprotect_for_storage(ul_device *device);
void ul_device_check_chain(ul_device *device, const ul_copier *kept, const char *owner);

bool ul_device_has_feature(const ul_device *device, uint32_t feature);
