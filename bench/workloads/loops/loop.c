#include "loop.h"

#include "loops.wgsl.h"

enum {
    PAGE_WORDS = 1024
};

bench_gpu loop_gpu;
static uint32_t digest[2];

uint32_t *loop_noise(size_t count, uint32_t seed)
{
    uint32_t *words = bench_allocate(count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = ((uint32_t)i + seed) * 0x2c1b3c6dU >> 7;
    return words;
}

WGPUBuffer loop_storage(uint64_t size)
{
    return bench_buffer(&loop_gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, size);
}

WGPUTexture loop_texture(WGPUTextureUsage usage, WGPUExtent3D size)
{
    const WGPUTextureDescriptor descriptor = {.usage = usage,
                                              .dimension = WGPUTextureDimension_2D,
                                              .size = size,
                                              .format = WGPUTextureFormat_RGBA8Unorm,
                                              .mipLevelCount = 1,
                                              .sampleCount = 1};
    return wgpuDeviceCreateTexture(loop_gpu.device, &descriptor);
}

WGPUShaderModule loop_shaders(void)
{
    static WGPUShaderModule module;
    if (!module)
        module = bench_shader(&loop_gpu, loops_wgsl);
    return module;
}

WGPUComputePipeline loop_pipeline(const char *entry_point)
{
    const WGPUComputePipelineDescriptor descriptor = {
        .compute = {.module = loop_shaders(), .entryPoint = BENCH_TEXT(entry_point)}};
    return wgpuDeviceCreateComputePipeline(loop_gpu.device, &descriptor);
}

WGPUBindGroup loop_group(WGPUComputePipeline pipeline, const WGPUBindGroupEntry *entries,
                         size_t count)
{
    const WGPUBindGroupDescriptor descriptor = {
        .layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
        .entryCount = count,
        .entries = entries};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(loop_gpu.device, &descriptor);
    wgpuBindGroupLayoutRelease(descriptor.layout);
    return group;
}

WGPUCommandEncoder loop_encoder(void)
{
    return wgpuDeviceCreateCommandEncoder(loop_gpu.device, NULL);
}

void loop_dispatch(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline, WGPUBindGroup group,
                   uint32_t threads)
{
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, (threads + LOOP_WORKGROUP - 1) / LOOP_WORKGROUP,
                                             1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
}

static void require_success(WGPUMapAsyncStatus status, WGPUStringView message, void *first,
                            void *second)
{
    (void)first, (void)second;
    if (status != WGPUMapAsyncStatus_Success)
        bench_fail("cannot map: %.*s", (int)message.length, message.data);
}

void loop_map(WGPUBuffer buffer, WGPUMapMode mode)
{
    wgpuBufferMapAsync(buffer, mode, 0, wgpuBufferGetSize(buffer),
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = require_success});
}

void loop_read(WGPUBuffer buffer)
{
    const size_t size = wgpuBufferGetSize(buffer);
    const uint32_t *words = wgpuBufferGetConstMappedRange(buffer, 0, size);
    for (size_t i = 0; i < size / sizeof *words; i += PAGE_WORDS)
        digest[0] = (digest[0] * 31) + words[i];
    wgpuBufferUnmap(buffer);
}

void loop_print_reads(void)
{
    if (digest[0])
        bench_print_output("reads", digest, sizeof digest);
}
