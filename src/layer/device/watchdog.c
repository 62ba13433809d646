#include "layer/device/watchdog.h"

#include "common/clock.h"
#include "layer/device/device.h"

const char UL_HANG[] = "the GPU finished nothing within the hang timeout";

void ul_watchdog_set(ul_device *device, bool on)
{
    on = on && !device->watchdog.met_long_job && ul_device_is_protected(device);
    device->watchdog.limit_ms = on ? device->settings.hang_ms : 0;
}

bool ul_watchdog_is_suspicious(const ul_device *device)
{
    uint64_t limit = device->watchdog.limit_ms * UL_MILLISECOND;
    uint64_t since = device->timeline.busy_since;
    return limit && since && ul_now() - since >= limit / 16;
}

void ul_watchdog_look(ul_device *device)
{
    ul_watchdog *watchdog = &device->watchdog;
    if (!ul_watchdog_is_suspicious(device) || watchdog->loss_is_fatal)
        return;
    pthread_mutex_lock(&device->getter_lock);
    ul_watch *watch = device->gpu.watch;
    uint64_t limit_ms = watchdog->limit_ms;
    if (watch && !watch->lost_in && limit_ms) {
        ul_guard_progress progress = ul_guard_ask_progress(watch);
        bool last_was_busy =
            watchdog->timed_out && ul_guard_ask_progress(watchdog->timed_out).completed;
        if (progress.busy && progress.stalled_ms >= limit_ms && !last_was_busy)
            ul_guard_give_up(watch, UL_HANG);
    }
    pthread_mutex_unlock(&device->getter_lock);
}

void ul_watchdog_abandon_work(ul_device *device)
{
    pthread_mutex_lock(&device->getter_lock);
    if (device->gpu.watch && device->timeline.busy_since)
        ul_guard_give_up(device->gpu.watch, UL_DESTROYED);
    pthread_mutex_unlock(&device->getter_lock);
}

bool ul_old_device_lingers(const ul_device *device)
{
    return device->watchdog.timed_out && !ul_guard_ask_progress(device->watchdog.timed_out).gone;
}
