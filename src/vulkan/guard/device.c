/* Which devices are guarded, and the life of their watches. */
#include "vulkan/guard/device.h"

static _Thread_local bool armed;
static _Thread_local ul_watch *caught;

static ul_guarded *device_of(ul_watch *watch)
{
    return (ul_guarded *)((char *)watch - offsetof(ul_guarded, watch));
}

void ul_guard_let_go(ul_guarded *device)
{
    if (--device->holders > 0)
        return;
    pthread_mutex_destroy(&device->work.lock);
    pthread_mutex_destroy(&device->queue_lock);
    free(device);
}

static void release(ul_watch *watch)
{
    if (watch)
        ul_guard_let_go(device_of(watch));
}

static ul_watch *disarm(void)
{
    ul_watch *watch = caught;
    caught = NULL;
    armed = false;
    return watch;
}

bool ul_guard_is_armed(void)
{
    return armed;
}

static void arm(void)
{
    release(disarm());
    armed = true;
}

/* Only the first cause is kept. */
static void flag(ul_watch *watch, const char *cause)
{
    const char *alive = NULL;
    atomic_compare_exchange_strong(&watch->lost_in, &alive, cause);
}

bool ul_guard_check(ul_guarded *device, VkResult result, const char *call)
{
    if (result < 0 && !ul_guard_is_lost(device))
        flag(&device->watch, ul_guard_describe(call, result));
    return ul_guard_is_lost(device);
}

bool ul_guard_enter_queue(ul_guarded *device)
{
    /* In slices, since the thread that has it may be stuck in the driver. */
    while (!ul_guard_is_lost(device)) {
        if (pthread_mutex_trylock(&device->queue_lock) == 0)
            return true;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until = ul_timespec(((uint64_t)until.tv_sec * UL_SECOND) + (uint64_t)until.tv_nsec +
                            UL_GUARD_SLICE);
        if (pthread_mutex_timedlock(&device->queue_lock, &until) == 0)
            return true;
    }
    return false;
}

/* A wait, since Mesa answers a query of a status from a cached flag. */
void ul_guard_probe(ul_guarded *device, const char *call)
{
    const VkResult result =
        UL_GUARD_TRY(device, WaitForFences, device->vk.handle, 1, &device->probe_fence, VK_TRUE, 0);
    if (result == VK_ERROR_DEVICE_LOST)
        ul_guard_check(device, result, call);
}

static void probe_one(ul_vk_device *device)
{
    ul_guard_probe((ul_guarded *)device, "vkWaitForFences");
}

static void probe(void)
{
    ul_vk_each_device(probe_one);
}

static ul_guard_progress progress(ul_watch *watch)
{
    ul_guarded *device = device_of(watch);
    ul_guard_progress known = {0};
    if (ul_guard_is_lost(device))
        ul_cleanup_begin(device); /* Its thread keeps asking. */
    else
        ul_guard_check(device, ul_work_ask(device, false), "vkWaitSemaphores");
    ul_work_report(&device->work, &known);
    ul_cleanup_report(device, &known);
    return known;
}

static void give_up(ul_watch *watch, const char *why)
{
    device_of(watch)->given_up = true;
    flag(watch, why);
    ul_cleanup_begin(device_of(watch));
}

static void when_done(ul_watch *watch, void (*then)(void *data), void *data)
{
    ul_cleanup_when_done(device_of(watch), then, data);
}

static void catch_refusal(const char **why)
{
    ul_guard_refusal = why;
}

static bool wants_instance(const VkInstanceCreateInfo *info)
{
    const char *engine = info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL;
    return engine && (strcmp(engine, "wgpu-hal") == 0 || strcmp(engine, "Dawn") == 0);
}

static bool wants_device(const ul_vk_instance *instance)
{
    (void)instance;
    return armed;
}

static VkResult open_device(ul_vk_device *record)
{
    ul_guarded *device = (ul_guarded *)record;
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult result;
    UL_GUARD_RETRY(result,
                   record->next.CreateFence(record->handle, &fence, NULL, &device->probe_fence));
    if (result != VK_SUCCESS)
        return result;
    ul_guard_load_commands(&device->commands, record);
    device->dummy_commands = *(void **)record->handle;
    pthread_mutex_init(&device->queue_lock, NULL);
    pthread_mutex_init(&device->work.lock, NULL);
    device->holders = 2;
    caught = &device->watch;
    armed = false;
    return VK_SUCCESS;
}

static const ul_vk_hook *const instance_hooks[] = {
    ul_guard_instance_hooks,
    ul_guard_label_hooks,
    NULL,
};

static const ul_vk_hook *const device_hooks[] = {
    ul_guard_submit_hooks, ul_guard_wait_hooks,    ul_guard_swapchain_hooks, ul_guard_memory_hooks,
    ul_guard_object_hooks, ul_guard_command_hooks, ul_guard_label_hooks,     NULL,
};

const ul_vk_layer ul_vk_this_layer = {
    .wants_instance = wants_instance,
    .close_instance = ul_cleanup_close_instance,
    .instance_hooks = instance_hooks,
    .wants_device = wants_device,
    .create_device = ul_guard_create_device,
    .device_size = sizeof(ul_guarded),
    .open_device = open_device,
    .close_device = ul_cleanup_close_device,
    .device_hooks = device_hooks,
};

/* NOLINTNEXTLINE(misc-use-internal-linkage): found by dlsym. */
UL_VK_EXPORT const ul_guard_api unlost_guard = {
    .arm = arm,
    .disarm = disarm,
    .release = release,
    .probe = probe,
    .progress = progress,
    .give_up = give_up,
    .when_done = when_done,
    .await_old_devices = ul_cleanup_await_all,
    .catch_refusal = catch_refusal,
};
