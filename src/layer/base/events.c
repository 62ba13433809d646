#include "layer/base/events.h"

#include "common/notice.h"
#include "layer/support/worker.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Thread_local unsigned depth;
static _Thread_local ul_event_list posted;

/* What our own threads have posted, for the next of the program's that comes by. */
static pthread_mutex_t left_lock = PTHREAD_MUTEX_INITIALIZER;
static ul_event_list left;
static atomic_bool any_left;

static const char NO_MEMORY[] =
    "out of memory"; /* Stands in for a message that could not be kept. */

static _Atomic uint64_t last_future;
static pthread_mutex_t unfired_lock = PTHREAD_MUTEX_INITIALIZER; /* Over both lists. */
static ul_link unfired = {&unfired, &unfired};                   /* By future. */
static ul_link parked = {&parked, &parked};

static bool waits_to_be_asked(ul_callback callback)
{
    return ul_quirk.has_callback_modes && callback.function &&
           (callback.mode == WGPUCallbackMode_WaitAnyOnly ||
            callback.mode == WGPUCallbackMode_AllowProcessEvents);
}

static void fire_compilation(ul_callback to, ul_outcome outcome, WGPUStringView text)
{
    WGPUCompilationMessage message = {.message = text, .type = WGPUCompilationMessageType_Error};
    WGPUCompilationInfo info = {.messageCount = text.length != 0, .messages = &message};
    ul_compilation *theirs = ul_quirk.describes_compilations ? outcome.handle : NULL;
    ((WGPUCompilationInfoCallback)to.function)(outcome.status, theirs ? theirs->info : &info,
                                               to.userdata1, to.userdata2);
    if (theirs)
        ul_compilation_free(theirs);
}

static void fire(ul_callback to, ul_outcome outcome)
{
    WGPUStringView text = {outcome.message, outcome.message ? strlen(outcome.message) : 0};
    WGPUDevice device = outcome.handle;
    assert(!depth && !ul_is_own_thread());
    int status = outcome.status;
    if (!to.function && to.kind == UL_EVENT_ERROR) {
        /* As wgpu-native does: going on would hide the error from a program that relies on this. */
        ul_notice("a WebGPU error that the program has no callback for: %.*s", UL_PRINT_TEXT(text));
        if (ul_quirk.aborts_on_unhandled_error)
            abort();
    }
    if (!to.function)
        return;

#define CALL(type, ...) ((type)to.function)(__VA_ARGS__ to.userdata1, to.userdata2)
    switch (to.kind) {
    case UL_EVENT_ADAPTER:
        CALL(WGPURequestAdapterCallback, status, outcome.handle, text, );
        break;
    case UL_EVENT_DEVICE:
        CALL(WGPURequestDeviceCallback, status, device, text, );
        break;
    case UL_EVENT_COMPUTE_PIPELINE:
        CALL(WGPUCreateComputePipelineAsyncCallback, status, outcome.handle, text, );
        break;
    case UL_EVENT_RENDER_PIPELINE:
        CALL(WGPUCreateRenderPipelineAsyncCallback, status, outcome.handle, text, );
        break;
    case UL_EVENT_COMPILATION:
        fire_compilation(to, outcome, text);
        break;
    case UL_EVENT_MAP:
        CALL(WGPUBufferMapCallback, status, text, );
        break;
    case UL_EVENT_WORK_DONE:
        CALL(WGPUQueueWorkDoneCallback, status, UL_WORK_DONE_MESSAGE(text));
        break;
    case UL_EVENT_SCOPE:
        CALL(WGPUPopErrorScopeCallback, status, outcome.error, text, );
        break;
    case UL_EVENT_ERROR:
        CALL(WGPUUncapturedErrorCallback, &device, outcome.error, text, );
        break;
    case UL_EVENT_LOST:
        CALL(WGPUDeviceLostCallback, &device, status, text, );
        break;
    case UL_EVENT_RELEASE:
        ((void (*)(void *))to.function)(to.userdata1);
        break;
    case UL_EVENT_LOG:
        ((WGPULogCallback)to.function)(status, text, to.userdata1);
        break;
    case UL_EVENT_DEVICE_LOG:
#ifdef UL_HAS_DeviceSetLoggingCallback
        CALL(WGPULoggingCallback, status, text, );
#endif
        break;
    }
#undef CALL
}

WGPUFuture ul_callback_fire(ul_callback callback, ul_outcome outcome)
{
    ul_event *event = waits_to_be_asked(callback) ? ul_event_promise(callback) : NULL;
    if (event) {
        WGPUFuture future = {event->future};
        ul_event_settle(event, outcome);
        return future;
    }
    fire(callback, outcome);
    return ul_future_done();
}

WGPUFuture ul_future_done(void)
{
    return (WGPUFuture){++last_future};
}

ul_event *ul_event_new(ul_callback callback)
{
    ul_event *event = calloc(1, sizeof *event);
    if (event)
        event->callback = callback;
    return event;
}

ul_event *ul_event_promise(ul_callback callback)
{
    ul_event *event = ul_event_new(callback);
    if (!event)
        return NULL;
    pthread_mutex_lock(&unfired_lock);
    event->future = ++last_future;
    ul_list_append(&unfired, &event->unfired);
    pthread_mutex_unlock(&unfired_lock);
    return event;
}

bool ul_future_is_pending(uint64_t future)
{
    bool pending = false;
    pthread_mutex_lock(&unfired_lock);
    UL_LIST_EACH (link, &unfired)
        pending |= UL_CONTAINER(link, ul_event, unfired)->future == future;
    pthread_mutex_unlock(&unfired_lock);
    return pending;
}

static void free_message(const ul_event *event)
{
    if (event->outcome.message != NO_MEMORY)
        free((void *)event->outcome.message);
}

void ul_event_free(ul_event *event)
{
    if (!event)
        return;
    if (event->future) {
        pthread_mutex_lock(&unfired_lock);
        ul_link_remove(&event->unfired);
        pthread_mutex_unlock(&unfired_lock);
    }
    free_message(event);
    free(event);
}

void ul_event_set(ul_event *event, ul_outcome outcome)
{
    event->outcome = outcome;
    if (!outcome.message)
        return;
    const char *copy = strdup(outcome.message);
    event->outcome.message = copy ? copy : *outcome.message ? NO_MEMORY : NULL;
}

void ul_future_amend(uint64_t future, ul_outcome outcome)
{
    if (!ul_quirk.has_callback_modes)
        return;
    pthread_mutex_lock(&unfired_lock);
    UL_LIST_EACH (link, &unfired) {
        ul_event *event = UL_CONTAINER(link, ul_event, unfired);
        if (event->future > future)
            break;
        if (event->future == future && waits_to_be_asked(event->callback)) {
            free_message(event);
            ul_event_set(event, outcome);
        }
    }
    pthread_mutex_unlock(&unfired_lock);
}

static void append(ul_event_list *list, ul_event_list more)
{
    if (!more.first)
        return;
    *(list->first ? &list->last->next : &list->first) = more.first;
    list->last = more.last;
}

ul_event_list ul_events_take(void)
{
    ul_event_list taken = posted;
    posted = (ul_event_list){0};
    return taken;
}

void ul_events_give(ul_event_list events)
{
    assert(depth > 0);
    append(&posted, events);
}

void ul_event_post(ul_event *event)
{
    ul_events_defer();
    event->next = NULL;
    append(&posted, (ul_event_list){event, event});
    ul_events_resume();
}

void ul_event_settle(ul_event *event, ul_outcome outcome)
{
    ul_event_set(event, outcome);
    ul_event_post(event);
}

void ul_event_post_log(ul_callback to, int level, WGPUStringView line)
{
    ul_event *event = to.function ? ul_event_new(to) : NULL;
    if (!event)
        return;
    event->outcome = (ul_outcome){
        .status = level, .message = strndup(line.data ? line.data : "", ul_text_length(line))};
    ul_event_post(event);
}

void ul_events_defer(void)
{
    depth++;
}

/* Returns what this thread may fire. */
static ul_event_list exchange_with_others(ul_event_list events)
{
    ul_event_list mine = {0};
    pthread_mutex_lock(&left_lock);
    append(&left, events);
    if (!ul_is_own_thread()) {
        mine = left;
        left = (ul_event_list){0};
    }
    any_left = left.first != NULL;
    pthread_mutex_unlock(&left_lock);
    return mine;
}

/* Returns the rest. All are parked before any fires, since its callback may wait for one. */
static ul_event_list park_some(ul_event_list events)
{
    ul_event_list rest = {0};
    pthread_mutex_lock(&unfired_lock);
    for (ul_event *event = events.first, *next; event; event = next) {
        next = event->next;
        event->next = NULL;
        if (waits_to_be_asked(event->callback))
            ul_list_append(&parked, &event->parked);
        else
            append(&rest, (ul_event_list){event, event});
    }
    pthread_mutex_unlock(&unfired_lock);
    return rest;
}

void ul_events_resume(void)
{
    assert(depth > 0);
    if (--depth || !(posted.first || any_left))
        return;
    /* Taken whole, so that calls made by a callback fire only their own events. */
    ul_event_list events = ul_events_take();
    if (any_left || ul_is_own_thread())
        events = exchange_with_others(events);
    if (ul_quirk.has_callback_modes)
        events = park_some(events);
    for (ul_event *event = events.first, *next; event; event = next) {
        next = event->next;
        fire(event->callback, event->outcome);
        ul_event_free(event);
    }
}

typedef struct wanted {
    uint64_t first, last; /* Futures. */
    const void *instance;
    bool in_any_mode;
} wanted;

static ul_event *take_parked(wanted which)
{
    ul_event *found = NULL;
    if (!ul_quirk.has_callback_modes)
        return NULL;
    pthread_mutex_lock(&unfired_lock);
    UL_LIST_EACH (link, &parked) {
        ul_event *event = UL_CONTAINER(link, ul_event, parked);
        const ul_callback *to = &event->callback;
        if (event->future >= which.first && event->future <= which.last &&
            (!which.instance || !to->instance || to->instance == which.instance) &&
            (which.in_any_mode || to->mode == WGPUCallbackMode_AllowProcessEvents)) {
            found = event;
            found->callback.mode = WGPUCallbackMode_AllowSpontaneous;
            ul_link_remove(link);
            break;
        }
    }
    pthread_mutex_unlock(&unfired_lock);
    return found;
}

/* One at a time, since a callback may wait for the next. */
static void fire_parked(wanted which)
{
    ul_events_defer();
    ul_events_resume();
    for (ul_event *event; (event = take_parked(which));)
        ul_event_post(event);
}

void ul_events_collect(uint64_t future)
{
    fire_parked((wanted){.first = future, .last = future, .in_any_mode = true});
}

/* Not what its callbacks ask for meanwhile, which might never end. */
void ul_events_process(const void *instance)
{
    fire_parked((wanted){.last = last_future, .instance = instance});
}

void ul_events_cancel(const void *instance)
{
#ifdef UL_HAS_GetInstanceFeatures
    wanted all = {.last = UINT64_MAX, .instance = instance, .in_any_mode = true};
    for (ul_event *event; (event = take_parked(all));) {
        /* The kinds of request have one value for it. */
        event->outcome.status = WGPUMapAsyncStatus_CallbackCancelled;
        if (event->callback.kind == UL_EVENT_LOST)
            event->outcome = (ul_outcome){.status = WGPUDeviceLostReason_CallbackCancelled,
                                          .message = event->outcome.message};
        ul_event_post(event);
    }
#else
    (void)instance;
#endif
}
