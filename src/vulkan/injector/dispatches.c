/* Remembers the dispatches in each command buffer. It does so whatever the faults are, since they
 * may change between recording and submitting. */
#include "vulkan/injector/state.h"

typedef struct recording {
    ul_array widths; /* Workgroups along x; 0 for an indirect dispatch. */
    bool has_killed;
} recording;

static void free_widths(void *value)
{
    ul_array_free(&((recording *)value)->widths);
}

/* False if the dispatch is killed. */
static bool remember(ul_victim *device, VkCommandBuffer commands, uint32_t width)
{
    ul_injector *state = ul_injector_lock();
    const bool killed = ul_cues_include(&state->faults.kill, ++state->counters.dispatches);
    ul_injector_unlock();

    pthread_mutex_lock(&device->recording_lock);
    recording *list = ul_handle_map_add(&device->dispatches, (uintptr_t)commands, sizeof *list);
    uint32_t *slot = list ? ul_array_push(&list->widths, sizeof *slot) : NULL;
    if (slot) {
        *slot = width;
        list->has_killed |= killed;
    } else {
        ul_injector_say("out of memory: a dispatch goes uncounted");
    }
    pthread_mutex_unlock(&device->recording_lock);
    return !killed;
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
    const ul_faults *faults = &ul_injector_lock()->faults;
    UL_ARRAY_EACH (uint32_t, width, &list.widths) {
        load->has_killer |= *width && *width == faults->killer;
        load->has_long_job |= *width && *width == faults->long_job;
    }
    ul_injector_unlock();
    load->has_commands = true;
    load->has_killed |= list.has_killed;
    load->dispatches += list.widths.count;
    free_widths(&list);
}

void ul_injector_forget_dispatches(ul_victim *device)
{
    ul_handle_map_clear(&device->dispatches, free_widths);
}

static VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    ul_victim *device = ul_victim_of(commands);
    recording earlier = take(device, commands);
    free_widths(&earlier);
    return device->vk.next.BeginCommandBuffer(commands, info);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    ul_victim *device = ul_victim_of(commands);
    if (!remember(device, commands, x))
        return;
    const ul_injector *state = ul_injector_lock();
    const bool reordered = x && x == state->faults.reorder && device->vk.is_software;
    const uint32_t first = reordered ? (uint32_t)(state->counters.losses % x) : 0;
    ul_injector_unlock();
    if (first)
        device->vk.next.CmdDispatchBase(commands, first, 0, 0, x - first, y, z);
    device->vk.next.CmdDispatch(commands, first ? first : x, y, z);
}

static void dispatch_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    ul_victim *device = ul_victim_of(commands);
    if (remember(device, commands, 0))
        device->vk.next.CmdDispatchIndirect(commands, buffer, offset);
}

const ul_vk_hook ul_injector_dispatch_hooks[] = {
    UL_VK_HOOK(BeginCommandBuffer, begin),
    UL_VK_HOOK(CmdDispatch, dispatch),
    UL_VK_HOOK(CmdDispatchIndirect, dispatch_indirect),
    {0},
};
