/* Which devices are guarded, and the life of their watches. */
#include "vulkan/guard/device.h"

#include <stdlib.h>

/* Held by the device and by the caller of `disarm`. */
typedef struct shared_watch {
    ul_watch watch;
    atomic_int holders;
} shared_watch;

static _Thread_local bool armed;
static _Thread_local ul_watch *caught;

static void release(ul_watch *watch)
{
    shared_watch *shared = (shared_watch *)watch;
    if (shared && --shared->holders == 0)
        free(shared);
}

static ul_watch *disarm(void)
{
    ul_watch *watch = caught;
    caught = NULL;
    armed = false;
    return watch;
}

static void arm(void)
{
    release(disarm());
    armed = true;
}

void ul_guard_flag(ul_guarded *device, const char *call)
{
    const char *alive = NULL;
    atomic_compare_exchange_strong(&device->watch->lost_in, &alive, call);
}

void ul_guard_probe(ul_guarded *device, const char *call)
{
    if (UL_GUARD_TRY(device, GetFenceStatus, device->vk.handle, device->probe_fence) ==
        VK_ERROR_DEVICE_LOST)
        ul_guard_flag(device, call);
}

static void probe_one(ul_vk_device *device)
{
    ul_guard_probe((ul_guarded *)device, "vkGetFenceStatus");
}

static void probe(void)
{
    ul_vk_each_device(probe_one);
}

/* A driver may admit a loss while a thread of its own still works through earlier submissions,
 * whose semaphores the backend is about to free. Every wait fails at once by then, but Mesa's
 * software driver also finishes its queue before it answers for a query pool, even about no
 * queries. */
static void drain_without_waits(const ul_vk_device *device)
{
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_OCCLUSION,
        .queryCount = 1,
    };
    VkQueryPool pool;
    uint32_t nothing;
    if (device->next.CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
        return;
    device->next.GetQueryPoolResults(device->handle, pool, 0, 0, sizeof nothing, &nothing, 0, 0);
    device->next.DestroyQueryPool(device->handle, pool, NULL);
}

void ul_guard_drain(ul_guarded *device)
{
    if (device->drained)
        return;
    pthread_mutex_lock(&device->queue_lock);
    /* This ends: nothing that the driver was given depends on work that we dropped, and Vulkan
     * bounds waits on a lost device. */
    if (!device->drained && device->vk.next.DeviceWaitIdle(device->vk.handle) != VK_SUCCESS)
        drain_without_waits(&device->vk);
    device->drained = true;
    pthread_mutex_unlock(&device->queue_lock);
}

static bool wants_device(const ul_vk_instance *instance)
{
    (void)instance;
    return armed;
}

static bool wants_instance(const VkInstanceCreateInfo *info)
{
    (void)info;
    return false;
}

static VkResult create_device(PFN_vkCreateDevice create, VkPhysicalDevice gpu,
                              const VkDeviceCreateInfo *info, ul_vk_allocator allocator,
                              VkDevice *device)
{
    return create(gpu, info, allocator, device);
}

static VkResult open_device(ul_vk_device *record)
{
    ul_guarded *device = (ul_guarded *)record;
    shared_watch *shared = calloc(1, sizeof *shared);
    if (!shared)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult result = record->next.CreateFence(record->handle, &fence, NULL, &device->probe_fence);
    if (result != VK_SUCCESS) {
        free(shared);
        return result;
    }
    pthread_mutex_init(&device->queue_lock, NULL);
    pthread_mutex_init(&device->timeline_lock, NULL);
    shared->holders = 2;
    device->watch = caught = &shared->watch;
    armed = false;
    return VK_SUCCESS;
}

static void close_device(ul_vk_device *record, ul_vk_allocator allocator)
{
    ul_guarded *device = (ul_guarded *)record;
    if (ul_guard_is_lost(device))
        ul_guard_drain(device);
    record->next.DestroyFence(record->handle, device->probe_fence, NULL);
    ul_handle_map_clear(&device->timelines, NULL);
    pthread_mutex_destroy(&device->timeline_lock);
    pthread_mutex_destroy(&device->queue_lock);
    release(device->watch);
    record->next.DestroyDevice(record->handle, allocator);
    free(device);
}

static const ul_vk_hook *const device_hooks[] = {
    ul_guard_submit_hooks,
    ul_guard_wait_hooks,
    ul_guard_swapchain_hooks,
    ul_guard_memory_hooks,
    NULL,
};

const ul_vk_layer ul_vk_this_layer = {
    .wants_instance = wants_instance,
    .create_device = create_device,
    .wants_device = wants_device,
    .device_size = sizeof(ul_guarded),
    .open_device = open_device,
    .close_device = close_device,
    .device_hooks = device_hooks,
};

/* NOLINTNEXTLINE(misc-use-internal-linkage): found by dlsym. */
UL_VK_EXPORT const ul_guard_api unlost_guard = {
    .arm = arm,
    .disarm = disarm,
    .release = release,
    .probe = probe,
};
