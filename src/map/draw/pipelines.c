#include "map/draw/pipelines.h"

#include "map.wgsl.h"

typedef struct recipe {
    const char *vertex, *fragment;
    uint32_t floats; /* Of a vertex (2) or an instance (4). None: it draws a rectangle. */
    WGPUCompareFunction depth_test;
} recipe;

/* A layer's shapes have one depth, so it paints each sample once, and its opacity is even. */
static const recipe recipes[UL_BRUSH_TOTAL] = {
    [UL_BRUSH_IMAGE] = {"image_vertex", "image_fragment", 0, WGPUCompareFunction_Always},
    [UL_BRUSH_REPLACE] = {"image_vertex", "image_fragment", 0, WGPUCompareFunction_Always},
    [UL_BRUSH_GROUND] = {"image_vertex", "fill_fragment", 0, WGPUCompareFunction_Less},
    [UL_BRUSH_FILL] = {"fill_vertex", "fill_fragment", 2, WGPUCompareFunction_Less},
    [UL_BRUSH_SHADE] = {"fill_vertex", "fill_fragment", 2, WGPUCompareFunction_LessEqual},
    [UL_BRUSH_LINE] = {"line_vertex", "capsule_fragment", 4, WGPUCompareFunction_Less},
    [UL_BRUSH_POINT] = {"point_vertex", "capsule_fragment", 4, WGPUCompareFunction_Less},
    [UL_BRUSH_PRESENT] = {"image_vertex", "image_fragment", 0, WGPUCompareFunction_Always},
};

static WGPURenderPipeline create_brush(const ul_pipelines *pipelines, WGPUDevice device,
                                       WGPUShaderModule shader, ul_brush brush,
                                       WGPUTextureFormat surface_format)
{
    const recipe how = recipes[brush];
    const bool is_image = how.depth_test == WGPUCompareFunction_Always, is_fill = how.floats == 2;
    const bool on_surface = brush == UL_BRUSH_PRESENT;

    const WGPUBindGroupLayout groups[] = {pipelines->stroke_layout, pipelines->image_layout};
    WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = is_image ? 2 : 1,
                                                .bindGroupLayouts = groups});
    const WGPUVertexAttribute attribute = {.format = is_fill ? WGPUVertexFormat_Float32x2
                                                             : WGPUVertexFormat_Float32x4};
    const WGPUVertexBufferLayout vertices = {.stepMode = is_fill ? WGPUVertexStepMode_Vertex
                                                                 : WGPUVertexStepMode_Instance,
                                             .arrayStride = how.floats * sizeof(float),
                                             .attributeCount = 1,
                                             .attributes = &attribute};
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_One,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    const WGPUBlendState blend = {over, over};
    const WGPUColorTargetState target = {.format = on_surface ? surface_format : UL_PICTURE_FORMAT,
                                         .blend = brush == UL_BRUSH_REPLACE ? NULL : &blend,
                                         .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {.module = shader,
                                        .entryPoint = UNLOST_STRING(how.fragment),
                                        .targetCount = 1,
                                        .targets = &target};
    const WGPUStencilFaceState no_stencil = {WGPUCompareFunction_Always, WGPUStencilOperation_Keep,
                                             WGPUStencilOperation_Keep, WGPUStencilOperation_Keep};
    const WGPUDepthStencilState depth = {.format = UL_DEPTH_FORMAT,
                                         .depthWriteEnabled = is_image ? WGPUOptionalBool_False
                                                                       : WGPUOptionalBool_True,
                                         .depthCompare = how.depth_test,
                                         .stencilFront = no_stencil,
                                         .stencilBack = no_stencil};

    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(
        device, &(WGPURenderPipelineDescriptor){
                    .label = UNLOST_STRING("map"),
                    .layout = layout,
                    .vertex = {.module = shader,
                               .entryPoint = UNLOST_STRING(how.vertex),
                               .bufferCount = how.floats > 0,
                               .buffers = &vertices},
                    .primitive = {.topology = is_fill ? WGPUPrimitiveTopology_TriangleList
                                                      : WGPUPrimitiveTopology_TriangleStrip,
                                  .frontFace = WGPUFrontFace_CCW,
                                  .cullMode = WGPUCullMode_None},
                    .depthStencil = on_surface ? NULL : &depth,
                    .multisample = {.count = on_surface ? 1 : UL_PICTURE_SAMPLES, .mask = ~0U},
                    .fragment = &fragment});
    wgpuPipelineLayoutRelease(layout);
    return pipeline;
}

bool ul_pipelines_create(ul_pipelines *pipelines, unlost_engine *engine,
                         WGPUTextureFormat surface_format, unlost_error *error)
{
    WGPUDevice device = unlost_engine_device(engine);
    WGPUShaderModule shader = unlost_engine_create_shader(engine, "map", map_wgsl, error);
    if (!shader)
        return false;

    const WGPUBindGroupLayoutEntry entries[] = {
        {.binding = 0,
         .visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Fragment,
         .buffer = {.type = WGPUBufferBindingType_Uniform,
                    .hasDynamicOffset = true,
                    .minBindingSize = sizeof(ul_stroke_uniforms)}},
        {.binding = 1,
         .visibility = WGPUShaderStage_Fragment,
         .sampler = {.type = WGPUSamplerBindingType_Filtering}},
        {.binding = 0,
         .visibility = WGPUShaderStage_Fragment,
         .texture = {.sampleType = WGPUTextureSampleType_Float,
                     .viewDimension = WGPUTextureViewDimension_2D}},
    };
    pipelines->stroke_layout = wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 2, .entries = entries});
    pipelines->image_layout = wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 1, .entries = entries + 2});
    pipelines->sampler = wgpuDeviceCreateSampler(
        device, &(WGPUSamplerDescriptor){.addressModeU = WGPUAddressMode_ClampToEdge,
                                         .addressModeV = WGPUAddressMode_ClampToEdge,
                                         .addressModeW = WGPUAddressMode_ClampToEdge,
                                         .magFilter = WGPUFilterMode_Linear,
                                         .minFilter = WGPUFilterMode_Linear,
                                         .mipmapFilter = WGPUMipmapFilterMode_Nearest,
                                         .maxAnisotropy = 1});
    for (ul_brush brush = 0; brush < UL_BRUSH_TOTAL; brush++)
        pipelines->brushes[brush] = create_brush(pipelines, device, shader, brush, surface_format);
    wgpuShaderModuleRelease(shader);
    return true;
}

void ul_pipelines_release(ul_pipelines *pipelines)
{
    if (!pipelines->sampler)
        return;
    for (ul_brush brush = 0; brush < UL_BRUSH_TOTAL; brush++)
        wgpuRenderPipelineRelease(pipelines->brushes[brush]);
    wgpuSamplerRelease(pipelines->sampler);
    wgpuBindGroupLayoutRelease(pipelines->image_layout);
    wgpuBindGroupLayoutRelease(pipelines->stroke_layout);
}
