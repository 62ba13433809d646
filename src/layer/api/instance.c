/* Instances, and the waits that span their devices. */
#include "common/clock.h"
#include "layer/api/call.h"
#include "layer/api/host.h"
#include "layer/api/queue.h"
#include "layer/queue/requests.h"
#include "layer/support/numbers.h"

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor *descriptor)
{
    ul_settings settings;
    if (!ul_host_read_settings(&settings))
        return NULL;
    return ul_backend_load() ? (WGPUInstance)ul_instance_new(descriptor, &settings) : NULL;
}

/* The next device that is in use, itself used so that it stays in the list. */
static ul_device *use_next_device(ul_instance *instance, ul_device *previous)
{
    ul_device *next = NULL;
    ul_instance_lock(instance);
    for (ul_link *link = previous ? previous->in_instance.next : instance->devices.next;
         !next && link != &instance->devices; link = link->next) {
        ul_device *device = UL_CONTAINER(link, ul_device, in_instance);
        if (ul_object_try_use(&device->base))
            next = device;
    }
    ul_instance_unlock(instance);

    ul_call call = ul_call_begin(previous);
    if (previous)
        ul_object_unuse(&previous->base);
    ul_call_end(&call);
    return next;
}

static void poll_devices(WGPUInstance instance)
{
    for (ul_device *device = NULL;
         instance && (device = use_next_device(ul_as_instance(instance), device));)
        ul_poll((WGPUDevice)device, false, NULL);
}

void wgpuInstanceProcessEvents(WGPUInstance instance)
{
    poll_devices(instance);
    ul_events_process(instance);
}

static bool mark_completed(size_t count, WGPUFutureWaitInfo *futures)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (futures[i].future.id)
            ul_events_collect(futures[i].future.id);
        futures[i].completed = !ul_future_is_pending(futures[i].future.id);
        any |= futures[i].completed;
    }
    return any || !count;
}

/* The backend's index that the first of the futures waits for, if the device has all of them. */
static uint64_t awaited_index(const ul_device *device, size_t count,
                              const WGPUFutureWaitInfo *futures)
{
    const ul_timeline *timeline = &device->timeline;
    uint64_t first = UINT64_MAX;
    size_t found = 0;
    UL_LIST_EACH (link, &ul_queue_of(device)->requests) {
        const ul_request *request = UL_CONTAINER(link, ul_request, link);
        for (size_t i = 0; i < count; i++) {
            if (futures[i].future.id != request->event->future)
                continue;
            found++;
            first = ul_min(first, request->serial);
        }
    }
    if (found < count)
        return 0;
    /* What is left then is our own work, such as a readback. */
    return first <= timeline->completed ? timeline->last_index
                                        : ul_timeline_index_of(timeline, first);
}

/* False unless the futures wait for one queue, which is all that a backend can do. */
static bool wait_in_backend(WGPUInstance instance, size_t count, const WGPUFutureWaitInfo *futures,
                            uint64_t deadline)
{
    bool waited = false;
    for (ul_device *device = NULL;
         instance && (device = use_next_device(ul_as_instance(instance), device));) {
        ul_call call = ul_call_begin(device);
        bool running = call.device && device->state == UL_RUNNING;
        uint64_t index = running ? awaited_index(device, count, futures) : 0;
        if (index && index > device->timeline.reached) {
            ul_wait(device, (ul_until){.on_gpu = true, .index = index, .deadline = deadline});
            waited = true;
        }
        ul_call_end(&call);
    }
    return waited;
}

WGPUWaitStatus wgpuInstanceWaitAny(WGPUInstance instance, size_t futureCount,
                                   WGPUFutureWaitInfo *futures, uint64_t timeoutNS)
{
    uint64_t start = ul_now();
    for (;;) {
        poll_devices(instance);
        if (mark_completed(futureCount, futures))
            return WGPUWaitStatus_Success;
        uint64_t waited = ul_now() - start;
        if (waited >= timeoutNS)
            return WGPUWaitStatus_TimedOut;
        if (!ul_quirk.cannot_time_waits &&
            wait_in_backend(instance, futureCount, futures,
                            timeoutNS < UL_NEVER - start ? start + timeoutNS : 0))
            continue;
        if (!ul_backend_pause(ul_min(timeoutNS - waited, ul_min(waited / 8, 2 * UL_MILLISECOND))))
            return UL_CANNOT_WAIT;
    }
}

#if UL_LANGUAGE_FEATURES_HAVE_STATUS
WGPUStatus
#else
void
#endif
wgpuInstanceGetWGSLLanguageFeatures(WGPUInstance instance,
                                    WGPUSupportedWGSLLanguageFeatures *features)
{
    WGPUInstance twin = ul_instance_borrow(ul_as_instance(instance));
#if UL_LANGUAGE_FEATURES_HAVE_STATUS
    WGPUStatus status = ul_gpu.InstanceGetWGSLLanguageFeatures(twin, features);
    ul_gpu.InstanceRelease(twin);
    return status;
#else
    ul_gpu.InstanceGetWGSLLanguageFeatures(twin, features);
    ul_gpu.InstanceRelease(twin);
#endif
}

WGPUBool wgpuInstanceHasWGSLLanguageFeature(WGPUInstance instance,
                                            WGPUWGSLLanguageFeatureName feature)
{
    WGPUInstance twin = ul_instance_borrow(ul_as_instance(instance));
    WGPUBool has = ul_gpu.InstanceHasWGSLLanguageFeature(twin, feature);
    ul_gpu.InstanceRelease(twin);
    return has;
}
