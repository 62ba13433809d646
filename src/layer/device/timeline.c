#include "layer/device/timeline.h"

#include "common/clock.h"
#include "layer/device/device.h"
#include "layer/support/numbers.h"

void ul_timeline_restart(ul_timeline *timeline)
{
    timeline->last_index = 0;
    memset(timeline->indices, 0, sizeof timeline->indices);
}

/* A pause in which the GPU is not known to have been busy counts for little. */
static uint64_t longest_unproven_pause(const ul_device *device)
{
    return device->settings.checkpoint_ms * UL_MILLISECOND / 16;
}

static void count_work(ul_device *device, bool busy)
{
    ul_timeline *timeline = &device->timeline;
    uint64_t now = ul_now();
    uint64_t pause = now - timeline->work_stamp;
    if (timeline->completed < timeline->submitted)
        timeline->work_time += busy ? pause : ul_min(pause, longest_unproven_pause(device));
    timeline->work_stamp = now;
}

void ul_timeline_submit(ul_device *device, size_t count, const WGPUCommandBuffer *commands,
                        bool own)
{
    ul_timeline *timeline = &device->timeline;
    /* A program that never polls may still keep the GPU busy through its long pauses. */
    if (!own && timeline->completed < timeline->submitted && device->settings.checkpoint_ms &&
        ul_now() - timeline->work_stamp > longest_unproven_pause(device))
        ul_timeline_poll(device);

    if (ul_device_is_troubled(device))
        return;
    ul_injector_set_own_work(own);
    uint64_t index = ul_backend_submit(device->gpu.queue, count, commands, timeline->last_index);
    ul_injector_set_own_work(false);
    if (!ul_trap_sprung())
        timeline->last_index = index;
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
    count_work(device, false);
    timeline->indices[++timeline->submitted % UL_MOST_IN_FLIGHT] = timeline->last_index;
    UL_ADD_TO_COUNTER(device, submissions, 1);
    return timeline->submitted;
}

uint64_t ul_timeline_index_of(const ul_timeline *timeline, uint64_t serial)
{
    return serial <= timeline->completed ? 0 : timeline->indices[serial % UL_MOST_IN_FLIGHT];
}

static void note_completion(ul_timeline *timeline, uint64_t index)
{
    while (timeline->completed < timeline->submitted &&
           ul_timeline_index_of(timeline, timeline->completed + 1) <= index)
        timeline->completed++;
}

bool ul_timeline_poll(ul_device *device)
{
    ul_timeline *timeline = &device->timeline;
    if (ul_device_is_troubled(device))
        return false;
    uint64_t reached = timeline->last_index;
    bool idle =
        ul_backend_poll(device->base.twin, device->gpu.queue, &device->gpu.progress, &reached);
    count_work(device, !idle);
    if (idle || reached)
        note_completion(timeline, reached);
    return timeline->completed == timeline->submitted;
}

static void wait_for(ul_device *device, uint64_t index, bool unlocked)
{
    if (!UL_MAY_BLOCK || ul_device_is_troubled(device))
        return;
    WGPUDevice twin = device->base.twin;
    count_work(device, false);
    if (unlocked)
        ul_device_step_out(device);
    ul_backend_wait(twin, index);
    if (unlocked)
        ul_device_step_in(device);
    count_work(device, true);
    note_completion(&device->timeline, index);
}

void ul_timeline_wait(ul_device *device, uint64_t index)
{
    wait_for(device, index, false);
}

void ul_timeline_wait_unlocked(ul_device *device, uint64_t index)
{
    wait_for(device, index, true);
}
