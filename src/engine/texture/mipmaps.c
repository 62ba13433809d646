#include <stdlib.h>

#include "engine/state.h"
#include "mipmap.wgsl.h"

/* One for each format met. */
struct ul_mipmapper {
    ul_mipmapper *next;
    WGPUTextureFormat format;
    WGPURenderPipeline pipeline;
    WGPUBindGroupLayout layout;
    WGPUSampler sampler;
};

static WGPURenderPipeline create_pipeline(WGPUDevice device, WGPUTextureFormat format)
{
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                   .code = UNLOST_STRING(mipmap_wgsl)};
    WGPUShaderModule shader = wgpuDeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    const WGPUColorTargetState target = {.format = format, .writeMask = WGPUColorWriteMask_All};
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(
        device, &(WGPURenderPipelineDescriptor){
                    .label = UNLOST_STRING("mipmaps"),
                    .vertex = {.module = shader, .entryPoint = UNLOST_STRING("vertex")},
                    .primitive.topology = WGPUPrimitiveTopology_TriangleList,
                    .multisample = {.count = 1, .mask = ~0U},
                    .fragment = &(WGPUFragmentState){.module = shader,
                                                     .entryPoint = UNLOST_STRING("fragment"),
                                                     .targetCount = 1,
                                                     .targets = &target},
                });
    wgpuShaderModuleRelease(shader);
    return pipeline;
}

static const ul_mipmapper *mipmapper_for(unlost_engine *engine, WGPUTextureFormat format)
{
    ul_mipmapper *mipmapper = engine->mipmappers;
    while (mipmapper && mipmapper->format != format)
        mipmapper = mipmapper->next;
    if (mipmapper || !(mipmapper = malloc(sizeof *mipmapper)))
        return mipmapper;
    *mipmapper = (ul_mipmapper){.next = engine->mipmappers, .format = format};
    mipmapper->pipeline = create_pipeline(engine->device, format);
    mipmapper->layout = wgpuRenderPipelineGetBindGroupLayout(mipmapper->pipeline, 0);
    mipmapper->sampler = ul_create_sampler(engine, &(unlost_sampler_desc){0});
    return engine->mipmappers = mipmapper;
}

void ul_mipmappers_clear(unlost_engine *engine)
{
    for (ul_mipmapper *next, *each = engine->mipmappers; each; each = next) {
        next = each->next;
        wgpuSamplerRelease(each->sampler);
        wgpuBindGroupLayoutRelease(each->layout);
        wgpuRenderPipelineRelease(each->pipeline);
        free(each);
    }
}

static WGPUTextureView view_of(WGPUTexture texture, uint32_t layer, uint32_t level)
{
    return wgpuTextureCreateView(texture, &(WGPUTextureViewDescriptor){
                                              .dimension = WGPUTextureViewDimension_2D,
                                              .baseMipLevel = level,
                                              .mipLevelCount = 1,
                                              .baseArrayLayer = layer,
                                              .arrayLayerCount = 1,
                                          });
}

static void draw_level(WGPUDevice device, WGPUCommandEncoder encoder, const ul_mipmapper *mipmapper,
                       WGPUTexture texture, uint32_t layer, uint32_t level)
{
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .textureView = view_of(texture, layer, level - 1)},
        {.binding = 1, .sampler = mipmapper->sampler},
    };
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){
                    .layout = mipmapper->layout, .entryCount = 2, .entries = entries});
    const WGPURenderPassColorAttachment target = {.view = view_of(texture, layer, level),
                                                  .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                  .loadOp = WGPULoadOp_Clear,
                                                  .storeOp = WGPUStoreOp_Store};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &target});
    wgpuRenderPassEncoderSetPipeline(pass, mipmapper->pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    wgpuTextureViewRelease(target.view);
    wgpuBindGroupRelease(group);
    wgpuTextureViewRelease(entries[0].textureView);
}

void unlost_generate_mipmaps(unlost_engine *engine, WGPUTexture texture)
{
    const uint32_t levels = wgpuTextureGetMipLevelCount(texture);
    const uint32_t layers = wgpuTextureGetDepthOrArrayLayers(texture);
    if (levels < 2)
        return;
    const ul_mipmapper *mipmapper = mipmapper_for(engine, wgpuTextureGetFormat(texture));
    if (!mipmapper) {
        ul_report_uncaptured(engine, UNLOST_STRING("out of memory for mipmaps"));
        return;
    }
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(engine->device, NULL);
    for (uint32_t layer = 0; layer < layers; layer++) {
        for (uint32_t level = 1; level < levels; level++)
            draw_level(engine->device, encoder, mipmapper, texture, layer, level);
    }
    ul_submit_labelled(engine, encoder, "mipmaps");
}
