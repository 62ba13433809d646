#include "vulkan/chain/chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "common/presence.h"
enum {
    LOADER_INTERFACE = 2
};

static const ul_vk_layer *const layer = &ul_vk_this_layer;
static ul_registry instances = {.writing = PTHREAD_MUTEX_INITIALIZER};
ul_registry ul_vk_devices = {.writing = PTHREAD_MUTEX_INITIALIZER};

ul_vk_instance *ul_vk_instance_of(const void *handle)
{
    return ul_registry_find(&instances, handle);
}

void ul_vk_each_device(void (*visit)(ul_vk_device *device))
{
    pthread_mutex_lock(&ul_vk_devices.writing);
    for (ul_registry_slot *slot = ul_vk_devices.first; slot; slot = slot->next) {
        ul_vk_device *device = slot->record;
        if (device && device->hooked)
            visit(device);
    }
    pthread_mutex_unlock(&ul_vk_devices.writing);
}

void *ul_vk_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return (void *)link;
}

static PFN_vkVoidFunction find_hook(const ul_vk_hook *hooks, const char *name)
{
    for (; hooks && hooks->name; hooks++) {
        size_t length = strlen(hooks->name);
        if (strncmp(name, hooks->name, length) == 0 &&
            (!name[length] || strcmp(name + length, "KHR") == 0))
            return hooks->function;
    }
    return NULL;
}

PFN_vkVoidFunction ul_vk_find_hook(const ul_vk_hook *const *tables, const char *name)
{
    PFN_vkVoidFunction hook = NULL;
    for (; *tables && !hook; tables++)
        hook = find_hook(*tables, name);
    return hook;
}

static PFN_vkVoidFunction either(PFN_vkVoidFunction core, PFN_vkVoidFunction alias)
{
    return core ? core : alias;
}

PFN_vkVoidFunction ul_vk_look_up_next(const ul_vk_device *device, const char *name)
{
    char alias[128];
    (void)snprintf(alias, sizeof alias, "%sKHR", name);
    PFN_vkVoidFunction core = device->next_lookup(device->handle, name);
    return core ? core : device->next_lookup(device->handle, alias);
}

#define LOAD_INSTANCE_CALL(name, ...)                                                              \
    record->next.name =                                                                            \
        (PFN_vk##name)either(record->next_lookup(record->handle, "vk" #name),                      \
                             record->next_lookup(record->handle, "vk" #name "KHR"));
#define LOAD_DEVICE_CALL(name, ...)                                                                \
    record->next.name = (PFN_vk##name)ul_vk_look_up_next(record, "vk" #name);
#define LOAD_DESTROYER(Type) LOAD_DEVICE_CALL(Destroy##Type, )

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO;
    VkLayerInstanceCreateInfo *link = ul_vk_find(info->pNext, type);
    while (link && link->function != VK_LAYER_LINK_INFO)
        link = ul_vk_find(link->pNext, type);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;

    ul_vk_instance *record = calloc(1, sizeof *record);
    if (!record)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    ul_report_vulkan_instance(info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL);
    record->hooked = layer->wants_instance(info);
    record->next_lookup = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)record->next_lookup(NULL, "vkCreateInstance");
    VkResult result = create(info, allocator, instance);
    if (result != VK_SUCCESS) {
        free(record);
        return result;
    }
    record->handle = *instance;
    UL_VK_INSTANCE_CALLS(LOAD_INSTANCE_CALL)

    if (!ul_registry_add(&instances, *instance, record)) {
        record->next.DestroyInstance(*instance, allocator);
        free(record);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (record->hooked && layer->open_instance)
        layer->open_instance(record);
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    ul_vk_instance *record = instance ? ul_registry_remove(&instances, instance) : NULL;
    if (!record)
        return;
    if (record->hooked)
        layer->close_instance(record);
    record->next.DestroyInstance(instance, allocator);
    free(record);
}

static void end_device(ul_vk_device *record, bool opened, ul_vk_allocator allocator)
{
    if (opened) {
        layer->close_device(record, allocator);
        return;
    }
    record->next.DestroyDevice(record->handle, allocator);
    free(record);
}

/* Ends the device if it fails. */
static VkResult register_device(ul_vk_device *record, VkPhysicalDevice gpu,
                                ul_vk_allocator allocator)
{
    VkPhysicalDeviceProperties properties;
    record->instance->next.GetPhysicalDeviceProperties(gpu, &properties);
    record->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    UL_VK_DEVICE_CALLS(LOAD_DEVICE_CALL)
    UL_VK_DESTROYED_TYPES(LOAD_DESTROYER)

    const VkResult result = record->hooked ? layer->open_device(record) : VK_SUCCESS;
    if (result == VK_SUCCESS && ul_registry_add(&ul_vk_devices, record->handle, record))
        return VK_SUCCESS;
    end_device(record, record->hooked && result == VK_SUCCESS, allocator);
    return result == VK_SUCCESS ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

static VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *link = ul_vk_find(info->pNext, type);
    while (link && link->function != VK_LAYER_LINK_INFO)
        link = ul_vk_find(link->pNext, type);
    const ul_vk_instance *instance = ul_vk_instance_of(gpu);
    if (!link || !instance)
        return VK_ERROR_INITIALIZATION_FAILED;

    bool hooked = layer->wants_device(instance);
    ul_vk_device *record = calloc(1, hooked ? layer->device_size : sizeof *record);
    if (!record)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkLayerDeviceLink *below = link->u.pLayerInfo;
    link->u.pLayerInfo = below->pNext;
    record->hooked = hooked;
    record->instance = instance;
    record->next_lookup = below->pfnNextGetDeviceProcAddr;

    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)below->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    const VkResult result = hooked ? layer->create_device(create, gpu, info, allocator, device)
                                   : create(gpu, info, allocator, device);
    if (result != VK_SUCCESS) {
        free(record);
        return result;
    }
    record->handle = *device;
    return register_device(record, gpu, allocator);
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
    ul_vk_device *record = device ? ul_registry_remove(&ul_vk_devices, device) : NULL;
    if (record)
        end_device(record, record->hooked, allocator);
}

static PFN_vkVoidFunction look_up_device_call(VkDevice device, const char *name)
{
    static const ul_vk_hook own[] = {
        UL_VK_HOOK(GetDeviceProcAddr, look_up_device_call),
        UL_VK_HOOK(DestroyDevice, destroy_device),
        {0},
    };
    PFN_vkVoidFunction hook = find_hook(own, name);
    const ul_vk_device *record = device ? ul_vk_device_of(device) : NULL;
    if (hook || !record)
        return hook;

    PFN_vkVoidFunction next = record->next_lookup(device, name);
    if (next && record->hooked)
        hook = ul_vk_find_hook(layer->device_hooks, name);
    return hook ? hook : next;
}

static PFN_vkVoidFunction look_up_instance_call(VkInstance instance, const char *name)
{
    static const ul_vk_hook own[] = {
        UL_VK_HOOK(GetInstanceProcAddr, look_up_instance_call),
        UL_VK_HOOK(GetDeviceProcAddr, look_up_device_call),
        UL_VK_HOOK(CreateInstance, create_instance),
        UL_VK_HOOK(DestroyInstance, destroy_instance),
        UL_VK_HOOK(CreateDevice, create_device),
        {0},
    };
    PFN_vkVoidFunction hook = find_hook(own, name);
    if (hook)
        return hook;
    const ul_vk_instance *record = instance ? ul_vk_instance_of(instance) : NULL;
    if (!record)
        return NULL;

    PFN_vkVoidFunction next = record->next_lookup(instance, name);
    if (next && record->hooked)
        hook = ul_vk_find_hook(layer->instance_hooks, name);
    return hook ? hook : next;
}

UL_VK_EXPORT VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < LOADER_INTERFACE)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = LOADER_INTERFACE;
    pVersionStruct->pfnGetInstanceProcAddr = look_up_instance_call;
    pVersionStruct->pfnGetDeviceProcAddr = look_up_device_call;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
