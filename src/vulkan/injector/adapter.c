/* Hides, weakens and disguises the adapters. wgpu asks anew at each request for an adapter, and the
 * loader passes each question on, so old instances see the change too. */
#include <string.h>

#include "vulkan/injector/state.h"

/* No vendor's, so that the backend applies no vendor's workarounds. */
enum {
    POSED_VENDOR = 0xFFF0
};

_Static_assert(UL_NAME_SIZE == VK_MAX_PHYSICAL_DEVICE_NAME_SIZE, "a pose is a device name");

static bool adapters_are_absent(void)
{
    const ul_injector *state = ul_injector_lock();
    bool absent =
        state->counters.losses > 0 && ul_now_ms() - state->last_loss_ms < state->faults.absent;
    ul_injector_unlock();
    return absent;
}

static VkResult list_adapters(VkInstance instance, uint32_t *count, VkPhysicalDevice *gpus)
{
    if (!adapters_are_absent())
        return ul_vk_instance_of(instance)->next.EnumeratePhysicalDevices(instance, count, gpus);
    *count = 0;
    return VK_SUCCESS;
}

static VkResult list_groups(VkInstance instance, uint32_t *count,
                            VkPhysicalDeviceGroupProperties *groups)
{
    if (!adapters_are_absent())
        return ul_vk_instance_of(instance)->next.EnumeratePhysicalDeviceGroups(instance, count,
                                                                               groups);
    *count = 0;
    return VK_SUCCESS;
}

static void lower(uint32_t *limit, uint64_t ceiling)
{
    if (ceiling && ceiling < *limit)
        *limit = (uint32_t)ceiling;
}

static void pose(VkPhysicalDeviceProperties *properties, const char name[UL_NAME_SIZE])
{
    memcpy(properties->deviceName, name, UL_NAME_SIZE);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    properties->vendorID = POSED_VENDOR;
    properties->deviceID = 0; /* The same name is the same model. */
    for (const char *c = name; *c; c++)
        properties->deviceID = (properties->deviceID * 31) + (unsigned char)*c;
}

static void alter(VkPhysicalDeviceProperties *properties)
{
    const ul_injector *state = ul_injector_lock();
    const ul_faults *faults = &state->faults;
    bool after_loss = state->counters.losses > 0;
    const char *name = after_loss ? faults->pose_after : faults->pose;
    if (*name)
        pose(properties, name);
    if (after_loss) {
        lower(&properties->limits.maxImageDimension2D, faults->max_texture);
        lower(&properties->limits.maxStorageBufferRange, faults->max_storage);
        lower(&properties->limits.maxComputeWorkGroupInvocations, faults->max_workgroup);
    }
    ul_injector_unlock();
}

static void get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *properties)
{
    ul_vk_instance_of(gpu)->next.GetPhysicalDeviceProperties(gpu, properties);
    alter(properties);
}

static void get_properties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2 *properties)
{
    ul_vk_instance_of(gpu)->next.GetPhysicalDeviceProperties2(gpu, properties);
    alter(&properties->properties);
}

static void get_features2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *features)
{
    ul_vk_instance_of(gpu)->next.GetPhysicalDeviceFeatures2(gpu, features);
    bool hide = ul_injector_lock()->faults.no_timelines;
    ul_injector_unlock();

    VkPhysicalDeviceTimelineSemaphoreFeatures *alone =
        ul_vk_find(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES);
    VkPhysicalDeviceVulkan12Features *core =
        ul_vk_find(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (hide && alone)
        alone->timelineSemaphore = VK_FALSE;
    if (hide && core)
        core->timelineSemaphore = VK_FALSE;
}

const ul_vk_hook ul_injector_adapter_hooks[] = {
    UL_VK_HOOK(EnumeratePhysicalDevices, list_adapters),
    UL_VK_HOOK(EnumeratePhysicalDeviceGroups, list_groups),
    UL_VK_HOOK(GetPhysicalDeviceProperties, get_properties),
    UL_VK_HOOK(GetPhysicalDeviceProperties2, get_properties2),
    UL_VK_HOOK(GetPhysicalDeviceFeatures2, get_features2),
    {0},
};
