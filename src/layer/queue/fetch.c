#include "layer/queue/fetch.h"

#include "common/clock.h"
#include "layer/device/twin.h"
#include "layer/queue/requests.h"
#include "layer/resources/staging.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    SMALL_BUFFER = 16 << 10, /* It is fetched whole. */
    MOST_UNUSED = 2          /* Rides in a row, before a buffer gets no more until it is mapped. */
};

#define UNASKED_PATIENCE UL_SECOND

struct ul_fetch {
    ul_link link;
    ul_readback readback;
    ul_array buffers; /* ul_buffer *; NULL where its bytes are no longer wanted. */
    ul_buffer *first_buffers[2];
    uint64_t sent_at;
};

#define FETCH(link_) UL_CONTAINER(link_, ul_fetch, link)

void ul_forget_host_copy(ul_buffer *buffer)
{
    ul_host_copy *copy = &buffer->copy;
    if (copy->slot)
        *copy->slot = NULL;
    bool unused = copy->state == UL_COPY_UNDER_WAY || copy->state == UL_COPY_IN_HOST;
    *copy = (ul_host_copy){.unused = copy->unused + unused};
}

static void free_fetch(ul_fetch *fetch)
{
    UL_ARRAY_EACH (ul_buffer *, slot, &fetch->buffers)
        if (*slot)
            (*slot)->copy = (ul_host_copy){.unused = (*slot)->copy.unused};
    ul_readback_end(&fetch->readback);
    ul_link_remove(&fetch->link);
    ul_array_free(&fetch->buffers);
    free(fetch);
}

/* Widens what `*fetch`, which it may make, will read of the buffer. False when memory is short. */
static bool add_range(ul_fetch **fetch, ul_buffer *buffer, uint64_t from, uint64_t to)
{
    ul_host_copy *copy = &buffer->copy;
    if (!*fetch && (*fetch = calloc(1, sizeof **fetch)))
        (*fetch)->buffers = UL_ARRAY_IN((*fetch)->first_buffers);
    if (!*fetch)
        return false;
    if (copy->state == UL_COPY_UNDER_WAY) {
        from = ul_min(from, copy->offset);
        to = ul_max(to, copy->offset + copy->size);
    } else {
        ul_buffer **slot = (ul_buffer **)ul_array_push(&(*fetch)->buffers, sizeof(ul_buffer *));
        if (!slot)
            return false;
        *slot = buffer;
    }
    copy->state = UL_COPY_UNDER_WAY;
    /* So that a mapped pointer is aligned as its offset is. */
    copy->offset = from - from % UL_MAPPING_ALIGNMENT;
    copy->size = ul_min(ul_round_up(to, 4), buffer->size & ~UINT64_C(3)) - copy->offset;
    return true;
}

static bool encode(ul_device *device, ul_fetch *fetch)
{
    UL_ARRAY_EACH (ul_buffer *, slot, &fetch->buffers) {
        (*slot)->copy.slot = slot;
        if (!ul_object_make_current(&(*slot)->resource.base))
            return false;
    }
    ul_readback_begin(&fetch->readback, device);
    for (size_t i = 0; i < fetch->buffers.count; i++) {
        const ul_buffer *buffer = UL_ARRAY_AT(ul_buffer *, &fetch->buffers, i);
        ul_readback_add_buffer(&fetch->readback, buffer->resource.base.twin, buffer->copy.offset,
                               buffer->copy.size, (ul_address){i, 0});
    }
    return true;
}

static void note_sent(ul_fetch *fetch)
{
    ul_device *device = fetch->readback.device;
    fetch->sent_at = device->timeline.work_stamp;
    ul_list_append(&ul_queue_of(device)->fetches, &fetch->link);
    UL_ARRAY_EACH (ul_buffer *, slot, &fetch->buffers)
        (*slot)->copy.index = fetch->readback.index;
}

/* What is written, and what was mapped last time. */
static void add_guess(ul_fetch **fetch, const ul_use *use)
{
    ul_buffer *buffer = ul_as_buffer(use->resource);
    uint64_t from = use->box ? use->box->x : 0;
    uint64_t to = use->box ? from + use->box->shape.row_bytes : buffer->size;
    if (buffer->map_size && buffer->map_mode == WGPUMapMode_Read) {
        from = ul_min(from, buffer->map_offset);
        to = ul_max(to, buffer->map_offset + buffer->map_size);
    } else if (buffer->size <= SMALL_BUFFER || to - from >= buffer->size / 2) {
        from = 0;
        to = buffer->size;
    }
    if (buffer->copy.unused < MOST_UNUSED && from < to && from + 4 <= buffer->size)
        add_range(fetch, buffer, from, to);
}

static void note_writes(const ul_recording *recording, ul_fetch **fetch)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        UL_EACH_UNBOUND_USE (use, recording, step) {
            if (!(use->access & UL_WRITES) || use->resource->base.class->type != UL_Buffer)
                continue;
            ul_buffer *buffer = ul_as_buffer(use->resource);
            bool in_this_fetch = buffer->copy.state == UL_COPY_UNDER_WAY && !buffer->copy.slot;
            if (!in_this_fetch && buffer->copy.state != UL_NO_COPY)
                ul_forget_host_copy(buffer);
            if (fetch && use->resource->readable && use->resource->base.handles)
                add_guess(fetch, use);
        }
    }
}

ul_fetch *ul_fetch_begin_ride(ul_device *device, size_t count, ul_finished *const *commands,
                              WGPUCommandBuffer *behind)
{
    /* If the backend turned out to reject the program's commands, ours would go with them. */
    bool may_ride = !ul_quirk.errors_come_late && !ul_device_is_restoring(device);
    ul_fetch *fetch = NULL;
    for (size_t i = 0; i < count; i++)
        note_writes(commands[i]->recording, may_ride ? &fetch : NULL);
    if (!fetch)
        return NULL;
    ul_trap trap;
    ul_trap_open(&trap);
    *behind = encode(device, fetch) ? ul_readback_finish(&fetch->readback) : NULL;
    ul_trap_close(&trap);
    if (*behind)
        return fetch;
    free_fetch(fetch);
    return NULL;
}

void ul_fetch_end_ride(ul_fetch *fetch, WGPUCommandBuffer behind, bool submitted)
{
    ul_gpu.CommandBufferRelease(behind);
    ul_trap trap;
    ul_trap_open(&trap);
    if (submitted && ul_readback_note_submitted(&fetch->readback))
        note_sent(fetch);
    else
        free_fetch(fetch);
    ul_trap_close(&trap);
}

bool ul_map_is_fetched(const ul_buffer *buffer)
{
    const ul_host_copy *copy = &buffer->copy;
    return copy->state != UL_NO_COPY && buffer->map_offset >= copy->offset &&
           buffer->map_offset + buffer->map_size <= copy->offset + copy->size;
}

static void refuse_maps(ul_fetch *fetch, const char *reason)
{
    UL_ARRAY_EACH (ul_buffer *, slot, &fetch->buffers)
        if (*slot && ul_pending_map(*slot))
            ul_request_settle(ul_pending_map(*slot), WGPUMapAsyncStatus_Error, reason);
}

void ul_fetch_for_maps(ul_device *device)
{
    ul_fetch *fetch = NULL;
    UL_LIST_EACH (link, &ul_queue_of(device)->requests) {
        const ul_request *request = UL_CONTAINER(link, ul_request, link);
        ul_buffer *buffer = request->buffer;
        if (!ul_request_needs_bytes(request) || ul_map_is_fetched(buffer))
            continue;
        ul_forget_host_copy(buffer);
        if (!add_range(&fetch, buffer, buffer->map_offset, buffer->map_offset + buffer->map_size))
            ul_device_fail_for_memory(device);
    }
    if (!fetch)
        return;
    ul_trap trap;
    ul_trap_open(&trap);
    bool sent = !ul_device_is_troubled(device) && encode(device, fetch) &&
                ul_readback_submit(&fetch->readback);
    if (trap.incomplete)
        ul_device_fail_for_memory(device);
    if (!sent && !ul_device_is_troubled(device)) {
        char reason[256];
        ul_trap_summary(reason, sizeof reason);
        refuse_maps(fetch, reason);
    }
    ul_trap_close(&trap);
    if (sent)
        note_sent(fetch);
    else
        free_fetch(fetch);
}

/* The memory stays with the buffer, so that it is warm next time. */
static bool make_room(ul_buffer *buffer)
{
    if (!buffer->host || buffer->host->size < buffer->copy.size) {
        ul_blob_free(buffer->host);
        buffer->host = ul_blob_new(&ul_resources_of(buffer->resource.base.device)->store,
                                   buffer->copy.size, UL_BLOB_MAPPABLE | UL_BLOB_UNFILLED);
    }
    buffer->host_offset = buffer->copy.offset;
    return buffer->host != NULL;
}

static bool receive(void *context, ul_address to, const void *bytes, size_t size)
{
    const ul_fetch *fetch = context;
    const ul_buffer *buffer = UL_ARRAY_AT(ul_buffer *, &fetch->buffers, to.item);
    return !buffer || ul_blob_write(buffer->host, to.offset, bytes, size);
}

static void collect(ul_device *device, ul_fetch *fetch)
{
    UL_ARRAY_EACH (ul_buffer *, slot, &fetch->buffers)
        if (*slot && !make_room(*slot))
            ul_device_fail_for_memory(device);
    if (fetch->readback.refusal[0]) {
        refuse_maps(fetch, fetch->readback.refusal);
    } else if (!ul_device_is_troubled(device) &&
               ul_readback_collect(&fetch->readback, receive, fetch)) {
        UL_ARRAY_EACH (ul_buffer *, slot, &fetch->buffers) {
            if (!*slot)
                continue;
            (*slot)->copy.state = UL_COPY_IN_HOST;
            (*slot)->copy.slot = NULL;
            *slot = NULL;
        }
    }
    free_fetch(fetch);
}

/* Returns whether a map waits for it. `*bytes`: those that are still of use. */
static bool is_asked_for(const ul_fetch *fetch, uint64_t *bytes)
{
    *bytes = 0;
    UL_ARRAY_EACH (ul_buffer *, slot, &fetch->buffers) {
        *bytes += *slot ? (*slot)->copy.size : 0;
        if (*slot && (*slot)->pending_map)
            return true;
    }
    return false;
}

void ul_collect_fetches(ul_device *device)
{
    UL_LIST_EACH (link, &ul_queue_of(device)->fetches) {
        uint64_t bytes;
        if (ul_device_is_troubled(device) || !ul_readback_is_ready(&FETCH(link)->readback))
            return;
        if (is_asked_for(FETCH(link), &bytes) || !bytes)
            collect(device, FETCH(link));
    }
}

/* A few bytes must not keep much staging memory for ever. */
uint64_t ul_collect_fetches_in_background(ul_device *device)
{
    UL_LIST_EACH (link, &ul_queue_of(device)->fetches) {
        ul_fetch *fetch = FETCH(link);
        uint64_t bytes;
        if (is_asked_for(fetch, &bytes) || bytes > UL_STAGING_CHUNK)
            continue;
        if (ul_now() < fetch->sent_at + UNASKED_PATIENCE)
            return fetch->sent_at + UNASKED_PATIENCE;
        if (!ul_device_is_troubled(device) && ul_readback_is_ready(&fetch->readback))
            collect(device, fetch);
    }
    return UL_NEVER;
}

void ul_drop_fetches(ul_device *device)
{
    UL_LIST_EACH (link, &ul_queue_of(device)->fetches)
        free_fetch(FETCH(link));
}

void ul_keep_what_was_read(ul_device *device)
{
    UL_LIST_EACH (link, &device->objects) {
        ul_object *object = UL_CONTAINER(link, ul_object, in_device);
        if (object->class->type != UL_Buffer)
            continue;
        ul_buffer *buffer = ul_as_buffer(object);
        const ul_host_copy *copy = &buffer->copy;
        if (copy->state == UL_COPY_SEEN && buffer->map_mode == WGPUMapMode_Read &&
            ul_resource_is_pinned(&buffer->resource) && ul_resource_is_kept(&buffer->resource)) {
            ul_box box = ul_byte_range(copy->seen_offset, copy->seen_size);
            const unsigned char *bytes =
                buffer->host->bytes + (copy->seen_offset - buffer->host_offset);
            ul_journal_add_write(&buffer->resource, &box,
                                 &(ul_box_bytes){.memory = bytes, .row_pitch = copy->seen_size});
        }
        /* A replay may give other bytes than the rest of it. */
        buffer->copy = (ul_host_copy){0};
    }
}
