#include "scene/draw/pipelines.h"

#include <stdlib.h>
#include <string.h>

#include "scene/draw/source.h"
#include "scene/resources/material.h"

typedef struct cached_pipeline {
    ul_variant variant;
    WGPURenderPipeline pipeline;
} cached_pipeline;

WGPUBindGroupLayout ul_frame_layout(ul_painter *painter, ul_shadow_kinds shadows)
{
    WGPUBindGroupLayout *layout = &painter->frame_layouts[1 << shadows.count | shadows.exponential];
    if (*layout)
        return *layout;
    const WGPUTextureSampleType color = WGPUTextureSampleType_Float;
    WGPUBindGroupLayoutEntry slots[UL_FIRST_SHADOW_BINDING + UNLOST_MAX_SHADOWS] = {
        ul_buffer_slot(WGPUBufferBindingType_Uniform, false),
        ul_buffer_slot(WGPUBufferBindingType_Uniform, false),
        ul_sampler_slot(WGPUSamplerBindingType_Filtering),
        ul_texture_slot(color, WGPUTextureViewDimension_Cube),
        ul_texture_slot(color, WGPUTextureViewDimension_2D),
        ul_texture_slot(color, WGPUTextureViewDimension_2D),
        ul_sampler_slot(WGPUSamplerBindingType_Comparison)};
    for (int i = 0; i < shadows.count; i++)
        slots[UL_FIRST_SHADOW_BINDING + i] =
            shadows.exponential >> i & 1
                ? ul_texture_slot(WGPUTextureSampleType_UnfilterableFloat,
                                  WGPUTextureViewDimension_2D)
                : ul_texture_slot(WGPUTextureSampleType_Depth, WGPUTextureViewDimension_2DArray);
    return *layout = ul_group_layout(unlost_engine_device(painter->engine), slots,
                                     UL_FIRST_SHADOW_BINDING + shadows.count);
}

void ul_pipelines_init(ul_painter *painter)
{
    WGPUDevice device = unlost_engine_device(painter->engine);
    WGPUBindGroupLayoutEntry slots[] = {
        ul_buffer_slot(WGPUBufferBindingType_Uniform, true),
        ul_buffer_slot(WGPUBufferBindingType_ReadOnlyStorage, false)};
    WGPUBindGroupLayoutEntry sky =
        ul_texture_slot(WGPUTextureSampleType_Float, WGPUTextureViewDimension_Cube);
    for (int wide = 0; wide < 2; wide++)
        painter->material_layouts[wide] = ul_material_layout(device, wide);
    painter->caster_layout = ul_group_layout(device, slots, 1);
    painter->sky_layout = ul_group_layout(device, &sky, 1);
    painter->draw_layout = ul_group_layout(device, slots, 2);
    painter->mesh_layout = ul_group_layout(device, slots + 1, 1);
}

void ul_pipelines_free(ul_painter *painter)
{
    UL_ARRAY_EACH (cached_pipeline, each, &painter->pipelines)
        wgpuRenderPipelineRelease(each->pipeline);
    ul_array_free(&painter->pipelines);
    for (size_t i = 0; i < UL_COUNT(painter->frame_layouts); i++)
        UL_RELEASE(BindGroupLayout, painter->frame_layouts[i]);
    for (size_t i = 0; i < UL_COUNT(painter->material_layouts); i++)
        UL_RELEASE(BindGroupLayout, painter->material_layouts[i]);
    UL_RELEASE(BindGroupLayout, painter->caster_layout);
    UL_RELEASE(BindGroupLayout, painter->sky_layout);
    UL_RELEASE(BindGroupLayout, painter->draw_layout);
    UL_RELEASE(BindGroupLayout, painter->mesh_layout);
}

static WGPUPipelineLayout create_layout(ul_painter *painter, ul_variant variant)
{
    WGPUDevice device = unlost_engine_device(painter->engine);
    WGPUBindGroupLayout frame = variant.program == UL_PROGRAM_CASTER
                                    ? painter->caster_layout
                                    : ul_frame_layout(painter, variant.shadows);
    if (variant.program == UL_PROGRAM_GROUND)
        return ul_pipeline_layout(device, &frame, 1);
    if (variant.program == UL_PROGRAM_SKY)
        return ul_pipeline_layout(device, (WGPUBindGroupLayout[]){frame, painter->sky_layout}, 2);
    const WGPUBindGroupLayout groups[] = {frame, painter->material_layouts[variant.material.wide],
                                          painter->draw_layout, painter->mesh_layout};
    return ul_pipeline_layout(device, groups, UL_COUNT(groups));
}

static WGPUDepthStencilState depth_state(bool write, WGPUCompareFunction compare)
{
    const WGPUStencilFaceState unused = {WGPUCompareFunction_Always, WGPUStencilOperation_Keep,
                                         WGPUStencilOperation_Keep, WGPUStencilOperation_Keep};
    return (WGPUDepthStencilState){.format = UL_DEPTH_FORMAT,
                                   .depthWriteEnabled =
                                       write ? WGPUOptionalBool_True : WGPUOptionalBool_False,
                                   .depthCompare = compare,
                                   .stencilFront = unused,
                                   .stencilBack = unused};
}

static WGPURenderPipeline create(ul_painter *painter, ul_variant variant, WGPUShaderModule module)
{
    static const char *const entries[][2] = {
        [UL_PROGRAM_MESH] = {"place_mesh", "shade_mesh"},
        [UL_PROGRAM_CASTER] = {"place_mesh", "cut_out"},
        [UL_PROGRAM_SKY] = {"place_sky", "shade_sky"},
        [UL_PROGRAM_GROUND] = {"place_ground", "shade_ground"}};
    static const WGPUPrimitiveTopology topologies[] = {
        [UNLOST_TRIANGLES] = WGPUPrimitiveTopology_TriangleList,
        [UNLOST_LINES] = WGPUPrimitiveTopology_LineList,
        [UNLOST_POINTS] = WGPUPrimitiveTopology_PointList};

    enum {
        OF_VERTEX = sizeof(unlost_vertex) / sizeof(float[4]),
        OF_INSTANCE = 3
    };
    WGPUVertexAttribute attributes[OF_VERTEX + OF_INSTANCE];
    for (uint32_t i = 0; i < UL_COUNT(attributes); i++)
        attributes[i] = (WGPUVertexAttribute){.format = WGPUVertexFormat_Float32x4,
                                              .offset = i % OF_VERTEX * sizeof(float[4]),
                                              .shaderLocation = i};
    const WGPUVertexBufferLayout buffers[] = {{.stepMode = WGPUVertexStepMode_Vertex,
                                               .arrayStride = sizeof(unlost_vertex),
                                               .attributeCount = OF_VERTEX,
                                               .attributes = attributes},
                                              {.stepMode = WGPUVertexStepMode_Instance,
                                               .arrayStride = OF_INSTANCE * sizeof(float[4]),
                                               .attributeCount = OF_INSTANCE,
                                               .attributes = attributes + OF_VERTEX}};

    const bool caster = variant.program == UL_PROGRAM_CASTER;
    const bool mesh = caster || variant.program == UL_PROGRAM_MESH;
    const bool blend = variant.alpha_mode == UNLOST_ALPHA_BLEND;
    const WGPUColorTargetState target = {.format = UL_RADIANCE_FORMAT,
                                         .blend = blend ? &ul_premultiplied : NULL,
                                         .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {.module = module,
                                        .entryPoint = UNLOST_STRING(entries[variant.program][1]),
                                        .targetCount = caster ? 0 : 1,
                                        .targets = &target};
    const WGPUDepthStencilState depth = depth_state(
        mesh && !blend, caster ? WGPUCompareFunction_Less : WGPUCompareFunction_GreaterEqual);

    const char *place = variant.instanced ? "place_instance" : entries[variant.program][0];
    const WGPURenderPipelineDescriptor desc = {
        .label = fragment.entryPoint,
        .layout = create_layout(painter, variant),
        .vertex = {.module = module,
                   .entryPoint = UNLOST_STRING(place),
                   .bufferCount = mesh + variant.instanced,
                   .buffers = buffers},
        .primitive = {.topology = topologies[variant.topology],
                      .frontFace = variant.mirrored ? WGPUFrontFace_CW : WGPUFrontFace_CCW,
                      .cullMode = variant.double_sided ? WGPUCullMode_None : WGPUCullMode_Back},
        .depthStencil = &depth,
        .multisample = {.count = caster ? 1 : painter->samples, .mask = UINT32_MAX},
        .fragment = caster && variant.alpha_mode != UNLOST_ALPHA_MASK && !variant.material.layers
                        ? NULL
                        : &fragment};
    WGPURenderPipeline pipeline =
        wgpuDeviceCreateRenderPipeline(unlost_engine_device(painter->engine), &desc);
    wgpuPipelineLayoutRelease(desc.layout);
    return pipeline;
}

WGPURenderPipeline ul_pipeline_for(ul_painter *painter, ul_variant variant)
{
    UL_ARRAY_EACH (cached_pipeline, each, &painter->pipelines)
        if (memcmp(&each->variant, &variant, sizeof variant) == 0)
            return each->pipeline;
    char *source = ul_source_for(&variant);
    WGPUShaderModule module =
        source ? unlost_engine_create_shader(painter->engine, "scene", source, NULL) : NULL;
    free(source);
    cached_pipeline *added = module ? ul_array_push(&painter->pipelines, sizeof *added) : NULL;
    if (added)
        *added = (cached_pipeline){variant, create(painter, variant, module)};
    UL_RELEASE(ShaderModule, module);
    return added ? added->pipeline : NULL;
}
