#include "layer/journal/journal.h"

#include "layer/journal/marks.h"
#include "layer/support/bulk.h"

#include <stdlib.h>

void ul_journal_init(ul_device *device)
{
    ul_journal *journal = ul_journal_of(device);
    ul_resources_init(device, &ul_journal_hooks);
    ul_list_init(&ul_objects_of(device)->surfaces);
    ul_list_init(&journal->entries);
    ul_list_init(&journal->pinned);
}

bool ul_next_kept_step(const ul_entry *entry, ul_kept_step *at)
{
    for (; at->next_recording < entry->count; at->next_recording++, at->next_step = 0) {
        at->recording = entry->recordings[at->next_recording];
        while (at->recording && at->next_step < at->recording->steps.count) {
            at->step = &UL_ARRAY_AT(ul_step, &at->recording->steps, at->next_step++);
            if (!at->step->dropped)
                return true;
        }
    }
    return false;
}

static ul_entry *append(ul_device *device, ul_entry_kind kind, size_t recordings)
{
    ul_journal *journal = ul_journal_of(device);
    assert(ul_device_is_locked(device));
    size_t size = sizeof(ul_entry) + recordings * sizeof(ul_recording *);
    ul_entry *entry = !ul_device_is_protected(device) ? NULL : ul_allocate(size, 0);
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
    ul_journal_of(device)->entry_bytes += bytes;
}

/* `entry` is NULL if the submission is not kept. */
static void note_uses(ul_device *device, const ul_recording *recording, uint64_t serial,
                      const ul_entry *entry)
{
    bool bound_too = ul_maps_bindable_buffers(device);
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        /* What it only reads through bindings is pinned by the next pruning, if it lasts till then.
         */

        ul_journal_of(device)->reads_unpinned |=
            entry && !bound_too && step->first_bound < step->end_part;
        UL_SOME_USES (use, recording, step, bound_too) {
            use->resource->last_serial = serial;
            ul_journal_of(device)->may_not_repeat |=
                step->order_dependent || use->resource->base.class->type == UL_QuerySet;
            if (use->access & UL_WRITES)
                use->resource->bytes_lost = false;
            if (!entry || step->dropped)
                continue;
            ul_resource_pin(use->resource);
            if (use->access & UL_WRITES)
                ul_mark_written(use, entry, ul_quirk.errors_come_late);
        }
        ul_journal_of(device)->weight += ul_step_weight(step);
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
        if (ul_quirk.errors_come_late)
            ul_check_attach(device->late_errors.of_the_call, &entry->check, entry,
                            ul_journal_reject);
    }
}

void ul_journal_add_write(ul_resource *resource, const ul_box *box, const ul_box_bytes *bytes)
{
    ul_device *device = resource->base.device;
    resource->bytes_lost = false;
    if (!ul_device_is_protected(device))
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
    entry->use.box = &entry->box;
    entry->data = data;
    ul_mark_written(&entry->use, entry, false);
    charge(device, entry, data ? sizeof *data + (data->whole ? 0 : data->size) : 0);
}

void ul_journal_add_witness(ul_buffer *buffer, uint64_t offset, const void *bytes, size_t size)
{
    ul_resource *resource = &buffer->resource;
    ul_device *device = resource->base.device;
    if (!size || !ul_resource_is_pinned(resource))
        return;
    ul_entry *entry = append(device, UL_WITNESS, 0);
    if (!entry)
        return;
    entry->box = ul_byte_range(offset, size);
    entry->use = buffer->read_whole;
    bool whole_copy = offset == buffer->copy.offset && size == buffer->copy.size;
    entry->hash = whole_copy ? buffer->copy.hash : ul_hash_in_bulk(bytes, size);
}

bool ul_entry_fold(ul_entry *write)
{
    ul_resource *resource = write->use.resource;
    /* A checkpoint in flight would undo it. */
    if (resource->history->mentioned || resource->history->being_saved ||
        !ul_saved_can_take(resource, &write->box))
        return false;
    ul_box_bytes bytes = ul_packed_bytes(write->data, NULL, write->box.shape);
    if (write->data)
        bytes.spare = &write->data;
    ul_saved_write(resource, &write->box, &bytes);
    return true;
}

void ul_journal_drop_witnesses(ul_device *device)
{
    UL_LIST_EACH (link, &ul_journal_of(device)->entries)
        if (UL_ENTRY(link)->kind == UL_WITNESS)
            ul_journal_drop(device, UL_ENTRY(link));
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

void ul_journal_drop(ul_device *device, ul_entry *entry)
{
    ul_journal *journal = ul_journal_of(device);
    if (ul_quirk.errors_come_late)
        ul_check_detach(entry->check);
    journal->entry_bytes -= entry->bytes;
    journal->submissions -= entry->kind == UL_SUBMISSION;
    journal->witnesses -= entry->kind == UL_WITNESS;
    if (entry->kind == UL_HOST_WRITE && entry->use.resource->history->last_write == entry)
        entry->use.resource->history->last_write = NULL;
    ul_link_remove(&entry->link);
    for (size_t i = 0; i < entry->count; i++)
        ul_recording_free(entry->recordings[i]);
    ul_blob_free(entry->data);
    free(entry);
}

void ul_journal_clear(ul_device *device)
{
    ul_journal_of(device)->reads_unpinned = false;
    ul_journal_of(device)->next_covered = NULL;
    UL_LIST_EACH (link, &ul_journal_of(device)->entries)
        ul_journal_drop(device, UL_ENTRY(link));
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned)
        ul_resource_unpin(UL_PINNED(link));
}

WGPUStringView ul_entry_name(const ul_entry *submission)
{
    for (size_t i = 0; i < submission->count; i++)
        if (submission->recordings[i] && ul_text_length(submission->recordings[i]->name))
            return submission->recordings[i]->name;
    return (WGPUStringView){0};
}
