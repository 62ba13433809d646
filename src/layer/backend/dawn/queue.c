/* Dawn gives a submission no index. A future for the work so far stands in, since an instance
 * numbers its futures in rising order. */
#include "layer/backend/native/library.h"
#include "layer/backend/ticket.h"
#include "layer/backend/vulkan.h"

static WGPUProcQueueWriteBuffer write_whole;

/* Dawn aborts on a write of over 4 MiB unless its size is a multiple of 8, and the layer also sends
 * the bytes of mappings and of recoveries that way. */
static void write_buffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t offset, const void *data,
                         size_t size)
{
    bool splits = size > 4 << 20 && size % 8 == 4 && offset % 4 == 0 &&
                  size <= ul_gpu.BufferGetSize(buffer) &&
                  offset <= ul_gpu.BufferGetSize(buffer) - size;
    size_t first = splits ? size - 4 : size;
    write_whole(queue, buffer, offset, data, first);
    if (splits)
        write_whole(queue, buffer, offset + first, (const char *)data + first, 4);
}

void ul_backend_mend(ul_functions *functions)
{
    write_whole = functions->QueueWriteBuffer;
    functions->QueueWriteBuffer = write_buffer;
}

static void ignore(WGPUQueueWorkDoneStatus status, WGPUStringView message, void *first,
                   void *second)
{
    (void)status, (void)message, (void)first, (void)second;
}

uint64_t ul_backend_submit(WGPUQueue queue, size_t count, const WGPUCommandBuffer *commands,
                           uint64_t last_index)
{
    (void)last_index;
    ul_gpu.QueueSubmit(queue, count, commands);
    /* In any other mode, Dawn would keep it until it is asked for. */
    WGPUQueueWorkDoneCallbackInfo nobody = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                            .callback = ignore};
    return ul_gpu.QueueOnSubmittedWorkDone(queue, nobody).id;
}

ul_ticket *ul_backend_fence(WGPUDevice device, WGPUQueue queue)
{
    (void)device;
    return ul_ticket_for_work(queue);
}

bool ul_backend_wait(WGPUDevice device, const ul_progress *progress, uint64_t index,
                     uint64_t nanoseconds)
{
    (void)device;
    WGPUFutureWaitInfo work = {.future.id = index};
    return !index || ul_gpu.InstanceWaitAny(progress->instance, 1, &work, nanoseconds) ==
                         WGPUWaitStatus_Success;
}

bool ul_backend_poll(WGPUDevice device, WGPUQueue queue, ul_progress *progress, uint64_t *index)
{
    (void)queue;
    if (!ul_backend_wait(device, progress, *index, 0)) {
        *index = 0;
        return false;
    }
    /* Not sooner: a tick submits any pending writes, and nothing of ours may be queued behind
     * unfinished work. */
    ul_injector_set_own_work(true);
    ul_gpu.DeviceTick(device);
    ul_injector_set_own_work(false);
    return true;
}
