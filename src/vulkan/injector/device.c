/* Which instances and devices the injector takes, and which devices it refuses. */
#include <string.h>

#include "vulkan/injector/state.h"

/* Other Vulkan programs inherit the environment too, and are left alone. */
static bool wants_instance(const VkInstanceCreateInfo *info)
{
    const char *engine = info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL;
    if (!engine || (strcmp(engine, "wgpu-hal") != 0 && strcmp(engine, "Dawn") != 0))
        return false;
    ul_injector_lock()->counters.instance_requests++;
    ul_injector_unlock();
    return true;
}

static void count_instances(int change)
{
    ul_injector_lock()->counters.live_instances += (uint64_t)change;
    ul_injector_unlock();
}

static bool wants_device(const ul_vk_instance *instance)
{
    return instance->hooked;
}

static VkResult admit_device(void)
{
    ul_injector *state = ul_injector_lock();
    bool refused = (state->faults.exclusive && state->lost_objects > 0) ||
                   ul_injector_spend(&state->refusals_left);
    state->counters.device_requests++;
    state->counters.refused_devices += refused;
    ul_injector_unlock();
    return refused ? VK_ERROR_INITIALIZATION_FAILED : VK_SUCCESS;
}

static VkResult open_device(ul_vk_device *record)
{
    ul_victim *device = (ul_victim *)record;
    pthread_mutex_init(&device->queue_lock, NULL);
    pthread_mutex_init(&device->recording_lock, NULL);
    ul_injector_lock()->counters.live_devices++;
    ul_injector_greet(device);
    ul_injector_unlock();
    return VK_SUCCESS;
}

/* Memory and swapchains that the program leaked stay counted. */
static void close_device(ul_vk_device *record)
{
    ul_victim *device = (ul_victim *)record;
    ul_injector *state = ul_injector_lock();
    state->counters.live_devices--;
    if (device->lost)
        state->lost_objects = state->lost_objects - 1 + device->swapchains;
    ul_handle_map_clear(&device->allocations, NULL);
    ul_injector_unlock();
    ul_injector_forget_dispatches(device);
    pthread_mutex_destroy(&device->recording_lock);
    pthread_mutex_destroy(&device->queue_lock);
}

static const ul_vk_hook *const device_hooks[] = {
    ul_injector_call_hooks,
    ul_injector_dispatch_hooks,
    ul_injector_memory_hooks,
    NULL,
};

const ul_vk_layer ul_vk_this_layer = {
    .wants_instance = wants_instance,
    .count_instances = count_instances,
    .instance_hooks = ul_injector_adapter_hooks,
    .wants_device = wants_device,
    .admit_device = admit_device,
    .device_size = sizeof(ul_victim),
    .open_device = open_device,
    .close_device = close_device,
    .device_hooks = device_hooks,
};
