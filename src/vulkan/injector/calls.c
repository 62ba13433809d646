/* The calls that are counted, and that report a loss. */
#include "vulkan/injector/state.h"

static ul_fate enter_queue(ul_victim *device, ul_call_kind kind, const ul_load *load)
{
    ul_fate fate = ul_injector_count(device, kind, load);
    pthread_mutex_lock(&device->queue_lock);
    if (fate == UL_FATE_RUNS && device->lost) { /* Another thread lost it just now. */
        pthread_mutex_unlock(&device->queue_lock);
        fate = ul_injector_count(device, kind, load);
        pthread_mutex_lock(&device->queue_lock);
    }
    return fate;
}

/* A lost device is kept idle, so that any later call may admit the loss. */
static void leave_queue(ul_victim *device, ul_fate fate)
{
    if (fate == UL_FATE_SILENT)
        device->vk.next.DeviceWaitIdle(device->vk.handle);
    pthread_mutex_unlock(&device->queue_lock);
}

/* Dropped work still reaches the driver, without its commands, so that waits for it succeed. */
static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    ul_victim *device = ul_victim_of(queue);
    ul_load load = {0};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < batches[i].commandBufferCount; j++)
            ul_injector_weigh(device, batches[i].pCommandBuffers[j], &load);

    ul_fate fate = enter_queue(device, UL_CALL_SUBMIT, &load);
    VkResult result = fate == UL_FATE_FAILS ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    if (fate == UL_FATE_SILENT) {
        for (; count > 0 && result == VK_SUCCESS; count--) {
            VkSubmitInfo emptied = *batches++;
            emptied.commandBufferCount = 0;
            result = device->vk.next.QueueSubmit(queue, 1, &emptied, VK_NULL_HANDLE);
        }
    }
    if (result == VK_SUCCESS)
        result = device->vk.next.QueueSubmit(queue, count, batches, fence);
    leave_queue(device, fate);
    return result;
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    ul_victim *device = ul_victim_of(queue);
    ul_load load = {0};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < batches[i].commandBufferInfoCount; j++)
            ul_injector_weigh(device, batches[i].pCommandBufferInfos[j].commandBuffer, &load);

    ul_fate fate = enter_queue(device, UL_CALL_SUBMIT, &load);
    VkResult result = fate == UL_FATE_FAILS ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    if (fate == UL_FATE_SILENT) {
        for (; count > 0 && result == VK_SUCCESS; count--) {
            VkSubmitInfo2 emptied = *batches++;
            emptied.commandBufferInfoCount = 0;
            result = device->vk.next.QueueSubmit2(queue, 1, &emptied, VK_NULL_HANDLE);
        }
    }
    if (result == VK_SUCCESS)
        result = device->vk.next.QueueSubmit2(queue, count, batches, fence);
    leave_queue(device, fate);
    return result;
}

#define UNLESS_FAILING(fate, call) ((fate) == UL_FATE_FAILS ? VK_ERROR_DEVICE_LOST : (call))

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    ul_victim *device = ul_victim_of(queue);
    ul_fate fate = enter_queue(device, UL_CALL_PRESENT, NULL);
    VkResult result = UNLESS_FAILING(fate, device->vk.next.QueuePresentKHR(queue, info));
    leave_queue(device, fate);
    for (uint32_t i = 0; fate == UL_FATE_FAILS && info->pResults && i < info->swapchainCount; i++)
        info->pResults[i] = result;
    return result;
}

static VkResult device_wait_idle(VkDevice handle)
{
    ul_victim *device = ul_victim_of(handle);
    ul_fate fate = enter_queue(device, UL_CALL_WAIT, NULL);
    VkResult result = UNLESS_FAILING(fate, device->vk.next.DeviceWaitIdle(handle));
    leave_queue(device, fate);
    return result;
}

static VkResult queue_wait_idle(VkQueue queue)
{
    ul_victim *device = ul_victim_of(queue);
    ul_fate fate = enter_queue(device, UL_CALL_WAIT, NULL);
    VkResult result = UNLESS_FAILING(fate, device->vk.next.QueueWaitIdle(queue));
    leave_queue(device, fate);
    return result;
}

#define WAIT(name, handle, ...)                                                                    \
    UNLESS_FAILING(ul_injector_count(ul_victim_of(handle), UL_CALL_WAIT, NULL),                    \
                   ul_vk_device_of(handle)->next.name(handle, __VA_ARGS__))

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout)
{
    return WAIT(WaitForFences, handle, count, fences, all, timeout);
}

static VkResult get_fence_status(VkDevice handle, VkFence fence)
{
    return WAIT(GetFenceStatus, handle, fence);
}

static VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    return WAIT(WaitSemaphores, handle, info, timeout);
}

static VkResult get_semaphore_value(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    return WAIT(GetSemaphoreCounterValue, handle, semaphore, value);
}

static VkResult acquire(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                        VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    ul_victim *device = ul_victim_of(handle);
    ul_fate fate = ul_injector_count(device, UL_CALL_ACQUIRE, NULL);
    if (fate == UL_FATE_SURFACE_LOST)
        return VK_ERROR_SURFACE_LOST_KHR;
    VkResult result =
        UNLESS_FAILING(fate, device->vk.next.AcquireNextImageKHR(handle, swapchain, timeout,
                                                                 semaphore, fence, index));
    /* Draining the queues does not cover an acquire, and the next call may be a loss. */
    if (fence != VK_NULL_HANDLE && (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR))
        device->vk.next.WaitForFences(handle, 1, &fence, VK_TRUE, timeout);
    return result;
}

static VkResult acquire2(VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
    /* The two calls differ only for device groups, which WebGPU does not use. */
    return acquire(handle, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

static void count_swapchains(ul_victim *device, int change)
{
    ul_injector_lock();
    device->swapchains += (uint64_t)change;
    ul_injector_unlock();
}

static VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
    ul_victim *device = ul_victim_of(handle);
    VkResult result =
        UNLESS_FAILING(ul_injector_count(device, UL_CALL_SWAPCHAIN, NULL),
                       device->vk.next.CreateSwapchainKHR(handle, info, allocator, swapchain));
    if (result == VK_SUCCESS)
        count_swapchains(device, +1);
    return result;
}

static void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                              const VkAllocationCallbacks *allocator)
{
    ul_victim *device = ul_victim_of(handle);
    device->vk.next.DestroySwapchainKHR(handle, swapchain, allocator);
    if (swapchain != VK_NULL_HANDLE)
        count_swapchains(device, -1);
}

const ul_vk_hook ul_injector_call_hooks[] = {
    UL_VK_HOOK(QueueSubmit, submit),
    UL_VK_HOOK(QueueSubmit2, submit2),
    UL_VK_HOOK(QueuePresentKHR, present),
    UL_VK_HOOK(DeviceWaitIdle, device_wait_idle),
    UL_VK_HOOK(QueueWaitIdle, queue_wait_idle),
    UL_VK_HOOK(WaitForFences, wait_for_fences),
    UL_VK_HOOK(GetFenceStatus, get_fence_status),
    UL_VK_HOOK(WaitSemaphores, wait_semaphores),
    UL_VK_HOOK(GetSemaphoreCounterValue, get_semaphore_value),
    UL_VK_HOOK(AcquireNextImageKHR, acquire),
    UL_VK_HOOK(AcquireNextImage2KHR, acquire2),
    UL_VK_HOOK(CreateSwapchainKHR, create_swapchain),
    UL_VK_HOOK(DestroySwapchainKHR, destroy_swapchain),
    {0},
};
