/* The page. Its event loop pumps every device, and it hears of losses through DOM events. */
#include "layer/api/host.h"
#include "common/notice.h"
#include "layer/api/call.h"
#include "layer/api/queue.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/queue/requests.h"
#include "layer/recovery/hooks.h"

#include <stdlib.h>

enum {
    DEADLINE_MS =
        150 * 1000, /* After repeated crashes, Chromium withholds the GPU for 2 minutes. */
    PUMP_WHILE_LOST_MS = 16
};

static ul_array devices; /* Those that have not ended. NULL where one has. */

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
        if (UL_ARRAY_AT(ul_device *, &devices, i))
            pump_device(UL_ARRAY_AT(ul_device *, &devices, i));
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
    settings->memory_bytes = UINT64_MAX;
    ul_backend_on_wake(pump);
    return true;
}

static void on_lost(WGPUDevice device, unlost_loss_reason reason, const char *message, void *unused)
{
    (void)device, (void)reason, (void)unused;
    ul_page_dispatch("unlost:lost", message);
}

static void on_recovered(WGPUDevice device, void *unused)
{
    (void)device, (void)unused;
    ul_page_dispatch("unlost:recovered", "");
}

static ul_device **find(const ul_device *device)
{
    UL_ARRAY_EACH (ul_device *, slot, &devices)
        if (*slot == device)
            return slot;
    return NULL;
}

bool ul_host_add_device(ul_device *device)
{
    ul_device **slot = find(NULL);
    slot = slot ? slot : (ul_device **)ul_array_push(&devices, sizeof(ul_device *));
    if (slot)
        *slot = device;
    return slot && ul_hook_add(device, (ul_hook){.listener = {.on_lost = on_lost,
                                                              .on_recovered = on_recovered}});
}

/* A failure is told here, since a listener would not hear of one that followed no loss. */
void ul_host_remove_device(ul_device *device)
{
    ul_device **slot = find(device);
    if (!slot)
        return;
    *slot = NULL;
    if (ul_device_must_end(device) && !ul_device_is_destroyed(device))
        ul_page_dispatch("unlost:failed", device->failure_reason);
}
