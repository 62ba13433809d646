/* The program's callbacks. An event is posted to the current thread, and fires when that thread no
 * longer holds a lock of ours, so a callback may call WebGPU. What a thread of ours posts fires on
 * one of the program's. */
#pragma once

#include "layer/backend/backend.h"
#include "layer/base/compilation.h"
#include "layer/support/list.h"

typedef enum ul_event_kind {
    UL_EVENT_ADAPTER,
    UL_EVENT_DEVICE,
    UL_EVENT_COMPUTE_PIPELINE,
    UL_EVENT_RENDER_PIPELINE,
    UL_EVENT_COMPILATION,
    UL_EVENT_MAP,
    UL_EVENT_WORK_DONE,
    UL_EVENT_SCOPE,
    UL_EVENT_ERROR,
    UL_EVENT_LOST,
    UL_EVENT_LOG,
    UL_EVENT_DEVICE_LOG,
    UL_EVENT_RELEASE
} ul_event_kind;

typedef struct ul_callback {
    ul_event_kind kind;
    void (*function)(void);
    void *userdata1, *userdata2;
    WGPUCallbackMode mode;
    const void *instance; /* Whose wgpuInstanceProcessEvents may fire it. NULL: any one's. */
} ul_callback;

/* From any of the header's CallbackInfo structs. */
#define UL_CALLBACK(kind, info, instance) UL_CALLBACK_IN_MODE(kind, info, (info).mode, instance)
#define UL_SPONTANEOUS_CALLBACK(kind, info)                                                        \
    UL_CALLBACK_IN_MODE(kind, info, WGPUCallbackMode_AllowSpontaneous, NULL)
#define UL_CALLBACK_IN_MODE(kind, info, mode, instance)                                            \
    ((ul_callback){kind, (void (*)(void))(info).callback, (info).userdata1, (info).userdata2,      \
                   mode, ul_quirk.has_callback_modes ? (instance) : NULL})

typedef struct ul_outcome {
    int status;
    WGPUErrorType error; /* Of a scope. */
    void *handle;        /* For a compilation, NULL or a ul_compilation, which the event frees. */
    const char *message;
} ul_outcome;

typedef struct ul_event {
    struct ul_event *next;
    ul_callback callback;
    ul_outcome outcome; /* Owns its message. */
    uint64_t future;
    ul_link unfired;
    ul_link parked; /* Until its mode lets it fire. */
} ul_event;

/* Each returns NULL when memory is short. */
ul_event *ul_event_new(ul_callback callback);
/* The same, with a future that is pending until the callback has returned. */
ul_event *ul_event_promise(ul_callback callback);

void ul_event_set(ul_event *event, ul_outcome outcome);
void ul_event_post(ul_event *event);
void ul_event_settle(ul_event *event, ul_outcome outcome);
/* Posts a line of the backend's log, if anyone listens and memory allows. */
void ul_event_post_log(ul_callback to, int level, WGPUStringView line);
/* For an event that will not fire. Accepts NULL. */
void ul_event_free(ul_event *event);

/* For an answer that is known at once, with no lock held. */
WGPUFuture ul_callback_fire(ul_callback callback, ul_outcome outcome);
WGPUFuture ul_future_done(void);
bool ul_future_is_pending(uint64_t future);
/* Replaces the outcome of a settled event, if it still waits to be asked for. */
void ul_future_amend(uint64_t future, ul_outcome outcome);
/* Fires the event of this future, if it waits to be asked for. */
void ul_events_collect(uint64_t future);
/* Fires those that wait for the instance's wgpuInstanceProcessEvents. */
void ul_events_process(const void *instance);
/* For an instance that has gone: fires all that wait to be asked for, as cancelled. */
void ul_events_cancel(const void *instance);

/* Bracket every lock. The outermost `resume` fires what was posted. */
void ul_events_defer(void);
void ul_events_resume(void);

/* To move what one thread has posted to another. */
typedef struct ul_event_list {
    ul_event *first, *last;
} ul_event_list;

ul_event_list ul_events_take(void);
void ul_events_give(ul_event_list events);
