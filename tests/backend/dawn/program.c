#include "backend/dawn/program.h"

#include <stdio.h>

enum {
    CELLS = 256,
    SIZE = CELLS * sizeof(uint32_t),
    SEED = 7
};

static const char SHADER[] = "@group(0) @binding(0) var<storage, read_write> cells: array<u32>;\n"
                             "@compute @workgroup_size(64)\n"
                             "fn main(@builtin(global_invocation_id) id: vec3u) {\n"
                             "    cells[id.x] = cells[id.x] * 3u + id.x;\n"
                             "}\n";

void hear(heard *self, int status, void *handle, WGPUStringView message)
{
    *self = (heard){self->calls + 1, status, pthread_self(), handle, ""};
    snprintf(self->message, sizeof self->message, "%.*s", (int)message.length,
             message.data ? message.data : "");
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *answer, TEST_UNUSED void *second)
{
    hear(answer, (int)status, adapter, message);
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *answer,
                   TEST_UNUSED void *second)
{
    hear(answer, (int)status, NULL, message);
}

static void on_lost(TEST_UNUSED const WGPUDevice *device, WGPUDeviceLostReason reason,
                    WGPUStringView message, void *answer, TEST_UNUSED void *second)
{
    hear(answer, (int)reason, NULL, message);
}

static void on_error(TEST_UNUSED const WGPUDevice *device, WGPUErrorType type,
                     WGPUStringView message, void *answer, TEST_UNUSED void *second)
{
    hear(answer, (int)type, NULL, message);
}

WGPUInstance new_instance(void)
{
    const WGPUInstanceFeatureName feature = WGPUInstanceFeatureName_TimedWaitAny;
    return wgpuCreateInstance(
        &(WGPUInstanceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &feature});
}

WGPUFuture request_adapter(WGPUInstance instance, WGPUCallbackMode mode, heard *answer)
{
    return wgpuInstanceRequestAdapter(instance, NULL,
                                      (WGPURequestAdapterCallbackInfo){.mode = mode,
                                                                       .callback = on_adapter,
                                                                       .userdata1 = answer});
}

WGPUWaitStatus wait_for(WGPUInstance instance, WGPUFuture future, uint64_t nanoseconds)
{
    return wgpuInstanceWaitAny(instance, 1, &(WGPUFutureWaitInfo){.future = future}, nanoseconds);
}

static void open_device(program *self, WGPUChainedStruct *chain)
{
    heard adapter = {0};
    self->instance = new_instance();
    assert_non_null(self->instance);
    wait_for(self->instance,
             request_adapter(self->instance, WGPUCallbackMode_WaitAnyOnly, &adapter), UINT64_MAX);
    self->adapter = adapter.handle;
    assert_non_null(self->adapter);
    const WGPUDeviceDescriptor descriptor = {
        .nextInChain = chain,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowProcessEvents,
                                   .callback = on_lost,
                                   .userdata1 = &self->lost},
        .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = &self->error}};
    self->device = wgpuAdapterCreateDevice(self->adapter, &descriptor);
    assert_non_null(self->device);
    self->queue = wgpuDeviceGetQueue(self->device);
}

static WGPUBuffer new_buffer(program *self, WGPUBufferUsage usage)
{
    return wgpuDeviceCreateBuffer(
        self->device,
        &(WGPUBufferDescriptor){.usage = usage | WGPUBufferUsage_CopyDst, .size = SIZE});
}

void program_open(program *self, WGPUChainedStruct *chain)
{
    *self = (program){0};
    open_device(self, chain);
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL, .code = TEXT(SHADER)};
    self->module = wgpuDeviceCreateShaderModule(
        self->device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    self->pipeline = wgpuDeviceCreateComputePipeline(
        self->device, &(WGPUComputePipelineDescriptor){
                          .compute = {.module = self->module, .entryPoint = TEXT("main")}});
    self->cells = new_buffer(self, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
    self->result = new_buffer(self, WGPUBufferUsage_MapRead);

    WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(self->pipeline, 0);
    const WGPUBindGroupEntry entry = {.buffer = self->cells, .size = SIZE};
    self->group = wgpuDeviceCreateBindGroup(
        self->device,
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});
    wgpuBindGroupLayoutRelease(layout);

    uint32_t first[CELLS];
    test_fill(first, SIZE, SEED);
    wgpuQueueWriteBuffer(self->queue, self->cells, 0, first, SIZE);
}

void program_step(program *self)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, self->pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, self->group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, CELLS / 64, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, self->cells, 0, self->result, 0, SIZE);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(self->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    self->steps++;
}

WGPUFuture program_map(program *self, WGPUCallbackMode mode, heard *answer)
{
    return wgpuBufferMapAsync(
        self->result, WGPUMapMode_Read, 0, SIZE,
        (WGPUBufferMapCallbackInfo){.mode = mode, .callback = on_map, .userdata1 = answer});
}

void program_check_mapped(program *self)
{
    uint32_t expected[CELLS];
    test_fill(expected, SIZE, SEED);
    for (unsigned step = 0; step < self->steps; step++)
        for (uint32_t i = 0; i < CELLS; i++)
            expected[i] = expected[i] * 3 + i;
    const void *got = wgpuBufferGetConstMappedRange(self->result, 0, SIZE);
    assert_non_null(got);
    assert_memory_equal(got, expected, SIZE);
    wgpuBufferUnmap(self->result);
}

void program_check(program *self)
{
    heard map = {0};
    wait_for(self->instance, program_map(self, WGPUCallbackMode_WaitAnyOnly, &map), UINT64_MAX);
    assert_int_equal(map.status, WGPUMapAsyncStatus_Success);
    program_check_mapped(self);
}

void program_close(program *self)
{
    wgpuBindGroupRelease(self->group);
    wgpuBufferRelease(self->cells);
    wgpuBufferRelease(self->result);
    wgpuComputePipelineRelease(self->pipeline);
    wgpuShaderModuleRelease(self->module);
    wgpuQueueRelease(self->queue);
    wgpuDeviceRelease(self->device);
    wgpuInstanceProcessEvents(self->instance);
    wgpuAdapterRelease(self->adapter);
    wgpuInstanceRelease(self->instance);
}
