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
    SHED_PER_CALL = 64,
    PATIENCE = 64 /* Submissions to put a checkpoint off for, or entries to retry after. */
};

#define STAGING_PATIENCE (3 * UL_SECOND)

/* A frame is about to be presented and gone, so it is better not saved; some cannot be. */
static bool must_wait_for_present(ul_device *device, bool urgent)
{
    const WGPUTextureUsage copyable = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
    UL_LIST_EACH (link, &ul_objects_of(device)->surfaces) {
        const ul_texture *frame = UL_CONTAINER(link, ul_surface, in_device)->frame;
        if (!frame || !ul_resource_is_pinned(&frame->resource) ||
            !ul_resource_is_kept(&frame->resource))
            continue;
        if (((frame->info.usage | frame->added_usage) & copyable) != copyable) {
            (void)snprintf(ul_checkpoints_of(device)->failure,
                           sizeof ul_checkpoints_of(device)->failure,
                           "a frame that cannot be copied is never presented");
            return true;
        }
        if (!ul_checkpoints_of(device)->put_off_since)
            ul_checkpoints_of(device)->put_off_since = device->timeline.submitted + 1;
        if (device->timeline.submitted < ul_checkpoints_of(device)->put_off_since + PATIENCE &&
            !urgent)
            return true;
    }
    return false;
}

static void try_again_later(ul_device *device)
{
    ul_journal *journal = ul_journal_of(device);
    ul_checkpoints_of(device)->retry_after = journal->sequence + PATIENCE;
    if (ul_journal_is_full(device))
        ul_device_unprotect(device, "its journal is full and no checkpoint can be taken (%s)",
                            ul_checkpoints_of(device)->failure);
}

static void consider_checkpoint(ul_device *device, bool just_pruned)
{
    ul_journal *journal = ul_journal_of(device);
    if (!ul_checkpoint_is_due(device)) {
        ul_checkpoints_of(device)->put_off_since = 0;
        if (journal->chained && !ul_list_is_empty(&journal->entries))
            ul_preparation_advance(&ul_checkpoints_of(device)->preparation, device,
                                   ul_checkpoint_due_time(device));
        else
            ul_checkpoints_of(device)->preparation = (ul_preparation){0};
        return;
    }
    bool waiting = must_wait_for_present(device, ul_journal_is_nearly_full(device));
    if (waiting && !ul_journal_is_full(device))
        return;
    if (!just_pruned && (!ul_is_long_chain(journal) || ul_journal_is_nearly_full(device)))
        ul_journal_prune(device);
    if (!ul_device_is_protected(device) || !ul_checkpoint_is_due(device))
        return;
    ul_checkpoints_of(device)->put_off_since = 0;
    if ((!waiting && ul_checkpoint_begin(device)) || ul_device_is_troubled(device))
        return;
    try_again_later(device);
}

/* Besides the cap: the program must not run ahead of the GPU by more than it took to get here, and
 * losses that come faster than checkpoints must not make every replay longer than the last. */
static bool must_await_checkpoint(const ul_device *device)
{
    return ul_journal_is_full(device) || ul_checkpoints_of(device)->interrupted ||
           ul_journal_bytes(device) >
               2 * ul_max(ul_checkpoints_of(device)->in_flight->journal_bytes, UL_SMALL_JOURNAL);
}

/* The pruning then has little to walk, and sets the marks right. */
static void drop_covered(ul_device *device, bool at_once)
{
    if (ul_journal_of(device)->next_covered && ul_device_is_protected(device) &&
        ul_journal_drop_covered(device, at_once ? SIZE_MAX : SHED_PER_CALL))
        ul_journal_prune(device);
}

static void finish_checkpoint(ul_device *device, bool wait)
{
    ul_journal *journal = ul_journal_of(device);
    ul_checkpoint_finish(device, wait);
    /* One that was void had too little room, so the next gets a preparation to find more. */
    if (!ul_checkpoints_of(device)->in_flight && !journal->next_covered)
        ul_checkpoints_of(device)->not_before =
            device->timeline.work_time + ul_checkpoint_interval(device) / 2;
    drop_covered(device, wait);
}

static void tend_checkpoint(ul_device *device)
{
    if (ul_checkpoints_of(device)->in_flight && must_await_checkpoint(device)) {
        uint64_t index = ul_checkpoints_of(device)->in_flight->readback.index;
        ul_timeline_wait_unlocked(device, index);
        if (ul_checkpoints_of(device)->in_flight &&
            ul_checkpoints_of(device)->in_flight->readback.index == index)
            ul_readback_await(&ul_checkpoints_of(device)->in_flight->readback);
    }
    if (ul_checkpoints_of(device)->in_flight &&
        ul_readback_has_arrived(&ul_checkpoints_of(device)->in_flight->readback) &&
        !ul_device_is_troubled(device)) {
        bool wait = must_await_checkpoint(device) || !device->settings.checkpoint_ms;
        ul_checkpoints_of(device)->interrupted = false;
        if (ul_checkpoints_of(device)->in_flight->readback.refusal[0]) {
            (void)snprintf(ul_checkpoints_of(device)->failure,
                           sizeof ul_checkpoints_of(device)->failure, "%s",
                           ul_checkpoints_of(device)->in_flight->readback.refusal);
            ul_checkpoint_abandon(device);
            try_again_later(device);
        } else {
            finish_checkpoint(device, wait);
        }
    }
}

static bool is_kept(ul_device *device)
{
    return ul_device_is_protected(device) && !ul_device_is_troubled(device);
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

void ul_upkeep_between_frames(ul_device *device)
{
    ul_journal *journal = ul_journal_of(device);
    if (device->gpu.inert)
        tend_while_away(device);
    if (ul_device_is_restoring(device))
        return;
    ul_staging_trim(device, STAGING_PATIENCE + 2 * ul_checkpoint_interval(device));
    /* One for each new entry, which then gets the same memory back and leaves the heap as it is. */
    ul_journal_empty_trash(device,
                           ul_quirk.frames_expire
                               ? SIZE_MAX
                               : ul_max(journal->sequence - ul_checkpoints_of(device)->tended, 1));
    ul_checkpoints_of(device)->tended = journal->sequence;
    drop_covered(device, ul_quirk.frames_expire || ul_journal_is_nearly_full(device));
    if (is_kept(device))
        tend_checkpoint(device);
    bool pruning = is_kept(device) && !journal->next_covered && ul_pruning_is_due(device);
    if (pruning)
        ul_journal_prune(device);
    if (is_kept(device) && !ul_checkpoints_of(device)->in_flight && !journal->next_covered) {
        consider_checkpoint(device, pruning);
        if (is_kept(device))
            tend_checkpoint(device);
    }
    if (!ul_device_is_protected(device) && !ul_checkpoints_of(device)->stopped)
        ul_stop_keeping(device, false);
}

void ul_upkeep(ul_device *device)
{
    /* An open frame that expires could be neither saved nor waited for. */
    if (!ul_quirk.frames_expire)
        ul_upkeep_between_frames(device);
}

bool ul_checkpoint_now(ul_device *device)
{
    ul_checkpoint_abandon(device);
    /* One that finds more changed blocks than it had room for is void, and the next has more. */
    for (uint64_t before = device->counters.checkpoints; device->counters.checkpoints == before;) {
        if (!is_kept(device) || must_wait_for_present(device, true))
            return false;
        ul_journal_prune(device);
        if (!is_kept(device) || !ul_checkpoint_begin(device))
            return false;
        ul_readback_await(&ul_checkpoints_of(device)->in_flight->readback);
        if (is_kept(device))
            finish_checkpoint(device, true);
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
    ul_checkpoints_of(device)->stopped = true;
}
