#include "scene/support/gpu.h"

const WGPUBlendState ul_premultiplied = {
    .color = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha},
    .alpha = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha}};

WGPUBuffer ul_scene_buffer(unlost_engine *engine, const char *label, WGPUBufferUsage usage,
                           size_t size, const void *data, unlost_error *error)
{
    const WGPUBufferDescriptor desc = {
        .label = UNLOST_STRING(label), .usage = usage | WGPUBufferUsage_CopyDst, .size = size};
    WGPUBuffer buffer = unlost_kind_create_buffer(engine, UNLOST_KIND_SCENE, &desc, NULL, error);
    if (buffer && data)
        wgpuQueueWriteBuffer(unlost_engine_queue(engine), buffer, 0, data, size);
    return buffer;
}

bool ul_picture_create(unlost_engine *engine, const ul_picture_desc *desc, ul_picture *picture,
                       unlost_error *error)
{
    static const unlost_retention_desc transient = {.retention = UNLOST_RETAIN_TRANSIENT};
    const WGPUTextureDescriptor texture = {
        .label = UNLOST_STRING(desc->label),
        .usage = desc->usage,
        .dimension = WGPUTextureDimension_2D,
        .size = {desc->width, desc->height, desc->layers ? desc->layers : 1},
        .format = desc->format,
        .mipLevelCount = desc->levels ? desc->levels : 1,
        .sampleCount = desc->samples ? desc->samples : 1};
    picture->texture = unlost_kind_create_texture(engine, UNLOST_KIND_SCENE, &texture,
                                                  desc->transient ? &transient : NULL, error);
    if (!picture->texture)
        return false;
    const WGPUTextureViewDescriptor view = {.dimension = desc->view ? desc->view
                                                                    : WGPUTextureViewDimension_2D,
                                            .mipLevelCount = texture.mipLevelCount,
                                            .arrayLayerCount = texture.size.depthOrArrayLayers,
                                            .aspect = WGPUTextureAspect_All};
    picture->view = wgpuTextureCreateView(picture->texture, &view);
    return true;
}

void ul_picture_release(unlost_engine *engine, ul_picture *picture)
{
    UL_RELEASE(TextureView, picture->view);
    unlost_kind_release_texture(engine, picture->texture);
    picture->texture = NULL;
}

WGPUTextureView ul_picture_slice(const ul_picture *picture, uint32_t level, uint32_t layer)
{
    return wgpuTextureCreateView(
        picture->texture, &(WGPUTextureViewDescriptor){.dimension = WGPUTextureViewDimension_2D,
                                                       .baseMipLevel = level,
                                                       .mipLevelCount = 1,
                                                       .baseArrayLayer = layer,
                                                       .arrayLayerCount = 1,
                                                       .aspect = WGPUTextureAspect_All});
}

WGPUSampler ul_linear_sampler(WGPUDevice device, WGPUCompareFunction compare)
{
    return wgpuDeviceCreateSampler(
        device, &(WGPUSamplerDescriptor){.addressModeU = WGPUAddressMode_ClampToEdge,
                                         .addressModeV = WGPUAddressMode_ClampToEdge,
                                         .addressModeW = WGPUAddressMode_ClampToEdge,
                                         .magFilter = WGPUFilterMode_Linear,
                                         .minFilter = WGPUFilterMode_Linear,
                                         .mipmapFilter = WGPUMipmapFilterMode_Linear,
                                         .lodMaxClamp = 32,
                                         .compare = compare,
                                         .maxAnisotropy = 1});
}

WGPUBindGroupLayout ul_group_layout(WGPUDevice device, WGPUBindGroupLayoutEntry *entries,
                                    size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        entries[i].binding = i;
    return wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){.entryCount = count, .entries = entries});
}

WGPUBindGroup ul_group(WGPUDevice device, WGPUBindGroupLayout layout, WGPUBindGroupEntry *entries,
                       size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        entries[i].binding = i;
        if (entries[i].buffer && !entries[i].size)
            entries[i].size = WGPU_WHOLE_SIZE;
    }
    return wgpuDeviceCreateBindGroup(
        device,
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = count, .entries = entries});
}

WGPUBindGroupLayoutEntry ul_texture_slot(WGPUTextureSampleType type,
                                         WGPUTextureViewDimension dimension)
{
    return (WGPUBindGroupLayoutEntry){.visibility = WGPUShaderStage_Fragment,
                                      .texture = {.sampleType = type, .viewDimension = dimension}};
}

WGPUBindGroupLayoutEntry ul_sampler_slot(WGPUSamplerBindingType type)
{
    return (WGPUBindGroupLayoutEntry){.visibility = WGPUShaderStage_Fragment, .sampler.type = type};
}

WGPUBindGroupLayoutEntry ul_buffer_slot(WGPUBufferBindingType type, bool dynamic)
{
    return (WGPUBindGroupLayoutEntry){.visibility =
                                          WGPUShaderStage_Vertex | WGPUShaderStage_Fragment,
                                      .buffer = {.type = type, .hasDynamicOffset = dynamic}};
}

WGPUPipelineLayout ul_pipeline_layout(WGPUDevice device, const WGPUBindGroupLayout *groups,
                                      size_t count)
{
    return wgpuDeviceCreatePipelineLayout(
        device,
        &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = count, .bindGroupLayouts = groups});
}

ul_filter ul_filter_create(WGPUDevice device, const ul_filter_desc *desc)
{
    ul_filter filter = {.device = device,
                        .layout = ul_group_layout(device, desc->slots, desc->slot_count),
                        .slot_count = desc->slot_count,
                        .over = desc->over};
    const WGPUColorTargetState target = {.format = desc->format,
                                         .blend = desc->over ? &ul_premultiplied : NULL,
                                         .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {.module = desc->module,
                                        .entryPoint = UNLOST_STRING(desc->entry),
                                        .constantCount = desc->constant_count,
                                        .constants = desc->constants,
                                        .targetCount = 1,
                                        .targets = &target};
    const WGPURenderPipelineDescriptor pipeline = {
        .label = UNLOST_STRING(desc->entry),
        .layout = ul_pipeline_layout(device, &filter.layout, 1),
        .vertex = {.module = desc->module, .entryPoint = UNLOST_STRING("cover")},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = &fragment};
    filter.pipeline = wgpuDeviceCreateRenderPipeline(device, &pipeline);
    wgpuPipelineLayoutRelease(pipeline.layout);
    return filter;
}

void ul_filter_run(const ul_filter *filter, WGPUCommandEncoder encoder, WGPUBindGroupEntry *inputs,
                   WGPUTextureView target, uint32_t argument)
{
    const WGPURenderPassColorAttachment attachment = {.view = target,
                                                      .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                      .loadOp = filter->over ? WGPULoadOp_Load
                                                                             : WGPULoadOp_Clear,
                                                      .storeOp = WGPUStoreOp_Store};
    WGPUBindGroup group = ul_group(filter->device, filter->layout, inputs, filter->slot_count);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
    wgpuRenderPassEncoderSetPipeline(pass, filter->pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, argument);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    wgpuBindGroupRelease(group);
}

void ul_filter_release(ul_filter *filter)
{
    UL_RELEASE(RenderPipeline, filter->pipeline);
    UL_RELEASE(BindGroupLayout, filter->layout);
}

void ul_submit(unlost_engine *engine, WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(unlost_engine_queue(engine), 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}
