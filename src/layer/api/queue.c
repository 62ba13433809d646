#include "layer/api/call.h"
#include "layer/journal/upkeep.h"
#include "layer/queue/requests.h"
#include "layer/queue/submit.h"
#include "layer/support/numbers.h"

static void *build_queue(ul_object *queue, ul_lookup *lookup)
{
    (void)lookup;
    return ul_gpu.DeviceGetQueue(queue->device->base.twin);
}

static const ul_class queue_class = {
    .name = "queue", .type = UL_Queue, .size = sizeof(ul_object), .build = build_queue};

static ul_call begin(WGPUQueue queue)
{
    return ul_call_begin(((ul_object *)queue)->device);
}

WGPUQueue wgpuDeviceGetQueue(WGPUDevice device)
{
    return ul_create((ul_device *)device, ul_object_new(&queue_class, (ul_device *)device, NULL),
                     NULL, false);
}

WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t commandCount,
                                            const WGPUCommandBuffer *commands)
{
    ul_finished *const *finished = (ul_finished *const *)commands;
    WGPUSubmissionIndex serial = 0;
    ul_call call = begin(queue);
    ul_device *device = call.device;
    while (ul_call_attempt(&call)) {
        call.done = ul_queue_submit(device, commandCount, finished, call.attempts > 1);
        serial = device->timeline.submitted;
        if (call.done) {
            ul_queue_throttle(device);
            ul_requests_deliver(device, 0);
            ul_journal_upkeep(device);
        } else if (commandCount && ul_device_is_troubled(device) &&
                   finished[0]->base.device == device) {
            ul_recovery_suspect(device, ul_finished_name(finished[0]));
        }
    }
    ul_call_end(&call);
    return serial;
}

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer *commands)
{
    wgpuQueueSubmitForIndex(queue, commandCount, commands);
}

void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t bufferOffset,
                          const void *data, size_t size)
{
    ul_call call = begin(queue);
    while (ul_call_attempt(&call)) {
        call.done =
            ul_queue_write_buffer(call.device, (ul_buffer *)buffer, bufferOffset, data, size);
        ul_journal_upkeep(call.device);
    }
    ul_call_end(&call);
}

void wgpuQueueWriteTexture(WGPUQueue queue, const WGPUTexelCopyTextureInfo *destination,
                           const void *data, size_t dataSize,
                           const WGPUTexelCopyBufferLayout *dataLayout,
                           const WGPUExtent3D *writeSize)
{
    ul_call call = begin(queue);
    while (ul_call_attempt(&call)) {
        call.done =
            ul_queue_write_texture(call.device, destination, data, dataSize, dataLayout, writeSize);
        ul_journal_upkeep(call.device);
    }
    ul_call_end(&call);
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo callbackInfo)
{
    const ul_outcome done = {.status = WGPUQueueWorkDoneStatus_Success};
    ul_callback callback = UL_CALLBACK(UL_EVENT_WORK_DONE, callbackInfo);
    ul_event *event = ul_event_promise(callback);
    if (!event) {
        ul_out_of_memory(((ul_object *)queue)->device);
        return ul_callback_fire(callback, done);
    }
    WGPUFuture future = {event->future};
    ul_call call = begin(queue);
    while (ul_call_attempt(&call))
        call.done = ul_request_add(call.device, event, NULL);
    if (!call.done)
        ul_event_settle(event, done);
    ul_call_end(&call);
    return future;
}

/* Returns the backend index that the queue is known to have reached. */
static uint64_t wait_for(ul_device *device, const WGPUSubmissionIndex *serial)
{
    const ul_timeline *timeline = &device->timeline;
    uint64_t index = serial ? ul_requests_index_for(device, ul_min(*serial, timeline->submitted))
                            : timeline->last_index;
    ul_timeline_wait_unlocked(device, index);
    return index;
}

WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait,
                        const WGPUSubmissionIndex *submissionIndex)
{
    ul_device *self = (ul_device *)device;
    ul_call call = ul_call_begin(self);
    while (ul_call_attempt(&call)) {
        uint64_t reached = 0;
        if (wait)
            reached = wait_for(self, submissionIndex);
        if (!wait || self->timeline.completed < self->timeline.submitted)
            ul_timeline_poll(self);
        ul_requests_deliver(self, reached);
        ul_journal_upkeep(self);
    }
    bool idle = !call.done || (self->timeline.completed == self->timeline.submitted &&
                               ul_list_is_empty(&self->requests));
    ul_call_end(&call);
    return idle;
}
