/* Remembers the dispatches in each command buffer, for `killer` and `watchdog`. It does so whatever
 * the faults are, since they may change between recording and submitting. */
#include <stdlib.h>

#include "vulkan/injector/state.h"

typedef struct recording {
    uint32_t *widths; /* Workgroups along x; 0 for an indirect dispatch. */
    size_t count, capacity;
} recording;

static void free_widths(void *value)
{
    free(((recording *)value)->widths);
}

static bool append(recording *list, uint32_t width)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 16;
        uint32_t *widths = reallocarray(list->widths, capacity, sizeof *widths);
        if (!widths)
            return false;
        list->widths = widths;
        list->capacity = capacity;
    }
    list->widths[list->count++] = width;
    return true;
}

static void remember(ul_victim *device, VkCommandBuffer commands, uint32_t width)
{
    pthread_mutex_lock(&device->recording_lock);
    recording *list = ul_handle_map_add(&device->dispatches, (uintptr_t)commands, sizeof *list);
    if (!list || !append(list, width))
        ul_injector_say("out of memory: a dispatch goes uncounted");
    pthread_mutex_unlock(&device->recording_lock);
}

static recording take(ul_victim *device, VkCommandBuffer commands)
{
    pthread_mutex_lock(&device->recording_lock);
    const recording *list = ul_handle_map_find(&device->dispatches, (uintptr_t)commands);
    recording taken = list ? *list : (recording){0};
    ul_handle_map_remove(&device->dispatches, (uintptr_t)commands);
    pthread_mutex_unlock(&device->recording_lock);
    return taken;
}

void ul_injector_weigh(ul_victim *device, VkCommandBuffer commands, ul_load *load)
{
    recording list = take(device, commands);
    if (list.count > 0) {
        uint64_t killer = ul_injector_lock()->faults.killer;
        ul_injector_unlock();
        load->dispatches += list.count;
        for (size_t i = 0; killer && i < list.count; i++)
            load->has_killer |= list.widths[i] == killer;
    }
    free(list.widths);
}

void ul_injector_forget_dispatches(ul_victim *device)
{
    ul_handle_map_clear(&device->dispatches, free_widths);
}

static VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    ul_victim *device = ul_victim_of(commands);
    free(take(device, commands).widths);
    return device->vk.next.BeginCommandBuffer(commands, info);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    ul_victim *device = ul_victim_of(commands);
    remember(device, commands, x);
    device->vk.next.CmdDispatch(commands, x, y, z);
}

static void dispatch_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    ul_victim *device = ul_victim_of(commands);
    remember(device, commands, 0);
    device->vk.next.CmdDispatchIndirect(commands, buffer, offset);
}

const ul_vk_hook ul_injector_dispatch_hooks[] = {
    UL_VK_HOOK(BeginCommandBuffer, begin),
    UL_VK_HOOK(CmdDispatch, dispatch),
    UL_VK_HOOK(CmdDispatchIndirect, dispatch_indirect),
    {0},
};
