/* When a map completes depends on timing, so a program looks only after a blocking poll. */
#include <inttypes.h>

#include "steps.h"

static void on_mapped(WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message, void *data,
                      TEST_UNUSED void *unused)
{
    test_answer *answer = data;
    answer->status = (int)status;
    answer->calls++;
}

static void map_async(program *p, const buffer *b, WGPUMapMode mode, span s, test_answer *answer)
{
    say(p, "MapAsync %s for %s %" PRIu64 "+%" PRIu64, NAME(b),
        mode == WGPUMapMode_Read ? "reading" : "writing", s.offset, s.size);
    wgpuBufferMapAsync(HANDLE(b), mode, s.offset, s.size,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                   .callback = on_mapped,
                                                   .userdata1 = answer});
}

static void unmap(program *p, const buffer *b)
{
    say(p, "Unmap %s", NAME(b));
    wgpuBufferUnmap(HANDLE(b));
}

static void request_rejected_map(program *p, const buffer *b, WGPUMapMode mode, span s)
{
    map_async(p, b, mode, s, &p->rejected_maps);
    say(p, "  -> %u callbacks of rejected maps so far, the last with status %d",
        p->rejected_maps.calls, p->rejected_maps.status);
}

void request_map(program *p, buffer *b, WGPUMapMode mode, span range)
{
    /* wgpu 27 does not order a map after queue writes that are still unsubmitted. */
    if (p->unflushed & BIT(b))
        submit(p, NULL, 0);
    b->map = PENDING;
    b->map_mode = mode;
    b->map_offset = range.offset;
    b->map_size = range.size;
    map_async(p, b, mode, range, &b->answer);
}

void settle_map(program *p, buffer *b, bool status_is_certain)
{
    if (b->map != PENDING)
        return;
    say(p, "  -> %s: %u map callbacks so far", NAME(b), b->answer.calls);
    if (status_is_certain)
        say(p, "  -> %s: map status %d", NAME(b), b->answer.status);
    b->map =
        status_is_certain && b->answer.status == WGPUMapAsyncStatus_Success ? MAPPED : UNMAPPED;
}

static void touch_mapping(program *p, const buffer *b)
{
    if (b->map_size == 0)
        return;
    say(p, "GetMappedRange %s %" PRIu64 "+%" PRIu64, NAME(b), b->map_offset, b->map_size);
    if (b->map_mode == WGPUMapMode_Read) {
        say_bytes(p, NAME(b), wgpuBufferGetConstMappedRange(HANDLE(b), b->map_offset, b->map_size),
                  b->map_size);
        return;
    }
    char *bytes = wgpuBufferGetMappedRange(HANDLE(b), b->map_offset, b->map_size);
    if (!bytes || b->answer.calls > 0)
        say_bytes(p, NAME(b), bytes, b->map_size);
    const span s = choose_span(p, b->map_size, 4);
    /* Any call may meet a loss, which the pointer must outlive. */
    if (chance(&p->dice, 20))
        query_getters(p);
    say(p, "    write %" PRIu64 "+%" PRIu64 " of the mapped range", s.offset, s.size);
    if (bytes)
        fill_for(p, b, bytes + s.offset, s.size);
}

void end_mapping(program *p, buffer *b)
{
    if (b->map == PENDING && chance(&p->dice, 70))
        wait_for_all(p);
    if (b->map == UNMAPPED)
        return;
    if (b->map == MAPPED)
        touch_mapping(p, b);
    unmap(p, b);
    settle_map(p, b, false);
    if (b->answer.calls == 0)
        p->unflushed |= BIT(b); /* A mapping at creation ends in a queue write. */
    b->map = UNMAPPED;
}

void map_something(program *p)
{
    dice *d = &p->dice;
    const bool reads = chance(d, 50);
    const WGPUMapMode mode = reads ? WGPUMapMode_Read : WGPUMapMode_Write;
    const WGPUBufferUsage usage = reads ? WGPUBufferUsage_MapRead : WGPUBufferUsage_MapWrite;
    buffer *b = find_buffer(p, (buffer_wish){.usage = usage});
    if (!b || b->map == PENDING)
        return;
    span s = choose_span(p, b->size, 8);
    const bool bad_range = take_flaw(p, BAD_RANGE);
    if (bad_range)
        s.offset += chance(d, 50) ? 4 : (b->size / 8 * 8) + 8;
    if (bad_range || b->map == MAPPED || any_destroyed(p, BIT(b)) || !(b->base.usage & usage)) {
        request_rejected_map(p, b, mode, s);
        return;
    }

    request_map(p, b, mode, s);
    if (chance(d, 10))
        request_rejected_map(p, b, mode, s);
    if (chance(d, 15)) {
        unmap(p, b);
        settle_map(p, b, true);
    } else if (chance(d, 50)) {
        wait_for_all(p);
        if (chance(d, 70))
            end_mapping(p, b);
    }
}

void unmap_something(program *p)
{
    for (unsigned i = 0; i < p->resource_count; i++) {
        buffer *b = (buffer *)p->resources[i];
        if (b->base.base.kind != BUFFER || !HANDLE(b))
            continue;
        if (b->map == MAPPED && chance(&p->dice, 20))
            touch_mapping(p, b);
        else if (b->map != UNMAPPED && chance(&p->dice, 70))
            end_mapping(p, b);
        else if (b->map == UNMAPPED && p->flaw != FLAWLESS && chance(&p->dice, 20))
            unmap(p, b);
    }
}
