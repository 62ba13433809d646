#include "layer/commands/ride.h"

#include "generated/commands.h"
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

static ul_ride_range *find_range(const ul_array *ranges, const ul_buffer *buffer)
{
    ul_ride_range *known = ranges->items;
    bool found =
        buffer->ride_index < ranges->count && known[buffer->ride_index].wanted.buffer == buffer;
    return found ? &known[buffer->ride_index] : NULL;
}

/* False when memory is short. */
static bool add_write(ul_array *ranges, const ul_use *write)
{
    ul_buffer *buffer = ul_as_buffer(write->resource);
    ul_ride_range *known = find_range(ranges, buffer);
    if (known) {
        ul_range_widen_for(&known->wanted, write);
        return true;
    }
    ul_ride_range range = {.wanted.buffer = buffer};
    if (!ul_range_widen_for(&range.wanted, write))
        return true;
    buffer->ride_index = (uint32_t)ranges->count;
    ul_ride_range *slot = ul_array_push(ranges, sizeof range);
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
    UL_ARRAY_EACH (ul_ride_range, range, ranges)
        bytes += ul_min(range->wanted.size, MOST_BYTES + 1);
    return bytes && bytes <= MOST_BYTES;
}

/* A range that one of the closing copies fills is read from that copy's source, which nothing
 * changes any more. Results that lie side by side there then share one copy of ours. */
static void choose_sources(const ul_array *ranges, const ul_recording *recording)
{
    for (size_t i = recording->steps.count; i-- > 0;) {
        const ul_step *step = &UL_ARRAY_AT(ul_step, &recording->steps, i);
        if (step->first->op != UL_OP_CommandEncoderCopyBufferToBuffer)
            return;
        const ul_use *uses = &UL_ARRAY_AT(ul_use, &recording->uses, step->first_use);
        const ul_use *from = &uses[0], *to = &uses[1];
        if (from->resource->readable || !to->resource->readable)
            return;
        ul_ride_range *range = find_range(ranges, ul_as_buffer(to->resource));
        if (!range || range->source)
            continue;
        const ul_buffer_range wanted = range->wanted;
        bool filled = to->box->x <= wanted.offset &&
                      wanted.offset + wanted.size <= to->box->x + to->box->shape.row_bytes;
        range->source = filled ? ul_as_buffer(from->resource) : wanted.buffer;
        range->source_offset = wanted.offset + (filled ? from->box->x - to->box->x : 0);
    }
}

static bool lay_out(ul_ride *ride, const ul_recording *recording)
{
    choose_sources(&ride->ranges, recording);
    ul_trap trap;
    ul_trap_open(&trap);
    for (size_t i = 0; i < ride->ranges.count; i++) {
        const ul_ride_range *range = &UL_ARRAY_AT(ul_ride_range, &ride->ranges, i);
        const ul_buffer *source = range->source ? range->source : range->wanted.buffer;
        uint64_t offset = range->source ? range->source_offset : range->wanted.offset;
        ul_readback_add_buffer(&ride->readback, source->resource.base.twin, offset,
                               range->wanted.size, (ul_address){i, 0});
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
    if (choose_ranges(&ride->ranges, recording) && lay_out(ride, recording))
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
