#include "layer/device/lock.h"

#include "common/clock.h"
#include "layer/device/device.h"
#include "layer/support/numbers.h"

static _Thread_local char this_thread;

bool ul_device_is_locked(const ul_device *device)
{
    return atomic_load_explicit(&device->lock_owner, memory_order_relaxed) == &this_thread;
}

static void note_taken(ul_device *device)
{
    atomic_store_explicit(&device->lock_owner, &this_thread, memory_order_relaxed);
}

static void prepare_release(ul_device *device)
{
    assert(ul_device_is_locked(device));
    union {
        unlost_counters counters;
        uint64_t values[UL_COUNT(device->published)];
    } now = {device->counters};
    device->hooks->measure(device, &now.counters);
    for (size_t i = 0; i < UL_COUNT(now.values); i++)
        atomic_store_explicit(&device->published[i], now.values[i], memory_order_relaxed);
    atomic_store_explicit(&device->lock_owner, NULL, memory_order_relaxed);
}

/* The mutex takes only the wall clock's times, but a jump of that costs no more than one attempt.
 */
static bool wait_for_lock(ul_device *device, uint64_t deadline)
{
    if (deadline == UL_NEVER)
        return pthread_mutex_lock(&device->lock) == 0;
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    uint64_t now = ul_now();
    wall = ul_timespec((uint64_t)wall.tv_sec * UL_SECOND + (uint64_t)wall.tv_nsec +
                       (deadline > now ? deadline - now : 0));
    return pthread_mutex_timedlock(&device->lock, &wall) == 0;
}

bool ul_device_take_lock(ul_device *device, uint64_t deadline)
{
    assert(!ul_device_is_locked(device));
    if (pthread_mutex_trylock(&device->lock) != 0) {
        device->lock_wanted++;
        bool taken = wait_for_lock(device, deadline);
        device->lock_wanted--;
        if (!taken)
            return false;
    }
    note_taken(device);
    return true;
}

void ul_device_release_lock(ul_device *device)
{
    prepare_release(device);
    pthread_mutex_unlock(&device->lock);
}

void ul_device_lock(ul_device *device)
{
    ul_events_defer();
    ul_device_take_lock(device, UL_NEVER);
}

void ul_device_unlock(ul_device *device)
{
    ul_device_release_lock(device);
    ul_events_resume();
}

void ul_device_step_out(ul_device *device)
{
    device->outside++;
    ul_device_release_lock(device);
}

void ul_device_step_in(ul_device *device)
{
    ul_device_take_lock(device, UL_NEVER);
    if (--device->outside == 0)
        pthread_cond_broadcast(&device->changed);
}

static bool wait_once(ul_device *device, ul_until until, uint64_t nanoseconds)
{
    WGPUDevice twin = device->base.twin;
    ul_timeline_count_work(device, false);
    if (!until.keep_lock)
        ul_device_step_out(device);
    bool reached = ul_backend_wait(twin, &device->gpu.progress, until.index, nanoseconds);
    if (!until.keep_lock)
        ul_device_step_in(device);
    ul_timeline_count_work(device, true);
    if (reached)
        ul_timeline_note_progress(device, until.index);
    return reached;
}

/* In slices where it can be. A wait may keep other threads out of the backend's queue, and among
 * them the one that watches for a hang. */
static void wait_on_gpu(ul_device *device, ul_until until)
{
    const uint64_t slice = 2 * UL_MILLISECOND;
    if (ul_quirk.cannot_time_waits) {
        wait_once(device, until, UINT64_MAX);
        return;
    }
    uint64_t deadline = until.deadline ? until.deadline : UL_NEVER;
    for (uint64_t now; (now = ul_now()) < deadline && !ul_device_is_troubled(device);)
        if (wait_once(device, until, ul_min(deadline - now, slice)))
            return;
}

void ul_wait(ul_device *device, ul_until until)
{
    assert(ul_device_is_locked(device) && (until.on_gpu || until.deadline));
    if (!UL_MAY_BLOCK)
        return;
    if (until.on_gpu) {
        if (!ul_device_is_troubled(device))
            wait_on_gpu(device, until);
        return;
    }
    struct timespec deadline = ul_timespec(until.deadline);
    if (until.keep_lock) {
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
        return;
    }
    device->outside += until.in_a_call;
    prepare_release(device);
    pthread_cond_timedwait(&device->changed, &device->lock, &deadline);
    note_taken(device);
    if (until.in_a_call && --device->outside == 0)
        pthread_cond_broadcast(&device->changed);
}

void ul_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}
