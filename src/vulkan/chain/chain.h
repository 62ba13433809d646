/* What makes a library a Vulkan layer: its place in the loader's call chain, and a record of each
 * instance and device. Each layer links its own copy and defines `ul_vk_this_layer`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "vulkan/chain/calls.h"
#include "vulkan/chain/registry.h"

#define UL_VK_EXPORT __attribute__((visibility("default")))
#define UL_VK_MEMBER(name, ...) PFN_vk##name name;
#define UL_VK_DESTROYER(Type) PFN_vkDestroy##Type Destroy##Type;

typedef struct ul_vk_instance {
    VkInstance handle;
    bool hooked;
    uint64_t note; /* The layer's own. */
    PFN_vkGetInstanceProcAddr next_lookup;
    struct {
        UL_VK_INSTANCE_CALLS(UL_VK_MEMBER)
    } next;
} ul_vk_instance;

typedef struct ul_vk_device {
    VkDevice handle;
    bool hooked; /* If so, this is the first member of the layer's own, larger record. */
    bool is_software;
    const ul_vk_instance *instance;
    PFN_vkGetDeviceProcAddr next_lookup;
    struct {
        UL_VK_DEVICE_CALLS(UL_VK_MEMBER)
        UL_VK_DESTROYED_TYPES(UL_VK_DESTROYER)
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
    bool (*wants_instance)(const VkInstanceCreateInfo *info);
    void (*open_instance)(ul_vk_instance *instance);  /* May be NULL. */
    void (*close_instance)(ul_vk_instance *instance); /* While the driver still has it. */
    const ul_vk_hook *const *instance_hooks;          /* Tables, ending with NULL. */

    bool (*wants_device)(const ul_vk_instance *instance);
    /* Stands in for the driver's vkCreateDevice, which it is given. */
    VkResult (*create_device)(PFN_vkCreateDevice create, VkPhysicalDevice gpu,
                              const VkDeviceCreateInfo *info, ul_vk_allocator allocator,
                              VkDevice *device);
    size_t device_size;
    VkResult (*open_device)(ul_vk_device *device); /* Before anyone else can see it. */
    /* Once no call can find it. It must destroy the device and free the record, now or later. */
    void (*close_device)(ul_vk_device *device, ul_vk_allocator allocator);
    const ul_vk_hook *const *device_hooks;
} ul_vk_layer;

extern const ul_vk_layer ul_vk_this_layer;

/* From an instance or a physical device. Takes no lock. */
ul_vk_instance *ul_vk_instance_of(const void *handle);

extern ul_registry ul_vk_devices;

/* From a device, a queue or a command buffer. Takes no lock. Every recorded command comes here. */
static inline ul_vk_device *ul_vk_device_of(const void *handle)
{
    return ul_registry_find(&ul_vk_devices, handle);
}

/* Visits every hooked device. None is added or destroyed meanwhile. */
void ul_vk_each_device(void (*visit)(ul_vk_device *device));

/* The first hook for a call in tables that end with NULL, or NULL. */
PFN_vkVoidFunction ul_vk_find_hook(const ul_vk_hook *const *tables, const char *name);

/* The call of the next layer, or of the driver. `name` begins with "vk". */
PFN_vkVoidFunction ul_vk_look_up_next(const ul_vk_device *device, const char *name);

/* The first structure of a type in a pNext chain, or NULL. */
void *ul_vk_find(const void *chain, VkStructureType type);
