#include "support/gpu.h"

#include <sched.h>
#include <stdio.h>

#include "support/test.h"

enum {
    POLLS_BEFORE_GIVING_UP = 100000
};

void test_copy_text(char *to, size_t size, WGPUStringView text)
{
    const size_t length = text.length < size ? text.length : size;
    snprintf(to, size, "%.*s", (int)length, text.data ? text.data : "");
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                       TEST_UNUSED WGPUStringView message, void *data, TEST_UNUSED void *unused)
{
    ((test_gpu *)data)->adapter = status == WGPURequestAdapterStatus_Success ? adapter : NULL;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *data, TEST_UNUSED void *unused)
{
    test_gpu *gpu = data;
    gpu->device = status == WGPURequestDeviceStatus_Success ? device : NULL;
    test_copy_text(gpu->error, sizeof gpu->error, message);
}

static void on_error(TEST_UNUSED const WGPUDevice *device, WGPUErrorType type,
                     WGPUStringView message, void *data, TEST_UNUSED void *unused)
{
    test_gpu *gpu = data;
    gpu->error_type = type;
    test_copy_text(gpu->error, sizeof gpu->error, message);
    gpu->errors++;
}

static void on_lost(TEST_UNUSED const WGPUDevice *device, WGPUDeviceLostReason reason,
                    WGPUStringView message, void *data, TEST_UNUSED void *unused)
{
    test_gpu *gpu = data;
    gpu->lost_reason = reason;
    test_copy_text(gpu->lost_message, sizeof gpu->lost_message, message);
    gpu->lost_calls++;
}

WGPUInstance test_instance(const WGPUInstanceDescriptor *descriptor)
{
#ifdef TEST_ON_DAWN
    static const char *const unsafe = "allow_unsafe_apis";
    WGPUDawnTogglesDescriptor extras = {.chain.sType = WGPUSType_DawnTogglesDescriptor,
                                        .enabledToggleCount = 1,
                                        .enabledToggles = &unsafe};
#else
    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Vulkan};
#endif
    WGPUInstanceDescriptor whole = descriptor ? *descriptor : (WGPUInstanceDescriptor){0};
    whole.nextInChain = &extras.chain;
    return wgpuCreateInstance(&whole);
}

void test_needs_software_adapter(void)
{
    test_gpu gpu;
    WGPUAdapterInfo info = {0};
    test_gpu_open(&gpu, NULL);
    wgpuAdapterGetInfo(gpu.adapter, &info);
    const bool software = info.adapterType == WGPUAdapterType_CPU;
    wgpuAdapterInfoFreeMembers(info);
    test_gpu_close(&gpu);
    if (!software) {
        print_message("this test needs a software adapter\n");
        skip();
    }
}

bool test_gpu_open_on(test_gpu *gpu, WGPUInstance instance, const WGPUDeviceDescriptor *wanted)
{
    *gpu = (test_gpu){.instance = instance};
    if (instance)
        wgpuInstanceRequestAdapter(
            instance, NULL,
            (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                             .callback = on_adapter,
                                             .userdata1 = gpu});

    WGPUDeviceDescriptor descriptor = wanted ? *wanted : (WGPUDeviceDescriptor){0};
    if (!descriptor.deviceLostCallbackInfo.callback)
        descriptor.deviceLostCallbackInfo = (WGPUDeviceLostCallbackInfo){
            .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_lost, .userdata1 = gpu};
    if (!descriptor.uncapturedErrorCallbackInfo.callback)
        descriptor.uncapturedErrorCallbackInfo =
            (WGPUUncapturedErrorCallbackInfo){.callback = on_error, .userdata1 = gpu};
    if (gpu->adapter)
        wgpuAdapterRequestDevice(
            gpu->adapter, &descriptor,
            (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                            .callback = on_device,
                                            .userdata1 = gpu});

    if (!gpu->device) {
        test_gpu_close(gpu);
        return false;
    }
    gpu->queue = wgpuDeviceGetQueue(gpu->device);
    return true;
}

void test_gpu_open(test_gpu *gpu, const WGPUDeviceDescriptor *wanted)
{
    if (!test_gpu_open_on(gpu, test_instance(NULL), wanted))
        fail_msg("cannot open a device: %s", gpu->error);
}

void test_gpu_close(test_gpu *gpu)
{
    if (gpu->queue)
        wgpuQueueRelease(gpu->queue);
    if (gpu->device)
        wgpuDeviceRelease(gpu->device);
    if (gpu->adapter)
        wgpuAdapterRelease(gpu->adapter);
    if (gpu->instance)
        wgpuInstanceRelease(gpu->instance);
    gpu->queue = NULL;
    gpu->device = NULL;
    gpu->adapter = NULL;
    gpu->instance = NULL;
}

static void answer_with(test_answer *answer, int status)
{
    answer->status = status;
    answer->calls++;
}

static void on_mapped(WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message, void *answer,
                      TEST_UNUSED void *unused)
{
    answer_with(answer, (int)status);
}

static void on_work_done(TEST_WORK_DONE_PARAMETERS(status, answer, unused))
{
    answer_with(answer, (int)status);
}

static void on_popped(WGPUPopErrorScopeStatus status, WGPUErrorType type,
                      TEST_UNUSED WGPUStringView message, void *answer, TEST_UNUSED void *unused)
{
    ((test_answer *)answer)->error_type = type;
    answer_with(answer, (int)status);
}

WGPUFuture test_map_async(WGPUBuffer buffer, WGPUMapMode mode, test_answer *answer)
{
    *answer = (test_answer){0};
    const size_t size = wgpuBufferGetSize(buffer);
    return wgpuBufferMapAsync(
        buffer, mode, 0, size,
        (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                    .callback = on_mapped,
                                    .userdata1 = answer});
}

WGPUFuture test_work_done(test_gpu *gpu, test_answer *answer)
{
    *answer = (test_answer){0};
    return wgpuQueueOnSubmittedWorkDone(
        gpu->queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                    .callback = on_work_done,
                                                    .userdata1 = answer});
}

WGPUFuture test_pop_error_scope(test_gpu *gpu, test_answer *answer)
{
    *answer = (test_answer){0};
    return wgpuDevicePopErrorScope(
        gpu->device, (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                     .callback = on_popped,
                                                     .userdata1 = answer});
}

void test_await(test_gpu *gpu, const test_answer *answer)
{
    for (int polls = 0; answer->calls == 0; polls++) {
        if (polls == POLLS_BEFORE_GIVING_UP)
            fail_msg("a callback never ran");
        wgpuDevicePoll(gpu->device, true, NULL);
        if (answer->calls == 0)
            sched_yield(); /* Another thread may be about to run it. */
    }
}
