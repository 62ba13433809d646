/* After a loss every swapchain is out of date. One that the driver refuses, or is not asked for
 * since the device is flagged, is a dummy that never gives a frame. */
#include "vulkan/guard/device.h"

/* wgpu makes its semaphores by the count of images, and takes one before it tries to acquire. */
enum {
    DUMMY_IMAGES = 2
};

/* A dummy is out of date, or lost if its window is. */
static const char lost_window;
#define OUTDATED UL_GUARD_DUMMY(VkSwapchainKHR)
#define WINDOWLESS ((VkSwapchainKHR)(uintptr_t)&lost_window)

static bool is_dummy(VkSwapchainKHR swapchain)
{
    return swapchain == OUTDATED || swapchain == WINDOWLESS;
}

/* Trouble with the window passes on. The backend takes any other error for the device's end. */
static bool lost_by(ul_guarded *device, VkResult result, const char *call)
{
    bool lost =
        result < 0 && result != VK_ERROR_OUT_OF_DATE_KHR && result != VK_ERROR_SURFACE_LOST_KHR;
    return lost && ul_guard_check(device, result, call);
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
    if (is_dummy(real.oldSwapchain))
        real.oldSwapchain = VK_NULL_HANDLE;

    VkResult result = VK_ERROR_SURFACE_LOST_KHR;
    for (unsigned attempts = 1; info->surface != UL_GUARD_DUMMY(VkSurfaceKHR); attempts++) {
        result = UL_GUARD_TRY(device, CreateSwapchainKHR, handle, &real, allocator, swapchain);
        real.oldSwapchain = VK_NULL_HANDLE; /* Even a failure retires it. */
        if (!ul_guard_tries_again(result, attempts))
            break;
    }
    if (result == VK_SUCCESS) {
        ul_cleanup_note_swapchain();
        return result;
    }
    if (result == VK_ERROR_DEVICE_LOST)
        ul_guard_check(device, result, "vkCreateSwapchainKHR");
    else /* A loss may be behind a vaguer error, such as a failed initialisation. */
        ul_guard_probe(device, "vkCreateSwapchainKHR");
    if (ul_guard_refusal && !ul_guard_is_lost(device))
        *ul_guard_refusal = ul_guard_describe("vkCreateSwapchainKHR", result);
    *swapchain = result == VK_ERROR_SURFACE_LOST_KHR ? WINDOWLESS : OUTDATED;
    return VK_SUCCESS;
}

static void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                              const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    if (swapchain != VK_NULL_HANDLE && !is_dummy(swapchain))
        ul_cleanup_destroy_swapchain(ul_guarded_of(handle), swapchain);
}

static VkResult get_images(VkDevice handle, VkSwapchainKHR swapchain, uint32_t *count,
                           VkImage *images)
{
    ul_guarded *device = ul_guarded_of(handle);
    const uint32_t room = images ? *count : DUMMY_IMAGES;
    if (!is_dummy(swapchain)) {
        VkResult result;
        UL_GUARD_RETRY(result, (*count = room, UL_GUARD_TRY(device, GetSwapchainImagesKHR, handle,
                                                            swapchain, count, images)));
        if (!ul_guard_check(device, result, "vkGetSwapchainImagesKHR"))
            return result;
    }
    *count = room;
    for (uint32_t i = 0; images && i < room; i++)
        images[i] = VK_NULL_HANDLE; /* None is ever acquired. */
    return VK_SUCCESS;
}

static VkResult acquire(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                        VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    ul_guarded *device = ul_guarded_of(handle);
    if (is_dummy(swapchain))
        return swapchain == WINDOWLESS ? VK_ERROR_SURFACE_LOST_KHR : VK_ERROR_OUT_OF_DATE_KHR;
    const bool limited = timeout == UINT64_MAX && ul_guard_refusal;
    VkResult result;
    UL_GUARD_WAIT(result, limited ? UL_SECOND : timeout, device, AcquireNextImageKHR, handle,
                  swapchain, slice, semaphore, fence, index);
    if (limited && result == VK_TIMEOUT) {
        *ul_guard_refusal = UL_GUARD_NO_FRAME;
        return VK_ERROR_SURFACE_LOST_KHR; /* For anything else, Dawn would make a new swapchain. */
    }
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR)
        ul_guard_note_acquire(fence);
    return answer(device, result, "vkAcquireNextImageKHR");
}

static VkResult acquire2(VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
    /* The two calls differ only for device groups, which WebGPU does not use. */
    return acquire(handle, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    ul_guarded *device = ul_guarded_of(queue);
    /* A software driver waits for the frame inside this call, where nothing could end the wait. */
    if (device->vk.is_software)
        ul_work_await(device, "vkQueuePresentKHR");
    if (ul_guard_enter_queue(device)) {
        const VkResult result = UL_GUARD_TRY(device, QueuePresentKHR, queue, info);
        const bool lost = lost_by(device, result, "vkQueuePresentKHR");
        pthread_mutex_unlock(&device->queue_lock);
        if (!lost)
            return result;
    }
    for (uint32_t i = 0; info->pResults && i < info->swapchainCount; i++)
        info->pResults[i] = VK_SUCCESS;
    return VK_SUCCESS;
}

const ul_vk_hook ul_guard_swapchain_hooks[] = {
    UL_VK_HOOK(CreateSwapchainKHR, create_swapchain),
    UL_VK_HOOK(DestroySwapchainKHR, destroy_swapchain),
    UL_VK_HOOK(GetSwapchainImagesKHR, get_images),
    UL_VK_HOOK(AcquireNextImageKHR, acquire),
    UL_VK_HOOK(AcquireNextImage2KHR, acquire2),
    UL_VK_HOOK(QueuePresentKHR, present),
    {0},
};
