/* After a loss every swapchain is out of date, and a new one is a dummy that the driver never sees.
 */
#include "vulkan/guard/device.h"

/* wgpu makes its semaphores by the count of images, and takes one before it tries to acquire. */
enum {
    DUMMY_IMAGES = 2
};

/* Swapchain handles need not be unique, and no real one is the address of our data. */
static VkSwapchainKHR dummy(void)
{
    static uint64_t place;
    return (VkSwapchainKHR)&place;
}

/* Trouble with the window passes on. The backend takes any other error for the device's end. */
static bool lost_by(ul_guarded *device, VkResult result, const char *call)
{
    bool lost = result < 0 && result != VK_ERROR_OUT_OF_DATE_KHR &&
                result != VK_ERROR_SURFACE_LOST_KHR &&
                result != VK_ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT;
    if (lost)
        ul_guard_flag(device, call);
    return lost;
}

static VkResult answer(ul_guarded *device, VkResult result, const char *call)
{
    return lost_by(device, result, call) ? VK_ERROR_OUT_OF_DATE_KHR : result;
}

static VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkSwapchainCreateInfoKHR real = *info;
    if (real.oldSwapchain == dummy())
        real.oldSwapchain = VK_NULL_HANDLE;

    VkResult result = UL_GUARD_TRY(device, CreateSwapchainKHR, handle, &real, allocator, swapchain);
    if (result == VK_SUCCESS)
        return result;
    if (result == VK_ERROR_DEVICE_LOST)
        ul_guard_flag(device, "vkCreateSwapchainKHR");
    else /* A loss may be behind a vaguer error, such as a failed initialisation. */
        ul_guard_probe(device, "vkCreateSwapchainKHR");
    if (!ul_guard_is_lost(device))
        return result;
    *swapchain = dummy();
    return VK_SUCCESS;
}

static void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                              const VkAllocationCallbacks *allocator)
{
    ul_guarded *device = ul_guarded_of(handle);
    if (ul_guard_is_lost(device))
        ul_guard_drain(device);
    if (swapchain != dummy())
        device->vk.next.DestroySwapchainKHR(handle, swapchain, allocator);
}

static VkResult get_images(VkDevice handle, VkSwapchainKHR swapchain, uint32_t *count,
                           VkImage *images)
{
    if (swapchain != dummy())
        return ul_vk_device_of(handle)->next.GetSwapchainImagesKHR(handle, swapchain, count,
                                                                   images);

    if (!images || *count > DUMMY_IMAGES)
        *count = DUMMY_IMAGES;
    for (uint32_t i = 0; images && i < *count; i++)
        images[i] = VK_NULL_HANDLE; /* None is ever acquired. */
    return *count < DUMMY_IMAGES ? VK_INCOMPLETE : VK_SUCCESS;
}

static VkResult acquired(ul_guarded *device, VkResult result, VkFence fence, const char *call)
{
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR)
        ul_guard_note_acquire(fence);
    return answer(device, result, call);
}

static VkResult acquire(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                        VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = UL_GUARD_TRY(device, AcquireNextImageKHR, handle, swapchain, timeout,
                                   semaphore, fence, index);
    return acquired(device, result, fence, "vkAcquireNextImageKHR");
}

static VkResult acquire2(VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = UL_GUARD_TRY(device, AcquireNextImage2KHR, handle, info, index);
    return acquired(device, result, info->fence, "vkAcquireNextImage2KHR");
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    ul_guarded *device = ul_guarded_of(queue);
    pthread_mutex_lock(&device->queue_lock);
    VkResult result = UL_GUARD_TRY(device, QueuePresentKHR, queue, info);
    bool lost = lost_by(device, result, "vkQueuePresentKHR");
    pthread_mutex_unlock(&device->queue_lock);
    if (!lost)
        return result;
    for (uint32_t i = 0; info->pResults && i < info->swapchainCount; i++)
        info->pResults[i] = VK_SUCCESS;
    return VK_SUCCESS;
}

static VkResult get_status(VkDevice handle, VkSwapchainKHR swapchain)
{
    ul_guarded *device = ul_guarded_of(handle);
    return answer(device, UL_GUARD_TRY(device, GetSwapchainStatusKHR, handle, swapchain),
                  "vkGetSwapchainStatusKHR");
}

static VkResult wait_for_present(VkDevice handle, VkSwapchainKHR swapchain, uint64_t id,
                                 uint64_t timeout)
{
    ul_guarded *device = ul_guarded_of(handle);
    return answer(device, UL_GUARD_TRY(device, WaitForPresentKHR, handle, swapchain, id, timeout),
                  "vkWaitForPresentKHR");
}

const ul_vk_hook ul_guard_swapchain_hooks[] = {
    UL_VK_HOOK(CreateSwapchainKHR, create_swapchain),
    UL_VK_HOOK(DestroySwapchainKHR, destroy_swapchain),
    UL_VK_HOOK(GetSwapchainImagesKHR, get_images),
    UL_VK_HOOK(AcquireNextImageKHR, acquire),
    UL_VK_HOOK(AcquireNextImage2KHR, acquire2),
    UL_VK_HOOK(QueuePresentKHR, present),
    UL_VK_HOOK(GetSwapchainStatusKHR, get_status),
    UL_VK_HOOK(WaitForPresentKHR, wait_for_present),
    {0},
};
