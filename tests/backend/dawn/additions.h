/* What the stand-in has of Dawn's own. The shared fence and the fake lack of memory are examples of
 * what the layer's tables do not know. */
#pragma once

typedef struct WGPUSharedFenceImpl *WGPUSharedFence;

typedef struct WGPUSharedFenceDescriptor {
    WGPUChainedStruct *nextInChain;
    WGPUStringView label;
} WGPUSharedFenceDescriptor;

typedef struct WGPUDawnFakeBufferOOMForTesting {
    WGPUChainedStruct chain;
    WGPUBool fakeOOMAtDevice;
} WGPUDawnFakeBufferOOMForTesting;

typedef struct WGPUDawnTogglesDescriptor {
    WGPUChainedStruct chain;
    size_t enabledToggleCount;
    const char *const *enabledToggles;
} WGPUDawnTogglesDescriptor;

typedef enum WGPULoggingType {
    WGPULoggingType_Info = 2
} WGPULoggingType;

typedef void (*WGPULoggingCallback)(WGPULoggingType type, WGPUStringView message, void *userdata1,
                                    void *userdata2);

typedef struct WGPULoggingCallbackInfo {
    WGPUChainedStruct *nextInChain;
    WGPULoggingCallback callback;
    void *userdata1;
    void *userdata2;
} WGPULoggingCallbackInfo;

WGPUDevice wgpuAdapterCreateDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor);
WGPUInstance wgpuAdapterGetInstance(WGPUAdapter adapter);
void wgpuDeviceForceLoss(WGPUDevice device, WGPUDeviceLostReason type, WGPUStringView message);
WGPUAdapter wgpuDeviceGetAdapter(WGPUDevice device);
WGPUSharedFence wgpuDeviceImportSharedFence(WGPUDevice device,
                                            const WGPUSharedFenceDescriptor *descriptor);
void wgpuDeviceSetLoggingCallback(WGPUDevice device, WGPULoggingCallbackInfo callbackInfo);
void wgpuDeviceTick(WGPUDevice device);
void wgpuSharedFenceAddRef(WGPUSharedFence sharedFence);
void wgpuSharedFenceRelease(WGPUSharedFence sharedFence);
