#include "layer/recovery/on_purpose.h"

#include "common/clock.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/support/numbers.h"

const char UL_NO_FRAMES[] = "it gave no frame for a third of the hang timeout";
const char UL_ORIGIN_IS_BACK[] = "the program's own adapter is back";

#define LONGEST_PAUSE (30 * UL_SECOND)

static void give_up(ul_device *device, const char *cause)
{
    if (device->state != UL_RUNNING || !ul_checkpoint_now(device) || ul_device_is_troubled(device))
        return;
    ul_guard_give_up(device->gpu.watch, cause);
    ul_device_mark_lost(device, cause);
}

void ul_note_acquire(ul_device *device, WGPUSurfaceGetCurrentTextureStatus status)
{
    ul_recovery *recovery = ul_recovery_of(device);
    if (status == WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal ||
        status == WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal) {
        recovery->frameless_since = 0;
        recovery->tried_for_frames = false;
    }
    if (status != WGPUSurfaceGetCurrentTextureStatus_Timeout || recovery->tried_for_frames ||
        !device->settings.hang_ms)
        return;
    ul_timeline_poll(device);
    if (!recovery->frameless_since)
        recovery->frameless_since = ul_now();
    if (ul_now() - recovery->frameless_since >= device->settings.hang_ms * UL_MILLISECOND / 3 &&
        ul_timeline_is_idle(&device->timeline)) {
        recovery->tried_for_frames = true;
        give_up(device, UL_NO_FRAMES);
    }
}

uint64_t ul_look_for_origin(ul_device *device)
{
    ul_recovery *recovery = ul_recovery_of(device);
    ul_way_back *way = &recovery->way_back;
    if (way->probe && !ul_task_is_done(&way->probe->task))
        return ul_now() + 4 * UL_TICK;
    if (way->probe) {
        way->open = way->probe->granted;
        ul_task_drop(&way->probe->task);
        way->probe = NULL;
    }
    if (!ul_quirk.lists_adapters || !device->capabilities.fallback || way->open ||
        way->serial == device->timeline.submitted)
        return UL_NEVER;
    if (ul_now() < way->next_time)
        return way->next_time;
    way->pause =
        ul_min(ul_max(2 * way->pause, 4 * device->settings.retry_delay_ms * UL_MILLISECOND),
               LONGEST_PAUSE);
    if (way->next_time) {
        way->serial = device->timeline.submitted;
        way->probe = ul_start_probe(device, &recovery->origin.identity);
    }
    way->next_time = ul_now() + way->pause;
    return ul_now() + UL_TICK;
}

void ul_return_to_origin(ul_device *device)
{
    ul_way_back *way = &ul_recovery_of(device)->way_back;
    if (!way->open)
        return;
    way->open = false;
    if (device->capabilities.fallback)
        give_up(device, UL_ORIGIN_IS_BACK);
}
