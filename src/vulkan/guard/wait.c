/* Calls that wait for work or ask about it. After a loss, all of it has finished. */
#include <string.h>

#include "vulkan/guard/device.h"

/* How long the window system may keep a frame's fence while the queue is idle. */
#define FRAME_PATIENCE (10 * UL_SECOND)

static _Thread_local VkFence acquire_fence;

/* The backend takes any error from these calls for the end of the device, so each is a loss. */
static bool finished_by_loss(ul_guarded *device, VkResult result, const char *call)
{
    if (!ul_guard_check(device, result, call))
        return false;
    ul_cleanup_settle(device);
    return true;
}

static VkResult answer(ul_guarded *device, VkResult result, const char *call)
{
    return finished_by_loss(device, result, call) ? VK_SUCCESS : result;
}

/* The two waits for idleness have no timeout, so the driver gets them only when they are short. */
static bool enter_idle_queue(ul_guarded *device, const char *call)
{
    ul_work_await(device, call);
    return ul_guard_enter_queue(device);
}

static VkResult device_wait_idle(VkDevice handle)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = VK_SUCCESS;
    if (enter_idle_queue(device, "vkDeviceWaitIdle")) {
        result = UL_GUARD_TRY(device, DeviceWaitIdle, handle);
        pthread_mutex_unlock(&device->queue_lock);
    }
    return answer(device, result, "vkDeviceWaitIdle");
}

static VkResult queue_wait_idle(VkQueue queue)
{
    ul_guarded *device = ul_guarded_of(queue);
    VkResult result = VK_SUCCESS;
    if (enter_idle_queue(device, "vkQueueWaitIdle")) {
        result = UL_GUARD_TRY(device, QueueWaitIdle, queue);
        pthread_mutex_unlock(&device->queue_lock);
    }
    return answer(device, result, "vkQueueWaitIdle");
}

void ul_guard_note_acquire(VkFence fence)
{
    acquire_fence = fence;
}

/* wgpu takes a timeout here for the end of the device, although a long shader is enough to cause
 * one. A hang is left to whoever watches the progress. */
static VkResult wait_for_frame(ul_guarded *device, const VkFence *fence)
{
    const ul_vk_device *vk = &device->vk;
    VkResult result = VK_TIMEOUT;
    for (uint64_t idle = 0; result == VK_TIMEOUT && !ul_guard_is_lost(device);) {
        result = vk->next.WaitForFences(vk->handle, 1, fence, VK_TRUE, UL_GUARD_SLICE);
        if (result == VK_TIMEOUT)
            idle = ul_work_ask(device, false) == VK_TIMEOUT ? 0 : idle + UL_GUARD_SLICE;
        if (idle >= FRAME_PATIENCE)
            ul_guard_check(device, VK_ERROR_DEVICE_LOST, "vkWaitForFences timed out on a frame");
    }
    /* Draining the queues does not cover an acquire. */
    if (result == VK_TIMEOUT && !device->given_up)
        vk->next.WaitForFences(vk->handle, 1, fence, VK_TRUE, UL_SECOND);
    return result;
}

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result;
    if (count == 1 && fences[0] == acquire_fence)
        result = wait_for_frame(device, fences);
    else
        UL_GUARD_WAIT(result, timeout, device, WaitForFences, handle, count, fences, all, slice);
    acquire_fence = VK_NULL_HANDLE;
    return answer(device, result, "vkWaitForFences");
}

/* Mesa answers vkGetFenceStatus from a cached flag. Only a wait asks the kernel. */
static VkResult get_fence_status(VkDevice handle, VkFence fence)
{
    ul_guarded *device = ul_guarded_of(handle);
    const VkResult result = UL_GUARD_TRY(device, WaitForFences, handle, 1, &fence, VK_TRUE, 0);
    return answer(device, result == VK_TIMEOUT ? VK_NOT_READY : result, "vkGetFenceStatus");
}

static VkResult reset_fences(VkDevice handle, uint32_t count, const VkFence *fences)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = VK_SUCCESS;
    if (!ul_guard_is_lost(device)) {
        for (uint32_t i = 0; i < count; i++)
            ul_work_forget(&device->work, (uint64_t)fences[i]);
        UL_GUARD_RETRY(result, device->vk.next.ResetFences(handle, count, fences));
    }
    return answer(device, result, "vkResetFences");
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

/* Mesa's counter is cached too, and a job that the kernel has cancelled advances it like any other.
 * So each new value is confirmed by a wait of zero. */
static VkResult confirm(ul_guarded *device, VkSemaphore semaphore, uint64_t value)
{
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &semaphore,
                                      .pValues = &value};
    /* A driver may end all waits on a lost device by signalling the largest value. */
    if (value == UINT64_MAX && ul_work_highest(&device->work, semaphore) != UINT64_MAX)
        return VK_ERROR_DEVICE_LOST;
    if (!ul_work_is_news(&device->work, semaphore, value))
        return VK_SUCCESS;
    const VkResult result = device->vk.next.WaitSemaphores(device->vk.handle, &info, 0);
    if (result == VK_SUCCESS)
        ul_work_note_reached(&device->work, semaphore, value);
    return result < 0 ? result : VK_SUCCESS;
}

static VkResult get_semaphore_value(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = UL_GUARD_TRY(device, GetSemaphoreCounterValue, handle, semaphore, value);
    if (result == VK_SUCCESS)
        result = confirm(device, semaphore, *value);
    if (!finished_by_loss(device, result, "vkGetSemaphoreCounterValue"))
        return result;
    *value = ul_work_highest(&device->work, semaphore);
    return VK_SUCCESS;
}

static VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result;
    UL_GUARD_WAIT(result, timeout, device, WaitSemaphores, handle, info, slice);
    if (result == VK_SUCCESS && info->semaphoreCount == 1)
        ul_work_note_reached(&device->work, info->pSemaphores[0], info->pValues[0]);
    return answer(device, result, "vkWaitSemaphores");
}

const ul_vk_hook ul_guard_wait_hooks[] = {
    UL_VK_HOOK(DeviceWaitIdle, device_wait_idle),
    UL_VK_HOOK(QueueWaitIdle, queue_wait_idle),
    UL_VK_HOOK(WaitForFences, wait_for_fences),
    UL_VK_HOOK(GetFenceStatus, get_fence_status),
    UL_VK_HOOK(ResetFences, reset_fences),
    UL_VK_HOOK(GetEventStatus, get_event_status),
    UL_VK_HOOK(GetQueryPoolResults, get_query_results),
    UL_VK_HOOK(GetSemaphoreCounterValue, get_semaphore_value),
    UL_VK_HOOK(WaitSemaphores, wait_semaphores),
    {0},
};
