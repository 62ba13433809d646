#include "layer/recovery/recovery.h"
#include "layer/support/clock.h"

static void sleep_until(ul_device *device, uint64_t time)
{
    struct timespec until = ul_timespec(time);
    pthread_cond_timedwait(&device->changed, &device->lock, &until);
}

void ul_recovery_run(ul_device *device)
{
    ul_recovery *recovery = device->recovery;
    while (recovery->driven)
        pthread_cond_wait(&device->changed, &device->lock);
    if (recovery->phase == UL_ENDED || !ul_device_is_troubled(device))
        return;

    recovery->driven = true;
    for (ul_wait wait; (wait = ul_recovery_step(device)) != UL_WAIT_NOTHING;) {
        if (wait == UL_WAIT_GPU)
            ul_readback_await(&recovery->replay.proof);
        else if (wait == UL_WAIT_THREADS)
            pthread_cond_wait(&device->changed, &device->lock);
        else
            sleep_until(device, wait == UL_WAIT_TIME ? recovery->search.next_attempt
                                                     : ul_now() + UL_MILLISECOND);
    }
    recovery->driven = false;
    pthread_cond_broadcast(&device->changed);
}
