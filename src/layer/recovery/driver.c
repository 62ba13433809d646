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

/* Returns whether to take another step. */
static bool sit_out(ul_device *device, ul_wait wait)
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (wait == UL_WAIT_NOTHING || (wait == UL_WAIT_REBUILDER && device->pumped))
        return false;
    if (wait == UL_WAIT_GPU)
        ul_readback_await(&recovery->replay.proof);
    else if (wait == UL_WAIT_THREADS)
        ul_device_sleep(device, ul_now() + UL_SECOND);
    else if (wait == UL_WAIT_TIME)
        ul_device_sleep(device, recovery->search.next_attempt);
    else
        ul_device_sleep(device, wait == UL_WAIT_REBUILDER ? recovery->rebuild_deadline
                                                          : ul_now() + UL_MILLISECOND);
    return true;
}

static bool has_passed(ul_device *device, ul_wait wait)
{
    if (wait != UL_WAIT_GPU)
        return false;
    ul_timeline_poll(device);
    return ul_device_is_troubled(device) ||
           ul_readback_has_arrived(&ul_recovery_of(device)->replay.proof);
}

static void drive(ul_device *device, bool (*go_on)(ul_device *, ul_wait))
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (recovery->driven || is_settled(device))
        return;
    recovery->driven = true;
    recovery->driver = pthread_self();
    while (go_on(device, ul_recovery_step(device)))
        continue;
    recovery->driven = false;
    pthread_cond_broadcast(&device->changed);
}

void ul_recovery_run(ul_device *device)
{
    const ul_recovery *recovery = ul_recovery_of(device);
    while (recovery->driven && !is_driver(recovery) && !is_settled(device) &&
           !awaits_rebuilder(recovery))
        ul_device_sleep(device, ul_now() + UL_SECOND);
    drive(device, UL_MAY_BLOCK ? sit_out : has_passed);
}

void ul_recovery_pump(ul_device *device)
{
    drive(device, has_passed);
}
