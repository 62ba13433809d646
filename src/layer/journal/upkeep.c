#include "layer/journal/upkeep.h"

#include "common/clock.h"
#include "layer/journal/checkpoint.h"
#include "layer/journal/pace.h"
#include "layer/journal/prune.h"
#include "layer/journal/shed.h"
#include "layer/objects/contents/staging.h"
#include "layer/objects/surface.h"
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
    ul_journal *journal = device->journal;
    UL_LIST_EACH (link, &device->surfaces) {
        const ul_texture *frame = UL_CONTAINER(link, ul_surface, in_device)->frame;
        if (!frame || !ul_resource_is_pinned(&frame->resource) ||
            !ul_resource_is_kept(&frame->resource))
            continue;
        if (((frame->info.usage | frame->added_usage) & copyable) != copyable) {
            (void)snprintf(journal->pace.failure, sizeof journal->pace.failure,
                           "a frame that cannot be copied is never presented");
            return true;
        }
        if (!journal->pace.put_off_since)
            journal->pace.put_off_since = device->timeline.submitted + 1;
        if (device->timeline.submitted < journal->pace.put_off_since + PATIENCE && !urgent)
            return true;
    }
    return false;
}

static void try_again_later(ul_device *device)
{
    ul_journal *journal = device->journal;
    journal->pace.retry_after = journal->sequence + PATIENCE;
    if (ul_journal_is_full(device))
        ul_device_unprotect(device, "its journal is full and no checkpoint can be taken (%s)",
                            journal->pace.failure);
}

static void consider_checkpoint(ul_device *device, bool just_pruned)
{
    ul_journal *journal = device->journal;
    if (!ul_checkpoint_is_due(device)) {
        journal->pace.put_off_since = 0;
        if (journal->chained && !ul_list_is_empty(&journal->entries))
            ul_run_up_advance(&journal->pace.run_up, device, ul_checkpoint_due_time(device));
        else
            journal->pace.run_up = (ul_run_up){0};
        return;
    }
    bool waiting = must_wait_for_present(device, ul_journal_is_nearly_full(device));
    if (waiting && !ul_journal_is_full(device))
        return;
    if (!just_pruned && (!ul_is_long_chain(journal) || ul_journal_is_nearly_full(device)))
        ul_journal_prune(device);
    if (device->unprotected[0] || !ul_checkpoint_is_due(device))
        return;
    journal->pace.put_off_since = 0;
    if ((!waiting && ul_checkpoint_begin(device)) || ul_device_is_troubled(device))
        return;
    try_again_later(device);
}

/* Besides the cap: the program must not run ahead of the GPU by more than it took to get here, and
 * losses that come faster than checkpoints must not make every replay longer than the last. */
static bool must_await_checkpoint(const ul_device *device)
{
    const ul_journal *journal = device->journal;
    return ul_journal_is_full(device) || journal->pace.interrupted ||
           ul_journal_bytes(device) >
               2 * ul_max(journal->checkpoint->journal_bytes, UL_SMALL_JOURNAL);
}

/* The pruning then has little to walk, and sets the marks right. */
static void shed(ul_device *device, bool at_once)
{
    if (device->journal->unshed && !device->unprotected[0] &&
        ul_shed(device, at_once ? SIZE_MAX : SHED_PER_CALL))
        ul_journal_prune(device);
}

static void finish_checkpoint(ul_device *device, bool wait)
{
    ul_journal *journal = device->journal;
    ul_checkpoint_finish(device, wait);
    /* One that was void had too little room, so the next gets a run-up to find more. */
    if (!journal->checkpoint && !journal->unshed)
        journal->pace.not_before = device->timeline.work_time + ul_checkpoint_interval(device) / 2;
    shed(device, wait);
}

static void tend_checkpoint(ul_device *device)
{
    ul_journal *journal = device->journal;
    if (journal->checkpoint && must_await_checkpoint(device)) {
        uint64_t index = journal->checkpoint->readback.index;
        ul_timeline_wait_unlocked(device, index);
        if (journal->checkpoint && journal->checkpoint->readback.index == index)
            ul_readback_await(&journal->checkpoint->readback);
    }
    if (journal->checkpoint && ul_readback_has_arrived(&journal->checkpoint->readback) &&
        !ul_device_is_troubled(device)) {
        bool wait = must_await_checkpoint(device) || !device->settings.checkpoint_ms;
        journal->pace.interrupted = false;
        if (journal->checkpoint->readback.refusal[0]) {
            (void)snprintf(journal->pace.failure, sizeof journal->pace.failure, "%s",
                           journal->checkpoint->readback.refusal);
            ul_checkpoint_abandon(device);
            try_again_later(device);
        } else {
            finish_checkpoint(device, wait);
        }
    }
}

static bool is_kept(ul_device *device)
{
    return !device->unprotected[0] && !ul_device_is_troubled(device);
}

/* With no GPU there is neither a checkpoint nor a verdict. So that a renderer's frames still
 * replace one another, a journal that has grown is pruned as if they were all valid. */
static void coast(ul_device *device)
{
    ul_journal *journal = device->journal;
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

void ul_journal_upkeep(ul_device *device)
{
    ul_journal *journal = device->journal;
    /* An open frame could be neither saved nor waited for. */
    if (UL_FRAMES_EXPIRE && !device->between_frames)
        return;
    if (UL_COASTS && device->gpu.coasting)
        coast(device);
    if (device->restoring)
        return;
    ul_staging_trim(device, STAGING_PATIENCE + 2 * ul_checkpoint_interval(device));
    /* One for each new entry, which then gets the same memory back and leaves the heap as it is. */
    ul_journal_empty_trash(
        device, UL_FRAMES_EXPIRE ? SIZE_MAX : ul_max(journal->sequence - journal->tended, 1));
    journal->tended = journal->sequence;
    shed(device, UL_FRAMES_EXPIRE || ul_journal_is_nearly_full(device));
    if (is_kept(device))
        tend_checkpoint(device);
    bool pruning = is_kept(device) && !journal->unshed && ul_pruning_is_due(device);
    if (pruning)
        ul_journal_prune(device);
    if (is_kept(device) && !journal->checkpoint && !journal->unshed) {
        consider_checkpoint(device, pruning);
        if (is_kept(device))
            tend_checkpoint(device);
    }
    if (device->unprotected[0] && !journal->given_up)
        ul_journal_give_up(device, false);
}

bool ul_journal_checkpoint_now(ul_device *device)
{
    ul_journal *journal = device->journal;
    ul_checkpoint_abandon(device);
    /* One that finds more changed blocks than it had room for is void, and the next has more. */
    for (uint64_t before = device->counters.checkpoints; device->counters.checkpoints == before;) {
        if (!is_kept(device) || must_wait_for_present(device, true))
            return false;
        ul_journal_prune(device);
        if (!is_kept(device) || !ul_checkpoint_begin(device))
            return false;
        ul_readback_await(&journal->checkpoint->readback);
        if (is_kept(device))
            finish_checkpoint(device, true);
    }
    return !device->unprotected[0];
}

void ul_journal_give_up(ul_device *device, bool all)
{
    ul_checkpoint_abandon(device);
    ul_journal_clear(device);
    UL_LIST_EACH (link, &device->objects) {
        ul_resource *resource = ul_as_resource(UL_CONTAINER(link, ul_object, in_device));
        if (resource && (all || resource->base.twin))
            ul_saved_clear(resource);
    }
    device->journal->given_up = true;
}
