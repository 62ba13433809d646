/* Calls that give a queue work. The backend takes any error from them for the end of the device,
 * so each is a loss. The flag is raised under the queue's lock: no later work can slip past it and
 * wait for a semaphore that the failed work would have signalled. */
#include "vulkan/guard/device.h"

#define ENQUEUE(device, name, ...)                                                                 \
    do {                                                                                           \
        pthread_mutex_lock(&(device)->queue_lock);                                                 \
        if (UL_GUARD_TRY(device, name, __VA_ARGS__) != VK_SUCCESS)                                 \
            ul_guard_flag(device, "vk" #name);                                                     \
        pthread_mutex_unlock(&(device)->queue_lock);                                               \
    } while (0)

static void note_signals(ul_guarded *device, const void *chain, uint32_t count,
                         const VkSemaphore *semaphores)
{
    const VkTimelineSemaphoreSubmitInfo *values =
        ul_vk_find(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    for (uint32_t i = 0; values && i < count && i < values->signalSemaphoreValueCount; i++)
        ul_guard_note_signal(device, semaphores[i], values->pSignalSemaphoreValues[i]);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    ul_guarded *device = ul_guarded_of(queue);
    for (uint32_t i = 0; i < count; i++)
        note_signals(device, batches[i].pNext, batches[i].signalSemaphoreCount,
                     batches[i].pSignalSemaphores);
    ENQUEUE(device, QueueSubmit, queue, count, batches, fence);
    return VK_SUCCESS;
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    ul_guarded *device = ul_guarded_of(queue);
    for (uint32_t i = 0; i < count; i++) {
        const VkSemaphoreSubmitInfo *signals = batches[i].pSignalSemaphoreInfos;
        for (uint32_t j = 0; j < batches[i].signalSemaphoreInfoCount; j++)
            ul_guard_note_signal(device, signals[j].semaphore, signals[j].value);
    }
    ENQUEUE(device, QueueSubmit2, queue, count, batches, fence);
    return VK_SUCCESS;
}

static VkResult bind_sparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *batches,
                            VkFence fence)
{
    ul_guarded *device = ul_guarded_of(queue);
    for (uint32_t i = 0; i < count; i++)
        note_signals(device, batches[i].pNext, batches[i].signalSemaphoreCount,
                     batches[i].pSignalSemaphores);
    ENQUEUE(device, QueueBindSparse, queue, count, batches, fence);
    return VK_SUCCESS;
}

const ul_vk_hook ul_guard_submit_hooks[] = {
    UL_VK_HOOK(QueueSubmit, submit),
    UL_VK_HOOK(QueueSubmit2, submit2),
    UL_VK_HOOK(QueueBindSparse, bind_sparse),
    {0},
};
