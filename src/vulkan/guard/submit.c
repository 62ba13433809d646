/* Calls that give a queue work. The backend takes any error from them for the end of the device,
 * so each is a loss. The flag is raised under the queue's lock: no later work can slip past it and
 * wait for a semaphore that the failed work would have signalled. */
#include "vulkan/guard/device.h"

/* Sets `sent` to whether the driver took the work. */
#define ENQUEUE(sent, device, name, ...)                                                           \
    if (ul_guard_enter_queue(device)) {                                                            \
        const VkResult result = UL_GUARD_TRY(device, name, __VA_ARGS__);                           \
        ul_guard_check(device, result, "vk" #name);                                                \
        pthread_mutex_unlock(&(device)->queue_lock);                                               \
        (sent) = result == VK_SUCCESS;                                                             \
    }

static void note_signals(ul_guarded *device, const void *chain, uint32_t count,
                         const VkSemaphore *semaphores, bool sent)
{
    const VkTimelineSemaphoreSubmitInfo *values =
        ul_vk_find(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    for (uint32_t i = 0; values && i < count && i < values->signalSemaphoreValueCount; i++)
        ul_work_note_signal(&device->work, semaphores[i], values->pSignalSemaphoreValues[i], sent);
}

static VkResult note_fence(ul_guarded *device, VkFence fence, bool sent)
{
    if (sent && fence != VK_NULL_HANDLE)
        ul_work_note_fence(&device->work, fence);
    return VK_SUCCESS;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    ul_guarded *device = ul_guarded_of(queue);
    bool sent = false;
    ENQUEUE(sent, device, QueueSubmit, queue, count, batches, fence)
    for (uint32_t i = 0; i < count; i++)
        note_signals(device, batches[i].pNext, batches[i].signalSemaphoreCount,
                     batches[i].pSignalSemaphores, sent);
    return note_fence(device, fence, sent);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    ul_guarded *device = ul_guarded_of(queue);
    bool sent = false;
    ENQUEUE(sent, device, QueueSubmit2, queue, count, batches, fence)
    for (uint32_t i = 0; i < count; i++) {
        const VkSemaphoreSubmitInfo *signals = batches[i].pSignalSemaphoreInfos;
        for (uint32_t j = 0; j < batches[i].signalSemaphoreInfoCount; j++)
            ul_work_note_signal(&device->work, signals[j].semaphore, signals[j].value, sent);
    }
    return note_fence(device, fence, sent);
}

static VkResult bind_sparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *batches,
                            VkFence fence)
{
    ul_guarded *device = ul_guarded_of(queue);
    bool sent = false;
    ENQUEUE(sent, device, QueueBindSparse, queue, count, batches, fence)
    for (uint32_t i = 0; i < count; i++)
        note_signals(device, batches[i].pNext, batches[i].signalSemaphoreCount,
                     batches[i].pSignalSemaphores, sent);
    return note_fence(device, fence, sent);
}

const ul_vk_hook ul_guard_submit_hooks[] = {
    UL_VK_HOOK(QueueSubmit, submit),
    UL_VK_HOOK(QueueSubmit2, submit2),
    UL_VK_HOOK(QueueBindSparse, bind_sparse),
    {0},
};
