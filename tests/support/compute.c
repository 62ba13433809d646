/* Nothing here waits, so the random programs of a browser use it too. */
#include "support/gpu.h"

#include "support/test.h"

enum {
    MAX_BINDINGS = 8
};

WGPUShaderModule test_shader(test_gpu *gpu, const char *wgsl)
{
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                   .code = TEST_TEXT(wgsl)};
    const WGPUShaderModuleDescriptor descriptor = {.nextInChain = &source.chain};
    return wgpuDeviceCreateShaderModule(gpu->device, &descriptor);
}

WGPUComputePipeline test_compute_pipeline(test_gpu *gpu, const char *wgsl)
{
    WGPUShaderModule module = test_shader(gpu, wgsl);
    const WGPUComputePipelineDescriptor descriptor = {
        .compute = {.module = module, .entryPoint = TEST_TEXT("main")}};
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu->device, &descriptor);
    wgpuShaderModuleRelease(module);
    return pipeline;
}

WGPUBindGroup test_bind_buffers(test_gpu *gpu, WGPUComputePipeline pipeline, size_t count,
                                const WGPUBuffer *buffers)
{
    WGPUBindGroupEntry entries[MAX_BINDINGS];
    assert_true(count <= MAX_BINDINGS);
    for (uint32_t i = 0; i < count; i++)
        entries[i] =
            (WGPUBindGroupEntry){.binding = i, .buffer = buffers[i], .size = WGPU_WHOLE_SIZE};
    WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
    const WGPUBindGroupDescriptor descriptor = {
        .layout = layout, .entryCount = count, .entries = entries};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(gpu->device, &descriptor);
    wgpuBindGroupLayoutRelease(layout);
    return group;
}

void test_dispatch(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline, WGPUBindGroup group,
                   uint32_t workgroups)
{
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
}

void test_submit(test_gpu *gpu, WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(gpu->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}
