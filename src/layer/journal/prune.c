#include "layer/journal/prune.h"

#include "layer/journal/covered.h"
#include "layer/journal/marks.h"

static void reset_marks(ul_resource *resource, bool for_replay)
{
    bool root =
        ul_resource_is_alive(resource) && (!for_replay || ul_resource_is_replayed(resource));
    ul_change_all_marks(resource, root ? UL_NEEDED : 0, UINT8_MAX);
    resource->history->written_bytes = 0;
    resource->history->other_writes = resource->history->mentioned = false;
}

/* Only a step's own uses overwrite, never those of what it binds. */
static void mark_overwritten(const ul_recording *recording, const ul_step *step)
{
    for (size_t i = step->first_use; i < step->end_use; i++) {
        const ul_use *use = &UL_ARRAY_AT(ul_use, &recording->uses, i);
        if (use->access & UL_OVERWRITES)
            ul_change_marks(use, 0, UL_NEEDED);
    }
}

static void mark_read(const ul_recording *recording, const ul_step *step, bool for_replay)
{
    UL_EACH_USE (use, recording, step) {
        if (ul_resource_pin(use->resource))
            reset_marks(use->resource, for_replay);
        if (use->access & UL_READS)
            ul_change_marks(use, UL_NEEDED, 0);
    }
}

static bool mark_step(const ul_recording *recording, const ul_step *step, bool for_replay)
{
    bool live = false;
    UL_EACH_UNBOUND_USE (use, recording, step) {
        live = use->access & UL_WRITES && ul_any_marked(use, UL_NEEDED);
        if (live)
            break;
    }
    if (!live)
        return false;
    mark_overwritten(recording, step);
    mark_read(recording, step, for_replay);
    return true;
}

static bool touches_what_is_needed(const ul_recording *recording, const ul_step *step,
                                   uint8_t access)
{
    UL_EACH_USE (use, recording, step)
        if (use->access & access && ul_any_marked(use, UL_NEEDED))
            return true;
    return false;
}

static bool writes_what_is_needed(const ul_recording *recording)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps)
        if (touches_what_is_needed(recording, step, UL_WRITES))
            return true;
    return false;
}

/* One that may yet be rejected stays or goes whole, so that a replay gets the same answer, and
 * overwrites nothing. */
static void mark_doubtful_submission(ul_entry *entry, bool for_replay, bool presuming)
{
    bool live = false;
    for (size_t i = 0; i < entry->count; i++)
        live = live || (entry->recordings[i] && writes_what_is_needed(entry->recordings[i]));
    for (size_t i = entry->count; i-- > 0;) {
        ul_recording *recording = entry->recordings[i];
        for (size_t s = recording ? recording->steps.count : 0; s-- > 0;) {
            ul_step *step = &UL_ARRAY_AT(ul_step, &recording->steps, s);
            step->live = live;
            if (live && presuming && touches_what_is_needed(recording, step, UL_OVERWRITES)) {
                entry->presumed = true;
                mark_overwritten(recording, step);
            }
            if (live)
                mark_read(recording, step, for_replay);
        }
    }
}

static void mark_submission(ul_entry *entry, bool for_replay)
{
    for (size_t i = entry->count; i-- > 0;) {
        ul_recording *recording = entry->recordings[i];
        for (size_t s = recording ? recording->steps.count : 0; s-- > 0;) {
            ul_step *step = &UL_ARRAY_AT(ul_step, &recording->steps, s);
            step->live = !step->dropped && mark_step(recording, step, for_replay);
        }
    }
}

/* Walks backwards from what is alive now. An entry is live if it writes a cell that is needed at
 * that point; then what it reads is needed before it, and what it overwrites is not. */
static void mark_live(ul_device *device, bool for_replay, bool with_witnesses)
{
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned)
        reset_marks(UL_PINNED(link), for_replay);
    const ul_link *entries = &ul_journal_of(device)->entries;
    for (ul_link *link = entries->previous; link != entries; link = link->previous) {
        ul_entry *entry = UL_ENTRY(link);
        if (ul_quirk.errors_come_late && entry->check) {
            mark_doubtful_submission(entry, for_replay, ul_journal_of(device)->presuming);
        } else if (entry->kind == UL_SUBMISSION) {
            mark_submission(entry, for_replay);
        } else if (entry->kind == UL_HOST_WRITE) {
            entry->live = ul_any_marked(&entry->use, UL_NEEDED);
            if (entry->use.access & UL_OVERWRITES)
                ul_change_marks(&entry->use, 0, UL_NEEDED);
        } else if (with_witnesses && entry->live) {
            ul_change_marks(&entry->use, UL_NEEDED, 0);
        }
    }
}

/* A witness is worth keeping only if it saw the result of work that is replayed in any case. */
static bool choose_witnesses(ul_journal *journal)
{
    bool any = false;
    UL_LIST_EACH (link, &journal->entries) {
        ul_entry *entry = UL_ENTRY(link);
        for (size_t i = 0; i < entry->count; i++)
            if (entry->recordings[i])
                ul_spread_mark(entry->recordings[i], UL_REGENERATED, true);
        if (entry->kind == UL_HOST_WRITE && entry->use.access & UL_OVERWRITES)
            ul_change_marks(&entry->use, 0, UL_REGENERATED);
        if (entry->kind == UL_WITNESS) {
            entry->live = ul_any_marked(&entry->use, UL_REGENERATED);
            any |= entry->live;
        }
    }
    return any;
}

static void mention(const ul_use *use, const ul_entry *entry)
{
    use->resource->history->mentioned = true;
    use->resource->history->last_entry = entry->sequence;
    if (use->access & UL_WRITES)
        ul_mark_written(use, entry, entry->check != NULL);
}

static bool sweep_recording(ul_journal *journal, const ul_entry *entry,
                            const ul_recording *recording)
{
    bool kept = false;
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        step->dropped = !step->live;
        if (step->dropped)
            continue;
        kept = true;
        journal->weight += ul_step_weight(step);
        UL_EACH_USE (use, recording, step)
            mention(use, entry);
    }
    return kept;
}

/* Returns whether the entry stays. */
static bool sweep_entry(ul_device *device, ul_entry *entry)
{
    if (entry->kind == UL_SUBMISSION) {
        bool kept = false;
        for (size_t i = 0; i < entry->count; i++) {
            if (entry->recordings[i] &&
                sweep_recording(ul_journal_of(device), entry, entry->recordings[i]))
                kept = true;
            else if (!entry->check)
                ul_journal_drop_recording(device, entry, i);
        }
        return kept;
    }
    if (!entry->live)
        return false;

    if (entry->kind == UL_HOST_WRITE && ul_entry_fold(entry)) {
        ul_change_marks(&entry->use, UL_NEEDED, 0);
        return false;
    }
    mention(&entry->use, entry);
    return true;
}

/* Returns whether only a checkpoint can save some of the cells as they were before the journal. */
static bool tidy_cells(ul_resource *resource)
{
    bool to_keep = ul_resource_is_alive(resource) && ul_resource_is_kept(resource);
    bool owed = false;
    for (size_t i = 0; i < resource->cell_count; i++) {
        ul_cell *cell = &resource->cells[i];
        bool recorded = cell->saved || cell->record != UL_SAVED;
        if (recorded && !(resource->history->marks[i] & UL_NEEDED) &&
            !resource->history->being_saved && resource->history->mentioned)
            ul_saved_replace(resource, cell, NULL);
        if (to_keep && cell->record == UL_UNSAVED) {
            ul_mark_cell(resource, i, UL_GPU_WRITTEN);
            owed = true;
        }
    }
    return owed;
}

static void forget_cells(ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++)
        ul_saved_forget(resource, &resource->cells[i]);
}

static void prune(ul_device *device, bool for_replay)
{
    ul_journal *journal = ul_journal_of(device);
    assert(ul_device_is_locked(device) && device->state != UL_REPLAYING);
    ul_journal_drop_covered(device, UINT64_MAX);
    mark_live(device, for_replay, false);
    if (journal->witnesses && choose_witnesses(journal))
        mark_live(device, for_replay, true);

    ul_journal_of(device)->reads_unpinned = false;
    uint64_t bytes = ul_journal_bytes(device);
    journal->weight = journal->dirty_bytes = journal->patch_bytes = 0;
    UL_LIST_EACH (link, &journal->entries) {
        if (sweep_entry(device, UL_ENTRY(link)))
            journal->weight++;
        else
            ul_journal_drop(device, UL_ENTRY(link));
    }
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        ul_resource *resource = UL_PINNED(link);
        if (for_replay && !resource->history->mentioned && !ul_resource_is_replayed(resource))
            forget_cells(resource);
        bool owed = tidy_cells(resource);
        uint64_t dirty = ul_dirty_bytes(resource);
        journal->dirty_bytes += dirty;
        if (dirty && ul_is_written_in_patches(resource))
            journal->patch_bytes += dirty;
        journal->owes_checkpoint |= owed && !resource->history->being_saved;
        if (!resource->history->mentioned && !resource->history->being_saved && !owed)
            ul_resource_unpin(resource);
    }
    journal->pruned_at = journal->sequence;
    journal->weight_after_pruning = journal->weight;
    journal->bytes_after_pruning = ul_journal_bytes(device);
    bool dropped_much = journal->bytes_after_pruning <= bytes - bytes / 8;
    journal->chained =
        !for_replay && !dropped_much && journal->submissions >= UL_LONGER_THAN_A_FRAME;
}

void ul_journal_prune(ul_device *device)
{
    prune(device, false);
}

void ul_journal_prune_for_replay(ul_device *device)
{
    prune(device, true);
}
