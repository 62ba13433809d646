#include "layer/recovery/driver.h"

#include "common/clock.h"

static bool is_driver(const ul_recovery *recovery)
{
    return recovery->driven && pthread_equal(recovery->driver, pthread_self());
}

static bool awaits_rebuilder(const ul_recovery *recovery)
{
    return recovery->awaited_token && recovery->rebuilder_returned;
}

static bool is_settled(ul_device *device)
{
    return device->state == UL_ENDED ||
           (device->state == UL_RUNNING && !ul_device_is_troubled(device));
}

bool ul_recovery_admits(ul_device *device)
{
    const ul_recovery *recovery = ul_recovery_of(device);
    if (ul_device_is_troubled(device))
        return false;
    return device->state == UL_RUNNING || device->state == UL_REBUILDING || (device->gpu.inert) ||
           (device->state == UL_CATCHING_UP && is_driver(recovery));
}

static void sleep_until(ul_device *device, uint64_t time)
{
    ul_wait(device, (ul_until){.deadline = time});
}

/* Each of these two returns whether to take another step. */
static bool sit_out(ul_device *device, ul_awaited wait)
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (wait == UL_WAIT_NOTHING || (wait == UL_WAIT_REBUILDER && device->pumped))
        return false;
    if (wait == UL_WAIT_GPU)
        ul_wait_for_gpu(device, device->timeline.last_index);
    else if (wait == UL_WAIT_TIME)
        sleep_until(device, recovery->search.next_attempt);
    else if (wait == UL_WAIT_REBUILDER)
        sleep_until(device, recovery->rebuild_deadline);
    else /* Both are signalled, but a backend's answer not under the lock. */
        sleep_until(device, ul_now() + (wait == UL_WAIT_THREADS ? UL_SECOND : UL_MILLISECOND));
    return true;
}

static bool has_passed(ul_device *device, ul_awaited wait)
{
    ul_readback *proof = &ul_recovery_of(device)->replay.proof;
    if (wait != UL_WAIT_GPU)
        return false;
    ul_timeline_poll(device);
    return ul_device_is_troubled(device) ||
           (proof->index ? ul_readback_is_ready(proof) : !device->timeline.busy_since);
}

typedef struct driving {
    bool (*go_on)(ul_device *device, ul_awaited wait);
} driving;

static void take_steps(ul_device *device, void *context)
{
    const driving *how = context;
    while (how->go_on(device, ul_recovery_step(device)))
        continue;
}

static void drive(ul_device *device, driving how)
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (recovery->driven || is_settled(device))
        return;
    recovery->driven = true;
    recovery->driver = pthread_self();
    ul_run_on_device_thread(device, take_steps, &how);
    recovery->driven = false;
    pthread_cond_broadcast(&device->changed);
}

void ul_recovery_run(ul_device *device)
{
    const ul_recovery *recovery = ul_recovery_of(device);
    while (recovery->driven && !is_driver(recovery) && !is_settled(device) &&
           !awaits_rebuilder(recovery))
        sleep_until(device, ul_now() + UL_SECOND);
    drive(device, (driving){UL_MAY_BLOCK ? sit_out : has_passed});
}

void ul_recovery_pump(ul_device *device)
{
    drive(device, (driving){has_passed});
}
