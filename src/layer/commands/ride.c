#include "layer/commands/ride.h"

#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    SMALL_BUFFER = 16 << 10, /* It is read whole. */
    MOST_UNUSED = 2,         /* Readbacks in a row, before a buffer gets none until it is mapped. */
    /* A program may keep many command buffers unsubmitted, and each keeps its staging memory. */
    MOST_BYTES = 64 << 10
};

void ul_range_widen(ul_buffer_range *range, uint64_t from, uint64_t to)
{
    if (range->size) {
        from = ul_min(from, range->offset);
        to = ul_max(to, range->offset + range->size);
    }
    /* So that a mapped pointer is aligned as its offset is. */
    range->offset = from - from % UL_MAPPING_ALIGNMENT;
    range->size = ul_min(ul_round_up(to, 4), range->buffer->size & ~UINT64_C(3)) - range->offset;
}

/* What is written, and what was mapped last time. */
bool ul_range_widen_for(ul_buffer_range *range, const ul_use *write)
{
    const ul_buffer *buffer = range->buffer;
    if (!buffer->resource.readable || !buffer->resource.base.handles ||
        buffer->copy.unused >= MOST_UNUSED || !ul_use_is_inside(write))
        return false;
    uint64_t from = write->box ? write->box->x : 0;
    uint64_t to = write->box ? from + write->box->shape.row_bytes : buffer->size;
    if (buffer->map_size && buffer->map_mode == WGPUMapMode_Read) {
        from = ul_min(from, buffer->map_offset);
        to = ul_max(to, buffer->map_offset + buffer->map_size);
    } else if (buffer->size <= SMALL_BUFFER || to - from >= buffer->size / 2) {
        from = 0;
        to = buffer->size;
    }
    if (from >= to || from + 4 > buffer->size)
        return false;
    ul_range_widen(range, from, to);
    return true;
}

/* False when memory is short. */
static bool add_write(ul_array *ranges, const ul_use *write)
{
    ul_buffer *buffer = ul_as_buffer(write->resource);
    ul_buffer_range *known = ranges->items;
    if (buffer->ride_index < ranges->count && known[buffer->ride_index].buffer == buffer) {
        ul_range_widen_for(&known[buffer->ride_index], write);
        return true;
    }
    ul_buffer_range range = {.buffer = buffer};
    if (!ul_range_widen_for(&range, write))
        return true;
    buffer->ride_index = (uint32_t)ranges->count;
    ul_buffer_range *slot = ul_array_push(ranges, sizeof range);
    if (slot)
        *slot = range;
    return slot != NULL;
}

static bool choose_ranges(ul_array *ranges, const ul_recording *recording)
{
    UL_ARRAY_EACH (ul_use, use, &recording->uses)
        if (use->access & UL_WRITES && use->resource->readable && !add_write(ranges, use))
            return false;
    uint64_t bytes = 0;
    UL_ARRAY_EACH (ul_buffer_range, range, ranges)
        bytes += ul_min(range->size, MOST_BYTES + 1);
    return bytes && bytes <= MOST_BYTES;
}

static bool lay_out(ul_ride *ride)
{
    ul_trap trap;
    ul_trap_open(&trap);
    for (size_t i = 0; i < ride->ranges.count; i++) {
        const ul_buffer_range *range = &UL_ARRAY_AT(ul_buffer_range, &ride->ranges, i);
        ul_readback_add_buffer(&ride->readback, range->buffer->resource.base.twin, range->offset,
                               range->size, (ul_address){i, 0});
    }
    bool laid_out = ul_readback_lay_out(&ride->readback);
    ul_trap_close(&trap);
    return laid_out;
}

ul_ride *ul_ride_plan(const ul_recording *recording)
{
    ul_device *device = recording->kept.device;
    assert(ul_device_is_locked(device));
    bool wanted = recording->fills_readable && ul_may_ride(device);
    ul_ride *ride = wanted ? ul_allocate(sizeof *ride, 0) : NULL;
    if (!ride)
        return NULL;
    ride->readback.device = device;
    if (choose_ranges(&ride->ranges, recording) && lay_out(ride))
        return ride;
    ul_ride_free(ride);
    return NULL;
}

void ul_ride_free(ul_ride *ride)
{
    if (!ride)
        return;
    ul_readback_end(&ride->readback);
    ul_array_free(&ride->ranges);
    free(ride);
}
