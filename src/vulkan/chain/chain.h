/* What makes a library a Vulkan layer: its place in the loader's call chain, and a record of each
 * instance and device. Each layer links its own copy and defines `ul_vk_this_layer`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define UL_VK_EXPORT __attribute__((visibility("default")))

/* The calls that either layer makes. A core name also stands for its KHR alias. */
#define UL_VK_INSTANCE_CALLS(X)                                                                    \
    X(DestroyInstance)                                                                             \
    X(EnumeratePhysicalDevices)                                                                    \
    X(EnumeratePhysicalDeviceGroups)                                                               \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)

/* clang-format off */
#define UL_VK_DEVICE_CALLS(X)                                                                      \
    X(DestroyDevice) X(DeviceWaitIdle) X(QueueWaitIdle) X(QueueSubmit) X(QueueSubmit2)             \
    X(QueueBindSparse) X(CreateFence) X(DestroyFence) X(ResetFences) X(GetFenceStatus)             \
    X(WaitForFences) X(CreateSemaphore) X(DestroySemaphore) X(GetSemaphoreCounterValue)            \
    X(WaitSemaphores) X(GetEventStatus) X(CreateQueryPool) X(DestroyQueryPool)                     \
    X(GetQueryPoolResults) X(AllocateMemory) X(FreeMemory) X(MapMemory) X(CreateBuffer)            \
    X(DestroyBuffer) X(BindBufferMemory) X(BeginCommandBuffer) X(CmdDispatch)                      \
    X(CmdDispatchIndirect) X(CreateSwapchainKHR) X(DestroySwapchainKHR) X(GetSwapchainImagesKHR)   \
    X(GetSwapchainStatusKHR) X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(QueuePresentKHR)     \
    X(WaitForPresentKHR)
/* clang-format on */

#define UL_VK_MEMBER(name) PFN_vk##name name;

typedef struct ul_vk_instance {
    VkInstance handle;
    bool hooked;
    PFN_vkGetInstanceProcAddr next_lookup;
    struct {
        UL_VK_INSTANCE_CALLS(UL_VK_MEMBER)
    } next;
} ul_vk_instance;

typedef struct ul_vk_device {
    VkDevice handle;
    bool hooked; /* If so, this is the first member of the layer's own, larger record. */
    PFN_vkGetDeviceProcAddr next_lookup;
    struct {
        UL_VK_DEVICE_CALLS(UL_VK_MEMBER)
    } next;
} ul_vk_device;

/* A table of hooks ends with a zeroed one. */
typedef struct ul_vk_hook {
    const char *name;
    PFN_vkVoidFunction function;
} ul_vk_hook;

/* Does not compile unless `function` has the type of the call that it replaces. */
#define UL_VK_HOOK(name, function)                                                                 \
    {"vk" #name, (PFN_vkVoidFunction) _Generic(&(function), PFN_vk##name: (function))}

/* Calls on instances and devices that a layer does not want never come through it. */
typedef struct ul_vk_layer {
    /* These three may be NULL. */
    bool (*wants_instance)(const VkInstanceCreateInfo *info);
    void (*count_instances)(int change);
    const ul_vk_hook *instance_hooks;

    bool (*wants_device)(const ul_vk_instance *instance);
    VkResult (*admit_device)(void); /* May refuse a wanted device. May be NULL. */
    size_t device_size;
    VkResult (*open_device)(ul_vk_device *device); /* Before anyone else can see it. */
    void (*close_device)(ul_vk_device *device);    /* After that, while the driver still has it. */
    const ul_vk_hook *const *device_hooks;         /* Tables, ending with NULL. */
} ul_vk_layer;

extern const ul_vk_layer ul_vk_this_layer;

/* From an instance or a physical device. Takes no lock. */
ul_vk_instance *ul_vk_instance_of(const void *handle);

/* From a device, a queue or a command buffer. Takes no lock. */
ul_vk_device *ul_vk_device_of(const void *handle);

/* Visits every hooked device. None is added or destroyed meanwhile. */
void ul_vk_each_device(void (*visit)(ul_vk_device *device));

/* The first structure of a type in a pNext chain, or NULL. */
void *ul_vk_find(const void *chain, VkStructureType type);
