#include "layer/recovery/recovery.h"

#include "common/clock.h"
#include "common/notice.h"
#include "layer/journal/checkpoint.h"
#include "layer/journal/prune.h"
#include "layer/journal/taint.h"
#include "layer/journal/upkeep.h"
#include "layer/objects/connection.h"
#include "layer/objects/surface.h"
#include "layer/objects/twin.h"
#include "layer/queue/requests.h"
#include "layer/recovery/backlog.h"
#include "layer/recovery/fit.h"
#include "layer/recovery/hooks.h"
#include "layer/recovery/reload.h"
#include "layer/support/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

ul_recovery *ul_recovery_new(const ul_device *device)
{
    ul_recovery *recovery = calloc(1, sizeof *recovery);
    if (recovery)
        recovery->origin = (ul_origin){device->gpu.identity, device->capabilities.limits};
    return recovery;
}

void ul_recovery_free(ul_recovery *recovery)
{
    if (recovery)
        ul_array_free(&recovery->losses.recent);
    free(recovery);
}

static void stop_work(ul_device *device)
{
    ul_search_end(&device->recovery->search);
    ul_replay_end(&device->recovery->replay, device);
    ul_checkpoint_abandon(device);
    device->restoring = true;
    ul_requests_suspend(device);
    ul_docket_adjourn(device);
}

/* Some drivers refuse a new device while anything of the old one lives. */
static void release_backend(ul_device *device)
{
    UL_LIST_EACH (link, &device->objects)
        ul_object_drop_twin(UL_CONTAINER(link, ul_object, in_device));
    UL_LIST_EACH (link, &device->surfaces)
        ul_object_drop_twin(&UL_CONTAINER(link, ul_surface, in_device)->base);
    ul_connection_close(device);
}

void ul_recovery_shut_down(ul_device *device)
{
    stop_work(device);
    release_backend(device);
    ul_journal_give_up(device, true);
    ul_requests_cancel(device);
    ul_docket_dismiss(device);
    ul_docket_advance(device);
    device->recovery->phase = UL_ENDED;
}

static void end_device(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    recovery->ending = true;
    char message[UL_REASON_SIZE + sizeof recovery->search.lowered + 64] =
        "The device was destroyed";
    if (!device->destroyed) {
        bool lowered = recovery->on_weaker_adapter;
        (void)snprintf(message, sizeof message, "the device is lost for good: %s%s%s", device->doom,
                       lowered ? "; the new adapter has only " : "",
                       lowered ? recovery->search.lowered : "");
        ul_notice("%s", message);
        UL_TALLY(device, failures, 1);
    }
    WGPUDeviceLostReason reason =
        device->destroyed ? WGPUDeviceLostReason_Destroyed : WGPUDeviceLostReason_Unknown;
    ul_tell_outcome(device, device->doom_status, message);
    ul_event_settle(device->lost_event,
                    (ul_outcome){.status = (int)reason, .handle = device, .message = message});
    device->lost_event = NULL;
    ul_recovery_shut_down(device);
    while (ul_backlog_run_one(device))
        continue;
}

static const ul_entry *latest_submission(const ul_device *device)
{
    const ul_link *entries = &device->journal->entries;
    if (device->replaying)
        return device->recovery->replay.latest;
    for (ul_link *link = entries->previous; link != entries; link = link->previous)
        if (UL_ENTRY(link)->kind == UL_SUBMISSION)
            return UL_ENTRY(link);
    return NULL;
}

static void note_loss(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    const char *cause = ul_device_loss(device);
    bool injected = recovery->requested || ul_injector_losses() != device->gpu.injected_losses;
    UL_TALLY(device, losses, 1);
    const ul_entry *latest = latest_submission(device);
    if (latest && (device->replaying || !recovery->losses.suspect[0]))
        ul_suspect(&recovery->losses, ul_entry_name(latest));
    device->journal->pace.interrupted |= device->journal->checkpoint != NULL;
    recovery->requested = recovery->on_weaker_adapter = false;

    if (!recovery->cause) {
        recovery->cause = cause;
        recovery->began = ul_now();
        ul_tell_lost(device, injected ? UNLOST_LOSS_INJECTED : UNLOST_LOSS_UNKNOWN, cause);
    }
    ul_judge_loss(device, &recovery->losses, cause, injected);
    if (device->unprotected[0])
        ul_device_fail(device, UNLOST_ERROR_NOT_KEPT, "it was lost (%s) after %s", cause,
                       device->unprotected);
}

static void leave_lost_device(ul_device *device)
{
    release_backend(device);
    if (UL_LISTS_ADAPTERS)
        ul_adapter_move(device->adapter, (ul_seat){0});
    /* A program that does not wait has moved on by the time its frame could be drawn again. */
    UL_LIST_EACH (link, &device->surfaces) {
        ul_texture *frame = UL_CONTAINER(link, ul_surface, in_device)->frame;
        if (frame)
            frame->unshown |= device->pumped;
    }
}

/* A browser may withhold the GPU for minutes. Calls go to the lost device meanwhile, and so into
 * the journal, which unlike the backlog can be pruned. */
static void coast(ul_device *device)
{
    ul_gpu.DeviceDestroy(device->base.twin);
    device->gpu.coasting = true;
}

static void start_over(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    note_loss(device);
    if (device->doom[0])
        return;
    ul_identity previous = device->gpu.identity;
    stop_work(device);
    if (UL_COASTS && device->base.twin)
        coast(device);
    else
        leave_lost_device(device);
    ul_search_begin(&recovery->search, &previous,
                    ul_max(device->settings.first_delay_ms, recovery->requested_delay_ms));
    recovery->requested_delay_ms = 0;
    recovery->phase = UL_SEARCHING;
}

static void begin_restoring(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    ul_adapter_move(device->adapter, device->gpu.seat);
    recovery->on_weaker_adapter = recovery->search.lowered[0] != '\0';
    device->capabilities.fallback = recovery->search.on_fallback;
    recovery->phase = UL_REPLAYING;

    ul_journal_prune_for_replay(device);
    recovery->lost_at = device->journal->sequence;
    ul_follow_taint(device, recovery->lost_at);
    if (device->unprotected[0])
        ul_device_fail(device, UNLOST_ERROR_NOT_KEPT, "%s", device->unprotected);
    /* If a replay was itself lost, this one finds out which submission is to blame. */
    ul_replay_begin(&recovery->replay, device, recovery->losses.in_a_row > 1);

    ul_trap trap;
    ul_trap_open(&trap);
    UL_LIST_EACH (link, &device->surfaces)
        ul_surface_apply_config(UL_CONTAINER(link, ul_surface, in_device), true);
    ul_trap_close(&trap);
    ul_reload_sources(device);
}

/* The replay has resumed the hearings of all that it used. */
static void resume_other_hearings(ul_device *device)
{
    ul_trap trap;
    ul_trap_open(&trap);
    UL_LIST_EACH (link, &device->objects) {
        ul_object *object = UL_CONTAINER(link, ul_object, in_device);
        if (object->hearing && object->users)
            ul_object_make_current(object);
    }
    ul_trap_close(&trap);
    ul_twins_return(device, UL_PAST_THE_JOURNAL);
    ul_docket_dismiss(device);
    ul_docket_advance(device);
}

static void end_replay(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    ul_replay_end(&recovery->replay, device);
    device->timeline.completed = device->timeline.submitted;
    if (UL_LATE_VERDICTS)
        resume_other_hearings(device);
    if (recovery->on_weaker_adapter)
        ul_rebuild_recipes(device);
    recovery->phase = UL_CATCHING_UP;
}

/* The backlog ran before any transient data was refilled, so what it computed is judged too. A
 * submission that the replay found invalid has not overwritten what it was taken to. */
static void end_catching_up(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    if (UL_LATE_VERDICTS || device->journal->sequence != recovery->lost_at)
        ul_follow_taint(device, recovery->lost_at);
    device->restoring = false;
    ul_requests_reissue(device);
    recovery->last_rebuilder = 0;
    recovery->rebuild_deadline = ul_now() + device->settings.deadline_ms * UL_MILLISECOND;
    recovery->phase = UL_REBUILDING;
}

void ul_recovery_finish_rebuild(ul_device *device, uint64_t token, const char *failure)
{
    ul_recovery *recovery = device->recovery;
    if (!token || token != recovery->awaited_token)
        return;
    recovery->awaited_token = 0;
    pthread_cond_broadcast(&device->changed);
    /* If the new device is lost too, that may be why; it will get another try. */
    if (failure && !ul_device_is_troubled(device))
        ul_device_fail(device, UNLOST_ERROR_REBUILDER, "the rebuilder '%s' failed: %.512s",
                       recovery->rebuilder_name, failure);
}

static void run_rebuilder(ul_device *device, const ul_hook *hook)
{
    ul_recovery *recovery = device->recovery;
    unlost_rebuilder_desc rebuilder = hook->rebuilder;
    unlost_capabilities capabilities = device->capabilities;
    unlost_error error = {.message = "no reason was given"};
    unlost_rebuild rebuild = {(WGPUDevice)device, &capabilities, ++recovery->last_token, &error};
    (void)snprintf(recovery->rebuilder_name, sizeof recovery->rebuilder_name, "%s", rebuilder.name);
    recovery->last_rebuilder = hook->id;
    recovery->awaited_token = rebuild.token;
    recovery->rebuilder_returned = false;

    ul_call_out(device);
    unlost_status status = rebuilder.rebuild(&rebuild, rebuilder.userdata);
    ul_call_back_in(device);
    recovery->rebuilder_returned = true;
    pthread_cond_broadcast(&device->changed);
    if (status != UNLOST_PENDING)
        ul_recovery_finish_rebuild(device, rebuild.token,
                                   status == UNLOST_OK ? NULL : error.message);
}

static void announce(const ul_device *device, uint64_t elapsed)
{
    const ul_recovery *recovery = device->recovery;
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
    ul_recovery *recovery = device->recovery;
    uint64_t elapsed = ul_now() - recovery->began;
    announce(device, elapsed);
    UL_TALLY(device, recoveries, 1);
    UL_TALLY(device, recovery_us, elapsed / 1000);
    device->counters.last_recovery_us = elapsed / 1000;
    recovery->cause = NULL;
    recovery->losses.suspect[0] = '\0';
    recovery->on_weaker_adapter = false;
    recovery->phase = UL_RUNNING;
    ul_tell_outcome(device, UNLOST_OK, NULL);
}

static ul_wait rebuild(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    if (recovery->last_rebuilder && ul_now() >= recovery->rebuild_deadline) {
        ul_device_fail(device, UNLOST_ERROR_REBUILDER,
                       "the rebuilder '%s' outlasted the deadline of %" PRIu64 " ms",
                       recovery->rebuilder_name, device->settings.deadline_ms);
        return UL_WAIT_NOTHING;
    }
    if (recovery->awaited_token)
        return UL_WAIT_REBUILDER;
    const ul_hook *next = ul_next_rebuilder(device, recovery->last_rebuilder);
    if (next)
        run_rebuilder(device, next);
    else
        finish(device);
    return UL_WAIT_NOTHING;
}

/* Does one piece of the present phase. UL_WAIT_NOTHING here means that there is more to do. */
static ul_wait advance(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    switch (recovery->phase) {
    case UL_DRAINING:
        if (device->outside)
            return UL_WAIT_THREADS;
        if (device->doom[0])
            end_device(device);
        else
            start_over(device);
        return UL_WAIT_NOTHING;
    case UL_SEARCHING: {
        if (device->gpu.coasting && ul_backlog_run_one(device))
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
        return recovery->phase == UL_REPLAYING && !ul_device_is_troubled(device) ? UL_WAIT_GPU
                                                                                 : UL_WAIT_NOTHING;
    case UL_CATCHING_UP:
        if (!ul_backlog_run_one(device))
            end_catching_up(device);
        return UL_WAIT_NOTHING;
    default:
        return rebuild(device);
    }
}

ul_wait ul_recovery_step(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    ul_wait wait = UL_WAIT_NOTHING;
    while (wait == UL_WAIT_NOTHING && recovery->phase != UL_ENDED) {
        /* A new loss waits for the rebuilder under way to settle. */
        if (ul_device_is_troubled(device) && (device->doom[0] || !recovery->awaited_token))
            recovery->phase = UL_DRAINING;
        if (recovery->phase == UL_RUNNING)
            break;
        wait = advance(device);
    }
    return wait;
}
