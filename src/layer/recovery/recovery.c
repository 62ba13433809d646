#include "layer/recovery/recovery.h"

#include "common/clock.h"
#include "common/notice.h"
#include "layer/checkpoint/checkpoint.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/device/connection.h"
#include "layer/device/twin.h"
#include "layer/journal/prune.h"
#include "layer/journal/taint.h"
#include "layer/objects/surface.h"
#include "layer/queue/fetch.h"
#include "layer/queue/requests.h"
#include "layer/recovery/backlog.h"
#include "layer/recovery/fit.h"
#include "layer/recovery/hooks.h"
#include "layer/recovery/on_purpose.h"
#include "layer/recovery/reload.h"
#include "layer/recovery/tick.h"
#include "layer/support/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void ul_recovery_init(ul_device *device)
{
    device->hooks = &ul_recovery_hooks;
    ul_journal_init(device);
    ul_list_init(&ul_queue_of(device)->fetches);
    ul_list_init(&ul_queue_of(device)->requests);
    ul_list_init(&ul_recovery_of(device)->backlog);
}

void ul_recovery_dispose(ul_device *device)
{
    ul_thread_dispose(device);
    ul_hooks_free(device);
    ul_array_free(&ul_recovery_of(device)->losses.recent);
    ul_resources_dispose(device);
}

void ul_recovery_note_origin(ul_device *device)
{
    ul_recovery_of(device)->origin = (ul_origin){device->gpu.identity, device->capabilities.limits};
}

static void stop_work(ul_device *device)
{
    ul_search_end(&ul_recovery_of(device)->search);
    ul_replay_end(&ul_recovery_of(device)->replay, device);
    ul_checkpoint_abandon(device);
    ul_requests_suspend(device);
    ul_late_errors_suspend(device);
}

/* Some drivers refuse a new device while anything of the old one lives. */
static void release_backend(ul_device *device)
{
    UL_LIST_EACH (link, &device->objects)
        ul_object_drop_twin(UL_CONTAINER(link, ul_object, in_device));
    UL_LIST_EACH (link, &ul_objects_of(device)->surfaces)
        ul_object_drop_twin(&UL_CONTAINER(link, ul_surface, in_device)->base);
    ul_resources_disconnect(device);
    ul_connection_close(device);
}

void ul_recovery_shut_down(ul_device *device)
{
    /* The device's thread may be in the middle of a tick. */
    while (device->outside)
        ul_wait(device, (ul_until){.deadline = ul_now() + UL_SECOND});
    ul_task_drop((ul_task *)ul_recovery_of(device)->way_back.probe);
    ul_recovery_of(device)->way_back.probe = NULL;
    stop_work(device);
    release_backend(device);
    ul_stop_keeping(device, true);
    ul_requests_cancel(device);
    ul_late_errors_drop_suspended(device);
    ul_late_errors_advance(device);
    device->state = UL_ENDED;
}

static void end_device(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    device->state = UL_ENDING;
    char message[UL_REASON_SIZE + sizeof recovery->search.lowered + 64] = "Device was destroyed.";
    if (!ul_device_is_destroyed(device)) {
        bool lowered = recovery->on_weaker_adapter;
        (void)snprintf(message, sizeof message, "the device is lost for good: %s%s%s",
                       device->failure_reason, lowered ? "; the new adapter has only " : "",
                       lowered ? recovery->search.lowered : "");
        ul_notice("%s", message);
        UL_ADD_TO_COUNTER(device, failures, 1);
    }
    WGPUDeviceLostReason reason = ul_device_is_destroyed(device) ? WGPUDeviceLostReason_Destroyed
                                                                 : WGPUDeviceLostReason_Unknown;
    ul_tell_outcome(device, device->failure, message);
    bool released = ul_quirk.always_reports_loss && !device->base.handles;
    ul_event_settle(device->lost_event, (ul_outcome){.status = (int)reason,
                                                     .handle = released ? NULL : device,
                                                     .message = message});
    device->lost_event = NULL;
    ul_recovery_shut_down(device);
    ul_backlog_run(device);
}

static const ul_entry *latest_submission(const ul_device *device)
{
    const ul_link *entries = &ul_journal_of(device)->entries;
    if (ul_recovery_of(device)->replay.next)
        return ul_recovery_of(device)->replay.latest;
    for (ul_link *link = entries->previous; link != entries; link = link->previous)
        if (UL_ENTRY(link)->kind == UL_SUBMISSION)
            return UL_ENTRY(link);
    return NULL;
}

/* Where a second device does not fit, the backend may also give it up. */
static bool is_for_want_of_room(const ul_device *device, const char *cause)
{
    return ul_old_device_lingers(device) && strcasestr(cause, "memory");
}

/* The others are our own doing, and may have hit a healthy program. */
static bool counts_towards_giving_up(const ul_device *device, const char *cause)
{
    return cause != UL_HANG && cause != UL_NO_ROOM && cause != UL_NO_FRAMES &&
           cause != UL_ORIGIN_IS_BACK && !is_for_want_of_room(device, cause);
}

/* A new device that runs out of memory is like one that is refused: it gets a pause and another
 * attempt, until the deadline. */
static bool waits_for_memory(ul_device *device, const char *cause)
{
    ul_recovery *recovery = ul_recovery_of(device);
    const ul_settings *settings = &device->settings;
    if (!recovery->cause || !strcasestr(cause, "memory") || is_for_want_of_room(device, cause))
        return false;
    recovery->shortages++;
    if (ul_now() - recovery->began < settings->deadline_ms * UL_MILLISECOND &&
        (!settings->attempts || recovery->shortages < settings->attempts)) {
        recovery->requested_delay_ms = settings->retry_delay_ms;
        return true;
    }
    if (cause == UL_REPLAY_IS_SHORT)
        ul_device_fail(device, UNLOST_ERROR_OUT_OF_MEMORY, "%s", cause);
    return ul_device_must_end(device);
}

static void note_loss(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    const char *cause = ul_device_loss(device);
    bool injected = recovery->requested || ul_injector_losses() != device->gpu.injected_losses;
    UL_ADD_TO_COUNTER(device, losses, 1);
    const ul_entry *latest = latest_submission(device);
    if (latest && (recovery->replay.next || !recovery->losses.suspect[0]))
        ul_suspect(&recovery->losses, ul_entry_name(latest));
    ul_checkpoints_of(device)->interrupted |= ul_checkpoints_of(device)->in_flight != NULL;
    recovery->requested = recovery->on_weaker_adapter = false;

    bool counts = counts_towards_giving_up(device, cause) && !waits_for_memory(device, cause);
    if (!recovery->cause) {
        recovery->cause = cause;
        recovery->shortages = 0;
        recovery->began = ul_now();
        ul_tell_lost(device, injected ? UNLOST_LOSS_INJECTED : UNLOST_LOSS_UNKNOWN, cause);
    }
    /* The work may only be long, and must not time out again. */
    recovery->after_hang |= cause == UL_HANG;
    ul_watchdog_set(device, !recovery->after_hang);
    if (counts)
        ul_count_loss(device, &recovery->losses, cause, injected);
    if (!ul_device_is_protected(device))
        ul_device_fail(device, UNLOST_ERROR_NOT_KEPT, "it was lost (%s) after %s", cause,
                       device->unprotected_reason);
}

static void leave_lost_device(ul_device *device)
{
    const uint64_t MANY_TWINS = 16384;
    bool held_much = device->counters.backend_objects >= MANY_TWINS;
    release_backend(device);
    /* The next twins are made on another thread, whose heap cannot reuse what these have left. */
    if (held_much)
        ul_trim_heap();
    if (ul_quirk.lists_adapters)
        ul_adapter_move(device->adapter, (ul_backend_adapter){0});
    /* A program that does not wait has moved on by the time its frame could be drawn again. */
    UL_LIST_EACH (link, &ul_objects_of(device)->surfaces) {
        ul_texture *frame = UL_CONTAINER(link, ul_surface, in_device)->frame;
        if (frame)
            frame->unshown |= device->pumped;
    }
}

/* A browser may withhold the GPU for minutes. Calls go to the lost device meanwhile, and so into
 * the journal, which unlike the backlog can be pruned. */
static void make_inert(ul_device *device)
{
    ul_gpu.DeviceDestroy(device->base.twin);
    device->gpu.inert = true;
}

static void start_over(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    note_loss(device);
    if (ul_device_must_end(device))
        return;
    ul_identity previous = device->gpu.identity;
    const char *cause = ul_device_loss(device);
    bool needs_room = is_for_want_of_room(device, cause);
    stop_work(device);
    ul_keep_what_was_read(device);
    if (ul_quirk.lost_device_takes_calls && device->base.twin)
        make_inert(device);
    else
        leave_lost_device(device);
    ul_search_begin(&recovery->search, &previous,
                    ul_max(device->settings.first_delay_ms, recovery->requested_delay_ms));
    recovery->search.needs_room = needs_room;
    recovery->search.needs_new_instance = cause == UL_ORIGIN_IS_BACK;
    recovery->requested_delay_ms = 0;
    device->state = UL_SEARCHING;
}

static void begin_restoring(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    ul_adapter_move(device->adapter, device->gpu.origin);
    recovery->on_weaker_adapter = recovery->search.lowered[0] != '\0';
    pthread_mutex_lock(&device->getter_lock);
    device->capabilities.fallback = recovery->search.on_fallback;
    pthread_mutex_unlock(&device->getter_lock);
    recovery->replay_began = ul_now();

    ul_journal_prune_for_replay(device);
    device->state = UL_REPLAYING;
    recovery->lost_at = ul_journal_of(device)->sequence;
    ul_follow_taint(device, recovery->lost_at);
    if (!ul_device_is_protected(device))
        ul_device_fail(device, UNLOST_ERROR_NOT_KEPT, "%s", device->unprotected_reason);
    /* If a replay was itself lost, this one finds out which submission is to blame. */
    ul_replay_begin(&recovery->replay, device, recovery->losses.in_a_row > 1);
    if (!ul_identity_equals(&device->gpu.identity, &recovery->search.previous))
        recovery->replay.other_adapter = recovery->search.previous.name;

    ul_trap trap;
    ul_trap_open(&trap);
    UL_LIST_EACH (link, &ul_objects_of(device)->surfaces)
        ul_surface_apply_config(UL_CONTAINER(link, ul_surface, in_device), true);
    ul_trap_close(&trap);
    ul_reload_sources(device);
}

/* The replay has resumed the checks of all that it used. */
static void resume_other_checks(ul_device *device)
{
    ul_trap trap;
    ul_trap_open(&trap);
    UL_LIST_EACH (link, &device->objects) {
        ul_object *object = UL_CONTAINER(link, ul_object, in_device);
        if (object->check && object->users)
            ul_object_make_current(object);
    }
    ul_trap_close(&trap);
    ul_twins_return(device, NULL, NULL);
    ul_late_errors_drop_suspended(device);
    ul_late_errors_advance(device);
}

static void end_replay(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    ul_replay_end(&recovery->replay, device);
    device->state = UL_CATCHING_UP;
    device->timeline.completed = device->timeline.submitted;
    device->watchdog.met_long_job |=
        recovery->after_hang &&
        2 * (ul_now() - recovery->replay_began) >= device->settings.hang_ms * UL_MILLISECOND;
    if (ul_quirk.errors_come_late)
        resume_other_checks(device);
    if (recovery->on_weaker_adapter)
        ul_rebuild_recipes(device);
}

/* The backlog ran before any transient data was refilled, so what it computed is checked too. A
 * submission that the replay found invalid has not overwritten what it was taken to. */
static void end_catching_up(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (ul_quirk.errors_come_late || ul_journal_of(device)->sequence != recovery->lost_at)
        ul_follow_taint(device, recovery->lost_at);
    device->state = UL_REBUILDING;
    ul_requests_reissue(device);
    recovery->last_rebuilder = 0;
    recovery->rebuild_deadline = ul_now() + device->settings.deadline_ms * UL_MILLISECOND;
}

void ul_recovery_finish_rebuild(ul_device *device, uint64_t token, const char *failure)
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (!token || token != recovery->awaited_token)
        return;
    recovery->awaited_token = 0;
    pthread_cond_broadcast(&device->changed);
    /* If the new device is lost too, that may be why; it will get another try. */
    if (failure && !ul_device_is_troubled(device))
        ul_device_fail(device, UNLOST_ERROR_REBUILDER, "the rebuilder '%s' failed: %.512s",
                       recovery->rebuilder_name, failure);
}

static void run_next_rebuilder(ul_device *device, void *unused)
{
    (void)unused;
    ul_recovery *recovery = ul_recovery_of(device);
    const ul_hook *hook = ul_next_rebuilder(device, recovery->last_rebuilder);
    if (!hook)
        return;
    unlost_rebuilder_desc rebuilder = hook->rebuilder;
    unlost_capabilities capabilities = device->capabilities;
    unlost_error error = {.message = "no reason was given"};
    unlost_rebuild rebuild = {(WGPUDevice)device, &capabilities, ++recovery->last_token, &error};
    (void)snprintf(recovery->rebuilder_name, sizeof recovery->rebuilder_name, "%s", rebuilder.name);
    recovery->last_rebuilder = hook->id;
    recovery->awaited_token = rebuild.token;
    recovery->rebuilder_returned = false;

    ul_device_unlock(device);
    unlost_status status = rebuilder.rebuild(&rebuild, rebuilder.userdata);
    ul_device_lock(device);
    recovery->rebuilder_returned = true;
    pthread_cond_broadcast(&device->changed);
    if (status != UNLOST_PENDING)
        ul_recovery_finish_rebuild(device, rebuild.token,
                                   status == UNLOST_OK ? NULL : error.message);
}

static void announce(const ul_device *device, uint64_t elapsed)
{
    const ul_recovery *recovery = ul_recovery_of(device);
    const char *name = device->gpu.identity.name;
    bool moved = !ul_identity_equals(&device->gpu.identity, &recovery->search.previous);
    bool lowered = recovery->on_weaker_adapter;
    if (moved && recovery->search.on_fallback)
        ul_notice("the GPU is unavailable; going on with the fallback adapter %s", name);
    if (!device->settings.quiet)
        ul_notice("recovered from a lost device (%s) in %" PRIu64 " ms%s%s%s%s", recovery->cause,
                  elapsed / UL_MILLISECOND, moved ? ", on " : "", moved ? name : "",
                  lowered ? ", with " : "", lowered ? recovery->search.lowered : "");
}

static void finish(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    uint64_t elapsed = ul_now() - recovery->began;
    announce(device, elapsed);
    UL_ADD_TO_COUNTER(device, recoveries, 1);
    UL_ADD_TO_COUNTER(device, recovery_us, elapsed / 1000);
    device->counters.last_recovery_us = elapsed / 1000;
    recovery->cause = NULL;
    recovery->losses.suspect[0] = '\0';
    recovery->on_weaker_adapter = recovery->after_hang = false;
    device->state = UL_RUNNING;
    ul_watchdog_set(device, true);
    ul_tick_by(device, ul_now() + UL_TICK);
    ul_tell_outcome(device, UNLOST_OK, NULL);
}

static ul_awaited rebuild(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (recovery->last_rebuilder && ul_now() >= recovery->rebuild_deadline) {
        ul_device_fail(device, UNLOST_ERROR_REBUILDER,
                       "the rebuilder '%s' outlasted the deadline of %" PRIu64 " ms",
                       recovery->rebuilder_name, device->settings.deadline_ms);
        return UL_WAIT_NOTHING;
    }
    if (recovery->awaited_token)
        return UL_WAIT_REBUILDER;
    if (ul_next_rebuilder(device, recovery->last_rebuilder))
        ul_run_on_program_thread(device, run_next_rebuilder, NULL);
    else
        finish(device);
    return UL_WAIT_NOTHING;
}

/* Does one piece of the present state. UL_WAIT_NOTHING here means that there is more to do. */
static ul_awaited advance(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    switch (device->state) {
    case UL_DRAINING:
        if (device->outside)
            return UL_WAIT_THREADS;
        if (ul_device_must_end(device))
            end_device(device);
        else
            start_over(device);
        return UL_WAIT_NOTHING;
    case UL_SEARCHING: {
        if (device->gpu.inert && ul_backlog_run(device))
            return UL_WAIT_NOTHING;
        ul_search_result result = ul_search_advance(&recovery->search, device, &recovery->origin);
        if (result == UL_SEARCH_CHOSEN)
            leave_lost_device(device);
        if (result == UL_SEARCH_FOUND)
            begin_restoring(device);
        return result == UL_SEARCH_PAUSED   ? UL_WAIT_TIME
               : result == UL_SEARCH_ASKING ? UL_WAIT_REQUEST
                                            : UL_WAIT_NOTHING;
    }
    case UL_REPLAYING:
        if (ul_replay_advance(&recovery->replay, device))
            end_replay(device);
        return device->state == UL_REPLAYING && !ul_device_is_troubled(device) ? UL_WAIT_GPU
                                                                               : UL_WAIT_NOTHING;
    case UL_CATCHING_UP:
        if (!ul_backlog_run(device))
            end_catching_up(device);
        return UL_WAIT_NOTHING;
    default:
        return rebuild(device);
    }
}

ul_awaited ul_recovery_step(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    ul_awaited wait = UL_WAIT_NOTHING;
    while (wait == UL_WAIT_NOTHING && device->state != UL_ENDED) {
        /* A new loss waits for the rebuilder under way to settle. */
        if (ul_device_is_troubled(device) &&
            (ul_device_must_end(device) || !recovery->awaited_token))
            device->state = UL_DRAINING;
        if (device->state == UL_RUNNING)
            break;
        wait = advance(device);
    }
    return wait;
}
