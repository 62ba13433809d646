/* What a program can ask about a device. None of it changes anything, or waits for the device's
 * lock.
 */
#include "layer/api/call.h"
#include "layer/api/features.h"

unlost_state unlost_get_state(WGPUDevice device)
{
    ul_device *self = ul_as_device(device);
    if (!self)
        return UNLOST_FAILED;
    /* In this order, since a recovery leaves the running state before it clears the loss. */
    bool lost = ul_device_looks_lost(self);
    ul_state state = self->state;
    /* A failure that its listeners have yet to hear of still needs a pump. */
    if (state >= UL_ENDING)
        return ul_device_is_destroyed(self) ? UNLOST_DESTROYED : UNLOST_FAILED;
    return state == UL_RUNNING && !lost && !ul_device_must_end(self) ? UNLOST_RUNNING : UNLOST_LOST;
}

unlost_counters unlost_get_counters(WGPUDevice device)
{
    return device ? ul_device_counters(ul_as_device(device)) : (unlost_counters){0};
}

static ul_device *lock(WGPUDevice device)
{
    ul_device *self = ul_as_device(device);
    pthread_mutex_lock(&self->getter_lock);
    return self;
}

static void unlock(ul_device *device)
{
    pthread_mutex_unlock(&device->getter_lock);
}

unlost_capabilities unlost_get_capabilities(WGPUDevice device)
{
    if (!device)
        return (unlost_capabilities){0};
    ul_device *self = lock(device);
    unlost_capabilities capabilities = self->capabilities;
    unlock(self);
    return capabilities;
}

bool unlost_device_is_guarded(WGPUDevice device)
{
    if (!device)
        return false;
    ul_device *self = lock(device);
    bool guarded = self->gpu.watch != NULL;
    unlock(self);
    return guarded;
}

WGPUFuture wgpuDeviceGetLostFuture(WGPUDevice device)
{
    return ul_as_device(device)->lost_future;
}

/* Only the backend can fill in a struct that is chained, so that alone takes the device's lock. */
WGPUStatus wgpuDeviceGetLimits(WGPUDevice device, WGPULimits *limits)
{
    ul_call call = ul_call_begin(limits->nextInChain ? ul_as_device(device) : NULL);
    WGPUStatus status = WGPUStatus_Success;
    if (call.device && call.device->base.twin) {
        status = ul_gpu.DeviceGetLimits(call.device->base.twin, limits);
    } else {
        WGPULimits last = unlost_get_capabilities(device).limits;
        last.nextInChain = limits->nextInChain;
        *limits = last;
    }
    ul_call_end(&call);
    return status;
}

void wgpuDeviceGetFeatures(WGPUDevice device, WGPUSupportedFeatures *features)
{
    ul_device *self = lock(device);
    *features = ul_feature_list(self->features.items, self->features.count);
    unlock(self);
}

void wgpuSupportedFeaturesFreeMembers(WGPUSupportedFeatures supportedFeatures)
{
    free((void *)supportedFeatures.features);
}

WGPUBool wgpuDeviceHasFeature(WGPUDevice device, WGPUFeatureName feature)
{
    ul_device *self = lock(device);
    bool has = ul_device_has_feature(self, feature);
    unlock(self);
    return has;
}

static WGPUStatus get_adapter_info(WGPUDevice device, WGPUAdapterInfo *info)
{
    ul_events_defer(); /* The backend may log. */
    ul_device *self = lock(device);
    WGPUAdapter twin = self->gpu.origin.adapter;
    WGPUStatus status = twin ? ul_gpu.AdapterGetInfo(twin, info) : WGPUStatus_Error;
    unlock(self);
    ul_events_resume();
    return twin ? status : wgpuAdapterGetInfo((WGPUAdapter)self->adapter, info);
}

#if UL_ADAPTER_INFO_IS_RETURNED
WGPUAdapterInfo wgpuDeviceGetAdapterInfo(WGPUDevice device)
{
    WGPUAdapterInfo info = {0};
    get_adapter_info(device, &info);
    return info;
}
#else
WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo *adapterInfo)
{
    return get_adapter_info(device, adapterInfo);
}
#endif
