/* Running out of memory is an ordinary error, with one exception: when wgpu finds none for a
 * staging buffer, it gives up the device by itself. A failed allocation does not show that, since
 * wgpu may go on to another heap. A staging buffer that is destroyed unbound does. */
#include "vulkan/guard/device.h"

/* wgpu creates a buffer and binds it, or destroys it, within one call. */
static _Thread_local VkBuffer unbound_staging;

/* wgpu panics on any other error from these calls, or gives up the device. */
static VkResult as_shortage(ul_guarded *device, VkResult result, const char *call)
{
    if (result == VK_ERROR_DEVICE_LOST)
        ul_guard_check(device, result, call);
    return result >= 0 || result == VK_ERROR_OUT_OF_HOST_MEMORY ? result
                                                                : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

#define ORDINARY(name, ...)                                                                        \
    static VkResult retry_##name(UL_VK_PARAMETERS(__VA_ARGS__))                                    \
    {                                                                                              \
        ul_guarded *device = ul_guarded_of(a);                                                     \
        VkResult result;                                                                           \
        UL_GUARD_RETRY(result, device->vk.next.name(UL_VK_ARGUMENTS(__VA_ARGS__)));                \
        return as_shortage(device, result, "vk" #name);                                            \
    }
UL_VK_CREATION(ORDINARY, Buffer)
UL_VK_CREATION(ORDINARY, Image)
UL_VK_CREATION(ORDINARY, Sampler)
UL_VK_CREATION(ORDINARY, QueryPool)
ORDINARY(BindBufferMemory, VkDevice, VkBuffer, VkDeviceMemory, VkDeviceSize)
ORDINARY(BindImageMemory, VkDevice, VkImage, VkDeviceMemory, VkDeviceSize)

static VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo *info,
                              ul_vk_allocator allocator, VkBuffer *buffer)
{
    const bool staging = info->usage == VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    const VkResult result = retry_CreateBuffer(handle, info, allocator, buffer);
    if (staging)
        ul_guard_check(ul_guarded_of(handle), result, "vkCreateBuffer");
    unbound_staging = result == VK_SUCCESS && staging ? *buffer : VK_NULL_HANDLE;
    return result;
}

static VkResult bind_buffer(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    const VkResult result = retry_BindBufferMemory(handle, buffer, memory, offset);
    if (buffer == unbound_staging)
        ul_guard_check(ul_guarded_of(handle), result, "vkBindBufferMemory");
    unbound_staging = VK_NULL_HANDLE;
    return result;
}

static void really_destroy_buffer(ul_guarded *device, uint64_t buffer)
{
    device->vk.next.DestroyBuffer(device->vk.handle, (VkBuffer)buffer, NULL);
}

static void destroy_buffer(VkDevice handle, VkBuffer buffer, ul_vk_allocator allocator)
{
    (void)allocator;
    ul_guarded *device = ul_guarded_of(handle);
    if (buffer != VK_NULL_HANDLE && buffer == unbound_staging) {
        unbound_staging = VK_NULL_HANDLE;
        ul_guard_check(device, VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkAllocateMemory");
    }
    ul_cleanup_destroy(device, really_destroy_buffer, (uint64_t)buffer);
}

/* A full heap is not tried again: wgpu may have another, or the program a smaller request. */
static VkResult allocate(VkDevice handle, const VkMemoryAllocateInfo *info,
                         ul_vk_allocator allocator, VkDeviceMemory *memory)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result = device->vk.next.AllocateMemory(handle, info, allocator, memory);
    if (result < 0 && result != VK_ERROR_OUT_OF_DEVICE_MEMORY && result != VK_ERROR_DEVICE_LOST)
        UL_GUARD_RETRY(result, device->vk.next.AllocateMemory(handle, info, allocator, memory));
    return as_shortage(device, result, "vkAllocateMemory");
}

static void really_free(ul_guarded *device, uint64_t memory)
{
    device->vk.next.FreeMemory(device->vk.handle, (VkDeviceMemory)memory, NULL);
}

static void free_memory(VkDevice handle, VkDeviceMemory memory, ul_vk_allocator allocator)
{
    (void)allocator;
    ul_cleanup_destroy(ul_guarded_of(handle), really_free, (uint64_t)memory);
}

/* wgpu gives up the device when a map fails, so the flag must be up first. */
static VkResult map(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **data)
{
    ul_guarded *device = ul_guarded_of(handle);
    VkResult result;
    UL_GUARD_RETRY(result, device->vk.next.MapMemory(handle, memory, offset, size, flags, data));
    ul_guard_check(device, result, "vkMapMemory");
    return as_shortage(device, result, "vkMapMemory");
}

const ul_vk_hook ul_guard_memory_hooks[] = {
    UL_VK_HOOK(CreateBuffer, create_buffer),
    UL_VK_HOOK(BindBufferMemory, bind_buffer),
    UL_VK_HOOK(DestroyBuffer, destroy_buffer),
    UL_VK_HOOK(CreateImage, retry_CreateImage),
    UL_VK_HOOK(BindImageMemory, retry_BindImageMemory),
    UL_VK_HOOK(CreateSampler, retry_CreateSampler),
    UL_VK_HOOK(CreateQueryPool, retry_CreateQueryPool),
    UL_VK_HOOK(AllocateMemory, allocate),
    UL_VK_HOOK(FreeMemory, free_memory),
    UL_VK_HOOK(MapMemory, map),
    {0},
};
