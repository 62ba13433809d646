#include "layer/api/queue.h"

#include "generated/deferred.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/queue/proofs.h"
#include "layer/queue/requests.h"
#include "layer/queue/submit.h"
#include "layer/recovery/on_purpose.h"
#include "layer/support/numbers.h"

static void *build_queue(ul_object *queue, ul_lookup *lookup)
{
    (void)lookup;
    return ul_gpu.DeviceGetQueue(queue->device->base.twin);
}

static const ul_class queue_class = {
    .name = "queue", .type = UL_Queue, .size = sizeof(ul_object), .build = build_queue};

static ul_device *device_of(WGPUQueue queue)
{
    const ul_object *object = ul_cast(queue, UL_Queue);
    return object->device;
}

static ul_call begin(WGPUQueue queue)
{
    return ul_call_begin(device_of(queue));
}

WGPUQueue wgpuDeviceGetQueue(WGPUDevice device)
{
    return ul_create(ul_as_device(device), ul_object_new(&queue_class, ul_as_device(device), NULL),
                     NULL, false);
}

/* Returns the serial that the submission has, or is going to have. */
static uint64_t submit(WGPUQueue queue, size_t count, const WGPUCommandBuffer *handles,
                       bool deferred_before)
{
    ul_finished *const *commands = (ul_finished *const *)handles;
    ul_call call = begin(queue);
    ul_device *device = call.device;
    uint64_t serial = 0;
    if (deferred_before)
        ul_recovery_of(device)->backlog_submissions--;
    while (ul_call_attempt(&call)) {
        call.done = ul_queue_submit(device, count, commands, deferred_before || call.attempts > 1);
        serial = device->timeline.submitted;
        if (call.done) {
            ul_queue_throttle(device);
            ul_upkeep(device);
            ul_requests_deliver(device);
            ul_return_to_origin(device);
        } else if (count && ul_device_is_troubled(device) && commands[0]->base.device == device) {
            ul_suspect(&ul_recovery_of(device)->losses, ul_finished_name(commands[0]));
        }
    }
    if (ul_defer_QueueSubmit(&call, queue, count, handles))
        serial = device->timeline.submitted + ++ul_recovery_of(device)->backlog_submissions;
    ul_call_end(&call);
    return serial;
}

void ul_submit_again(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer *commands)
{
    submit(queue, commandCount, commands, true);
}

uint64_t ul_submit_for_serial(WGPUQueue queue, size_t commandCount,
                              const WGPUCommandBuffer *commands)
{
    return submit(queue, commandCount, commands, false);
}

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer *commands)
{
    ul_submit_for_serial(queue, commandCount, commands);
}

void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t bufferOffset,
                          const void *data, size_t size)
{
    ul_call call = begin(queue);
    if (ul_quirk.errors_come_late &&
        ul_queue_write_is_sure(ul_as_buffer(buffer), bufferOffset, size))
        call.scopes = UL_NO_SCOPE;
    while (ul_call_attempt(&call)) {
        call.done =
            ul_queue_write_buffer(call.device, ul_as_buffer(buffer), bufferOffset, data, size);
        ul_upkeep(call.device);
    }
    ul_defer_QueueWriteBuffer(&call, queue, buffer, bufferOffset, data, size);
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
        ul_upkeep(call.device);
    }
    ul_defer_QueueWriteTexture(&call, queue, destination, data, dataSize, dataLayout, writeSize);
    ul_call_end(&call);
}

static const ul_outcome WORK_DONE = {.status = WGPUQueueWorkDoneStatus_Success};

void ul_request_work_done(WGPUQueue queue, ul_event *event)
{
    ul_call call = begin(queue);
    while (ul_call_attempt(&call))
        call.done = ul_request_add(call.device, event, NULL);
    if (!call.done && !ul_defer_QueueOnSubmittedWorkDone(&call, queue, event))
        ul_event_settle(event, WORK_DONE);
    ul_call_end(&call);
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo callbackInfo)
{
    ul_callback callback = UL_CALLBACK(UL_EVENT_WORK_DONE, callbackInfo, ul_instance_of(queue));
    ul_event *event = ul_event_promise(callback);
    if (!event) {
        ul_out_of_memory(device_of(queue));
        return ul_callback_fire(callback, WORK_DONE);
    }
    WGPUFuture future = {event->future};
    ul_request_work_done(queue, event);
    return future;
}

bool ul_poll(WGPUDevice device, bool wait, const uint64_t *serial)
{
    ul_device *self = ul_as_device(device);
    const ul_timeline *timeline = &self->timeline;
    ul_call call = ul_call_begin(self);
    call.patience = wait ? UL_RUNS_IT : UL_PUMPS_IT;
    call.scopes = UL_NO_SCOPE;
    while (ul_call_attempt(&call)) {
        if (wait)
            ul_wait_for_gpu(
                self, serial ? ul_timeline_index_of(timeline, ul_min(*serial, timeline->submitted))
                             : timeline->last_index);
        if (!wait || !ul_timeline_is_idle(timeline))
            ul_timeline_poll(self);
        ul_check_proof(self);
        ul_requests_complete(self, wait);
        ul_upkeep(self);
        /* That may have settled what a map waits for. */
        ul_requests_deliver(self);
    }
    bool idle = call.done ? self->timeline.completed == self->timeline.submitted &&
                                ul_list_is_empty(&ul_queue_of(self)->requests)
                          : !call.away;
    ul_call_end(&call);
    return idle;
}
