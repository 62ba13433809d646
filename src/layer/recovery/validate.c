#include "layer/recovery/validate.h"

#ifndef NDEBUG

#include "layer/journal/marks.h"
#include "layer/objects/surface.h"
#include "layer/queue/requests.h"
#include "layer/recovery/backlog.h"

enum {
    ITEMS_PER_TURN = 256
};

typedef struct totals {
    uint64_t items;
    uint64_t twins, saved_bytes, orphaned_bytes, mapped_at_creation, pending_maps;
    uint64_t entry_bytes, submissions, witnesses;
} totals;

static void check_buffer(const ul_buffer *buffer, totals *sum)
{
    const ul_request *request = ul_pending_map(buffer);
    assert((buffer->map_state == WGPUBufferMapState_Pending) == (request != NULL));
    assert(!request || request->buffer == buffer);
    assert((buffer->copy.state == UL_COPY_UNDER_WAY) ==
           (buffer->copy.slot && *buffer->copy.slot == buffer));
    assert(buffer->map_state != WGPUBufferMapState_Mapped || buffer->host);
    sum->pending_maps += request != NULL;
    sum->mapped_at_creation += buffer->first_mapping;
}

static void check_marks(const ul_resource *resource)
{
    const ul_history *history = resource->history;
    ul_use common = history->common_range;
    common.resource = (ul_resource *)resource;
    common.planes &= (1U << resource->format.plane_count) - 1;
    UL_EACH_CELL (cell, &common)
        assert((ul_marks_of(resource, cell) & history->common_marks) == history->common_marks);
    for (size_t i = 0; i < resource->cell_count; i++)
        assert(!(history->marks[i] & ~history->some_marks));
}

static void check_resource(const ul_resource *resource, totals *sum)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < resource->cell_count; i++) {
        const ul_cell *cell = &resource->cells[i];
        assert(!cell->saved || cell->record == UL_SAVED || cell->record == UL_SAVED_AS_WRITTEN);
        bytes += cell->saved ? cell->saved->size : 0;
    }
    assert(bytes == resource->saved_bytes);
    if (ul_resource_is_pinned(resource))
        check_marks(resource);
    sum->items += resource->cell_count;
    sum->saved_bytes += bytes;
    sum->orphaned_bytes += resource->orphaned ? bytes : 0;
    assert(!resource->orphaned || !bytes || ul_resource_is_pinned(resource));
    assert(
        !resource->history || !resource->history->being_saved ||
        (ul_checkpoints_of(resource->base.device)->in_flight && ul_resource_is_pinned(resource)));
    if (resource->base.class->type == UL_Buffer)
        check_buffer(ul_as_buffer(resource), sum);
}

static void check_objects(const ul_device *device, totals *sum)
{
    UL_LIST_EACH (link, &device->objects) {
        const ul_object *object = UL_CONTAINER(link, ul_object, in_device);
        assert(object->device == device && object->holders > 0);
        sum->items++;
        sum->twins += object->twin != NULL;
        if (ul_resource_or_null(object))
            check_resource(ul_as_resource(object), sum);
    }
    UL_LIST_EACH (link, &ul_objects_of(device)->surfaces) {
        const ul_surface *surface = UL_CONTAINER(link, ul_surface, in_device);
        assert(surface->device == device &&
               (!surface->frame || surface->frame->surface == surface));
    }
}

static void check_use(const ul_use *use, const ul_entry *entry)
{
    const ul_resource *resource = use->resource;
    if (!(use->access & UL_WRITES)) {
        assert(ul_resource_is_pinned(resource) ||
               ul_journal_of(resource->base.device)->reads_unpinned);
        return;
    }
    assert(ul_resource_is_pinned(resource));
    /* Or the next checkpoint would leave the cell out. */
    if (entry->sequence > resource->history->saved_through)
        UL_EACH_CELL (cell, use)
            assert(ul_marks_of(resource, cell) & (UL_GPU_WRITTEN | UL_HOST_WRITTEN));
}

static void check_journal(const ul_device *device, totals *sum)
{
    const ul_journal *journal = ul_journal_of(device);
    uint64_t sequence = 0;
    UL_LIST_EACH (link, &journal->entries) {
        const ul_entry *entry = UL_ENTRY(link);
        assert(entry->sequence >= sequence && entry->sequence <= journal->sequence);
        sequence = entry->sequence;
        sum->items++;
        sum->entry_bytes += entry->bytes;
        sum->submissions += entry->kind == UL_SUBMISSION;
        sum->witnesses += entry->kind == UL_WITNESS;
        if (entry->kind != UL_SUBMISSION)
            check_use(&entry->use, entry);
        for (size_t i = 0; i < entry->count; i++) {
            const ul_recording *recording = entry->recordings[i];
            if (!recording)
                continue;
            sum->items += recording->kept.parts.count;
            UL_ARRAY_EACH (ul_step, step, &recording->steps)
                if (!step->dropped)
                    UL_EACH_USE (use, recording, step)
                        check_use(use, entry);
        }
    }
}

static void check_totals(const ul_device *device, const totals *sum)
{
    const ul_journal *journal = ul_journal_of(device);
    assert(sum->twins == device->counters.backend_objects);
    assert(sum->saved_bytes == device->counters.saved_bytes);
    assert(sum->orphaned_bytes == ul_resources_of(device)->orphaned_bytes);
    /* A buffer is counted before it joins its device. */
    assert(sum->mapped_at_creation <= ul_objects_of(device)->mapped_at_creation);
    assert(sum->entry_bytes == journal->entry_bytes);
    assert(sum->submissions == journal->submissions && sum->witnesses == journal->witnesses);

    uint64_t maps = 0;
    UL_LIST_EACH (link, &ul_queue_of(device)->requests)
        maps += UL_CONTAINER(link, ul_request, link)->buffer != NULL;
    assert(maps == sum->pending_maps);
    assert(ul_list_is_empty(&ul_recovery_of(device)->backlog) ==
           (ul_recovery_of(device)->backlog_bytes == 0));
    assert(device->timeline.completed <= device->timeline.submitted);
    assert(device->state < UL_ENDING || ul_device_must_end(device) || !device->base.users);
}

void ul_validate(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    assert(ul_device_is_locked(device));
    if (recovery->turns_to_skip) {
        recovery->turns_to_skip--;
        return;
    }
    totals sum = {0};
    check_objects(device, &sum);
    check_journal(device, &sum);
    check_totals(device, &sum);
    recovery->turns_to_skip = sum.items > ITEMS_PER_TURN ? sum.items / 8 : 0;
}

#endif
