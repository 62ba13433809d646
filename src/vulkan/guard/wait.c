/* Calls that wait for work or ask about it. After a loss, all of it has finished. */
#include <string.h>

#include "vulkan/guard/device.h"

static _Thread_local VkFence acquire_fence;

/* The backend takes any error from these calls for the end of the device, so each is a loss. */
static bool finished_by_loss(ul_guarded *device, VkResult result, const char *call)
{
    if (result < 0)
        ul_guard_flag(device, call);
    if (!ul_guard_is_lost(device))
        return false;
    ul_guard_drain(device);
    return true;
}

static VkResult answer(ul_guarded *device, VkResult result, const char *call)
{
    return finished_by_loss(device, result, call) ? VK_SUCCESS : result;
}

static VkResult device_wait_idle(VkDevice handle)
{
    ul_guarded *device = ul_guarded_of(handle);
    pthread_mutex_lock(&device->queue_lock);
    VkResult result = UL_GUARD_TRY(device, DeviceWaitIdle, handle);
    pthread_mutex_unlock(&device->queue_lock);
    return answer(device, result, "vkDeviceWaitIdle");
}

static VkResult queue_wait_idle(VkQueue queue)
{
    ul_guarded *device = ul_guarded_of(queue);
    pthread_mutex_lock(&device->queue_lock);
    VkResult result = UL_GUARD_TRY(device, QueueWaitIdle, queue);
    pthread_mutex_unlock(&device->queue_lock);
    return answer(device, result, "vkQueueWaitIdle");
}

void ul_guard_note_acquire(VkFence fence)
{
    acquire_fence = fence;
}

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout)
{
    ul_guarded *device = ul_guarded_of(handle);
    /* Draining the queues does not cover an acquire, so the driver always gets that wait. */
    bool after_acquire = count == 1 && fences[0] == acquire_fence;
    acquire_fence = VK_NULL_HANDLE;
    VkResult result = VK_ERROR_DEVICE_LOST;
    if (after_acquire || !ul_guard_is_lost(device))
        result = device->vk.next.WaitForFences(handle, count, fences, all, timeout);
    return answer(device, result, "vkWaitForFences");
}

static VkResult get_fence_status(VkDevice handle, VkFence fence)
{
    ul_guarded *device = ul_guarded_of(handle);
    return answer(device, UL_GUARD_TRY(device, GetFenceStatus, handle, fence), "vkGetFenceStatus");
}

static VkResult reset_fences(VkDevice handle, uint32_t count, const VkFence *fences)
{
    ul_guarded *device = ul_guarded_of(handle);
    return answer(device, UL_GUARD_TRY(device, ResetFences, handle, count, fences),
                  "vkResetFences");
}

static VkResult get_event_status(VkDevice handle, VkEvent event)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = UL_GUARD_TRY(device, GetEventStatus, handle, event);
    return finished_by_loss(device, result, "vkGetEventStatus") ? VK_EVENT_SET : result;
}

static VkResult get_query_results(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                                  size_t size, void *data, VkDeviceSize stride,
                                  VkQueryResultFlags flags)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = UL_GUARD_TRY(device, GetQueryPoolResults, handle, pool, first, count, size,
                                   data, stride, flags);
    if (!finished_by_loss(device, result, "vkGetQueryPoolResults"))
        return result;
    memset(data, 0, size);
    return VK_SUCCESS;
}

static VkResult create_semaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = device->vk.next.CreateSemaphore(handle, info, allocator, semaphore);
    const VkSemaphoreTypeCreateInfo *kind =
        ul_vk_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    if (result != VK_SUCCESS || !kind || kind->semaphoreType != VK_SEMAPHORE_TYPE_TIMELINE)
        return result;

    pthread_mutex_lock(&device->timeline_lock);
    uint64_t *highest =
        ul_handle_map_add(&device->timelines, (uint64_t)*semaphore, sizeof *highest);
    if (highest)
        *highest = kind->initialValue;
    pthread_mutex_unlock(&device->timeline_lock);
    if (highest)
        return VK_SUCCESS;
    device->vk.next.DestroySemaphore(handle, *semaphore, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_semaphore(VkDevice handle, VkSemaphore semaphore,
                              const VkAllocationCallbacks *allocator)
{
    ul_guarded *device = ul_guarded_of(handle);
    pthread_mutex_lock(&device->timeline_lock);
    ul_handle_map_remove(&device->timelines, (uint64_t)semaphore);
    pthread_mutex_unlock(&device->timeline_lock);
    device->vk.next.DestroySemaphore(handle, semaphore, allocator);
}

void ul_guard_note_signal(ul_guarded *device, VkSemaphore semaphore, uint64_t value)
{
    pthread_mutex_lock(&device->timeline_lock);
    uint64_t *highest = ul_handle_map_find(&device->timelines, (uint64_t)semaphore);
    if (highest && value > *highest)
        *highest = value;
    pthread_mutex_unlock(&device->timeline_lock);
}

static uint64_t highest_submitted(ul_guarded *device, VkSemaphore semaphore)
{
    pthread_mutex_lock(&device->timeline_lock);
    const uint64_t *highest = ul_handle_map_find(&device->timelines, (uint64_t)semaphore);
    uint64_t value = highest ? *highest : 0;
    pthread_mutex_unlock(&device->timeline_lock);
    return value;
}

static VkResult get_semaphore_value(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = UL_GUARD_TRY(device, GetSemaphoreCounterValue, handle, semaphore, value);
    /* A driver may end all waits on a lost device by signalling the largest value. */
    if (result == VK_SUCCESS && *value == UINT64_MAX &&
        highest_submitted(device, semaphore) != UINT64_MAX)
        result = VK_ERROR_DEVICE_LOST;
    if (!finished_by_loss(device, result, "vkGetSemaphoreCounterValue"))
        return result;
    *value = highest_submitted(device, semaphore);
    return VK_SUCCESS;
}

static VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    ul_guarded *device = ul_guarded_of(handle);
    return answer(device, UL_GUARD_TRY(device, WaitSemaphores, handle, info, timeout),
                  "vkWaitSemaphores");
}

const ul_vk_hook ul_guard_wait_hooks[] = {
    UL_VK_HOOK(DeviceWaitIdle, device_wait_idle),
    UL_VK_HOOK(QueueWaitIdle, queue_wait_idle),
    UL_VK_HOOK(WaitForFences, wait_for_fences),
    UL_VK_HOOK(GetFenceStatus, get_fence_status),
    UL_VK_HOOK(ResetFences, reset_fences),
    UL_VK_HOOK(GetEventStatus, get_event_status),
    UL_VK_HOOK(GetQueryPoolResults, get_query_results),
    UL_VK_HOOK(CreateSemaphore, create_semaphore),
    UL_VK_HOOK(DestroySemaphore, destroy_semaphore),
    UL_VK_HOOK(GetSemaphoreCounterValue, get_semaphore_value),
    UL_VK_HOOK(WaitSemaphores, wait_semaphores),
    {0},
};
