#include "layer/checkpoint/checkpoint.h"

#include "common/clock.h"
#include "layer/checkpoint/block_diff.h"
#include "layer/checkpoint/scope.h"
#include "layer/device/twin.h"
#include "layer/journal/covered.h"
#include "layer/journal/marks.h"
#include "layer/support/bulk.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

typedef enum item_kind {
    ZEROS,
    NOT_KEPT,
    WHOLE,
    PATCH, /* Only the box. */
    DIFF,
    FOLD /* A patch whose bytes are an entry's. */
} item_kind;

/* Future contents for one cell. */
typedef struct item {
    item_kind kind;
    ul_resource *resource;
    ul_cell *cell;
    ul_box box;
    ul_blob *blob;
    uint64_t blob_offset; /* Small patches share a blob, which the first of them owns. */
    ul_diff *diff;
    size_t changed_blocks; /* Of a whole buffer, to learn whether a diff would pay next time. */
} item;

static item *add_item(ul_checkpoint *checkpoint, item added)
{
    size_t index = checkpoint->items.count;
    item *slot = ul_trap_sprung() ? NULL : ul_array_push(&checkpoint->items, sizeof *slot);
    if (!slot) {
        if (!ul_trap_sprung())
            ul_raise_out_of_memory();
        return NULL;
    }
    *slot = added;
    if (added.kind < WHOLE || added.kind == FOLD || !ul_object_make_current(&added.resource->base))
        return slot;
    if (added.kind == DIFF) {
        slot->diff = ul_diff_begin(&checkpoint->readback, added.resource, index);
        checkpoint->hashed_bytes += added.resource->width;
    } else {
        ul_class_of_resource(added.resource)
            ->download(&checkpoint->readback, added.resource, &added.box, index);
    }
    return slot;
}

/* Cells that only the host wrote come along, so that no entry about the resource has to stay. */
static void add_cells(ul_checkpoint *checkpoint, ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++) {
        ul_cell *cell = &resource->cells[i];
        uint8_t marks = ul_marks_of(resource, cell);
        if (!(marks & (UL_GPU_WRITTEN | UL_HOST_WRITTEN)))
            continue;
        item_kind kind = marks & UL_ENDS_ZERO             ? ZEROS
                         : !ul_resource_is_kept(resource) ? NOT_KEPT
                         : ul_diff_room(resource)         ? DIFF
                                                          : WHOLE;
        add_item(checkpoint,
                 (item){.kind = kind,
                        .resource = resource,
                        .cell = cell,
                        .box = ul_cell_box(resource, ul_cell_place_of(resource, cell))});
    }
}

static void add_patches(ul_checkpoint *checkpoint, const ul_use *use)
{
    ul_resource *resource = use->resource;
    if (!(use->access & UL_WRITES) || !resource->history->patching ||
        !ul_shape_bytes(use->box->shape))
        return;
    ul_box box = *use->box;
    if (resource->base.class->type == UL_Buffer) {
        uint64_t start = box.x & ~UINT64_C(3);
        box = ul_byte_range(start, ul_round_up(box.x + box.shape.row_bytes, 4) - start);
    } else if (resource->depth == 1) {
        box.shape.depth = 1;
    }
    UL_EACH_CELL (cell, use) {
        add_item(checkpoint, (item){.kind = PATCH, .resource = resource, .cell = cell, .box = box});
        box.z++;
    }
}

/* A pruning would fold it too, but with the lock held. */
static void add_folds(ul_checkpoint *checkpoint, const ul_entry *write)
{
    ul_resource *resource = write->use.resource;
    item fold = {.kind = FOLD, .resource = resource, .box = write->box};
    if (resource->depth == 1)
        fold.box.shape.depth = 1;
    uint64_t offset = 0, size = ul_shape_bytes(fold.box.shape);
    UL_EACH_CELL (cell, &write->use) {
        fold.cell = cell;
        item *added = add_item(checkpoint, fold);
        if (added && !(added->blob = ul_blob_slice(write->data, offset, size)))
            ul_raise_out_of_memory();
        fold.box.z++;
        offset += size;
    }
    checkpoint->folded_bytes += offset;
}

static void add_all_patches(ul_checkpoint *checkpoint, const ul_journal *journal)
{
    UL_LIST_EACH (link, &journal->entries) {
        const ul_entry *entry = UL_ENTRY(link);
        if (entry->kind == UL_HOST_WRITE && entry->use.resource->history->folding)
            add_folds(checkpoint, entry);
        else if (entry->kind == UL_HOST_WRITE)
            add_patches(checkpoint, &entry->use);
        UL_EACH_KEPT_STEP (kept, entry)
            UL_EACH_UNBOUND_USE (use, kept.recording, kept.step)
                add_patches(checkpoint, use);
    }
}

static void add_all(ul_device *device, ul_checkpoint *checkpoint)
{
    const ul_journal *journal = ul_journal_of(device);
    bool patches = false;
    ul_readback_begin(&checkpoint->readback, device);
    UL_LIST_EACH (link, &journal->pinned) {
        ul_resource *resource = UL_PINNED(link);
        ul_history *history = resource->history;
        bool saved = ul_resource_is_alive(resource) && !resource->base.rejected &&
                     (checkpoint->in_part ? history->being_saved : ul_is_gpu_written(resource));
        history->folding = !checkpoint->in_part && ul_resource_is_alive(resource) &&
                           ul_resource_is_kept(resource) && ul_is_patched_by_host(resource);
        history->being_saved |= saved || history->folding;
        history->patching =
            saved && ul_resource_is_kept(resource) && ul_is_written_in_patches(resource);
        patches |= history->patching || history->folding;
        if (saved && !history->patching)
            add_cells(checkpoint, resource);
    }
    if (patches)
        add_all_patches(checkpoint, journal);
}

/* NULL if it cannot go on. Failures land in the trap. */
static ul_checkpoint *plan(ul_device *device, bool only_to_settle)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    assert(!all->in_flight && !ul_journal_of(device)->next_covered);
    all->preparation = UL_UNPREPARED;
    ul_checkpoint *checkpoint = all->in_flight = calloc(1, sizeof *checkpoint);
    if (!checkpoint)
        return NULL;
    checkpoint->in_part = only_to_settle && ul_choose_part(device);
    all->settled_before = checkpoint->in_part ? UINT64_MAX : ul_journal_of(device)->settled;
    add_all(device, checkpoint);
    return ul_device_is_troubled(device) ? NULL : checkpoint;
}

static void note_sent(ul_device *device, ul_checkpoint *checkpoint)
{
    ul_journal *journal = ul_journal_of(device);
    checkpoint->owed = journal->owes_checkpoint;
    journal->owes_checkpoint = false;
    checkpoint->sequence = journal->sequence;
    checkpoint->journal_bytes = ul_journal_bytes(device);
}

bool ul_checkpoint_begin(ul_device *device, bool only_to_settle)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    assert(all->journal.pruned_at == all->journal.sequence || all->journal.chained);
    assert(ul_timeline_may_send(device));
    uint64_t start = ul_now();
    ul_trap trap;
    ul_trap_open(&trap);
    ul_checkpoint *checkpoint = plan(device, only_to_settle);
    bool sent = checkpoint && ul_readback_submit(&checkpoint->readback);
    if (sent) {
        note_sent(device, checkpoint);
        checkpoint->cost = ul_is_own_thread() ? 0 : ul_now() - start;
    } else {
        ul_trap_summary(all->failure, sizeof all->failure);
        ul_checkpoint_abandon(device);
    }
    ul_trap_close(&trap);
    return sent;
}

WGPUCommandBuffer ul_checkpoint_encode(ul_device *device)
{
    ul_trap trap;
    ul_trap_open(&trap);
    ul_checkpoint *checkpoint = plan(device, false);
    WGPUCommandBuffer commands = checkpoint ? ul_readback_finish(&checkpoint->readback) : NULL;
    if (!commands)
        ul_checkpoint_abandon(device);
    ul_trap_close(&trap);
    return commands;
}

void ul_checkpoint_note_submission(ul_device *device, bool submitted)
{
    ul_checkpoint *checkpoint = ul_checkpoints_of(device)->in_flight;
    ul_trap trap;
    ul_trap_open(&trap);
    if (submitted && ul_readback_note_submitted(&checkpoint->readback))
        note_sent(device, checkpoint);
    else
        ul_checkpoint_abandon(device);
    ul_trap_close(&trap);
}

/* Of the patches from `first` on that fit in one blob. Blobs of few sizes are found warm. */
static uint64_t shared_room(const ul_checkpoint *checkpoint, const item *first)
{
    const uint64_t MOST = 2 * UL_MIB, GRAIN = 256 << 10;
    const item *end = (const item *)checkpoint->items.items + checkpoint->items.count;
    uint64_t room = 0;
    for (const item *patch = first; patch < end && patch->kind == PATCH && room < MOST; patch++)
        room += ul_shape_bytes(patch->box.shape);
    room = room < GRAIN ? room : ul_min(ul_round_up(room, GRAIN), MOST);
    return ul_max(room, ul_shape_bytes(first->box.shape));
}

static bool make_room(ul_device *device, const ul_checkpoint *checkpoint)
{
    ul_blob *shared = NULL;
    uint64_t used = 0;
    UL_ARRAY_EACH (item, target, &checkpoint->items) {
        if (target->kind == DIFF && !ul_diff_make_room(target->diff))
            return false;
        if (target->kind != WHOLE && target->kind != PATCH)
            continue;
        uint64_t size = ul_shape_bytes(target->box.shape);
        if (target->kind == PATCH && shared && size <= shared->size - used) {
            target->blob = shared;
            target->blob_offset = used;
            used += size;
            continue;
        }
        target->blob = ul_blob_new(&ul_resources_of(device)->store,
                                   target->kind == PATCH ? shared_room(checkpoint, target) : size,
                                   UL_BLOB_UNFILLED);
        if (!target->blob)
            return false;
        shared = target->kind == PATCH ? target->blob : NULL;
        used = size;
    }
    return true;
}

static bool receive(void *context, ul_address to, const void *bytes, size_t size)
{
    ul_checkpoint *checkpoint = context;
    item *target = &UL_ARRAY_AT(item, &checkpoint->items, to.item);
    if (target->diff)
        return ul_diff_receive(target->diff, to.offset, bytes, size);
    return ul_blob_write(target->blob, target->blob_offset + to.offset, bytes, size);
}

static bool is_compared(const item *saved)
{
    return saved->kind == WHOLE && ul_diff_suits(saved->resource);
}

static bool copy_out(ul_checkpoint *checkpoint)
{
    if (!ul_readback_copy_out(&checkpoint->readback, receive, checkpoint))
        return false;
    UL_ARRAY_EACH (item, saved, &checkpoint->items)
        if (is_compared(saved))
            saved->changed_blocks = ul_diff_count_changes(saved->cell->saved, saved->blob);
    return true;
}

static bool is_whole(const ul_checkpoint *checkpoint)
{
    bool whole = true;
    UL_ARRAY_EACH (item, saved, &checkpoint->items)
        if (saved->diff)
            whole &= ul_diff_is_whole(saved->diff);
    return whole;
}

static bool is_patch(const item *saved)
{
    return saved->kind == PATCH || saved->kind == FOLD;
}

static bool begin_patches(const ul_checkpoint *checkpoint)
{
    UL_ARRAY_EACH (item, saved, &checkpoint->items)
        if ((is_patch(saved) && !ul_saved_begin_patch(saved->resource, saved->cell)) ||
            (saved->kind == DIFF && !ul_diff_begin_commit(saved->diff)))
            return false;
    return true;
}

typedef struct patching {
    const ul_checkpoint *checkpoint;
    atomic_bool failed;
} patching;

static void patch_stripes(void *context, size_t share)
{
    patching *self = context;
    UL_ARRAY_EACH (item, saved, &self->checkpoint->items)
        if (is_patch(saved) && !ul_saved_patch(saved->resource, saved->cell, &saved->box,
                                               saved->blob, saved->blob_offset, share))
            self->failed = true;
}

static bool apply_patches(ul_checkpoint *checkpoint)
{
    patching work = {checkpoint, false};
    uint64_t bytes = 0;
    UL_ARRAY_EACH (item, saved, &checkpoint->items) {
        bytes += is_patch(saved) ? ul_shape_bytes(saved->box.shape) : 0;
        if (saved->kind == DIFF && !ul_diff_patch(saved->diff))
            return false;
    }
    ul_for_each_in_bulk(UL_PATCH_SHARES, bytes, patch_stripes, &work);
    return !work.failed;
}

/* Nobody else touches the saved contents of what is `being_saved`. */
static bool without_lock(ul_device *device, ul_checkpoint *checkpoint,
                         bool (*work)(ul_checkpoint *))
{
    ul_device_step_out(device);
    bool succeeded = work(checkpoint);
    ul_device_step_in(device);
    return succeeded;
}

static void commit_item(item *saved)
{
    if (saved->kind == NOT_KEPT) {
        ul_saved_forget(saved->resource, saved->cell);
    } else if (is_patch(saved)) {
        ul_saved_end_patch(saved->resource, saved->cell, &saved->box);
    } else if (saved->kind == DIFF) {
        ul_diff_end_commit(saved->diff);
    } else {
        ul_saved_replace(saved->resource, saved->cell, saved->blob);
        saved->blob = NULL;
    }
    if (is_compared(saved))
        ul_diff_expect(saved->resource, saved->changed_blocks);
}

/* Once it has begun to patch, it goes on even if the device is lost meanwhile. */
static void commit(ul_device *device, ul_checkpoint *checkpoint)
{
    ul_journal *journal = ul_journal_of(device);
    if (!begin_patches(checkpoint) || !without_lock(device, checkpoint, apply_patches)) {
        ul_unprotect_for_storage(device);
        return;
    }
    UL_ARRAY_EACH (item, saved, &checkpoint->items)
        commit_item(saved);
    UL_LIST_EACH (link, &journal->pinned)
        if (UL_PINNED(link)->history->being_saved)
            UL_PINNED(link)->history->saved_through = checkpoint->sequence;
    ul_journal_cover(device, checkpoint->sequence, checkpoint->in_part);
    journal->settled = ul_max(journal->settled, checkpoint->sequence);
    if (!checkpoint->in_part)
        journal->all_saved = checkpoint->sequence;
    checkpoint->owed = false;
    UL_ADD_TO_COUNTER(device, checkpoints, 1);
}

/* What is paid only once must not stretch the interval. So the first on each connection, which may
 * allocate and compile, is left out, and of the others the smaller of the last two counts. */
static void note_cost(ul_device *device, const ul_checkpoint *checkpoint, uint64_t cost)
{
    ul_checkpoints *all = ul_checkpoints_of(device);
    all->bytes = checkpoint->readback.bytes;
    all->hashed_bytes = checkpoint->hashed_bytes;
    if (all->generation == device->capabilities.generation) {
        all->cost = ul_min(cost, all->last_cost);
        all->last_cost = cost;
    }
    all->generation = device->capabilities.generation;
}

void ul_checkpoint_finish(ul_device *device)
{
    ul_checkpoint *checkpoint = ul_checkpoints_of(device)->in_flight;
    assert(!checkpoint->finishing);
    uint64_t start = ul_now();
    if (!ul_readback_open(&checkpoint->readback))
        return; /* The recovery abandons it. */
    checkpoint->finishing = true;
    bool copied = make_room(device, checkpoint) && without_lock(device, checkpoint, copy_out);
    bool proven = ul_readback_close(&checkpoint->readback);
    if (proven && !copied)
        ul_unprotect_for_storage(device);
    else if (proven && is_whole(checkpoint))
        commit(device, checkpoint);
    checkpoint->finishing = false;
    pthread_cond_broadcast(&device->changed);
    if (!proven)
        return;

    UL_ADD_TO_COUNTER(device, checkpoint_bytes, checkpoint->readback.bytes);
    if (!checkpoint->in_part)
        note_cost(device, checkpoint,
                  checkpoint->cost + (ul_is_own_thread() ? 0 : ul_now() - start));
    ul_checkpoint_abandon(device);
}

void ul_checkpoint_await_finisher(ul_device *device)
{
    const ul_checkpoints *all = ul_checkpoints_of(device);
    while (all->in_flight && all->in_flight->finishing)
        ul_wait(device, (ul_until){.deadline = ul_now() + UL_SECOND, .in_a_call = true});
}

void ul_checkpoint_abandon(ul_device *device)
{
    ul_checkpoint *checkpoint = ul_checkpoints_of(device)->in_flight;
    if (!checkpoint)
        return;
    assert(!checkpoint->finishing);
    UL_ARRAY_EACH (item, unsaved, &checkpoint->items) {
        if (!unsaved->blob_offset)
            ul_blob_free(unsaved->blob);
        ul_diff_free(unsaved->diff);
    }
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned)
        UL_PINNED(link)->history->being_saved = false;
    ul_journal_of(device)->owes_checkpoint |= checkpoint->owed;
    ul_readback_end(&checkpoint->readback);
    ul_array_free(&checkpoint->items);
    free(checkpoint);
    ul_checkpoints_of(device)->in_flight = NULL;
}
