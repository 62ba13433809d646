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

static void add_signal(ul_load *load, uint64_t handle, uint64_t value)
{
    ul_signal *signal = handle ? ul_array_push(&load->signals, sizeof *signal) : NULL;
    if (signal)
        *signal = (ul_signal){handle, value};
}

/* Dropped work still reaches the driver, without its commands, so that waits for it succeed. */
#define SUBMIT(name, Batch, command_count)                                                         \
    add_signal(&load, (uint64_t)fence, 0);                                                         \
    const ul_fate fate = enter_queue(device, UL_CALL_SUBMIT, &load);                               \
    VkResult result = fate == UL_FATE_FAILS ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;                   \
    for (; fate != UL_FATE_RUNS && count > 0 && result == VK_SUCCESS; count--) {                   \
        Batch emptied = *batches++;                                                                \
        emptied.command_count = 0;                                                                 \
        result = device->vk.next.name(queue, 1, &emptied, VK_NULL_HANDLE);                         \
    }                                                                                              \
    if (result == VK_SUCCESS)                                                                      \
        result = device->vk.next.name(queue, count, batches, fence);                               \
    leave_queue(device, fate);                                                                     \
    ul_array_free(&load.signals);                                                                  \
    return result

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    ul_victim *device = ul_victim_of(queue);
    ul_load load = {.queue = queue};
    for (uint32_t b = 0; b < count; b++) {
        const VkSubmitInfo *batch = &batches[b];
        const VkTimelineSemaphoreSubmitInfo *values =
            ul_vk_find(batch->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
        for (uint32_t i = 0; i < batch->commandBufferCount; i++)
            ul_injector_weigh(device, batch->pCommandBuffers[i], &load);
        for (uint32_t i = 0; values && i < values->signalSemaphoreValueCount; i++)
            add_signal(&load, (uint64_t)batch->pSignalSemaphores[i],
                       values->pSignalSemaphoreValues[i]);
    }
    SUBMIT(QueueSubmit, VkSubmitInfo, commandBufferCount);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    ul_victim *device = ul_victim_of(queue);
    ul_load load = {.queue = queue};
    for (uint32_t b = 0; b < count; b++) {
        const VkSubmitInfo2 *batch = &batches[b];
        for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++)
            ul_injector_weigh(device, batch->pCommandBufferInfos[i].commandBuffer, &load);
        for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++)
            add_signal(&load, (uint64_t)batch->pSignalSemaphoreInfos[i].semaphore,
                       batch->pSignalSemaphoreInfos[i].value);
    }
    SUBMIT(QueueSubmit2, VkSubmitInfo2, commandBufferInfoCount);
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
    ul_injector_await(device, NULL, UINT64_MAX);
    ul_fate fate = enter_queue(device, UL_CALL_WAIT, NULL);
    VkResult result = UNLESS_FAILING(fate, device->vk.next.DeviceWaitIdle(handle));
    leave_queue(device, fate);
    return result;
}

static VkResult queue_wait_idle(VkQueue queue)
{
    ul_victim *device = ul_victim_of(queue);
    ul_injector_await(device, NULL, UINT64_MAX);
    ul_fate fate = enter_queue(device, UL_CALL_WAIT, NULL);
    VkResult result = UNLESS_FAILING(fate, device->vk.next.QueueWaitIdle(queue));
    leave_queue(device, fate);
    return result;
}

/* A wait is counted once it is over, so that one that a loss has ended reports it. */
#define WAIT(kind, ended, pending, name, ...)                                                      \
    UNLESS_FAILING(ul_injector_count(device, kind, NULL),                                          \
                   (ended) ? device->vk.next.name(handle, __VA_ARGS__) : (pending))

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout)
{
    ul_victim *device = ul_victim_of(handle);
    bool ended = true;
    for (uint32_t i = 0; ended && i < count; i++)
        ended = ul_injector_await(device, &(ul_signal){(uint64_t)fences[i], 0}, timeout);
    return WAIT(UL_CALL_WAIT, ended, VK_TIMEOUT, WaitForFences, count, fences, all, timeout);
}

static VkResult get_fence_status(VkDevice handle, VkFence fence)
{
    ul_victim *device = ul_victim_of(handle);
    const bool ended = ul_injector_await(device, &(ul_signal){(uint64_t)fence, 0}, 0);
    return WAIT(UL_CALL_STATUS, ended, VK_NOT_READY, GetFenceStatus, fence);
}

static _Thread_local ul_signal just_read;

static VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    ul_victim *device = ul_victim_of(handle);
    bool ended = true;
    for (uint32_t i = 0; ended && i < info->semaphoreCount; i++)
        ended = ul_injector_await(
            device, &(ul_signal){(uint64_t)info->pSemaphores[i], info->pValues[i]}, timeout);
    const bool confirms = timeout == 0 && just_read.handle == (uint64_t)info->pSemaphores[0] &&
                          just_read.value == info->pValues[0];
    just_read = (ul_signal){0};
    return WAIT(confirms ? UL_CALL_CONFIRM : UL_CALL_WAIT, ended, VK_TIMEOUT, WaitSemaphores, info,
                timeout);
}

static VkResult get_semaphore_value(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    ul_victim *device = ul_victim_of(handle);
    const VkResult result =
        WAIT(UL_CALL_STATUS, true, VK_SUCCESS, GetSemaphoreCounterValue, semaphore, value);
    if (result == VK_SUCCESS)
        *value = ul_injector_visible_value(device, (ul_signal){(uint64_t)semaphore, *value});
    just_read = (ul_signal){(uint64_t)semaphore, result == VK_SUCCESS ? *value : 0};
    return result;
}

/* Sooner after a `configure`, so that no test is left with a sleeping thread. */
static VkResult time_out(uint64_t timeout)
{
    const uint64_t now = ul_now();
    const uint64_t deadline = timeout > UL_ALWAYS - now ? UL_ALWAYS : now + timeout;
    const ul_injector *state = ul_injector_lock();
    for (const uint64_t before = state->generation;
         state->generation == before && ul_now() < deadline;)
        ul_injector_sleep(deadline);
    ul_injector_unlock();
    return timeout ? VK_TIMEOUT : VK_NOT_READY;
}

static VkResult acquire(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                        VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    ul_victim *device = ul_victim_of(handle);
    ul_fate fate = ul_injector_count(device, UL_CALL_ACQUIRE, NULL);
    if (fate == UL_FATE_SURFACE_LOST)
        return VK_ERROR_SURFACE_LOST_KHR;
    if (fate == UL_FATE_TIMES_OUT)
        return time_out(timeout);
    VkResult result =
        UNLESS_FAILING(fate, device->vk.next.AcquireNextImageKHR(handle, swapchain, timeout,
                                                                 semaphore, fence, index));
    /* Draining the queues does not cover an acquire, and the next call may be a loss. */
    if (fence != VK_NULL_HANDLE && (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR)) {
        device->vk.next.WaitForFences(handle, 1, &fence, VK_TRUE, UINT64_MAX);
        ul_injector_lock();
        ul_injector_delay_frame(device, fence);
        ul_injector_unlock();
    }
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
