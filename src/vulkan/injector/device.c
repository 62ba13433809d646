/* Which instances and devices the injector takes, and which devices it refuses. */
#include <stdlib.h>
#include <string.h>

#include "vulkan/injector/state.h"

static _Thread_local bool is_dawn; /* The instance that is being made. */

/* Dawn asks an instance about its adapters only once. So that it sees a fault that changes them,
 * its instances from before the loss give no device, as if their driver had gone. */
static bool is_stale(const ul_injector *state, const ul_vk_instance *instance)
{
    const ul_faults *faults = &state->faults;
    const bool changes = faults->absent || faults->max_texture || faults->max_storage ||
                         faults->max_workgroup || strcmp(faults->pose, faults->pose_after) != 0;
    return changes && state->counters.losses && instance->note &&
           instance->note != 1 + state->last_loss_ms;
}

/* Other Vulkan programs inherit the environment too, and are left alone. */
static bool wants_instance(const VkInstanceCreateInfo *info)
{
    const char *engine = info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL;
    if (!engine || (strcmp(engine, "wgpu-hal") != 0 && strcmp(engine, "Dawn") != 0))
        return false;
    is_dawn = strcmp(engine, "Dawn") == 0;
    ul_injector_lock()->counters.instance_requests++;
    ul_injector_unlock();
    return true;
}

static void open_instance(ul_vk_instance *instance)
{
    ul_injector *state = ul_injector_lock();
    state->counters.live_instances++;
    instance->note = is_dawn ? 1 + state->last_loss_ms : 0;
    ul_injector_unlock();
}

static void close_instance(ul_vk_instance *instance)
{
    (void)instance;
    ul_injector_lock()->counters.live_instances--;
    ul_injector_unlock();
}

static bool wants_device(const ul_vk_instance *instance)
{
    return instance->hooked;
}

static VkResult create_device(PFN_vkCreateDevice create, VkPhysicalDevice gpu,
                              const VkDeviceCreateInfo *info, ul_vk_allocator allocator,
                              VkDevice *device)
{
    ul_injector *state = ul_injector_lock();
    if (is_stale(state, ul_vk_instance_of(gpu))) {
        ul_injector_unlock();
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    const bool stuck = ul_injector_spend(&state->stuck_left);
    const bool refused = stuck || (state->faults.exclusive && state->lost_objects > 0) ||
                         (state->faults.one_device && state->counters.live_devices > 0) ||
                         ul_injector_spend(&state->refusals_left);
    state->counters.device_requests++;
    state->counters.refused_devices += refused;
    if (stuck) {
        ul_injector_misbehave("stuck_create", state->counters.device_requests);
        ul_injector_await_configure();
    }
    ul_injector_unlock();
    const VkResult error =
        refused ? VK_ERROR_INITIALIZATION_FAILED : ul_injector_error("vkCreateDevice");
    return error ? error : create(gpu, info, allocator, device);
}

static const ul_vk_hook *const device_hooks[] = {
    ul_injector_error_hooks, /* First, since they lead to the others. */
    ul_injector_call_hooks,  ul_injector_dispatch_hooks, ul_injector_memory_hooks,
    ul_injector_junk_hooks,  ul_injector_pipeline_hooks, NULL,
};

static VkResult open_device(ul_vk_device *record)
{
    ul_victim *device = (ul_victim *)record;
    ul_injector_link_errors(device, device_hooks + 1);
    pthread_mutex_init(&device->queue_lock, NULL);
    pthread_mutex_init(&device->recording_lock, NULL);
    ul_injector_lock()->counters.live_devices++;
    ul_injector_greet(device);
    ul_injector_unlock();
    return VK_SUCCESS;
}

/* Memory and swapchains that the program leaked stay counted. */
static void close_device(ul_vk_device *record, ul_vk_allocator allocator)
{
    ul_victim *device = (ul_victim *)record;
    ul_injector *state = ul_injector_lock();
    const bool stuck = device->lost && state->faults.stuck_destroy;
    if (stuck)
        ul_injector_misbehave("stuck_destroy", state->counters.losses);
    if (stuck || ul_injector_stalls_for_ever(device))
        ul_injector_await_configure();
    state->counters.live_devices--;
    if (device->lost)
        state->lost_objects = state->lost_objects - 1 + device->swapchains;
    ul_injector_unlock();

    record->next.DestroyDevice(record->handle, allocator);
    ul_handle_map_clear(&device->allocations, NULL);
    ul_array_free(&device->ranges);
    ul_array_free(&device->stalls);
    ul_injector_forget_dispatches(device);
    pthread_mutex_destroy(&device->recording_lock);
    pthread_mutex_destroy(&device->queue_lock);
    free(device);
}

static const ul_vk_hook *const instance_hooks[] = {
    ul_injector_instance_error_hooks,
    ul_injector_adapter_hooks,
    NULL,
};

const ul_vk_layer ul_vk_this_layer = {
    .wants_instance = wants_instance,
    .open_instance = open_instance,
    .close_instance = close_instance,
    .instance_hooks = instance_hooks,
    .wants_device = wants_device,
    .create_device = create_device,
    .device_size = sizeof(ul_victim),
    .open_device = open_device,
    .close_device = close_device,
    .device_hooks = device_hooks,
};
