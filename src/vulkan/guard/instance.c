/* Calls on wgpu's instances. Each is tried again, and a surface that cannot be had is a dummy whose
 * window is lost. There is no device here to flag. */
#include "vulkan/guard/device.h"

#define DUMMY UL_GUARD_DUMMY(VkSurfaceKHR)

#define CREATE_SURFACE(name, ...)                                                                  \
    static VkResult hook_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                              \
        VkResult result;                                                                           \
        UL_GUARD_RETRY(result, ul_vk_instance_of(a)->next.name(a, b, c, d));                       \
        if (result != VK_SUCCESS)                                                                  \
            *d = DUMMY;                                                                            \
        return VK_SUCCESS;                                                                         \
    }
UL_VK_SURFACE_CREATIONS(CREATE_SURFACE)

static void destroy_surface(VkInstance instance, VkSurfaceKHR surface, ul_vk_allocator allocator)
{
    (void)allocator;
    if (surface != DUMMY)
        ul_cleanup_destroy_surface(ul_vk_instance_of(instance), surface);
}

#define QUERY(name, surface, ...)                                                                  \
    static VkResult hook_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                              \
        VkResult result = VK_ERROR_SURFACE_LOST_KHR;                                               \
        if ((surface) != DUMMY)                                                                    \
            UL_GUARD_RETRY(result, ul_vk_instance_of(a)->next.name(UL_VK_ARGUMENTS(__VA_ARGS__))); \
        return result;                                                                             \
    }
QUERY(GetPhysicalDeviceSurfaceSupportKHR, c, VkPhysicalDevice, uint32_t, VkSurfaceKHR, VkBool32 *)
QUERY(GetPhysicalDeviceSurfaceCapabilitiesKHR, b, VkPhysicalDevice, VkSurfaceKHR,
      VkSurfaceCapabilitiesKHR *)
QUERY(GetPhysicalDeviceSurfaceFormatsKHR, b, VkPhysicalDevice, VkSurfaceKHR, uint32_t *,
      VkSurfaceFormatKHR *)
QUERY(GetPhysicalDeviceSurfacePresentModesKHR, b, VkPhysicalDevice, VkSurfaceKHR, uint32_t *,
      VkPresentModeKHR *)

static _Atomic VkPhysicalDevice without_extensions;

/* wgpu panics on an error. So the adapter lists none, and gives no device, which would lack them.
 */
static VkResult list_extensions(VkPhysicalDevice gpu, const char *layer, uint32_t *count,
                                VkExtensionProperties *extensions)
{
    const ul_vk_instance *instance = ul_vk_instance_of(gpu);
    const uint32_t room = extensions ? *count : 0;
    VkResult result;
    UL_GUARD_RETRY(result, (*count = room, instance->next.EnumerateDeviceExtensionProperties(
                                               gpu, layer, count, extensions)));
    if (layer || ul_guard_is_armed()) /* The loader asks, for a device, and handles an error. */
        return result;
    if (result >= 0) {
        atomic_compare_exchange_strong(&without_extensions, &gpu, NULL);
        return result;
    }
    without_extensions = gpu;
    *count = 0;
    return VK_SUCCESS;
}

VkResult ul_guard_create_device(PFN_vkCreateDevice create, VkPhysicalDevice gpu,
                                const VkDeviceCreateInfo *info, ul_vk_allocator allocator,
                                VkDevice *device)
{
    const VkResult result = gpu == without_extensions ? VK_ERROR_EXTENSION_NOT_PRESENT
                                                      : create(gpu, info, allocator, device);
    /* wgpu takes these two for a mistake of its own, and panics. */
    return result == VK_ERROR_EXTENSION_NOT_PRESENT || result == VK_ERROR_FEATURE_NOT_PRESENT
               ? VK_ERROR_INITIALIZATION_FAILED
               : result;
}

#define HOOK(name, ...) UL_VK_HOOK(name, hook_##name),
/* clang-format off */
const ul_vk_hook ul_guard_instance_hooks[] = {
    UL_VK_SURFACE_CREATIONS(HOOK)
    HOOK(GetPhysicalDeviceSurfaceSupportKHR, )
    HOOK(GetPhysicalDeviceSurfaceCapabilitiesKHR, )
    HOOK(GetPhysicalDeviceSurfaceFormatsKHR, )
    HOOK(GetPhysicalDeviceSurfacePresentModesKHR, )
    UL_VK_HOOK(DestroySurfaceKHR, destroy_surface),
    UL_VK_HOOK(EnumerateDeviceExtensionProperties, list_extensions),
    {0},
};
/* clang-format on */
