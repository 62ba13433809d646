#include "scene/draw/pipelines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backdrop.wgsl.h"
#include "frame.wgsl.h"
#include "lighting.wgsl.h"
#include "mesh.wgsl.h"
#include "scene/resources/material.h"
#include "scene/support/host.h"
#include "shadows.wgsl.h"

static WGPUBindGroupLayout create_frame_layout(WGPUDevice device)
{
    const WGPUTextureSampleType color = WGPUTextureSampleType_Float;
    WGPUBindGroupLayoutEntry slots[7 + 2 * UNLOST_MAX_SHADOWS] = {
        ul_buffer_slot(WGPUBufferBindingType_Uniform, false),
        ul_buffer_slot(WGPUBufferBindingType_Uniform, false),
        ul_sampler_slot(WGPUSamplerBindingType_Filtering),
        ul_texture_slot(color, WGPUTextureViewDimension_Cube),
        ul_texture_slot(color, WGPUTextureViewDimension_Cube),
        ul_texture_slot(color, WGPUTextureViewDimension_2D),
        ul_sampler_slot(WGPUSamplerBindingType_Comparison)};
    for (int i = 0; i < UNLOST_MAX_SHADOWS; i++) {
        slots[7 + 2 * i] =
            ul_texture_slot(WGPUTextureSampleType_Depth, WGPUTextureViewDimension_2DArray);
        slots[8 + 2 * i] =
            ul_texture_slot(WGPUTextureSampleType_UnfilterableFloat, WGPUTextureViewDimension_2D);
    }
    return ul_group_layout(device, slots, UL_COUNT(slots));
}

bool ul_pipelines_init(ul_painter *painter, unlost_error *error)
{
    char source[sizeof frame_wgsl + sizeof shadows_wgsl + sizeof lighting_wgsl + sizeof mesh_wgsl +
                sizeof backdrop_wgsl];
    snprintf(source, sizeof source, "%s%s%s%s%s", frame_wgsl, shadows_wgsl, lighting_wgsl,
             mesh_wgsl, backdrop_wgsl);
    painter->shader = unlost_engine_create_shader(painter->engine, "scene", source, error);

    WGPUDevice device = unlost_engine_device(painter->engine);
    WGPUBindGroupLayoutEntry slots[] = {
        ul_buffer_slot(WGPUBufferBindingType_Uniform, true),
        ul_buffer_slot(WGPUBufferBindingType_ReadOnlyStorage, false)};
    painter->frame_layout = create_frame_layout(device);
    painter->material_layout = ul_material_layout(device);
    painter->caster_layout = ul_group_layout(device, slots, 1);
    painter->draw_layout = ul_group_layout(device, slots, 2);
    painter->mesh_layout = ul_group_layout(device, slots + 1, 1);
    return painter->shader != NULL;
}

void ul_pipelines_free(ul_painter *painter)
{
    for (size_t i = 0; i < painter->pipeline_count; i++)
        wgpuRenderPipelineRelease(painter->pipelines[i].pipeline);
    free(painter->pipelines);
    UL_RELEASE(BindGroupLayout, painter->frame_layout);
    UL_RELEASE(BindGroupLayout, painter->material_layout);
    UL_RELEASE(BindGroupLayout, painter->caster_layout);
    UL_RELEASE(BindGroupLayout, painter->draw_layout);
    UL_RELEASE(BindGroupLayout, painter->mesh_layout);
    UL_RELEASE(ShaderModule, painter->shader);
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

static WGPURenderPipeline create(const ul_painter *painter, ul_variant variant)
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

    WGPUVertexAttribute attributes[sizeof(unlost_vertex) / sizeof(float[4])];
    for (uint32_t i = 0; i < UL_COUNT(attributes); i++)
        attributes[i] = (WGPUVertexAttribute){.format = WGPUVertexFormat_Float32x4,
                                              .offset = i * sizeof(float[4]),
                                              .shaderLocation = i};
    const WGPUVertexBufferLayout vertices = {.stepMode = WGPUVertexStepMode_Vertex,
                                             .arrayStride = sizeof(unlost_vertex),
                                             .attributeCount = UL_COUNT(attributes),
                                             .attributes = attributes};

    const bool caster = variant.program == UL_PROGRAM_CASTER;
    const bool mesh = caster || variant.program == UL_PROGRAM_MESH;
    const bool blend = variant.alpha_mode == UNLOST_ALPHA_BLEND;
    const WGPUColorTargetState target = {.format = UL_RADIANCE_FORMAT,
                                         .blend = blend ? &ul_premultiplied : NULL,
                                         .writeMask = WGPUColorWriteMask_All};
    const WGPUConstantEntry constants[] = {
        {.key = UNLOST_STRING("shading"), .value = variant.shading},
        {.key = UNLOST_STRING("alpha_mode"), .value = variant.alpha_mode},
        {.key = UNLOST_STRING("shadow_count"), .value = variant.shadow_count}};
    const WGPUFragmentState fragment = {.module = painter->shader,
                                        .entryPoint = UNLOST_STRING(entries[variant.program][1]),
                                        .constantCount = UL_COUNT(constants),
                                        .constants = constants,
                                        .targetCount = caster ? 0 : 1,
                                        .targets = &target};
    const WGPUDepthStencilState depth = depth_state(
        mesh && !blend, caster ? WGPUCompareFunction_Less : WGPUCompareFunction_GreaterEqual);

    WGPUDevice device = unlost_engine_device(painter->engine);
    const WGPUBindGroupLayout groups[] = {caster ? painter->caster_layout : painter->frame_layout,
                                          painter->material_layout, painter->draw_layout,
                                          painter->mesh_layout};
    const WGPURenderPipelineDescriptor desc = {
        .label = fragment.entryPoint,
        .layout = ul_pipeline_layout(device, groups, mesh ? UL_COUNT(groups) : 1),
        .vertex = {.module = painter->shader,
                   .entryPoint = UNLOST_STRING(entries[variant.program][0]),
                   .bufferCount = mesh ? 1 : 0,
                   .buffers = &vertices},
        .primitive = {.topology = topologies[variant.topology],
                      .frontFace = variant.mirrored ? WGPUFrontFace_CW : WGPUFrontFace_CCW,
                      .cullMode = variant.double_sided ? WGPUCullMode_None : WGPUCullMode_Back},
        .depthStencil = &depth,
        .multisample = {.count = caster ? 1 : painter->samples, .mask = UINT32_MAX},
        .fragment = caster && variant.alpha_mode != UNLOST_ALPHA_MASK ? NULL : &fragment};
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(device, &desc);
    wgpuPipelineLayoutRelease(desc.layout);
    return pipeline;
}

WGPURenderPipeline ul_pipeline_for(ul_painter *painter, ul_variant variant)
{
    for (size_t i = 0; i < painter->pipeline_count; i++)
        if (memcmp(&painter->pipelines[i].variant, &variant, sizeof variant) == 0)
            return painter->pipelines[i].pipeline;
    if (!ul_make_room(&painter->pipelines, &painter->pipeline_capacity, painter->pipeline_count + 1,
                      sizeof *painter->pipelines, NULL))
        return NULL;
    WGPURenderPipeline pipeline = create(painter, variant);
    painter->pipelines[painter->pipeline_count++] = (struct ul_cached_pipeline){variant, pipeline};
    return pipeline;
}
