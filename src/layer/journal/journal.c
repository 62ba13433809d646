#include "layer/journal/journal.h"

#include "layer/journal/marks.h"
#include "layer/support/hash.h"
#include "layer/support/stock.h"

#include <stdlib.h>

ul_journal *ul_journal_new(void)
{
    ul_journal *journal = calloc(1, sizeof *journal);
    if (journal) {
        ul_list_init(&journal->entries);
        ul_list_init(&journal->trash);
    }
    return journal;
}

static ul_entry *append(ul_device *device, ul_entry_kind kind, size_t recordings)
{
    ul_journal *journal = device->journal;
    size_t size = sizeof(ul_entry) + recordings * sizeof(ul_recording *);
    ul_entry *entry = device->unprotected[0] ? NULL : ul_stock_take_zeroed(NULL, size);
    if (!entry) {
        ul_device_unprotect(device, "the host is out of memory to keep its history");
        return NULL;
    }
    entry->kind = kind;
    entry->sequence = ++journal->sequence;
    entry->bytes = size;
    journal->entry_bytes += size;
    journal->weight++;
    journal->submissions += kind == UL_SUBMISSION;
    journal->witnesses += kind == UL_WITNESS;
    ul_list_append(&journal->entries, &entry->link);
    return entry;
}

static void charge(ul_device *device, ul_entry *entry, uint64_t bytes)
{
    entry->bytes += bytes;
    device->journal->entry_bytes += bytes;
}

static void pin_uses(const ul_recording *recording)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps)
        if (!step->dropped)
            UL_EACH_USE (use, recording, step)
                ul_resource_pin(use->resource);
}

void ul_journal_pin_all(ul_device *device)
{
    if (!device->reads_unpinned)
        return;
    UL_LIST_EACH (link, &device->journal->entries)
        for (size_t i = 0; i < UL_ENTRY(link)->count; i++)
            if (UL_ENTRY(link)->recordings[i])
                pin_uses(UL_ENTRY(link)->recordings[i]);
    device->reads_unpinned = false;
}

void ul_journal_unpin(ul_resource *resource)
{
    ul_link_remove(&resource->pinned);
    if (!ul_resource_is_alive(resource))
        ul_saved_clear(resource);
    ul_object_let_go(&resource->base);
}

/* No replay gives the same timestamps, so nothing computed from one can be a witness. */
static void follow_timestamps(const ul_recording *recording, const ul_step *step)
{
    bool timed = false;
    UL_EACH_USE (use, recording, step)
        timed |= use->access & UL_READS && use->resource->holds_timestamps;
    UL_EACH_USE (use, recording, step) {
        ul_resource *resource = use->resource;
        bool replaced = use->access & UL_OVERWRITES && resource->base.class->type == UL_Buffer;
        if (use->access & UL_WRITES && (timed || replaced))
            resource->holds_timestamps = timed;
    }
}

/* `entry` is NULL if the submission is not kept. */
static void note_uses(ul_device *device, const ul_recording *recording, uint64_t serial,
                      const ul_entry *entry)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        /* What it only reads through bindings is pinned by the next pruning, if it lasts till then.
         */
        bool bound_too = step->binds_writable || device->maps_bindable_buffers;
        device->reads_unpinned |= entry && !bound_too && step->first_bound < step->end_part;
        UL_SOME_USES (use, recording, step, bound_too) {
            use->resource->last_serial = serial;
            if (use->access & UL_WRITES)
                use->resource->spoiled = false;
            if (entry)
                ul_resource_pin(use->resource);
            if (entry && use->access & UL_WRITES)
                ul_mark_written(use, entry, UL_LATE_VERDICTS);
        }
        if (device->has_timestamps)
            follow_timestamps(recording, step);
        device->journal->weight += ul_step_weight(step);
    }
}

void ul_journal_add_submission(ul_device *device, uint64_t serial, size_t count,
                               ul_finished *const *commands)
{
    ul_entry *entry = count ? append(device, UL_SUBMISSION, count) : NULL;
    /* All are pinned before any is handed over, which may retire resources. */
    for (size_t i = 0; i < count; i++)
        note_uses(device, commands[i]->recording, serial, entry);

    for (size_t i = 0; i < count; i++) {
        ul_recording *recording = ul_finished_hand_over(commands[i]);
        if (!entry) {
            ul_recording_free(recording);
            continue;
        }
        entry->recordings[entry->count++] = recording;
        charge(device, entry, ul_recording_bytes(recording));
    }
    if (entry) {
        entry->serial = serial;
        entry->work_time = device->timeline.work_time;
        if (UL_LATE_VERDICTS)
            ul_hearing_concern(device->docket.of_the_call, &entry->hearing, entry,
                               ul_journal_reject);
    }
}

void ul_journal_add_write(ul_resource *resource, const ul_box *box, const ul_box_bytes *bytes)
{
    ul_device *device = resource->base.device;
    resource->spoiled = false;
    if (device->unprotected[0])
        return;
    if (!ul_resource_may_be_mentioned(resource) && ul_saved_can_take(resource, box)) {
        ul_saved_write(resource, box, bytes);
        return;
    }
    ul_blob *data = ul_resource_is_kept(resource) ? ul_pack(device, box->shape, bytes) : NULL;
    ul_entry *entry = append(device, UL_HOST_WRITE, 0);
    if (!entry) {
        ul_blob_free(data);
        return;
    }
    ul_resource_pin(resource);
    entry->box = *box;
    entry->use = ul_box_use(resource, box, UL_WRITES);
    entry->data = data;
    ul_mark_written(&entry->use, entry, false);
    charge(device, entry, data ? sizeof *data + data->size : 0);
}

void ul_journal_add_witness(ul_buffer *buffer, uint64_t offset, const void *bytes, size_t size)
{
    ul_resource *resource = &buffer->resource;
    ul_device *device = resource->base.device;
    if (!size || !ul_resource_is_pinned(resource) || resource->holds_timestamps ||
        device->settings.accept_divergence)
        return;
    ul_entry *entry = append(device, UL_WITNESS, 0);
    if (!entry)
        return;
    entry->box = ul_byte_range(offset, size);
    entry->use = buffer->read_whole;
    entry->hash = ul_hash(bytes, size);
}

bool ul_entry_fold(const ul_entry *write)
{
    ul_resource *resource = write->use.resource;
    /* A checkpoint in flight would undo it. */
    if (resource->mentioned || resource->checkpointing || !ul_saved_can_take(resource, &write->box))
        return false;
    ul_box_bytes bytes = ul_packed_bytes(write->data, NULL, write->box.shape);
    ul_saved_write(resource, &write->box, &bytes);
    return true;
}

void ul_journal_drop_recording(ul_device *device, ul_entry *entry, size_t index)
{
    ul_recording *recording = entry->recordings[index];
    if (!recording)
        return;
    charge(device, entry, -(uint64_t)ul_recording_bytes(recording));
    ul_recording_free(recording);
    entry->recordings[index] = NULL;
}

void ul_journal_reject(ul_device *device, void *subject, const char *message)
{
    ul_entry *entry = subject;
    if (entry->presumed)
        ul_device_fail(device, UNLOST_ERROR_RESTORE,
                       "a submission made while it was away is invalid, and what that would have "
                       "overwritten was not kept: %s",
                       message);
    /* The entry itself stays until the next pruning, since a replay may be pointing to it. */
    for (size_t i = 0; i < entry->count; i++)
        ul_journal_drop_recording(device, entry, i);
}

static void take_out(ul_journal *journal, ul_entry *entry)
{
    if (UL_LATE_VERDICTS)
        ul_hearing_forget(entry->hearing);
    journal->entry_bytes -= entry->bytes;
    journal->submissions -= entry->kind == UL_SUBMISSION;
    journal->witnesses -= entry->kind == UL_WITNESS;
    ul_link_remove(&entry->link);
}

static void free_entry(ul_entry *entry)
{
    for (size_t i = 0; i < entry->count; i++)
        ul_recording_free(entry->recordings[i]);
    ul_blob_free(entry->data);
    free(entry);
}

void ul_journal_drop(ul_device *device, ul_entry *entry)
{
    take_out(device->journal, entry);
    free_entry(entry);
}

void ul_journal_discard(ul_device *device, ul_entry *entry)
{
    take_out(device->journal, entry);
    if (entry->bytes <= UL_SMALL_ENTRY)
        ul_list_append(&device->journal->trash, &entry->link);
    else
        free_entry(entry);
}

void ul_journal_empty_trash(ul_device *device, size_t most)
{
    UL_LIST_EACH (link, &device->journal->trash) {
        if (!most--)
            break;
        ul_link_remove(link);
        free_entry(UL_ENTRY(link));
    }
}

void ul_journal_clear(ul_device *device)
{
    device->reads_unpinned = false;
    device->journal->unshed = NULL;
    ul_journal_empty_trash(device, SIZE_MAX);
    UL_LIST_EACH (link, &device->journal->entries)
        ul_journal_drop(device, UL_ENTRY(link));
    UL_LIST_EACH (link, &device->pinned)
        ul_journal_unpin(UL_CONTAINER(link, ul_resource, pinned));
}

WGPUStringView ul_entry_name(const ul_entry *submission)
{
    for (size_t i = 0; i < submission->count; i++)
        if (submission->recordings[i] && ul_text_length(submission->recordings[i]->name))
            return submission->recordings[i]->name;
    return (WGPUStringView){0};
}
