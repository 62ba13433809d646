#include "layer/queue/mapping.h"

#include "layer/device/connection.h"
#include "layer/device/twin.h"
#include "layer/queue/fetch.h"
#include "layer/queue/requests.h"
#include "layer/queue/submit.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

bool ul_buffer_map_at_creation(ul_buffer *buffer)
{
    /* Even an invalid buffer is mapped, unless its size is the trouble. */
    bool rejected = buffer->resource.base.rejected;
    ul_store *store = &ul_resources_of(buffer->resource.base.device)->store;
    buffer->host = rejected && buffer->size > UINT32_MAX
                       ? NULL
                       : ul_blob_new(store, buffer->size, UL_BLOB_MAPPABLE);
    if (!buffer->host)
        return rejected;
    buffer->first_mapping = true;
    ul_objects_of(buffer->resource.base.device)->mapped_at_creation++;
    buffer->map_mode = WGPUMapMode_Write;
    buffer->map_size = buffer->size;
    buffer->lent_to = buffer->size;
    buffer->map_state = WGPUBufferMapState_Mapped;
    return true;
}

static bool is_plainly_valid(const ul_buffer *buffer, WGPUMapMode mode, size_t offset, size_t size)
{
    bool allowed = (mode == WGPUMapMode_Read && buffer->usage & WGPUBufferUsage_MapRead) ||
                   (mode == WGPUMapMode_Write && buffer->usage & WGPUBufferUsage_MapWrite);
    return allowed && !buffer->resource.base.rejected && !buffer->resource.destroyed &&
           buffer->map_state == WGPUBufferMapState_Unmapped && offset % 8 == 0 && size % 4 == 0 &&
           offset <= buffer->size && size <= buffer->size - offset;
}

/* Returns the backend's refusal, if it makes one. */
static ul_ticket *try_on_decoy(ul_buffer *buffer, WGPUMapMode mode, size_t offset, size_t size)
{
    if (!ul_object_make_current(&buffer->resource.base))
        return NULL;
    WGPUBuffer decoy = ul_buffer_make_likeness(buffer);
    ul_ticket *answer = ul_ticket_for_map(decoy, mode, offset, size);
    ul_gpu.BufferRelease(decoy);
    if (!answer)
        ul_device_fail_for_memory(buffer->resource.base.device);
    if (ul_trap_sprung())
        return answer;
    ul_ticket_drop(answer);
    return NULL;
}

bool ul_buffer_map(ul_buffer *buffer, WGPUMapMode mode, size_t offset, size_t size, ul_event *event)
{
    ul_device *device = buffer->resource.base.device;
    ul_ticket *refusal = ul_quirk.errors_come_late || is_plainly_valid(buffer, mode, offset, size)
                             ? NULL
                             : try_on_decoy(buffer, mode, offset, size);
    if (size == WGPU_WHOLE_MAP_SIZE)
        size = buffer->size - offset;
    if (!refusal && !is_plainly_valid(buffer, mode, offset, size))
        ul_device_distrust(device);
    bool troubled = ul_device_is_troubled(device);
    bool refused = refusal || (ul_quirk.errors_come_late && ul_trap_sprung());
    const char *reason = refusal ? ul_ticket_message(refusal) : ul_trap_message();
    if (refused && !troubled)
        ul_event_settle(event, (ul_outcome){.status = WGPUMapAsyncStatus_Error, .message = reason});
    ul_ticket_drop(refusal);
    if (refused || troubled)
        return !troubled;

    buffer->map_future = event->future;
    buffer->map_mode = mode;
    buffer->map_offset = offset;
    buffer->map_size = size;
    buffer->lent_from = SIZE_MAX;
    buffer->lent_to = 0;
    return ul_request_add(device, event, buffer);
}

static const ul_outcome ABORTED = {.status = WGPUMapAsyncStatus_Aborted,
                                   .message = "The map was aborted"};

/* In the backend's own words, which it gives when a map of ours is aborted. */
static void abort_map(ul_buffer *buffer)
{
    ul_device *device = buffer->resource.base.device;
    ul_ticket *aborted = NULL;
    ul_trap trap;
    ul_trap_open(&trap);
    if (!ul_quirk.errors_come_late && device->base.twin && !ul_device_is_troubled(device)) {
        WGPUBuffer decoy = ul_make_buffer(device, "", WGPUBufferUsage_MapRead, 0);
        aborted = ul_ticket_for_map(decoy, WGPUMapMode_Read, 0, 0);
        ul_gpu.BufferRelease(decoy);
    }
    ul_trap_close(&trap);
    bool worded = aborted && aborted->answer == UL_REFUSED;
    ul_request_settle(ul_pending_map(buffer), WGPUMapAsyncStatus_Aborted,
                      worded ? ul_ticket_message(aborted) : ABORTED.message);
    ul_ticket_drop(aborted);
}

void ul_buffer_drop_mapping(ul_buffer *buffer)
{
    if (ul_pending_map(buffer))
        abort_map(buffer);
    /* A callback that has not been asked for yet must not speak of a mapping that has gone. */
    if (buffer->map_state == WGPUBufferMapState_Mapped)
        ul_future_amend(buffer->map_future, ABORTED);
    bool first = buffer->first_mapping;
    if (first)
        ul_objects_of(buffer->resource.base.device)->mapped_at_creation--;
    buffer->first_mapping = false;
    buffer->map_state = WGPUBufferMapState_Unmapped;
    bool gone = buffer->resource.destroyed || !buffer->resource.base.handles;
    if (gone)
        ul_forget_host_copy(buffer);
    if (gone || (first && !ul_buffer_is_mirrored(buffer))) {
        ul_blob_free(buffer->host);
        buffer->host = NULL;
    }
}

/* Only what the program has asked for can have changed. */
static bool store_what_was_lent(ul_buffer *buffer)
{
    uint64_t from = buffer->lent_from & ~(size_t)3;
    uint64_t to = ul_round_up(buffer->lent_to, 4);
    bool last_use = buffer->first_mapping && !ul_buffer_is_mirrored(buffer);
    return from >= to ||
           ul_queue_store(buffer, from, buffer->host->bytes + (from - buffer->host_offset),
                          to - from, last_use ? &buffer->host : NULL);
}

bool ul_buffer_unmap(ul_buffer *buffer)
{
    ul_object *object = &buffer->resource.base;
    if (object->rejected || buffer->map_state == WGPUBufferMapState_Unmapped) {
        if (!ul_object_make_current(object))
            return false;
        /* The twin is not mapped either, so the backend's error fits. */
        ul_gpu.BufferUnmap(object->twin);
        if (ul_device_is_troubled(object->device))
            return false;
    } else if (buffer->map_state == WGPUBufferMapState_Mapped &&
               buffer->map_mode == WGPUMapMode_Write) {
        if (!store_what_was_lent(buffer))
            return false;
    }
    ul_buffer_drop_mapping(buffer);
    return true;
}

static void note_lent(ul_buffer *buffer, size_t from, size_t to)
{
    for (size_t known = buffer->lent_from;
         from < known && !atomic_compare_exchange_weak(&buffer->lent_from, &known, from);)
        continue;
    for (size_t known = buffer->lent_to;
         to > known && !atomic_compare_exchange_weak(&buffer->lent_to, &known, to);)
        continue;
}

void *ul_buffer_mapped_range(ul_buffer *buffer, size_t offset, size_t size)
{
    if (buffer->map_state != WGPUBufferMapState_Mapped)
        return NULL;
    size_t end = buffer->map_offset + buffer->map_size;
    if (offset < buffer->map_offset || offset > end ||
        (size != WGPU_WHOLE_MAP_SIZE && size > end - offset))
        return NULL;
    if (!buffer->map_size)
        return buffer->host->bytes;
    /* Some programs still take a size of zero for the rest, and the backend's pointer allows that.
     */
    if (buffer->map_mode == WGPUMapMode_Write)
        note_lent(buffer, offset, size && size != WGPU_WHOLE_MAP_SIZE ? offset + size : end);
    return buffer->host->bytes + (offset - buffer->host_offset);
}
