#include "layer/checkpoint/checkpoint.h"

#include "common/clock.h"
#include "layer/checkpoint/block_diff.h"
#include "layer/device/twin.h"
#include "layer/journal/covered.h"
#include "layer/journal/marks.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    WORTH_A_THREAD = 8 << 20
};

/* The future contents of one cell. With neither a blob nor a diff, it is zero, or not kept. */
typedef struct item {
    ul_resource *resource;
    ul_cell *cell;
    ul_blob *blob;
    ul_diff *diff;
    bool unkept, downloaded;
    bool compared; /* With the saved bytes, to learn whether a diff would pay next time. */
    size_t changed_blocks;
} item;

static bool is_gpu_written(const ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++)
        if (resource->history->marks[i] & UL_GPU_WRITTEN)
            return true;
    return false;
}

/* Cells that only the host wrote come along, so that no entry about the resource has to stay. */
static void add_resource(ul_checkpoint *checkpoint, ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count && !ul_trap_sprung(); i++) {
        ul_cell *cell = &resource->cells[i];
        if (!(resource->history->marks[i] & (UL_GPU_WRITTEN | UL_HOST_WRITTEN)))
            continue;
        size_t index = checkpoint->items.count;
        item *added = ul_array_push(&checkpoint->items, sizeof *added);
        if (!added) {
            ul_raise_out_of_memory();
            return;
        }
        *added = (item){.resource = resource, .cell = cell};
        resource->history->being_saved = true;
        if (resource->history->marks[i] & UL_ENDS_ZERO)
            continue;
        added->unkept = !ul_resource_is_kept(resource);
        if (added->unkept || !ul_object_make_current(&resource->base))
            continue;
        added->downloaded = !ul_diff_room(resource);
        added->compared = added->downloaded && ul_diff_suits(resource);
        if (!added->downloaded)
            added->diff = ul_diff_begin(&checkpoint->readback, resource, index);
        else
            ul_class_of_resource(resource)->download(&checkpoint->readback, resource,
                                                     ul_cell_place_of(resource, cell), index);
    }
}

static bool send(ul_device *device, ul_checkpoint *checkpoint)
{
    ul_readback_begin(&checkpoint->readback, device);
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        ul_resource *resource = UL_PINNED(link);
        if (ul_resource_is_alive(resource) && !resource->base.rejected && is_gpu_written(resource))
            add_resource(checkpoint, resource);
    }
    return !ul_device_is_troubled(device) && ul_readback_submit(&checkpoint->readback);
}

bool ul_checkpoint_begin(ul_device *device)
{
    ul_journal *journal = ul_journal_of(device);
    assert(journal->pruned_at == journal->sequence || journal->chained);
    uint64_t start = ul_now();
    ul_checkpoints_of(device)->preparation = (ul_preparation){0};
    ul_trap trap;
    ul_trap_open(&trap);
    ul_checkpoint *checkpoint = ul_checkpoints_of(device)->in_flight =
        calloc(1, sizeof *checkpoint);
    bool sent = checkpoint && send(device, checkpoint);
    if (sent) {
        checkpoint->owed = journal->owes_checkpoint;
        journal->owes_checkpoint = false;
        checkpoint->sequence = journal->sequence;
        checkpoint->journal_bytes = ul_journal_bytes(device);
        checkpoint->cost = ul_now() - start;
    } else {
        ul_trap_summary(ul_checkpoints_of(device)->failure,
                        sizeof ul_checkpoints_of(device)->failure);
        ul_checkpoint_abandon(device);
    }
    ul_trap_close(&trap);
    return sent;
}

static bool receive(void *context, ul_address to, const void *bytes, size_t size)
{
    ul_checkpoint *checkpoint = context;
    item *target = &UL_ARRAY_AT(item, &checkpoint->items, to.item);
    if (target->diff)
        return ul_diff_receive(target->diff, to.offset, bytes, size);
    return ul_blob_write(target->blob, to.offset, bytes, size);
}

static bool make_room(ul_device *device, const ul_checkpoint *checkpoint)
{
    UL_ARRAY_EACH (item, target, &checkpoint->items) {
        ul_cell_place place = ul_cell_place_of(target->resource, target->cell);
        if (target->downloaded)
            target->blob = ul_blob_new(
                &ul_resources_of(device)->store,
                ul_shape_bytes(ul_cell_shape(target->resource, place.plane, place.mip)));
        if (target->downloaded ? !target->blob : target->diff && !ul_diff_make_room(target->diff))
            return false;
    }
    return true;
}

static void copy_out(void *context)
{
    ul_checkpoint *checkpoint = context;
    checkpoint->copied = ul_readback_copy_out(&checkpoint->readback, receive, checkpoint);
    UL_ARRAY_EACH (item, saved, &checkpoint->items)
        if (saved->compared && checkpoint->copied)
            saved->changed_blocks = ul_diff_count_changes(saved->cell->saved, saved->blob);
}

static bool is_whole(const ul_checkpoint *checkpoint)
{
    bool whole = true;
    UL_ARRAY_EACH (item, saved, &checkpoint->items)
        if (saved->diff)
            whole &= ul_diff_is_whole(saved->diff);
    return whole;
}

static void commit(ul_device *device, ul_checkpoint *checkpoint)
{
    UL_ARRAY_EACH (item, saved, &checkpoint->items) {
        if (saved->unkept)
            ul_saved_forget(saved->resource, saved->cell);
        else if (!saved->diff)
            ul_saved_replace(saved->resource, saved->cell, saved->blob);
        else if (!ul_diff_commit(saved->diff))
            ul_unprotect_for_storage(device);
        saved->blob = NULL;
        saved->resource->history->saved_through = checkpoint->sequence;
        if (saved->compared)
            ul_diff_expect(saved->resource, saved->changed_blocks);
    }
    ul_journal_cover(device, checkpoint->sequence);
    checkpoint->owed = false;
    UL_ADD_TO_COUNTER(device, checkpoints, 1);
}

/* What is paid only once must not stretch the interval. So the first on each connection, which may
 * allocate and compile, is left out, and of the others the smaller of the last two counts. */
static void note_cost(ul_device *device, uint64_t cost, uint64_t bytes)
{
    ul_checkpoints_of(device)->bytes = bytes;
    if (ul_checkpoints_of(device)->generation == device->capabilities.generation) {
        ul_checkpoints_of(device)->cost = ul_min(cost, ul_checkpoints_of(device)->last_cost);
        ul_checkpoints_of(device)->last_cost = cost;
    }
    ul_checkpoints_of(device)->generation = device->capabilities.generation;
}

void ul_checkpoint_finish(ul_device *device, bool wait)
{
    ul_checkpoint *checkpoint = ul_checkpoints_of(device)->in_flight;
    uint64_t start = ul_now();
    if (!checkpoint->copying.job) {
        if (!ul_readback_open(&checkpoint->readback))
            return; /* The recovery abandons it. */
        if (make_room(device, checkpoint))
            ul_worker_start(&checkpoint->copying, copy_out, checkpoint,
                            !wait && checkpoint->readback.bytes >= WORTH_A_THREAD);
    }
    if (checkpoint->copying.job && !checkpoint->copying.done && !wait)
        return;
    ul_worker_join(&checkpoint->copying);
    if (!ul_readback_close(&checkpoint->readback))
        return;
    if (!checkpoint->copied)
        ul_unprotect_for_storage(device);
    else if (is_whole(checkpoint))
        commit(device, checkpoint);
    UL_ADD_TO_COUNTER(device, checkpoint_bytes, checkpoint->readback.bytes);

    note_cost(device, checkpoint->cost + ul_now() - start, checkpoint->readback.bytes);
    ul_checkpoint_abandon(device);
}

void ul_checkpoint_abandon(ul_device *device)
{
    ul_checkpoint *checkpoint = ul_checkpoints_of(device)->in_flight;
    if (!checkpoint)
        return;
    ul_worker_join(&checkpoint->copying);
    UL_ARRAY_EACH (item, unsaved, &checkpoint->items) {
        unsaved->resource->history->being_saved = false;
        ul_blob_free(unsaved->blob);
        ul_diff_free(unsaved->diff);
    }
    ul_journal_of(device)->owes_checkpoint |= checkpoint->owed;
    ul_readback_end(&checkpoint->readback);
    ul_array_free(&checkpoint->items);
    free(checkpoint);
    ul_checkpoints_of(device)->in_flight = NULL;
}
