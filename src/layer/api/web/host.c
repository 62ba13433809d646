/* The page. Its event loop pumps every device, and it hears of losses through DOM events. */
#include "layer/api/host.h"
#include "common/notice.h"
#include "layer/api/call.h"
#include "layer/api/queue.h"
#include "layer/api/web/last_frame.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/queue/requests.h"
#include "layer/recovery/hooks.h"

#include <stdlib.h>

enum {
    DEADLINE_MS =
        150 * 1000, /* After repeated crashes, Chromium withholds the GPU for 2 minutes. */
    PUMP_WHILE_LOST_MS = 16
};

typedef struct pumped {
    ul_device *device; /* NULL once it has ended. */
    bool told_unprotected;
} pumped;

static ul_array devices;

static pumped *find(const ul_device *device)
{
    UL_ARRAY_EACH (pumped, slot, &devices)
        if (slot->device == device)
            return slot;
    return NULL;
}

static void tell_if_unprotected(ul_device *device)
{
    pumped *slot = ul_device_is_protected(device) ? NULL : find(device);
    if (!slot || slot->told_unprotected)
        return;
    slot->told_unprotected = true;
    ul_page_dispatch((WGPUDevice)device, "unlost:unprotected", device->unprotected_reason);
}

static void pump_device(ul_device *device)
{
    ul_object_hold(&device->base);
    ul_call call = ul_call_begin(device);
    ul_late_errors_advance(device);
    ul_call_end(&call);
    ul_poll((WGPUDevice)device, false, NULL);

    call = ul_call_begin(device);
    call.patience = UL_PUMPS_IT;
    call.scopes = UL_NO_SCOPE;
    while (ul_call_attempt(&call)) {
        ul_upkeep_in_background(device);
        ul_requests_deliver(device);
    }

    tell_if_unprotected(device);
    if (device->state == UL_ENDED)
        ul_host_remove_device(device);
    else if (device->state != UL_RUNNING)
        ul_backend_wake_in(PUMP_WHILE_LOST_MS);
    ul_call_end(&call);
    ul_object_let_go(&device->base);
}

/* By index, since a callback may add and remove devices. */
static void pump(void)
{
    for (size_t i = 0; i < devices.count; i++)
        if (UL_ARRAY_AT(pumped, &devices, i).device)
            pump_device(UL_ARRAY_AT(pumped, &devices, i).device);
}

bool ul_host_read_settings(ul_settings *settings)
{
    char error[256];
    if (!ul_settings_read(settings, error, sizeof error)) {
        ul_notice("%s", error);
        return false;
    }
    if (!getenv("UNLOST_DEADLINE"))
        settings->deadline_ms = DEADLINE_MS;
    if (!getenv("UNLOST_MEMORY_BUDGET"))
        settings->memory_bytes = UINT64_MAX;
    ul_backend_on_wake(pump);
    return true;
}

static void on_lost(WGPUDevice device, unlost_loss_reason reason, const char *message, void *unused)
{
    (void)reason, (void)unused;
    ul_page_dispatch(device, "unlost:lost", message);
}

static void on_recovered(WGPUDevice device, void *unused)
{
    (void)unused;
    ul_show_last_frames(ul_as_device(device));
    ul_page_dispatch(device, "unlost:recovered", "");
}

bool ul_host_add_device(ul_device *device)
{
    pumped *slot = find(NULL);
    slot = slot ? slot : ul_array_push(&devices, sizeof *slot);
    if (slot)
        *slot = (pumped){.device = device};
    return slot && ul_hook_add(device, (ul_hook){.listener = {.on_lost = on_lost,
                                                              .on_recovered = on_recovered}});
}

/* A failure is told here, since a listener would not hear of one that followed no loss. */
void ul_host_remove_device(ul_device *device)
{
    pumped *slot = find(device);
    if (!slot)
        return;
    slot->device = NULL;
    if (ul_device_must_end(device) && !ul_device_is_destroyed(device))
        ul_page_dispatch((WGPUDevice)device, "unlost:failed", device->failure_reason);
}
