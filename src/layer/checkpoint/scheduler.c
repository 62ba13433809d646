#include "layer/checkpoint/scheduler.h"

#include "common/clock.h"
#include "layer/checkpoint/checkpoint.h"
#include "layer/checkpoint/pace.h"
#include "layer/checkpoint/preparation.h"
#include "layer/journal/covered.h"
#include "layer/journal/prune.h"
#include "layer/objects/surface.h"
#include "layer/resources/staging.h"
#include "layer/support/numbers.h"

#include <stdio.h>

enum {
    FEW_ENTRIES = 64,
    DROPPED_PER_ADDED = 8,
    FEW_BYTES = 1 << 20,
    PATIENCE = 64 /* Submissions to put a checkpoint off for, or entries to retry after. */
};

#define STAGING_PATIENCE (3 * UL_SECOND)

typedef enum caller {
    PROGRAM,
    WAITING_PROGRAM,
    BACKGROUND
} caller;

static bool is_kept(ul_device *device)
{
    return ul_device_is_protected(device) && !ul_device_is_troubled(device);
}

static bool must_settle(const ul_journal *journal)
{
    return journal->must_settle > journal->settled;
}

static bool may_leave_long_work(const ul_device *device)
{
    return device->thread.exists && device->settings.checkpoint_ms && !ul_journal_is_full(device);
}

/* Whether long work is this caller's to do. If not, the device's thread is asked. */
static bool takes_on_long_work(ul_device *device, caller who)
{
    if (who != PROGRAM || !may_leave_long_work(device))
        return true;
    ul_tick_by(device, 0);
    return false;
}

typedef enum frames {
    NO_OPEN_FRAME,
    OPEN_FRAME,
    UNCOPYABLE_FRAME
} frames;

/* Of those that a checkpoint would have to save. */
static frames open_frames(const ul_device *device)
{
    const WGPUTextureUsage copyable = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
    frames found = NO_OPEN_FRAME;
    UL_LIST_EACH (link, &ul_objects_of(device)->surfaces) {
        const ul_texture *frame = UL_CONTAINER(link, ul_surface, in_device)->frame;
        if (!frame || !ul_resource_is_pinned(&frame->resource) ||
            !ul_resource_is_kept(&frame->resource))
            continue;
        if (((frame->info.usage | frame->added_usage) & copyable) != copyable)
            return UNCOPYABLE_FRAME;
        found = OPEN_FRAME;
    }
    return found;
}

/* A frame is about to be presented and gone, so it is better not saved; some cannot be. */
static bool must_wait_for_present(ul_device *device, bool urgent)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    frames open = open_frames(device);
    if (open == UNCOPYABLE_FRAME)
        (void)snprintf(all->failure, sizeof all->failure,
                       "a frame that cannot be copied is never presented");
    if (open != OPEN_FRAME)
        return open == UNCOPYABLE_FRAME;
    if (!all->put_off_since)
        all->put_off_since = device->timeline.submitted + 1;
    return !urgent && device->timeline.submitted < all->put_off_since + PATIENCE;
}

static void try_again_later(ul_device *device)
{
    ul_journal *journal = ul_journal_of(device);
    ul_checkpoints *all = ul_checkpoints_of(device);
    all->retry_after = journal->sequence + PATIENCE;
    /* A map cannot wait for that. Its witness then tells whether a replay agrees. */
    journal->settled = ul_max(journal->settled, journal->must_settle);
    if (ul_journal_is_full(device))
        ul_device_unprotect(device, "its journal is full and no checkpoint can be taken (%s)",
                            all->failure);
}

static bool is_prepared(ul_device *device, caller who)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    if (all->preparation == UL_UNPREPARED)
        all->preparation =
            ul_checkpoint_needs_preparation(device) ? UL_PREPARATION_WANTED : UL_PREPARED;
    if (all->preparation == UL_PREPARED || !ul_is_own_thread())
        return all->preparation == UL_PREPARED || takes_on_long_work(device, who);
    ul_prepare_checkpoint(device);
    /* Much may have happened meanwhile, so it starts over. */
    ul_tick_by(device, 0);
    return false;
}

static bool is_wanted(const ul_device *device)
{
    return must_settle(ul_journal_of(device)) || ul_checkpoint_is_due(device);
}

static void consider_checkpoint(ul_device *device, caller who)
{
    ul_journal *journal = ul_journal_of(device);
    ul_checkpoints *all = ul_checkpoints_of(device);
    all->wants_to_send = false;
    if (!is_wanted(device)) {
        all->put_off_since = 0;
        all->preparation = UL_UNPREPARED;
        return;
    }
    bool urgent = ul_journal_is_full(device) || (who == WAITING_PROGRAM && must_settle(journal));
    if (must_wait_for_present(device, urgent || ul_journal_is_nearly_full(device))) {
        if (urgent)
            try_again_later(device);
        return;
    }
    if (!ul_timeline_may_send(device)) {
        all->wants_to_send = true;
        return;
    }
    if (all->preparation == UL_PREPARATION_WANTED && !must_settle(journal) &&
        !is_prepared(device, who))
        return;
    if (journal->pruned_at != journal->sequence &&
        (!ul_is_long_chain(journal) || ul_journal_is_nearly_full(device)))
        ul_journal_prune(device);
    if (!ul_device_is_protected(device) || !is_wanted(device) ||
        (!must_settle(journal) && !is_prepared(device, who)))
        return;
    all->put_off_since = 0;
    if (!ul_checkpoint_begin(device, !ul_checkpoint_is_due(device)) &&
        !ul_device_is_troubled(device))
        try_again_later(device);
}

void ul_await_checkpoint(ul_device *device)
{
    const ul_checkpoint *checkpoint = ul_checkpoints_of(device)->in_flight;
    if (checkpoint && checkpoint->finishing)
        ul_checkpoint_await_finisher(device);
    else
        ul_wait_for_gpu(device, checkpoint ? ul_readback_awaited_index(&checkpoint->readback)
                                           : device->timeline.last_index);
}

/* Dropping many takes as long as many frames, and needs the lock. So a program's call drops a few
 * for each that it has added, mostly while the GPU is at its work, and the device's thread goes on
 * only while nobody wants the lock. The pruning then has little to walk, and sets the marks right.
 */
static void drop_covered(ul_device *device, caller who)
{
    ul_journal *journal = ul_journal_of(device);
    ul_checkpoints *all = ul_checkpoints_of(device);
    if (!journal->next_covered || !ul_device_is_protected(device))
        return;
    uint64_t added = all->dropped_at ? journal->weight - all->dropped_at : FEW_ENTRIES;
    all->dropped_at = journal->weight;
    if (who == PROGRAM && !must_settle(journal) && may_leave_long_work(device))
        ul_journal_drop_covered(device, DROPPED_PER_ADDED * added);
    else
        while (!ul_journal_drop_covered(device, FEW_ENTRIES) &&
               !(who == BACKGROUND && device->lock_wanted))
            continue;
    if (journal->next_covered)
        ul_tick_by(device, ul_now() + UL_TICK);
    else if (ul_device_is_protected(device))
        ul_journal_prune(device);
}

static void finish_if_ready(ul_device *device, caller who)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    ul_checkpoint *checkpoint = all->in_flight;
    if (!checkpoint || checkpoint->finishing || !is_kept(device) ||
        !ul_readback_is_ready(&checkpoint->readback) || !is_kept(device))
        return;
    if (checkpoint->readback.bytes + checkpoint->folded_bytes > FEW_BYTES &&
        !must_settle(ul_journal_of(device)) && !takes_on_long_work(device, who))
        return;
    all->interrupted = false;
    if (checkpoint->readback.refusal[0]) {
        (void)snprintf(all->failure, sizeof all->failure, "%s", checkpoint->readback.refusal);
        ul_checkpoint_abandon(device);
        try_again_later(device);
        return;
    }
    all->dropped_at = 0;
    ul_checkpoint_finish(device);
    /* One that was void had too little room. The next has more, but need not follow at once. */
    if (!all->in_flight && !ul_journal_of(device)->next_covered)
        all->not_before = device->timeline.work_time + ul_checkpoint_interval(device) / 2;
}

/* Besides the cap: the program must not run ahead of the GPU by more than it took to get here, and
 * losses that come faster than checkpoints must not make every replay longer than the last. */
static bool must_wait(const ul_device *device)
{
    const ul_checkpoints *all = ul_checkpoints_of(device);
    if (!all->in_flight)
        return all->wants_to_send && ul_journal_is_full(device);
    /* With no interval, the program does not go on while the device's thread finishes one. */
    bool is_owed_each = !device->settings.checkpoint_ms && all->in_flight->finishing;
    return ul_journal_is_full(device) || all->interrupted || is_owed_each ||
           ul_journal_bytes(device) > 2 * ul_max(all->in_flight->journal_bytes, UL_SMALL_JOURNAL) +
                                          all->in_flight->readback.bytes;
}

/* With no GPU there is neither a checkpoint nor an error. So that a renderer's frames still
 * replace one another, a journal that has grown is pruned as if they were all valid. */
static void tend_while_away(ul_device *device)
{
    ul_journal *journal = ul_journal_of(device);
    if (journal->weight >= 2 * journal->weight_after_pruning + UL_LIGHT_JOURNAL ||
        ul_journal_is_full(device)) {
        journal->presuming =
            journal->submissions > PATIENCE || ul_journal_bytes(device) >= UL_SMALL_JOURNAL;
        ul_journal_prune_for_replay(device);
        journal->presuming = false;
    }
    if (ul_journal_is_full(device))
        ul_device_fail(device, UNLOST_ERROR_NOT_KEPT,
                       "the work submitted while it was away has filled its journal");
}

static void take_steps(ul_device *device, caller who)
{
    ul_journal *journal = ul_journal_of(device);
    finish_if_ready(device, who);
    drop_covered(device, who);
    if (is_kept(device) && !journal->next_covered && ul_pruning_is_due(device))
        ul_journal_prune(device);
    if (is_kept(device) && !ul_checkpoints_of(device)->in_flight && !journal->next_covered)
        consider_checkpoint(device, who);
}

static void upkeep(ul_device *device, caller who)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    if (device->gpu.inert)
        tend_while_away(device);
    if (ul_device_is_restoring(device))
        return;
    take_steps(device, who);
    /* For one checkpoint at most: the next may be no smaller. */
    for (uint64_t before = device->counters.checkpoints; UL_MAY_BLOCK && who != BACKGROUND &&
                                                         device->counters.checkpoints == before &&
                                                         must_wait(device) && is_kept(device);) {
        ul_await_checkpoint(device);
        take_steps(device, WAITING_PROGRAM);
    }
    if (!ul_device_is_protected(device) && !all->stopped &&
        !(all->in_flight && all->in_flight->finishing))
        ul_stop_keeping(device, false);
}

void ul_upkeep(ul_device *device)
{
    /* An open frame that expires could be neither saved nor waited for. */
    if (!ul_quirk.frames_expire)
        upkeep(device, PROGRAM);
}

void ul_upkeep_urgently(ul_device *device)
{
    if (!ul_quirk.frames_expire)
        upkeep(device, WAITING_PROGRAM);
}

uint64_t ul_upkeep_in_background(ul_device *device)
{
    upkeep(device, BACKGROUND);
    if (ul_device_is_restoring(device))
        return UL_NEVER;
    uint64_t next = ul_staging_trim(device, STAGING_PATIENCE + 2 * ul_checkpoint_interval(device));
    return ul_min(next, ul_store_trim(&ul_resources_of(device)->store));
}

bool ul_checkpoint_now(ul_device *device)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    ul_journal *journal = ul_journal_of(device);
    uint64_t wanted = journal->sequence;
    /* One may be in flight already; and one with more changed blocks than it had room for is void.
     */
    for (uint64_t before = device->counters.checkpoints; device->counters.checkpoints == before ||
                                                         journal->all_saved < wanted ||
                                                         journal->owes_checkpoint;) {
        if (!is_kept(device))
            return false;
        if (!all->in_flight && ul_timeline_may_send(device)) {
            if (must_wait_for_present(device, true))
                return false;
            ul_journal_prune(device);
            if (!is_kept(device) || !ul_checkpoint_begin(device, false))
                return false;
        }
        ul_await_checkpoint(device);
        finish_if_ready(device, WAITING_PROGRAM);
        drop_covered(device, WAITING_PROGRAM);
    }
    return ul_device_is_protected(device);
}

void ul_stop_keeping(ul_device *device, bool all)
{
    ul_checkpoint_abandon(device);
    ul_journal_clear(device);
    UL_LIST_EACH (link, &device->objects) {
        ul_resource *resource = ul_resource_or_null(UL_CONTAINER(link, ul_object, in_device));
        if (resource && (all || resource->base.twin))
            ul_saved_clear(resource);
    }
    ul_journal_of(device)->settled = UINT64_MAX;
    ul_checkpoints_of(device)->wants_to_send = false;
    ul_checkpoints_of(device)->stopped = true;
}
