#include "props.h"

#include <stdlib.h>

WGPUCommandEncoder new_encoder(scene *s)
{
    /* Says what went wrong before a submit can abort on it. */
    if (s->gpu.errors > 0)
        fail_msg("%s", s->gpu.error);
    return wgpuDeviceCreateCommandEncoder(s->gpu.device, NULL);
}

static WGPUBuffer create_noise(scene *s, WGPUBufferUsage usage, size_t size, uint32_t seed)
{
    void *bytes = malloc(size);
    assert_non_null(bytes);
    test_fill(bytes, size, seed);
    WGPUBuffer buffer = test_buffer(&s->gpu, usage, size, bytes);
    free(bytes);
    return buffer;
}

WGPUBuffer noise(scene *s, WGPUBufferUsage usage, size_t size, uint32_t seed)
{
    return OWN(s, create_noise(s, usage, size, seed));
}

void fill_on_gpu(scene *s, WGPUBuffer buffer, size_t size, uint32_t seed)
{
    WGPUBuffer source = create_noise(s, WGPUBufferUsage_CopySrc, size, seed);
    WGPUCommandEncoder encoder = new_encoder(s);
    /* Straight from the host's bytes, the layer would keep it as a write. */
    WGPUBuffer between =
        OWN(s, test_buffer(&s->gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, size, NULL));
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, between, 0, size);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, between, 0, buffer, 0, size);
    test_submit(&s->gpu, encoder);
    wgpuBufferDestroy(source);
    wgpuBufferRelease(source);
}

WGPUTextureView view_of(scene *s, WGPUTexture texture, WGPUTextureViewDimension dimension,
                        WGPUTextureAspect aspect, uint32_t mip, uint32_t layer)
{
    const WGPUTextureViewDescriptor descriptor = {
        .dimension = dimension,
        .aspect = aspect,
        .baseMipLevel = mip,
        .mipLevelCount = 1,
        .baseArrayLayer = layer,
        .arrayLayerCount = WGPU_ARRAY_LAYER_COUNT_UNDEFINED,
    };
    return OWN(s, wgpuTextureCreateView(texture, &descriptor));
}

WGPUBindGroup group_of(scene *s, WGPUBindGroupLayout layout, size_t count,
                       WGPUBindGroupEntry *entries)
{
    for (uint32_t i = 0; i < count; i++) {
        entries[i].binding = i;
        if (entries[i].buffer)
            entries[i].size = wgpuBufferGetSize(entries[i].buffer);
    }
    const WGPUBindGroupDescriptor descriptor = {
        .layout = layout, .entryCount = count, .entries = entries};
    WGPUBindGroup group = OWN(s, wgpuDeviceCreateBindGroup(s->gpu.device, &descriptor));
    wgpuBindGroupLayoutRelease(layout);
    return group;
}

void run(scene *s, WGPUComputePipeline pipeline, WGPUBindGroup group, uint32_t workgroups)
{
    WGPUCommandEncoder encoder = new_encoder(s);
    test_dispatch(encoder, pipeline, group, workgroups);
    test_submit(&s->gpu, encoder);
}

WGPURenderPipeline painter(scene *s, const char *wgsl, WGPUTextureFormat colour,
                           WGPURenderPipelineDescriptor descriptor)
{
    WGPUShaderModule module = test_shader(&s->gpu, wgsl);
    const WGPUStringView only_one = {NULL, WGPU_STRLEN};
    const WGPUColorTargetState target = {.format = colour, .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment =
        descriptor.fragment ? *descriptor.fragment : (WGPUFragmentState){0};
    fragment.module = module;
    fragment.entryPoint = only_one;
    fragment.targetCount = colour != WGPUTextureFormat_Undefined;
    fragment.targets = &target;
    descriptor.fragment = &fragment;
    descriptor.vertex.module = module;
    descriptor.vertex.entryPoint = only_one;
    descriptor.primitive.topology = WGPUPrimitiveTopology_TriangleList;
    descriptor.multisample.count += descriptor.multisample.count == 0;
    descriptor.multisample.mask = ~0U;
    WGPURenderPipeline pipeline =
        OWN(s, wgpuDeviceCreateRenderPipeline(s->gpu.device, &descriptor));
    wgpuShaderModuleRelease(module);
    return pipeline;
}

WGPUTexture canvas(scene *s)
{
    return OWN(s, test_texture(&s->gpu, WGPUTextureFormat_RGBA8Unorm,
                               WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                               CANVAS_SIDE, CANVAS_SIDE, 1));
}

WGPURenderPassEncoder begin_painting(scene *s, WGPUCommandEncoder encoder, WGPUTexture target,
                                     WGPURenderPassDescriptor descriptor)
{
    const WGPURenderPassColorAttachment colour = {
        .view = target ? OWN(s, wgpuTextureCreateView(target, NULL)) : NULL,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = WGPULoadOp_Load,
        .storeOp = WGPUStoreOp_Store,
    };
    if (target) {
        descriptor.colorAttachmentCount = 1;
        descriptor.colorAttachments = &colour;
    }
    return wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
}

void end_painting(scene *s, WGPUCommandEncoder encoder, WGPURenderPassEncoder pass)
{
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    test_submit(&s->gpu, encoder);
}

WGPUQuerySet query_set(scene *s, WGPUQueryType type, uint32_t count, WGPUChainedStruct *extras)
{
    const WGPUQuerySetDescriptor descriptor = {.nextInChain = extras, .type = type, .count = count};
    return OWN(s, wgpuDeviceCreateQuerySet(s->gpu.device, &descriptor));
}

WGPUBuffer resolve(scene *s, WGPUQuerySet queries, uint32_t first, uint32_t count, uint32_t values)
{
    WGPUBuffer results =
        OWN(s, test_buffer(&s->gpu, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc,
                           sizeof(uint64_t) * count * values, NULL));
    WGPUCommandEncoder encoder = new_encoder(s);
    wgpuCommandEncoderResolveQuerySet(encoder, queries, first, count, results, 0);
    test_submit(&s->gpu, encoder);
    return results;
}
