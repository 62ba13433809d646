/* The entry points that only Dawn has, and that do more than pass through. */
#include "layer/api/call.h"
#include "layer/api/queue.h"

static void keep_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                        void *result, void *unused)
{
    (void)status, (void)message, (void)unused;
    *(WGPUDevice *)result = device;
}

WGPUDevice wgpuAdapterCreateDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor)
{
    WGPUDevice device = NULL;
    wgpuAdapterRequestDevice(
        adapter, descriptor,
        (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                        .callback = keep_device,
                                        .userdata1 = (void *)&device});
    return device;
}

WGPUInstance wgpuAdapterGetInstance(WGPUAdapter adapter)
{
    return ul_object_new_handle(&ul_as_adapter(adapter)->instance->base);
}

WGPUAdapter wgpuDeviceGetAdapter(WGPUDevice device)
{
    return ul_object_new_handle(&ul_as_device(device)->adapter->base);
}

void wgpuDeviceTick(WGPUDevice device)
{
    ul_poll(device, false, NULL);
}

/* It is a loss like any other, unless the program calls it a destruction. */
void wgpuDeviceForceLoss(WGPUDevice device, WGPUDeviceLostReason type, WGPUStringView message)
{
    if (type == WGPUDeviceLostReason_Destroyed) {
        wgpuDeviceDestroy(device);
        return;
    }
    ul_call call = ul_call_begin(ul_as_device(device));
    while (ul_call_attempt(&call)) {
        ul_recovery_of(call.device)->requested = true;
        ul_gpu.DeviceForceLoss(call.device->base.twin, WGPUDeviceLostReason_Unknown, message);
        call.done = true;
    }
    ul_call_end(&call);
}

void wgpuDeviceSetLoggingCallback(WGPUDevice device, WGPULoggingCallbackInfo callbackInfo)
{
    ul_device *self = ul_as_device(device);
    pthread_mutex_lock(&self->getter_lock);
    if (callbackInfo.callback)
        self->log = UL_SPONTANEOUS_CALLBACK(UL_EVENT_DEVICE_LOG, callbackInfo);
    pthread_mutex_unlock(&self->getter_lock);
}
