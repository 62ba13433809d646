/* Running out of memory is an ordinary error, with one exception: when wgpu finds none for a
 * staging buffer, it gives up the device by itself. A failed allocation does not show that, since
 * wgpu may go on to another heap. A staging buffer that is destroyed unbound does. */
#include "vulkan/guard/device.h"

/* wgpu creates a buffer and binds it, or destroys it, within one call. */
static _Thread_local VkBuffer unbound_staging;

static VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    ul_guarded *device = ul_guarded_of(handle);
    bool staging = info->usage == VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    VkResult result = device->vk.next.CreateBuffer(handle, info, allocator, buffer);
    if (result == VK_ERROR_DEVICE_LOST || (result != VK_SUCCESS && staging))
        ul_guard_flag(device, "vkCreateBuffer");
    unbound_staging = result == VK_SUCCESS && staging ? *buffer : VK_NULL_HANDLE;
    return result;
}

static VkResult bind_buffer(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    VkResult result =
        ul_vk_device_of(handle)->next.BindBufferMemory(handle, buffer, memory, offset);
    if (result == VK_SUCCESS)
        unbound_staging = VK_NULL_HANDLE;
    return result;
}

static void destroy_buffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    ul_guarded *device = ul_guarded_of(handle);
    if (buffer != VK_NULL_HANDLE && buffer == unbound_staging) {
        unbound_staging = VK_NULL_HANDLE;
        ul_guard_flag(device, "vkAllocateMemory");
    }
    device->vk.next.DestroyBuffer(handle, buffer, allocator);
}

/* Vulkan does not list a loss among the errors of these two calls, and wgpu panics on one. */
static VkResult answer(ul_guarded *device, VkResult result, const char *call)
{
    if (result != VK_ERROR_DEVICE_LOST)
        return result;
    ul_guard_flag(device, call);
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult allocate(VkDevice handle, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    ul_guarded *device = ul_guarded_of(handle);
    return answer(device, device->vk.next.AllocateMemory(handle, info, allocator, memory),
                  "vkAllocateMemory");
}

static VkResult map(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **data)
{
    ul_guarded *device = ul_guarded_of(handle);
    return answer(device, device->vk.next.MapMemory(handle, memory, offset, size, flags, data),
                  "vkMapMemory");
}

const ul_vk_hook ul_guard_memory_hooks[] = {
    UL_VK_HOOK(CreateBuffer, create_buffer),
    UL_VK_HOOK(BindBufferMemory, bind_buffer),
    UL_VK_HOOK(DestroyBuffer, destroy_buffer),
    UL_VK_HOOK(AllocateMemory, allocate),
    UL_VK_HOOK(MapMemory, map),
    {0},
};
