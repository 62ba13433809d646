#include "layer/queue/fetch.h"

#include "common/clock.h"
#include "layer/commands/ride.h"
#include "layer/device/twin.h"
#include "layer/queue/requests.h"
#include "layer/resources/staging.h"
#include "layer/support/bulk.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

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

static ul_fetch *new_fetch(void)
{
    ul_fetch *fetch = ul_allocate(sizeof *fetch, 0);
    if (fetch)
        fetch->buffers = UL_ARRAY_IN(fetch->first_buffers);
    return fetch;
}

static void expect(ul_buffer_range range)
{
    ul_host_copy *copy = &range.buffer->copy;
    copy->state = UL_COPY_UNDER_WAY;
    copy->offset = range.offset;
    copy->size = range.size;
}

/* Sets what `*fetch`, which it may make, will read of the buffer. False when memory is short. */
static bool add_range(ul_fetch **fetch, ul_buffer_range range)
{
    if (!*fetch && !(*fetch = new_fetch()))
        return false;
    if (range.buffer->copy.state != UL_COPY_UNDER_WAY) {
        ul_buffer **slot = (ul_buffer **)ul_array_push(&(*fetch)->buffers, sizeof(ul_buffer *));
        if (!slot)
            return false;
        *slot = range.buffer;
    }
    expect(range);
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
        if (*slot)
            (*slot)->copy.index = fetch->readback.index;
}

/* With `fetch`, what is readable is added to it. */
static void note_writes(const ul_recording *recording, ul_fetch **fetch)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        UL_EACH_UNBOUND_USE (use, recording, step) {
            if (!(use->access & UL_WRITES) || use->resource->base.class->type != UL_Buffer)
                continue;
            ul_buffer *buffer = ul_as_buffer(use->resource);
            bool in_last_fetch = buffer->copy.state == UL_COPY_UNDER_WAY && !buffer->copy.slot;
            if (!in_last_fetch && buffer->copy.state != UL_NO_COPY)
                ul_forget_host_copy(buffer);
            ul_buffer_range range = {buffer, buffer->copy.offset, buffer->copy.size};
            if (fetch && ul_range_widen_for(&range, use))
                add_range(fetch, range);
        }
    }
}

/* Takes over the readback that the commands end with. If memory is short, it is never looked at. */
static void take_ride(ul_rides *rides, ul_ride *ride)
{
    ul_fetch *fetch = new_fetch();
    if (!fetch || !ul_array_reserve(&fetch->buffers, ride->ranges.count, sizeof(ul_buffer *))) {
        free(fetch);
        return;
    }
    fetch->readback = ride->readback;
    ride->readback = (ul_readback){0};
    UL_ARRAY_EACH (ul_ride_range, ridden, &ride->ranges) {
        const ul_buffer_range *range = &ridden->wanted;
        ul_buffer **slot = &UL_ARRAY_AT(ul_buffer *, &fetch->buffers, fetch->buffers.count++);
        const ul_object *object = &range->buffer->resource.base;
        *slot = range->buffer->copy.state == UL_NO_COPY && object->handles ? range->buffer : NULL;
        if (*slot) {
            expect(*range);
            range->buffer->copy.slot = slot;
        }
    }
    ride->ranges.count = 0;
    ul_list_append(&rides->fetches, &fetch->link);
}

void ul_rides_begin(ul_rides *rides, ul_device *device, size_t count, ul_finished *const *commands)
{
    ul_list_init(&rides->fetches);
    rides->behind = NULL;
    ul_fetch *last = NULL;
    for (size_t i = 0; i < count; i++) {
        ul_ride *ride = ul_quirk.errors_come_late ? NULL : commands[i]->ride;
        note_writes(commands[i]->recording, !ride && ul_may_ride(device) ? &last : NULL);
        if (ride && ride->ranges.count)
            take_ride(rides, ride);
    }
    if (!last)
        return;
    ul_trap trap;
    ul_trap_open(&trap);
    rides->behind = encode(device, last) ? ul_readback_finish(&last->readback) : NULL;
    ul_trap_close(&trap);
    if (rides->behind)
        ul_list_append(&rides->fetches, &last->link);
    else
        free_fetch(last);
}

void ul_rides_end(ul_rides *rides, bool submitted)
{
    ul_backend_release(UL_CommandBuffer, rides->behind);
    while (!ul_list_is_empty(&rides->fetches)) {
        ul_fetch *fetch = FETCH(ul_list_take_first(&rides->fetches));
        ul_trap trap;
        ul_trap_open(&trap);
        if (submitted && ul_readback_note_submitted(&fetch->readback))
            note_sent(fetch);
        else
            free_fetch(fetch);
        ul_trap_close(&trap);
    }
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

static void send(ul_device *device, ul_fetch *fetch)
{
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

void ul_fetch_for_maps(ul_device *device)
{
    ul_fetch *shared = NULL;
    UL_LIST_EACH (link, &ul_queue_of(device)->requests) {
        const ul_request *request = UL_CONTAINER(link, ul_request, link);
        ul_buffer *buffer = request->buffer;
        if (!ul_request_needs_bytes(request) || ul_map_is_fetched(buffer))
            continue;
        ul_forget_host_copy(buffer);
        ul_buffer_range range = {.buffer = buffer};
        ul_range_widen(&range, buffer->map_offset, buffer->map_offset + buffer->map_size);
        /* A buffer that turns out to be invalid must not take the others' maps with it. */
        bool doubtful = ul_quirk.errors_come_late &&
                        (buffer->resource.base.check || buffer->resource.base.rejected);
        ul_fetch *alone = NULL;
        if (!add_range(doubtful ? &alone : &shared, range))
            ul_device_fail_for_memory(device);
        send(device, alone);
    }
    send(device, shared);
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
    ul_buffer *buffer = UL_ARRAY_AT(ul_buffer *, &fetch->buffers, to.item);
    if (buffer && buffer->resource.base.device->settings.accept_divergence)
        memcpy(buffer->host->bytes + to.offset, bytes, size);
    else if (buffer)
        buffer->copy.hash +=
            ul_copy_and_hash_part(buffer->host->bytes + to.offset, bytes, size, to.offset);
    return true;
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
