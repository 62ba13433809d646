#include "layer/recovery/recovery.h"

#include "common/notice.h"
#include "layer/journal/checkpoint.h"
#include "layer/journal/prune.h"
#include "layer/journal/upkeep.h"
#include "layer/objects/connection.h"
#include "layer/objects/surface.h"
#include "layer/queue/requests.h"
#include "layer/recovery/fit.h"
#include "layer/support/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

ul_recovery *ul_recovery_new(const ul_device *device)
{
    ul_recovery *recovery = calloc(1, sizeof *recovery);
    if (recovery)
        recovery->origin = (ul_origin){device->gpu.identity, device->limits};
    return recovery;
}

void ul_recovery_suspect(ul_device *device, WGPUStringView label)
{
    (void)snprintf(device->recovery->suspect, sizeof device->recovery->suspect, "%.*s",
                   UL_PRINT_TEXT(label));
}

/* Some drivers refuse a new device while anything of the old one lives. */
static void release_backend(ul_device *device)
{
    ul_search_end(&device->recovery->search);
    ul_replay_end(&device->recovery->replay, device);
    ul_checkpoint_abandon(device);
    ul_requests_suspend(device);
    UL_LIST_EACH (link, &device->objects)
        ul_object_drop_twin(UL_CONTAINER(link, ul_object, in_device));
    UL_LIST_EACH (link, &device->surfaces)
        ul_object_drop_twin(&UL_CONTAINER(link, ul_surface, in_device)->base);
    ul_connection_close(device);
}

static size_t count_real_loss(ul_device *device)
{
    ul_array *times = &device->recovery->real_losses;
    uint64_t now = ul_now();
    size_t recent = 0;
    UL_ARRAY_EACH (uint64_t, time, times)
        if (now - *time < 60 * UL_SECOND)
            UL_ARRAY_AT(uint64_t, times, recent++) = *time;
    times->count = recent;
    uint64_t *slot = ul_array_push(times, sizeof *slot);
    if (slot)
        *slot = now;
    return recent + 1;
}

/* Work that kills every device must not be retried until the machine itself gives up. */
static void judge_loss(ul_device *device, const char *cause)
{
    ul_recovery *recovery = device->recovery;
    const ul_settings *settings = device->settings;
    bool progress = device->timeline.submitted > recovery->serial_at_loss;
    recovery->losses_in_a_row = progress ? 1 : recovery->losses_in_a_row + 1;
    recovery->serial_at_loss = device->timeline.submitted;
    bool injected = ul_injector_losses() != device->gpu.injected_losses;
    uint64_t in_a_minute = injected ? 0 : count_real_loss(device);

    bool in_a_row = recovery->losses_in_a_row >= settings->losses_in_a_row;
    if (in_a_row || (in_a_minute && in_a_minute >= settings->losses_per_minute)) {
        bool named = recovery->suspect[0] != '\0';
        ul_device_fail(device, "it was lost %" PRIu64 " times %s, the last time %s%s%s(%s)",
                       in_a_row ? recovery->losses_in_a_row : in_a_minute,
                       in_a_row ? "in a row" : "in a minute",
                       named ? "running the submission '" : "", recovery->suspect,
                       named ? "' " : "", cause);
    }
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
    UL_TALLY(device, losses, 1);
    if (!recovery->cause)
        recovery->cause = cause;
    const ul_entry *latest = latest_submission(device);
    if (latest && (device->replaying || !recovery->suspect[0]))
        ul_recovery_suspect(device, ul_entry_name(latest));
    device->journal->pace.interrupted |= device->journal->checkpoint != NULL;
    judge_loss(device, cause);
}

static void end_device(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    release_backend(device);
    ul_journal_give_up(device, true);
    recovery->phase = UL_ENDED;

    char message[UL_REASON_SIZE + sizeof recovery->search.lowered + 64];
    if (device->doom_reason == WGPUDeviceLostReason_Destroyed) {
        (void)snprintf(message, sizeof message, "%s", device->doom);
    } else {
        bool lowered = recovery->on_weaker_adapter;
        (void)snprintf(message, sizeof message, "the device is lost for good: %s%s%s", device->doom,
                       lowered ? "; the new adapter has only " : "",
                       lowered ? recovery->search.lowered : "");
        ul_notice("%s", message);
        UL_TALLY(device, failures, 1);
    }
    ul_event_settle(
        device->lost_event,
        (ul_outcome){.status = (int)device->doom_reason, .handle = device, .message = message});
    device->lost_event = NULL;
    ul_requests_cancel(device);
}

static void start_over(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    recovery->on_weaker_adapter = false;
    note_loss(device);
    if (device->unprotected[0])
        ul_device_fail(device, "it was lost (%s) after %s", recovery->cause, device->unprotected);
    if (device->doom[0])
        return;
    ul_identity previous = device->gpu.identity;
    release_backend(device);
    ul_adapter_move(device->adapter, (ul_seat){0});
    ul_journal_prune(device);
    ul_search_begin(&recovery->search, device, &previous);
    recovery->phase = UL_SEARCHING;
}

static void begin_restoring(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    ul_adapter_move(device->adapter, device->gpu.seat);
    recovery->on_weaker_adapter = recovery->search.lowered[0] != '\0';
    recovery->phase = UL_REPLAYING;
    /* If a replay was itself lost, this one finds out which submission is to blame. */
    ul_replay_begin(&recovery->replay, device, recovery->losses_in_a_row > 1);
    if (device->unprotected[0])
        ul_device_fail(device, "%s", device->unprotected);

    ul_trap trap;
    ul_trap_open(&trap);
    UL_LIST_EACH (link, &device->surfaces)
        ul_surface_apply_config(UL_CONTAINER(link, ul_surface, in_device), true);
    ul_trap_close(&trap);
}

static void announce(const ul_device *device, uint64_t elapsed)
{
    const ul_recovery *recovery = device->recovery;
    const char *name = device->gpu.identity.name;
    if (recovery->search.on_fallback)
        ul_notice("going on with the fallback adapter %s, which may be much slower", name);
    if (device->settings->quiet)
        return;
    bool moved = !ul_identity_equals(&device->gpu.identity, &recovery->search.previous);
    bool lowered = recovery->on_weaker_adapter;
    ul_notice("recovered from a lost device (%s) in %" PRIu64 " ms%s%s%s%s", recovery->cause,
              elapsed / UL_MILLISECOND, moved ? ", on " : "", moved ? name : "",
              lowered ? ", with " : "", lowered ? recovery->search.lowered : "");
}

static void finish_restoring(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    ul_replay_end(&recovery->replay, device);
    device->timeline.completed = device->timeline.submitted;
    if (recovery->on_weaker_adapter)
        ul_rebuild_recipes(device);
    ul_requests_reissue(device);
    if (ul_device_is_troubled(device))
        return;

    uint64_t elapsed = ul_now() - recovery->began;
    announce(device, elapsed);
    UL_TALLY(device, recoveries, 1);
    UL_TALLY(device, recovery_us, elapsed / 1000);
    device->counters.last_recovery_us = elapsed / 1000;
    recovery->cause = NULL;
    recovery->suspect[0] = '\0';
    recovery->on_weaker_adapter = false;
    recovery->phase = UL_RUNNING;
}

ul_wait ul_recovery_step(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    for (;;) {
        if (recovery->phase != UL_ENDED && ul_device_is_troubled(device)) {
            if (recovery->phase == UL_RUNNING)
                recovery->began = ul_now();
            recovery->phase = UL_DRAINING;
        }
        switch (recovery->phase) {
        case UL_RUNNING:
        case UL_ENDED:
            return UL_WAIT_NOTHING;
        case UL_DRAINING:
            if (device->outside)
                return UL_WAIT_THREADS;
            if (device->doom[0])
                end_device(device);
            else
                start_over(device);
            break;
        case UL_SEARCHING: {
            ul_search_result result =
                ul_search_advance(&recovery->search, device, &recovery->origin);
            if (result == UL_SEARCH_PAUSED || result == UL_SEARCH_ASKING)
                return result == UL_SEARCH_PAUSED ? UL_WAIT_TIME : UL_WAIT_REQUEST;
            if (result == UL_SEARCH_FOUND)
                begin_restoring(device);
            break;
        }
        case UL_REPLAYING:
            if (ul_replay_advance(&recovery->replay, device))
                finish_restoring(device);
            else if (!ul_device_is_troubled(device))
                return UL_WAIT_GPU;
            break;
        }
    }
}

void ul_recovery_shut_down(ul_device *device)
{
    release_backend(device);
    ul_journal_give_up(device, true);
    ul_requests_cancel(device);
    device->recovery->phase = UL_ENDED;
}
