/* Counts device memory, and refuses it on cue. */
#include "vulkan/injector/state.h"

static bool admit(uint64_t size)
{
    ul_injector *state = ul_injector_lock();
    const ul_faults *faults = &state->faults;
    bool refused = ul_cues_include(&faults->oom, ++state->counters.allocations) ||
                   (faults->oom_above && size > faults->oom_above) ||
                   (faults->oom_after && size > faults->oom_after && state->counters.losses > 0);
    state->counters.failed_allocations += refused;
    ul_injector_unlock();
    return !refused;
}

static VkResult allocate(VkDevice handle, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    ul_victim *device = ul_victim_of(handle);
    if (!admit(info->allocationSize))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = device->vk.next.AllocateMemory(handle, info, allocator, memory);
    if (result != VK_SUCCESS)
        return result;

    ul_injector *state = ul_injector_lock();
    uint64_t *size = ul_handle_map_add(&device->allocations, (uint64_t)*memory, sizeof *size);
    if (size) {
        *size = info->allocationSize;
        state->counters.live_allocations++;
        state->counters.live_bytes += *size;
    }
    ul_injector_unlock();
    if (size)
        return VK_SUCCESS;
    device->vk.next.FreeMemory(handle, *memory, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void free_memory(VkDevice handle, VkDeviceMemory memory,
                        const VkAllocationCallbacks *allocator)
{
    ul_victim *device = ul_victim_of(handle);
    ul_injector *state = ul_injector_lock();
    const uint64_t *size = ul_handle_map_find(&device->allocations, (uint64_t)memory);
    if (size) {
        state->counters.live_allocations--;
        state->counters.live_bytes -= *size;
        ul_handle_map_remove(&device->allocations, (uint64_t)memory);
    }
    ul_injector_unlock();
    device->vk.next.FreeMemory(handle, memory, allocator);
}

const ul_vk_hook ul_injector_memory_hooks[] = {
    UL_VK_HOOK(AllocateMemory, allocate),
    UL_VK_HOOK(FreeMemory, free_memory),
    {0},
};
