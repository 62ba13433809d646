/* A device: the state that all its objects share, the lock over it, and the signs of trouble.
 *
 * Nothing here or in the folders just above starts a recovery. They note the trouble and return;
 * the entry point that called them deals with it. */
#pragma once

#include "layer/backend/ticket.h"
#include "layer/backend/vulkan.h"
#include "layer/base/errors.h"
#include "layer/device/instance.h"
#include "layer/device/late_errors.h"
#include "layer/device/lock.h"
#include "layer/device/small_writes.h"
#include "layer/device/thread.h"
#include "layer/device/timeline.h"
#include "layer/device/watchdog.h"

#include <unlost/unlost.h>

#define UL_DESTROYED "it was destroyed"

enum {
    UL_REASON_SIZE = 640
};

/* docs/architecture.md has the diagram. Only recovery/ changes it. */
typedef enum ul_state {
    UL_RUNNING,
    UL_DRAINING, /* Lost or failed; other threads have yet to leave the backend. */
    UL_SEARCHING,
    UL_REPLAYING,
    UL_CATCHING_UP, /* With the backlog. */
    UL_REBUILDING,
    UL_ENDING, /* The program is being told. */
    UL_ENDED
} ul_state;

/* One backend device, from its request to its loss. The device's own twin goes with it. */
typedef struct ul_connection {
    ul_backend_adapter origin;
    ul_identity identity;
    WGPUQueue queue;
    ul_watch *watch;
    uint64_t injected_losses; /* The injector's count when it was requested. */
    ul_array tools;
    ul_progress progress;
    bool inert; /* It is lost, but takes calls for the journal's sake until another is found. */

    /* Set by backend callbacks, on any thread. */
    const char *_Atomic lost;
    atomic_bool doubted; /* There was an error, which may have been a loss in disguise. */
    atomic_bool short_of_memory;
    bool given_up; /* The backend itself regards the device as lost. */
} ul_connection;

/* What the folders above do for the device, under its lock. */
typedef struct ul_device_hooks {
    /* The work of its thread. Returns when it is next due, or UL_NEVER. */
    uint64_t (*tick)(ul_device *device);
    /* Fills in the counters that say what is held now. */
    void (*measure)(const ul_device *device, unlost_counters *counters);
} ul_device_hooks;

/* Each folder above keeps its own data for a device in a struct that begins with that of the folder
 * below it, and has a function such as ul_journal_of to get there. */
struct ul_device {
    ul_object base;
    ul_instance *instance;
    ul_adapter *adapter;
    ul_settings settings;
    bool pumped;
    ul_link in_instance;

    pthread_mutex_t lock;
    const void *_Atomic lock_owner; /* For assertions. */
    atomic_uint lock_wanted;        /* By so many threads. */
    pthread_cond_t changed;
    unsigned outside; /* Threads in a slow backend call without the lock; a recovery waits. */

    ul_thread thread;
    const ul_device_hooks *hooks;

    _Atomic ul_state state;
    atomic_bool destroying;        /* wgpuDeviceDestroy is on its way to the lock. */
    _Atomic unlost_status failure; /* Why the device must end, or UNLOST_OK. The first stands. */
    char failure_reason[UL_REASON_SIZE];
    unlost_status protection; /* UNLOST_ERROR_NOT_KEPT once a loss could not be survived. */
    char unprotected_reason[UL_REASON_SIZE];

    /* Changing `gpu.origin`, `gpu.watch` or the next two takes this too, so that a getter need not
     * wait for `lock`. It is taken last, and never held for long. */
    pthread_mutex_t getter_lock;
    ul_connection gpu;
    unlost_capabilities capabilities;
    ul_array features; /* WGPUFeatureName */
    _Atomic uint64_t
        connections; /* Requested so far; the backend's callbacks say which they mean. */
    ul_timeline timeline;
    ul_small_writes small_writes;
    ul_watchdog watchdog;

    ul_event *lost_event;
    WGPUFuture lost_future;
    ul_error_sink errors;
    ul_callback log; /* Changing it takes the getters' lock. */
    ul_late_errors late_errors;

    ul_link objects;
    ul_array borrowed; /* See twin.h. */
    ul_lane lanes[UL_LANES];
    unlost_counters counters;
    _Atomic uint64_t published[sizeof(unlost_counters) / sizeof(uint64_t)]; /* At each unlock. */
};

/* Adds to one of the device's counters, and to the process's. */
#define UL_ADD_TO_COUNTER(device, counter, amount)                                                 \
    ul_add_to_counter(device, offsetof(unlost_counters, counter), amount)
void ul_add_to_counter(ul_device *device, size_t offset, uint64_t amount);

/* For UL_CALLBACK. NULL for the void object. */
static inline const ul_instance *ul_instance_of(const void *handle)
{
    const ul_object *object = handle;
    return object->device ? object->device->instance : NULL;
}

/* Sets up a new device object that has no connection yet. False when memory is short. */
bool ul_device_init(ul_device *device, ul_adapter *adapter);
void ul_device_dispose(ul_device *device);

/* Neither needs the lock, or changes anything. */
unlost_counters ul_device_counters(const ul_device *device);
bool ul_device_looks_lost(ul_device *device);

void ul_device_mark_lost(ul_device *device, const char *cause);
/* Why the connection is lost, or NULL. */
const char *ul_device_loss(ul_device *device);

static inline bool ul_device_must_end(const ul_device *device)
{
    return device->failure != UNLOST_OK;
}

static inline bool ul_device_is_destroyed(const ul_device *device)
{
    return device->failure == UNLOST_ERROR_DEVICE_LOST;
}

static inline bool ul_device_is_protected(const ul_device *device)
{
    return device->protection == UNLOST_OK;
}

/* Until the backlog is done, nothing is read back or pruned. */
static inline bool ul_device_is_restoring(const ul_device *device)
{
    return device->state != UL_RUNNING && device->state != UL_REBUILDING;
}

static inline bool ul_device_is_troubled(ul_device *device)
{
    return ul_device_must_end(device) || ul_device_loss(device);
}

/* For an invalid call that raised no error: only a lost device rejects nothing. Where errors
 * come late, it raises the error instead. */
void ul_device_distrust(ul_device *device);

__attribute__((format(printf, 3, 4))) void ul_device_fail(ul_device *device, unlost_status status,
                                                          const char *format, ...);
void ul_device_fail_for_memory(ul_device *device);

/* The program goes on, is told once, and a later loss fails with this reason. */
__attribute__((format(printf, 2, 3))) void ul_device_unprotect(ul_device *device,
                                                               const char *format, ...);
void ul_device_check_chain(ul_device *device, const ul_keeper *kept, const char *owner);

bool ul_device_has_feature(const ul_device *device, uint32_t feature);
