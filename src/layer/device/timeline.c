#include "layer/device/timeline.h"

#include "common/clock.h"
#include "layer/device/device.h"
#include "layer/support/numbers.h"

/* Shorter than any driver's own timeout. */
#define SLOW_WORK UL_SECOND

static bool note_if_slow(ul_timeline *timeline, uint64_t now)
{
    uint64_t since = timeline->busy_since;
    if (!since || now - since < SLOW_WORK || ul_timeline_is_idle(timeline))
        return false;
    timeline->first_slow = timeline->completed + 1;
    timeline->last_slow = timeline->submitted;
    return true;
}

void ul_timeline_restart(ul_timeline *timeline)
{
    note_if_slow(timeline, ul_now());
    timeline->last_index = timeline->reached = 0;
    timeline->busy_since = 0;
    timeline->unconfirmed = false;
    memset(timeline->indices, 0, sizeof timeline->indices);
}

void ul_timeline_count_work(ul_device *device, bool busy)
{
    ul_timeline *timeline = &device->timeline;
    uint64_t now = ul_now();
    uint64_t pause = now - timeline->work_stamp;
    /* The device's thread looks every tick, so a longer pause is one in which it could not. */
    if (!ul_timeline_is_idle(timeline))
        timeline->work_time += busy ? pause : ul_min(pause, UL_TICK);
    timeline->work_stamp = now;
}

static void submit(ul_device *device, size_t count, const WGPUCommandBuffer *commands, bool own)
{
    ul_timeline *timeline = &device->timeline;
    if (ul_device_is_troubled(device))
        return;
    if (!timeline->busy_since) {
        timeline->busy_since = ul_now();
        ul_tick_by(device, timeline->busy_since + UL_TICK);
    }
    ul_injector_set_own_work(own);
    uint64_t index = ul_backend_submit(device->gpu.queue, count, commands, timeline->last_index);
    ul_injector_set_own_work(false);
    if (ul_trap_sprung())
        return;
    timeline->last_index = index;
    timeline->unconfirmed &= !count;
}

void ul_timeline_submit(ul_device *device, size_t count, const WGPUCommandBuffer *commands,
                        bool own)
{
    assert(ul_device_is_locked(device));
    WGPUCommandBuffer few[8];
    ul_array all = UL_ARRAY_IN(few);
    WGPUCommandBuffer writes = NULL;
    if (ul_quirk.small_writes_are_slow && device->small_writes.writes.count) {
        if (ul_array_reserve(&all, count + 1, sizeof(WGPUCommandBuffer)))
            writes = ul_small_writes_encode(device);
        else
            ul_small_writes_pass_on(device);
    }
    if (writes) {
        UL_ARRAY_AT(WGPUCommandBuffer, &all, 0) = writes;
        for (size_t i = 0; i < count; i++)
            UL_ARRAY_AT(WGPUCommandBuffer, &all, i + 1) = commands[i];
        submit(device, count + 1, (WGPUCommandBuffer *)all.items, own);
        ul_gpu.CommandBufferRelease(writes);
        /* If the backend has refused it all, they wait for the next. */
        if (!ul_trap_sprung())
            ul_small_writes_clear(&device->small_writes);
    } else {
        submit(device, count, commands, own);
    }
    ul_array_free(&all);
}

bool ul_timeline_submit_encoder(ul_device *device, WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer commands = ul_gpu.CommandEncoderFinish(encoder, NULL);
    if (!ul_trap_sprung())
        ul_timeline_submit(device, 1, &commands, true);
    ul_gpu.CommandBufferRelease(commands);
    ul_gpu.CommandEncoderRelease(encoder);
    return !ul_trap_sprung() && !ul_device_is_troubled(device);
}

uint64_t ul_timeline_advance(ul_device *device)
{
    ul_timeline *timeline = &device->timeline;
    ul_timeline_count_work(device, false);
    timeline->last_submit_time = timeline->work_stamp;
    timeline->indices[++timeline->submitted % UL_MOST_IN_FLIGHT] = timeline->last_index;
    UL_ADD_TO_COUNTER(device, submissions, 1);
    return timeline->submitted;
}

uint64_t ul_timeline_index_of(const ul_timeline *timeline, uint64_t serial)
{
    return serial <= timeline->completed ? 0 : timeline->indices[serial % UL_MOST_IN_FLIGHT];
}

bool ul_timeline_may_send(const ul_device *device)
{
    const ul_timeline *timeline = &device->timeline;
    return !device->gpu.watch || ul_timeline_is_idle(timeline) || timeline->about_to_submit;
}

void ul_timeline_note_progress(ul_device *device, uint64_t index)
{
    ul_timeline *timeline = &device->timeline;
    if (index > timeline->reached) {
        uint64_t now = ul_now();
        timeline->unconfirmed |= note_if_slow(timeline, now) && device->gpu.watch;
        timeline->reached = index;
        timeline->busy_since = now;
        device->watchdog.loss_is_fatal = false;
    }
    if (timeline->reached >= timeline->last_index)
        timeline->busy_since = 0;
    while (!ul_timeline_is_idle(timeline) &&
           ul_timeline_index_of(timeline, timeline->completed + 1) <= timeline->reached)
        timeline->completed++;
}

void ul_timeline_poll(ul_device *device)
{
    if (ul_device_is_troubled(device))
        return;
    uint64_t reached = device->timeline.last_index;
    bool idle =
        ul_backend_poll(device->base.twin, device->gpu.queue, &device->gpu.progress, &reached);
    ul_timeline_count_work(device, !idle);
    if (idle || reached)
        ul_timeline_note_progress(device, reached);
}

void ul_timeline_poll_if_stale(ul_device *device)
{
    const ul_timeline *timeline = &device->timeline;
    if (timeline->busy_since && ul_now() - timeline->work_stamp >= UL_TICK / 2)
        ul_timeline_poll(device);
}
