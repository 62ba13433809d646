#include "gpu.h"

#include <stdio.h>

#include "figures.h"

#pragma weak unlost_get_counters

static _Noreturn void fail_with(const char *what, WGPUStringView message)
{
    bench_fail("%s: %.*s", what, (int)message.length, message.data ? message.data : "");
}

static void take_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                         WGPUStringView message, void *gpu, void *unused)
{
    (void)unused;
    if (status != WGPURequestAdapterStatus_Success)
        fail_with("no adapter", message);
    ((bench_gpu *)gpu)->adapter = adapter;
}

static void take_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                        void *gpu, void *unused)
{
    (void)unused;
    if (status != WGPURequestDeviceStatus_Success)
        fail_with("no device", message);
    ((bench_gpu *)gpu)->device = device;
}

static void refuse_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                         void *first, void *second)
{
    (void)device, (void)type, (void)first, (void)second;
    fail_with("WebGPU error", message);
}

static void refuse_loss(const WGPUDevice *device, WGPUDeviceLostReason reason,
                        WGPUStringView message, void *first, void *second)
{
    (void)device, (void)reason, (void)first, (void)second;
    fail_with("the device is lost", message);
}

static void note_map(WGPUMapAsyncStatus status, WGPUStringView message, void *mapped, void *unused)
{
    (void)unused;
    if (status != WGPUMapAsyncStatus_Success)
        fail_with("cannot map", message);
    *(bool *)mapped = true;
}

bench_gpu bench_open(void)
{
    const WGPUCallbackMode at_once = WGPUCallbackMode_AllowSpontaneous;
    bench_gpu gpu = {0};
    WGPUInstance instance = wgpuCreateInstance(NULL);
    if (!instance)
        bench_fail("no instance");
    wgpuInstanceRequestAdapter(instance, NULL,
                               (WGPURequestAdapterCallbackInfo){
                                   .mode = at_once, .callback = take_adapter, .userdata1 = &gpu});
    WGPULimits limits = {0};
    wgpuAdapterGetLimits(gpu.adapter, &limits);
    const WGPUDeviceDescriptor descriptor = {
        .requiredLimits = &limits,
        .deviceLostCallbackInfo = {.mode = at_once, .callback = refuse_loss},
        .uncapturedErrorCallbackInfo.callback = refuse_error};
    wgpuAdapterRequestDevice(gpu.adapter, &descriptor,
                             (WGPURequestDeviceCallbackInfo){
                                 .mode = at_once, .callback = take_device, .userdata1 = &gpu});
    gpu.queue = wgpuDeviceGetQueue(gpu.device);
    return gpu;
}

WGPUShaderModule bench_shader(const bench_gpu *gpu, const char *wgsl)
{
    WGPUShaderSourceWGSL text = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                 .code = BENCH_TEXT(wgsl)};
    const WGPUShaderModuleDescriptor descriptor = {.nextInChain = &text.chain};
    return wgpuDeviceCreateShaderModule(gpu->device, &descriptor);
}

WGPUBuffer bench_buffer(const bench_gpu *gpu, WGPUBufferUsage usage, uint64_t size)
{
    const WGPUBufferDescriptor descriptor = {.usage = usage | WGPUBufferUsage_CopyDst,
                                             .size = size};
    return wgpuDeviceCreateBuffer(gpu->device, &descriptor);
}

void bench_submit(const bench_gpu *gpu, WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer finished = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);
    wgpuQueueSubmit(gpu->queue, 1, &finished);
    wgpuCommandBufferRelease(finished);
}

void bench_wait(const bench_gpu *gpu)
{
    wgpuDevicePoll(gpu->device, true, NULL);
}

void bench_print_buffer(const bench_gpu *gpu, const char *name, WGPUBuffer buffer)
{
    const uint64_t size = wgpuBufferGetSize(buffer);
    WGPUBuffer copy = bench_buffer(gpu, WGPUBufferUsage_MapRead, size);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, copy, 0, size);
    bench_submit(gpu, encoder);

    bool mapped = false;
    wgpuBufferMapAsync(copy, WGPUMapMode_Read, 0, size,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = note_map,
                                                   .userdata1 = &mapped});
    bench_wait(gpu);
    if (!mapped)
        bench_fail("%s did not arrive", name);
    bench_print_output(name, wgpuBufferGetConstMappedRange(copy, 0, size), size);
    wgpuBufferUnmap(copy);
    wgpuBufferRelease(copy);
}

unlost_counters bench_counters(const bench_gpu *gpu)
{
    return unlost_get_counters ? unlost_get_counters(gpu->device) : (unlost_counters){0};
}

void bench_print_device(const bench_gpu *gpu)
{
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(gpu->adapter, &info);
    printf("adapter=%.*s\n", (int)info.device.length, info.device.data);
    bench_print("software", info.adapterType == WGPUAdapterType_CPU);
    wgpuAdapterInfoFreeMembers(info);

    const unlost_counters counters = bench_counters(gpu);
    bench_print_counters(unlost_get_counters ? &counters : NULL);
}
