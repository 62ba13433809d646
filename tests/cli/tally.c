/* The smallest program worth protecting: each submission stirs a number that only the GPU holds.
 *
 * usage: tally [SUBMISSIONS] */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <webgpu.h>

/* Each request's callback keeps its result in the first user datum. */
#define KEEPER(name, Status, Handle)                                                               \
    static void name(Status status, Handle handle, WGPUStringView why, void *slot, void *unused)   \
    {                                                                                              \
        (void)status, (void)why, (void)unused;                                                     \
        if (!handle)                                                                               \
            exit(EXIT_FAILURE);                                                                    \
        *(Handle *)slot = handle; /* NOLINT(bugprone-macro-parentheses) */                         \
    }
KEEPER(keep_adapter, WGPURequestAdapterStatus, WGPUAdapter)
KEEPER(keep_device, WGPURequestDeviceStatus, WGPUDevice)

static void on_map(WGPUMapAsyncStatus status, WGPUStringView why, void *done, void *unused)
{
    (void)why, (void)unused;
    if (status != WGPUMapAsyncStatus_Success)
        exit(EXIT_FAILURE);
    *(bool *)done = true;
}

static const char shader[] = "@group(0) @binding(0) var<storage, read_write> tally: u32;"
                             "@compute @workgroup_size(1) fn main() { tally = tally * 31u + 7u; }";

int main(int argc, char **argv)
{
    const WGPUCallbackMode mode = WGPUCallbackMode_AllowProcessEvents;
    WGPUInstance instance = wgpuCreateInstance(NULL);
    if (!instance)
        return EXIT_FAILURE;
    WGPUAdapter adapter = NULL;
    WGPUDevice device = NULL;
    wgpuInstanceRequestAdapter(
        instance, NULL, (WGPURequestAdapterCallbackInfo){NULL, mode, keep_adapter, &adapter, NULL});
    while (!adapter)
        wgpuInstanceProcessEvents(instance);
    wgpuAdapterRequestDevice(
        adapter, NULL, (WGPURequestDeviceCallbackInfo){NULL, mode, keep_device, &device, NULL});
    while (!device)
        wgpuInstanceProcessEvents(instance);

    WGPUQueue queue = wgpuDeviceGetQueue(device);
    WGPUBufferDescriptor word = {.usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                 .size = 4};
    WGPUBuffer tally = wgpuDeviceCreateBuffer(device, &word);
    word.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;
    WGPUBuffer copy = wgpuDeviceCreateBuffer(device, &word);
    WGPUShaderSourceWGSL source = {{.sType = WGPUSType_ShaderSourceWGSL}, {shader, WGPU_STRLEN}};
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(
        device,
        &(WGPUComputePipelineDescriptor){.compute = {.module = module, .entryPoint = {"main", 4}}});
    WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
    const WGPUBindGroupEntry entry = {.buffer = tally, .size = 4};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});

    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 10; left > 0; left--) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
        WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
        wgpuComputePassEncoderSetPipeline(pass, pipeline);
        wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
        wgpuComputePassEncoderEnd(pass);
        wgpuComputePassEncoderRelease(pass);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, tally, 0, copy, 0, 4);
        WGPUCommandBuffer stir = wgpuCommandEncoderFinish(encoder, NULL);
        wgpuQueueSubmit(queue, 1, &stir);
        wgpuCommandBufferRelease(stir);
        wgpuCommandEncoderRelease(encoder);
    }

    bool mapped = false;
    wgpuBufferMapAsync(copy, WGPUMapMode_Read, 0, 4,
                       (WGPUBufferMapCallbackInfo){NULL, mode, on_map, &mapped, NULL});
    while (!mapped)
        wgpuInstanceProcessEvents(instance);
    printf("%" PRIu32 "\n", *(const uint32_t *)wgpuBufferGetConstMappedRange(copy, 0, 4));

    wgpuBindGroupRelease(group);
    wgpuBindGroupLayoutRelease(layout);
    wgpuComputePipelineRelease(pipeline);
    wgpuShaderModuleRelease(module);
    wgpuBufferRelease(copy);
    wgpuBufferRelease(tally);
    wgpuQueueRelease(queue);
    wgpuDeviceRelease(device);
    wgpuAdapterRelease(adapter);
    wgpuInstanceRelease(instance);
    return EXIT_SUCCESS;
}
