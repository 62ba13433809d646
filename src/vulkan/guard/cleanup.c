#include "vulkan/guard/device.h"

#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

/* How long a caller waits for a driver that has no reason to be slow. */
#define MOMENT UL_SECOND
/* How long it waits for the work of a device that was given up, and longer if it has a window:
 * that one had best be free for the next swapchain. */
#define GRACE (20 * UL_MILLISECOND)
#define WINDOW_GRACE (250 * UL_MILLISECOND)
#define EXIT_GRACE (2 * UL_SECOND)

typedef struct task {
    ul_chore run;
    uint64_t handle;
} task;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static ul_guarded *first_working;
static unsigned threads;
/* While it is not 0, the program is known to have a connection to the window system. */
static unsigned window_users;
/* The threads that are destroying something, and when the last of them began. */
static unsigned destroying;
static uint64_t destroying_since;
static pid_t process;

__attribute__((constructor)) static void prepare(void)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

/* False, at once, if the deadline has passed. */
static bool wait_until(uint64_t deadline)
{
    const struct timespec until = ul_timespec(deadline);
    if (ul_now() >= deadline)
        return false;
    pthread_cond_timedwait(&changed, &lock, &until);
    return true;
}

/* The lock is held. */
static bool is_any_draining(void)
{
    for (const ul_guarded *device = first_working; device; device = device->cleanup.next_working)
        if (!device->cleanup.drained && !device->cleanup.abandoned)
            return true;
    return false;
}

/* The driver's own exit handlers come next, and must not pull it from under a thread of ours, or
 * one of its own that still works for a destroyed device. */
static void stop_at_exit(void)
{
    if (getpid() != process)
        return;
    pthread_mutex_lock(&lock);
    for (const uint64_t deadline = ul_now() + EXIT_GRACE;
         is_any_draining() && wait_until(deadline);)
        continue;
    for (ul_guarded *device = first_working; device; device = device->cleanup.next_working)
        device->cleanup.abandoned = true;
    while (destroying > 0 && wait_until(destroying_since + MOMENT))
        continue;
    pthread_mutex_unlock(&lock);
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

/* Nothing that the driver was given depends on work that we dropped. */
static void drain(ul_guarded *device, uint64_t unused)
{
    (void)unused;
    ul_cleanup *cleanup = &device->cleanup;
    VkResult result = VK_TIMEOUT;
    while (result == VK_TIMEOUT) {
        result = ul_work_ask(device, true);
        pthread_mutex_lock(&lock);
        const bool going = !cleanup->abandoned;
        cleanup->busy = result == VK_TIMEOUT;
        pthread_mutex_unlock(&lock);
        if (!going)
            return;
    }
    pthread_mutex_lock(&device->queue_lock);
    const VkResult idle = device->vk.next.DeviceWaitIdle(device->vk.handle);
    pthread_mutex_unlock(&device->queue_lock);
    if (idle != VK_SUCCESS)
        drain_without_waits(&device->vk);
    ul_work_note_drained(&device->work);

    pthread_mutex_lock(&lock);
    cleanup->drained = true;
    cleanup->completed = result == VK_SUCCESS && idle == VK_SUCCESS;
    pthread_mutex_unlock(&lock);
}

static void destroy_swapchain(ul_guarded *device, uint64_t swapchain)
{
    device->vk.next.DestroySwapchainKHR(device->vk.handle, (VkSwapchainKHR)swapchain, NULL);
}

static void destroy_surface(ul_guarded *device, uint64_t surface)
{
    const ul_vk_instance *instance = device->vk.instance;
    instance->next.DestroySurfaceKHR(instance->handle, (VkSurfaceKHR)surface, NULL);
}

static void destroy_device(ul_guarded *device, uint64_t unused)
{
    (void)unused;
    ul_work_clear(&device->work);
    device->vk.next.DestroyFence(device->vk.handle, device->probe_fence, NULL);
    device->vk.next.DestroyDevice(device->vk.handle, NULL);
    pthread_mutex_lock(&lock);
    device->cleanup.gone = true;
    pthread_mutex_unlock(&lock);
}

static void step_out(bool destroys)
{
    destroying += destroys;
    destroying_since = destroys ? ul_now() : destroying_since;
    pthread_mutex_unlock(&lock);
}

static void step_in(bool destroyed)
{
    pthread_mutex_lock(&lock);
    destroying -= destroyed;
    pthread_cond_broadcast(&changed);
}

static void do_chores(ul_guarded *device)
{
    ul_cleanup *cleanup = &device->cleanup;
    while (!cleanup->abandoned && cleanup->next_chore < cleanup->chores.count) {
        const task next = UL_ARRAY_AT(task, &cleanup->chores, cleanup->next_chore);
        /* The program may have closed its display since it let go of this swapchain. */
        if (next.run == destroy_swapchain && window_users == 0) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        cleanup->next_chore++;
        step_out(next.run != drain);
        next.run(device, next.handle);
        step_in(next.run != drain);
    }
    if (cleanup->abandoned)
        return; /* It stays listed, and whatever is destroyed later is left undone too. */

    ul_guarded **link = &first_working;
    while (*link != device)
        link = &(*link)->cleanup.next_working;
    *link = cleanup->next_working;
    ul_array_free(&cleanup->chores);
    cleanup->next_chore = 0;
    cleanup->working = cleanup->holds_swapchain = false;
    pthread_cond_broadcast(&changed);

    void (*then)(void *) = cleanup->then;
    cleanup->then = NULL;
    step_out(true);
    if (then)
        then(cleanup->data);
    ul_guard_let_go(device);
    step_in(true);
}

static void *run_thread(void *device)
{
    pthread_mutex_lock(&lock);
    do_chores(device);
    threads--;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static bool start_thread(ul_guarded *device)
{
    if (process != getpid() && atexit(stop_at_exit) == 0)
        process = getpid();
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&thread, NULL, run_thread, device) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    threads += started;
    return started;
}

/* The lock is held. With no memory to queue a chore, its object leaks. With no thread to be had,
 * the caller does the chores. */
static void add_chore(ul_guarded *device, ul_chore run, uint64_t handle)
{
    ul_cleanup *cleanup = &device->cleanup;
    task *added = ul_array_push(&cleanup->chores, sizeof *added);
    if (added)
        *added = (task){run, handle};
    else if (run == drain)
        cleanup->abandoned = true;
    if (cleanup->working)
        return;
    cleanup->working = true;
    cleanup->next_working = first_working;
    first_working = device;
    device->holders++;
    if (!start_thread(device))
        do_chores(device);
}

void ul_cleanup_begin(ul_guarded *device)
{
    ul_cleanup *cleanup = &device->cleanup;
    pthread_mutex_lock(&lock);
    if (!cleanup->began && !cleanup->closed) {
        cleanup->began = ul_now();
        cleanup->busy = true;
        add_chore(device, drain, 0);
    }
    pthread_cond_broadcast(&changed); /* It may have been given up just now. */
    pthread_mutex_unlock(&lock);
}

/* The lock is held. */
static void await_drain(ul_guarded *device, uint64_t grace)
{
    const ul_cleanup *cleanup = &device->cleanup;
    while (cleanup->working && !cleanup->closed &&
           wait_until(cleanup->began + (device->given_up && cleanup->busy ? grace : MOMENT)))
        continue;
}

void ul_cleanup_settle(ul_guarded *device)
{
    ul_cleanup *cleanup = &device->cleanup;
    if (cleanup->settled)
        return;
    /* So that an idle device is not taken for a busy one just because our thread starts late. */
    const bool idle = device->given_up && ul_work_ask(device, false) != VK_TIMEOUT;
    ul_cleanup_begin(device);
    pthread_mutex_lock(&lock);
    await_drain(device, idle ? MOMENT : GRACE);
    pthread_mutex_unlock(&lock);
    cleanup->settled = true;
}

void ul_cleanup_destroy(ul_guarded *device, ul_chore chore, uint64_t handle)
{
    bool deferred = false;
    if (ul_guard_is_lost(device)) {
        pthread_mutex_lock(&lock);
        deferred = device->cleanup.working;
        if (deferred)
            add_chore(device, chore, handle);
        pthread_mutex_unlock(&lock);
    }
    if (!deferred)
        chore(device, handle);
}

void ul_cleanup_note_swapchain(void)
{
    pthread_mutex_lock(&lock);
    window_users++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* The lock is held. After the last user, no thread of ours may still be in the window system. */
static void end_window_use(void)
{
    window_users--;
    for (const uint64_t deadline = destroying_since + MOMENT;
         window_users == 0 && destroying > 0 && wait_until(deadline);)
        continue;
}

void ul_cleanup_destroy_swapchain(ul_guarded *device, VkSwapchainKHR swapchain)
{
    if (ul_guard_is_lost(device))
        ul_cleanup_settle(device);
    pthread_mutex_lock(&lock);
    await_drain(device, WINDOW_GRACE);
    const bool deferred = device->cleanup.working;
    device->cleanup.holds_swapchain |= deferred;
    if (deferred)
        add_chore(device, destroy_swapchain, (uint64_t)swapchain);
    end_window_use();
    pthread_mutex_unlock(&lock);
    if (!deferred)
        destroy_swapchain(device, (uint64_t)swapchain);
}

void ul_cleanup_destroy_surface(const ul_vk_instance *instance, VkSurfaceKHR surface)
{
    pthread_mutex_lock(&lock);
    ul_guarded *user = first_working;
    while (user && !(user->vk.instance == instance && user->cleanup.holds_swapchain &&
                     !user->cleanup.abandoned))
        user = user->cleanup.next_working;
    if (user)
        add_chore(user, destroy_surface, (uint64_t)surface);
    pthread_mutex_unlock(&lock);
    if (!user)
        instance->next.DestroySurfaceKHR(instance->handle, surface, NULL);
}

void ul_cleanup_close_device(ul_vk_device *record, ul_vk_allocator allocator)
{
    (void)allocator;
    ul_guarded *device = (ul_guarded *)record;
    ul_cleanup *cleanup = &device->cleanup;
    if (ul_guard_is_lost(device))
        ul_cleanup_settle(device);

    /* The loader holds its one lock around this call, so getting stuck here would stop all. */
    pthread_mutex_lock(&lock);
    cleanup->closed = true;
    const bool is_next = cleanup->drained && !cleanup->holds_swapchain;
    const bool is_chore = cleanup->began != 0;
    if (is_chore)
        add_chore(device, destroy_device, 0);
    for (const uint64_t deadline = ul_now() + MOMENT;
         is_next && cleanup->working && wait_until(deadline);)
        continue;
    pthread_mutex_unlock(&lock);
    if (!is_chore)
        destroy_device(device, 0);
    ul_guard_let_go(device);
}

/* The loader is about to unload the driver, in which our thread may be stuck. */
static void keep_driver_loaded(const ul_vk_device *device)
{
    const union {
        PFN_vkGetImageMemoryRequirements function;
        void *address;
    } inside = {device->next.GetImageMemoryRequirements};
    Dl_info driver;
    if (dladdr(inside.address, &driver))
        (void)dlopen(driver.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

/* The last resort, for a caller that did not use `when_done`: the loader cannot put this off. */
void ul_cleanup_close_instance(ul_vk_instance *instance)
{
    const uint64_t deadline = ul_now() + MOMENT;
    pthread_mutex_lock(&lock);
    for (ul_guarded *device = first_working; device;) {
        if (device->vk.instance != instance || device->cleanup.abandoned) {
            device = device->cleanup.next_working;
        } else if (wait_until(deadline)) {
            device = first_working;
        } else {
            device->cleanup.abandoned = true;
            keep_driver_loaded(&device->vk);
            pthread_cond_broadcast(&changed);
        }
    }
    pthread_mutex_unlock(&lock);
}

void ul_cleanup_report(ul_guarded *device, ul_guard_progress *progress)
{
    pthread_mutex_lock(&lock);
    if (device->cleanup.began)
        progress->busy = !device->cleanup.drained;
    progress->completed = device->cleanup.completed;
    progress->gone = device->cleanup.gone;
    pthread_mutex_unlock(&lock);
}

void ul_cleanup_when_done(ul_guarded *device, void (*then)(void *data), void *data)
{
    pthread_mutex_lock(&lock);
    const bool later = device->cleanup.working;
    if (later) {
        device->cleanup.then = then;
        device->cleanup.data = data;
    }
    pthread_mutex_unlock(&lock);
    if (!later)
        then(data);
}

bool ul_cleanup_await_all(uint64_t milliseconds)
{
    const uint64_t day_ms = UINT64_C(24) * 60 * 60 * 1000;
    const uint64_t deadline =
        ul_now() + ((milliseconds < day_ms ? milliseconds : day_ms) * UL_MILLISECOND);
    pthread_mutex_lock(&lock);
    window_users++;
    pthread_cond_broadcast(&changed);
    while (threads > 0 && wait_until(deadline))
        continue;
    const bool none = threads == 0;
    window_users--;
    pthread_mutex_unlock(&lock);
    return none;
}
