/* Lets the tests and benchmarks run on Dawn: the little that they need of wgpu-native's wgpu.h, in
 * terms of Dawn's own calls, so that the layer sees a program that is written for Dawn. */
#pragma once

#include <stdbool.h>
#include <webgpu.h>

#ifdef TEST_ROUTE
#define ON_DAWN(function) TEST_ROUTE(function)
#else
#define ON_DAWN(function) function
#endif

typedef uint64_t WGPUSubmissionIndex;

static inline WGPUInstance test_instance_that_waits(const WGPUInstanceDescriptor *descriptor)
{
    static const WGPUInstanceFeatureName features[] = {
        WGPUInstanceFeatureName_TimedWaitAny, WGPUInstanceFeatureName_ShaderSourceSPIRV,
        WGPUInstanceFeatureName_MultipleDevicesPerAdapter};
    WGPUInstanceDescriptor whole = descriptor ? *descriptor : (WGPUInstanceDescriptor){0};
    whole.requiredFeatureCount = sizeof features / sizeof *features;
    whole.requiredFeatures = features;
    return ON_DAWN(wgpuCreateInstance)(&whole);
}

#define wgpuCreateInstance(descriptor) test_instance_that_waits(descriptor)

static inline void test_ignore_work(WGPUQueueWorkDoneStatus status, WGPUStringView message,
                                    void *first, void *second)
{
    (void)status, (void)message, (void)first, (void)second;
}

/* Whatever the index, it waits for all the work so far. */
static inline WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait,
                                      const WGPUSubmissionIndex *index)
{
    (void)index;
    WGPUAdapter adapter = ON_DAWN(wgpuDeviceGetAdapter)(device);
    WGPUInstance instance = ON_DAWN(wgpuAdapterGetInstance)(adapter);
    WGPUQueue queue = ON_DAWN(wgpuDeviceGetQueue)(device);
    const WGPUQueueWorkDoneCallbackInfo nobody = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                                  .callback = test_ignore_work};
    WGPUFutureWaitInfo work = {.future = ON_DAWN(wgpuQueueOnSubmittedWorkDone)(queue, nobody)};
    ON_DAWN(wgpuInstanceWaitAny)(instance, 1, &work, wait ? UINT64_MAX : 0);
    ON_DAWN(wgpuInstanceProcessEvents)(instance);
    ON_DAWN(wgpuQueueRelease)(queue);
    ON_DAWN(wgpuInstanceRelease)(instance);
    ON_DAWN(wgpuAdapterRelease)(adapter);
    return work.completed;
}

static inline WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t count,
                                                          const WGPUCommandBuffer *commands)
{
    ON_DAWN(wgpuQueueSubmit)(queue, count, commands);
    return 1;
}
