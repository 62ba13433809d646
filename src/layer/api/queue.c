#include "layer/api/queue.h"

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

static void submit_again(const ul_deferred *deferred);

/* Returns the serial that the submission has, or is going to have. */
static uint64_t submit(WGPUQueue queue, size_t count, ul_finished *const *commands,
                       bool deferred_before)
{
    ul_call call = begin(queue);
    ul_device *device = call.device;
    uint64_t serial = 0;
    if (deferred_before)
        device->backlog_submissions--;
    while (ul_call_attempt(&call)) {
        call.done = ul_queue_submit(device, count, commands, deferred_before || call.attempts > 1);
        serial = device->timeline.submitted;
        if (call.done) {
            ul_queue_throttle(device);
            ul_requests_deliver(device, 0);
            ul_journal_upkeep(device);
        } else if (count && ul_device_is_troubled(device) && commands[0]->base.device == device) {
            ul_suspect(&device->recovery->losses, ul_finished_name(commands[0]));
        }
    }
    ul_deferred *deferred = ul_call_defer(&call, submit_again, queue, true);
    if (deferred) {
        deferred->pointers[0] = ul_copy_handles(&deferred->kept, (const void *)commands, count);
        deferred->numbers[0] = count;
        if (ul_backlog_add(device, deferred))
            serial = device->timeline.submitted + ++device->backlog_submissions;
    }
    ul_call_end(&call);
    return serial;
}

static void submit_again(const ul_deferred *deferred)
{
    submit((WGPUQueue)deferred->target, deferred->numbers[0],
           (ul_finished *const *)deferred->pointers[0], true);
}

uint64_t ul_submit_for_serial(WGPUQueue queue, size_t commandCount,
                              const WGPUCommandBuffer *commands)
{
    return submit(queue, commandCount, (ul_finished *const *)commands, false);
}

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer *commands)
{
    ul_submit_for_serial(queue, commandCount, commands);
}

static void write_buffer_again(const ul_deferred *deferred)
{
    wgpuQueueWriteBuffer((WGPUQueue)deferred->target, (WGPUBuffer)deferred->pointers[0],
                         deferred->numbers[0], deferred->pointers[1], deferred->numbers[1]);
}

void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t bufferOffset,
                          const void *data, size_t size)
{
    ul_call call = begin(queue);
    if (UL_LATE_VERDICTS && ul_queue_write_is_sure((ul_buffer *)buffer, bufferOffset, size))
        call.scopes = UL_NO_SCOPE;
    while (ul_call_attempt(&call)) {
        call.done =
            ul_queue_write_buffer(call.device, (ul_buffer *)buffer, bufferOffset, data, size);
        ul_journal_upkeep(call.device);
    }
    ul_deferred *deferred = ul_call_defer(&call, write_buffer_again, queue, true);
    if (deferred) {
        deferred->pointers[0] = ul_copy_handle(&deferred->kept, buffer);
        deferred->pointers[1] = ul_copy_array(&deferred->kept, data, size, 1, NULL);
        deferred->numbers[0] = bufferOffset;
        deferred->numbers[1] = size;
        ul_backlog_add(call.device, deferred);
    }
    ul_call_end(&call);
}

static void write_texture_again(const ul_deferred *deferred)
{
    const void *const *arguments = deferred->pointers;
    wgpuQueueWriteTexture((WGPUQueue)deferred->target, arguments[0], arguments[1],
                          deferred->numbers[0], arguments[2], arguments[3]);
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
    ul_deferred *deferred = ul_call_defer(&call, write_texture_again, queue, true);
    if (deferred) {
        ul_copier *kept = &deferred->kept;
        deferred->pointers[0] = ul_copy_struct(kept, destination, &ul_layout_TexelCopyTextureInfo);
        deferred->pointers[1] = ul_copy_array(kept, data, dataSize, 1, NULL);
        deferred->pointers[2] = ul_copy_struct(kept, dataLayout, &ul_layout_TexelCopyBufferLayout);
        deferred->pointers[3] = ul_copy_struct(kept, writeSize, &ul_layout_Extent3D);
        deferred->numbers[0] = dataSize;
        ul_backlog_add(call.device, deferred);
    }
    ul_call_end(&call);
}

static const ul_outcome WORK_DONE = {.status = WGPUQueueWorkDoneStatus_Success};

static void request_work_done_again(const ul_deferred *deferred);

static void request_work_done(WGPUQueue queue, ul_event *event)
{
    ul_call call = begin(queue);
    while (ul_call_attempt(&call))
        call.done = ul_request_add(call.device, event, NULL);
    ul_deferred *deferred = ul_call_defer(&call, request_work_done_again, queue, true);
    if (deferred)
        deferred->event = event;
    if (!call.done && !(deferred && ul_backlog_add(call.device, deferred)))
        ul_event_settle(event, WORK_DONE);
    ul_call_end(&call);
}

static void request_work_done_again(const ul_deferred *deferred)
{
    request_work_done((WGPUQueue)deferred->target, deferred->event);
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo callbackInfo)
{
    ul_callback callback = UL_CALLBACK(UL_EVENT_WORK_DONE, callbackInfo);
    ul_event *event = ul_event_promise(callback);
    if (!event) {
        ul_out_of_memory(((ul_object *)queue)->device);
        return ul_callback_fire(callback, WORK_DONE);
    }
    WGPUFuture future = {event->future};
    request_work_done(queue, event);
    return future;
}

/* Returns the backend index that the queue is known to have reached. */
static uint64_t wait_for(ul_device *device, const uint64_t *serial)
{
    const ul_timeline *timeline = &device->timeline;
    uint64_t index = serial ? ul_requests_index_for(device, ul_min(*serial, timeline->submitted))
                            : timeline->last_index;
    ul_timeline_wait_unlocked(device, index);
    return index;
}

bool ul_poll(WGPUDevice device, bool wait, const uint64_t *serial)
{
    ul_device *self = (ul_device *)device;
    ul_call call = ul_call_begin(self);
    call.patience = wait ? UL_RUNS_IT : UL_PUMPS_IT;
    call.scopes = UL_NO_SCOPE;
    while (ul_call_attempt(&call)) {
        uint64_t reached = 0;
        if (wait)
            reached = wait_for(self, serial);
        if (!wait || self->timeline.completed < self->timeline.submitted)
            ul_timeline_poll(self);
        ul_requests_deliver(self, reached);
        ul_journal_upkeep(self);
    }
    bool idle = call.done ? self->timeline.completed == self->timeline.submitted &&
                                ul_list_is_empty(&self->requests)
                          : !call.away;
    ul_call_end(&call);
    return idle;
}
