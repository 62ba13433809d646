#include "layer/device/device.h"

#include "common/notice.h"
#include "layer/device/process.h"

#include <stdarg.h>
#include <stdio.h>

void ul_add_to_counter(ul_device *device, size_t offset, uint64_t amount)
{
    *(uint64_t *)(void *)((char *)&device->counters + offset) += amount;
    ul_process_count(offset, amount);
}

bool ul_device_init(ul_device *device, ul_adapter *adapter)
{
    device->base.device = device;
    device->adapter = adapter;
    device->instance = adapter->instance;
    device->settings = adapter->instance->settings;
    device->pumped = !UL_MAY_BLOCK;
    ul_object_use(&adapter->base);

    ul_condition_init(&device->changed);
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->getter_lock, NULL);
    ul_thread_init(&device->thread);
    ul_watchdog_set(device, true);

    ul_list_init(&device->objects);
    ul_late_errors_init(&device->late_errors);
    if (device->base.kept.copier.failed)
        return false;

    const WGPUDeviceDescriptor *descriptor = device->base.recipe;
    device->errors.device = (WGPUDevice)device;
    device->errors.uncaptured =
        UL_SPONTANEOUS_CALLBACK(UL_EVENT_ERROR, descriptor->uncapturedErrorCallbackInfo);
    device->lost_event = ul_event_promise(
        UL_CALLBACK(UL_EVENT_LOST, descriptor->deviceLostCallbackInfo, device->instance));
    if (device->lost_event)
        device->lost_future.id = device->lost_event->future;
    return device->lost_event != NULL;
}

void ul_device_dispose(ul_device *device)
{
    ul_event_free(device->lost_event);
    ul_error_sink_free(&device->errors);
    ul_array_free(&device->features);
    ul_array_free(&device->borrowed);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    pthread_mutex_destroy(&device->getter_lock);
    ul_guard_release(device->watchdog.timed_out);
    ul_object_unuse(&device->adapter->base);
}

unlost_counters ul_device_counters(const ul_device *device)
{
    uint64_t values[UL_COUNT(device->published)];
    for (size_t i = 0; i < UL_COUNT(values); i++)
        values[i] = atomic_load_explicit(&device->published[i], memory_order_relaxed);
    unlost_counters counters;
    memcpy(&counters, values, sizeof counters);
    return counters;
}

bool ul_device_looks_lost(ul_device *device)
{
    pthread_mutex_lock(&device->getter_lock);
    bool lost = device->gpu.lost || (device->gpu.watch && device->gpu.watch->lost_in);
    pthread_mutex_unlock(&device->getter_lock);
    return lost;
}

void ul_device_mark_lost(ul_device *device, const char *cause)
{
    const char *none = NULL;
    atomic_compare_exchange_strong(&device->gpu.lost, &none, cause);
    ul_backend_wake_in(0);
}

/* wgpu gives a device up by itself when it cannot allocate staging memory, reports that as a
 * validation error, and aborts at the next submit. Only a further call tells the two apart. */
static void settle_doubt(ul_device *device)
{
    bool short_of_memory = atomic_exchange(&device->gpu.short_of_memory, false);
    ul_trap trap;
    ul_trap_open(&trap);
    ul_backend_release(UL_CommandEncoder,
                       ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL));
    device->gpu.given_up = ul_trap_close(&trap);
    if (device->gpu.given_up)
        ul_device_mark_lost(device, short_of_memory ? "out of memory in the backend"
                                                    : "given up by the backend");
}

const char *ul_device_loss(ul_device *device)
{
    ul_connection *gpu = &device->gpu;
    if (gpu->inert)
        return NULL;
    if (ul_quirk.hides_loss_in_errors && gpu->doubted && !gpu->given_up && device->base.twin) {
        gpu->doubted = false;
        settle_doubt(device);
    }
    if (!gpu->lost && gpu->watch && gpu->watch->lost_in) {
        /* Then it is no loss, and nobody is to hear of one. */
        if (device->destroying)
            ul_device_fail(device, UNLOST_ERROR_DEVICE_LOST, UL_DESTROYED);
        ul_device_mark_lost(device, gpu->watch->lost_in);
    }
    return gpu->lost;
}

void ul_device_distrust(ul_device *device)
{
    if (ul_quirk.errors_come_late)
        ul_raise(WGPUErrorType_Validation, "The call's arguments are invalid");
    else
        ul_device_mark_lost(device, "it accepted an invalid call");
}

void ul_device_fail(ul_device *device, unlost_status status, const char *format, ...)
{
    if (ul_device_must_end(device))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(device->failure_reason, sizeof device->failure_reason, format, arguments);
    va_end(arguments);
    device->failure = status;
    ul_backend_wake_in(0);
    pthread_cond_broadcast(&device->changed);
}

void ul_device_fail_for_memory(ul_device *device)
{
    ul_device_fail(device, UNLOST_ERROR_OUT_OF_MEMORY, "the host is out of memory");
}

void ul_device_unprotect(ul_device *device, const char *format, ...)
{
    if (!ul_device_is_protected(device))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(device->unprotected_reason, sizeof device->unprotected_reason, format,
                    arguments);
    va_end(arguments);
    device->protection = UNLOST_ERROR_NOT_KEPT;
    ul_watchdog_set(device, false);
    ul_notice("this device would no longer survive a loss: %s", device->unprotected_reason);
}

void ul_device_check_chain(ul_device *device, const ul_keeper *kept, const char *owner)
{
    uint32_t type = kept->copier.unknown_chain;
    if (!type)
        return;
    const char *name = ul_unknown_name(ul_layout_of_chained((WGPUSType)type));
    if (name)
        ul_device_unprotect(device, "a %s has a %s, whose effect cannot be restored", owner, name);
    else
        ul_device_unprotect(device, "a %s has a chained struct of the unknown sType 0x%08x", owner,
                            type);
}

bool ul_device_has_feature(const ul_device *device, uint32_t feature)
{
    UL_ARRAY_EACH (WGPUFeatureName, enabled, &device->features)
        if ((uint32_t)*enabled == feature)
            return true;
    return false;
}
