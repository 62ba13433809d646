/* unlost.h, in a shape that JavaScript can call. */
#include "answers.h"

#include <stdlib.h>
#include <string.h>
#include <unlost/unlost.h>

JS_EXPORT(void, setVariable, const char *name, const char *value)
{
    (void)setenv(name, value, 1);
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *listener, void *unused)
{
    (void)device, (void)unused;
    js_answer(listener, JS_ERROR, type, message.data, message.length);
}

static void on_ended(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                     void *listener, void *unused)
{
    (void)device, (void)unused;
    js_answer(listener, JS_ENDED, reason, message.data, message.length);
}

JS_EXPORT(void, setDeviceCallbacks, WGPUDeviceDescriptor *descriptor, void *listener)
{
    descriptor->deviceLostCallbackInfo = (WGPUDeviceLostCallbackInfo){
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_ended, .userdata1 = listener};
    descriptor->uncapturedErrorCallbackInfo =
        (WGPUUncapturedErrorCallbackInfo){.callback = on_error, .userdata1 = listener};
}

static void on_lost(WGPUDevice device, unlost_loss_reason reason, const char *message,
                    void *listener)
{
    (void)device;
    js_answer(listener, JS_LOST, reason, message, strlen(message));
}

static void on_recovered(WGPUDevice device, void *listener)
{
    (void)device;
    js_answer(listener, JS_RECOVERED, 0, NULL, 0);
}

JS_EXPORT(void, addListener, WGPUDevice device, void *listener)
{
    unlost_listener_desc desc = {
        .on_lost = on_lost, .on_recovered = on_recovered, .userdata = listener};
    unlost_add_listener(device, &desc, NULL);
}

JS_EXPORT(unlost_state, getState, WGPUDevice device)
{
    return unlost_get_state(device);
}

/* In the order of src/counters.ts. */
JS_EXPORT(const double *, getCounters, WGPUDevice device)
{
    unlost_counters now = unlost_get_counters(device);
    const double values[] = {
        (double)now.losses,
        (double)now.recoveries,
        (double)now.last_recovery_us / 1000,
        (double)now.submissions,
        (double)now.replayed_submissions,
        (double)now.restored_bytes,
        (double)now.checkpoints,
        (double)now.checkpoint_bytes,
        (double)now.journal_submissions,
        (double)now.journal_bytes,
        (double)now.saved_bytes,
        (double)now.backend_objects,
    };
    static double kept[sizeof values / sizeof *values];
    return memcpy(kept, values, sizeof values);
}

JS_EXPORT(void, retainBuffer, WGPUBuffer buffer, unlost_retention retention)
{
    unlost_retain_buffer(buffer, &(unlost_retention_desc){.retention = retention}, NULL);
}

JS_EXPORT(void, retainTexture, WGPUTexture texture, unlost_retention retention)
{
    unlost_retain_texture(texture, &(unlost_retention_desc){.retention = retention}, NULL);
}

static unlost_status supply_nothing(unlost_reload *reload, void *listener)
{
    (void)reload, (void)listener;
    return UNLOST_OK;
}

static void on_forgotten(void *listener)
{
    js_answer(listener, 0, 0, NULL, 0);
}

/* Tells when no replay can need a texture any more. The host must never write it. */
JS_EXPORT(void, whenForgotten, WGPUTexture texture, void *listener)
{
    unlost_retention_desc desc = {.retention = UNLOST_RETAIN_SOURCE,
                                  .source = supply_nothing,
                                  .release = on_forgotten,
                                  .userdata = listener};
    if (unlost_retain_texture(texture, &desc, NULL) != UNLOST_OK)
        on_forgotten(listener);
}

JS_EXPORT(void, checkpoint, WGPUDevice device)
{
    unlost_checkpoint(device, NULL);
}

JS_EXPORT(void, loseDevice, WGPUDevice device, uint32_t delay_ms)
{
    unlost_lose_device(device, delay_ms);
    unlost_pump(device);
}
