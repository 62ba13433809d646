/* Calls on the backend's instances. Each is tried again, and a surface that cannot be had is a
 * dummy whose window is lost. There is no device here to flag. */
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

/* wgpu makes one under its debug flag. The loader takes it for its own, so there is no dummy. */
static VkResult create_messenger(VkInstance instance,
                                 const VkDebugUtilsMessengerCreateInfoEXT *info,
                                 ul_vk_allocator allocator, VkDebugUtilsMessengerEXT *messenger)
{
    VkResult result;
    UL_GUARD_RETRY(result, ul_vk_instance_of(instance)->next.CreateDebugUtilsMessengerEXT(
                               instance, info, allocator, messenger));
    return result;
}

/* wgpu aborts if a query fails while it configures a surface. The layer asks first, but the window
 * may go between the two. With the earlier answers, it is the swapchain that is refused instead. */
typedef struct answer {
    VkSurfaceKHR surface;
    uint32_t count;
    uint64_t bytes[256];
} answer;

/* `count` is NULL for an answer that is one item; `items` is NULL when only the count is wanted. */
static VkResult keep_or_repeat(answer *last, VkResult result, VkSurfaceKHR surface, uint32_t room,
                               uint32_t *count, void *items, size_t item_size)
{
    const uint32_t given = count ? *count : 1;
    if (result == VK_SUCCESS && items && given * item_size <= sizeof last->bytes) {
        last->surface = surface;
        last->count = given;
        memcpy(last->bytes, items, given * item_size);
    }
    if (result >= 0 || !ul_guard_refusal || last->surface != surface)
        return result;
    const uint32_t repeated = items && room < last->count ? room : last->count;
    if (items)
        memcpy(items, last->bytes, repeated * item_size);
    if (count)
        *count = repeated;
    return VK_SUCCESS;
}

#define QUERY(name, surface, count, items, ...)                                                    \
    static VkResult hook_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                              \
        static _Thread_local answer last;                                                          \
        const uint32_t *given = (count);                                                           \
        const uint32_t room = given && (items) ? *given : 1;                                       \
        VkResult result = VK_ERROR_SURFACE_LOST_KHR;                                               \
        if ((surface) != DUMMY)                                                                    \
            UL_GUARD_RETRY(result, ul_vk_instance_of(a)->next.name(UL_VK_ARGUMENTS(__VA_ARGS__))); \
        return keep_or_repeat(&last, result, surface, room, count, items, sizeof *(items));        \
    }
QUERY(GetPhysicalDeviceSurfaceSupportKHR, c, NULL, d, VkPhysicalDevice, uint32_t, VkSurfaceKHR,
      VkBool32 *)
QUERY(GetPhysicalDeviceSurfaceCapabilitiesKHR, b, NULL, c, VkPhysicalDevice, VkSurfaceKHR,
      VkSurfaceCapabilitiesKHR *)
QUERY(GetPhysicalDeviceSurfaceFormatsKHR, b, c, d, VkPhysicalDevice, VkSurfaceKHR, uint32_t *,
      VkSurfaceFormatKHR *)
QUERY(GetPhysicalDeviceSurfacePresentModesKHR, b, c, d, VkPhysicalDevice, VkSurfaceKHR, uint32_t *,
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
    UL_VK_HOOK(CreateDebugUtilsMessengerEXT, create_messenger),
    UL_VK_HOOK(DestroySurfaceKHR, destroy_surface),
    UL_VK_HOOK(EnumerateDeviceExtensionProperties, list_extensions),
    {0},
};
/* clang-format on */
