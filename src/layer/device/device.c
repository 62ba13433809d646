#include "layer/device/device.h"

#include "common/clock.h"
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

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&device->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&device->lock, NULL);

    ul_list_init(&device->objects);
    ul_late_errors_init(&device->late_errors);
    ul_stock_open(&device->stock, &device->base.users);
    if (device->base.kept.copier.failed)
        return false;

    const WGPUDeviceDescriptor *descriptor = device->base.recipe;
    device->errors.device = (WGPUDevice)device;
    device->errors.uncaptured = UL_CALLBACK_IN_MODE(
        UL_EVENT_ERROR, descriptor->uncapturedErrorCallbackInfo, WGPUCallbackMode_AllowSpontaneous);
    device->lost_event =
        ul_event_promise(UL_CALLBACK(UL_EVENT_LOST, descriptor->deviceLostCallbackInfo));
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
    ul_stock_close(&device->stock);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    ul_object_unuse(&device->adapter->base);
}

static _Thread_local char this_thread;

static void take_lock(ul_device *device)
{
    assert(!ul_device_is_locked(device));
    pthread_mutex_lock(&device->lock);
    atomic_store_explicit(&device->lock_owner, &this_thread, memory_order_relaxed);
}

static void release_lock(ul_device *device)
{
    assert(ul_device_is_locked(device));
    atomic_store_explicit(&device->lock_owner, NULL, memory_order_relaxed);
    pthread_mutex_unlock(&device->lock);
}

bool ul_device_is_locked(const ul_device *device)
{
    return atomic_load_explicit(&device->lock_owner, memory_order_relaxed) == &this_thread;
}

void ul_device_lock(ul_device *device)
{
    ul_events_defer();
    take_lock(device);
}

void ul_device_unlock(ul_device *device)
{
    release_lock(device);
    ul_events_resume();
}

void ul_device_step_out(ul_device *device)
{
    device->outside++;
    release_lock(device);
}

void ul_device_step_in(ul_device *device)
{
    take_lock(device);
    if (--device->outside == 0)
        pthread_cond_broadcast(&device->changed);
}

void ul_device_sleep(ul_device *device, uint64_t deadline)
{
    assert(ul_device_is_locked(device));
    struct timespec until = ul_timespec(deadline);
    pthread_cond_timedwait(&device->changed, &device->lock, &until);
    atomic_store_explicit(&device->lock_owner, &this_thread, memory_order_relaxed);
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
    if (!gpu->lost && gpu->watch && gpu->watch->lost_in)
        ul_device_mark_lost(device, gpu->watch->lost_in);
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
    ul_notice("this device would no longer survive a loss: %s", device->unprotected_reason);
}

void ul_device_check_chain(ul_device *device, const ul_keeper *kept, const char *owner)
{
    if (kept->copier.unknown_chain)
        ul_device_unprotect(device, "a %s has a chained struct of the unknown sType 0x%08x", owner,
                            kept->copier.unknown_chain);
}

bool ul_device_has_feature(const ul_device *device, uint32_t feature)
{
    UL_ARRAY_EACH (WGPUFeatureName, enabled, &device->features)
        if ((uint32_t)*enabled == feature)
            return true;
    return false;
}
