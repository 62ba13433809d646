#include <stdlib.h>

#include "steps.h"

#define SAMPLED(type, dimension, many)                                                             \
    {                                                                                              \
        .texture = {                                                                               \
            .sampleType = WGPUTextureSampleType_##type,                                            \
            .viewDimension = WGPUTextureViewDimension_##dimension,                                 \
            .multisampled = (many)                                                                 \
        }                                                                                          \
    }
#define STORED(how, texels, dimension)                                                             \
    {                                                                                              \
        .storageTexture = {                                                                        \
            .access = WGPUStorageTextureAccess_##how,                                              \
            .format = WGPUTextureFormat_##texels,                                                  \
            .viewDimension = WGPUTextureViewDimension_##dimension                                  \
        }                                                                                          \
    }

const WGPUBindGroupLayoutEntry layout_entries[] = {
    [READS_UNIFORM] = {.buffer.type = WGPUBufferBindingType_Uniform},
    [READS_BUFFER] = {.buffer.type = WGPUBufferBindingType_ReadOnlyStorage},
    [READS_FLOAT] = SAMPLED(UnfilterableFloat, 2DArray, false),
    [READS_DEPTH] = SAMPLED(Depth, 2DArray, false),
    [READS_UINT] = SAMPLED(Uint, 2DArray, false),
    [READS_LINE] = SAMPLED(UnfilterableFloat, 1D, false),
    [READS_VOLUME] = SAMPLED(UnfilterableFloat, 3D, false),
    [READS_CUBE] = SAMPLED(Float, Cube, false),
    [READS_IMAGE] = STORED(ReadOnly, R32Uint, 2D),
    [READS_FLOAT_SAMPLES] = SAMPLED(UnfilterableFloat, 2D, true),
    [READS_UINT_SAMPLES] = SAMPLED(Uint, 2D, true),
    [READS_DEPTH_SAMPLES] = SAMPLED(Depth, 2D, true),
    [WRITES_BUFFER] = {.buffer.type = WGPUBufferBindingType_Storage},
    [WRITES_ARGUMENTS] = {.buffer.type = WGPUBufferBindingType_Storage},
    [WRITES_IMAGE] = STORED(WriteOnly, RGBA8Unorm, 2DArray),
    [UPDATES_IMAGE] = STORED(ReadWrite, R32Uint, 2D),
    [WRITES_VOLUME] = STORED(WriteOnly, RGBA8Unorm, 3D),
    [COUNTS_FRAGMENTS] = {.buffer.type = WGPUBufferBindingType_Storage},
};

static object *explicit_layout(program *p, const pipeline_shape *shape, unsigned index)
{
    const binding b = index ? shape->sink : shape->source;
    WGPUBindGroupLayoutEntry entries[] = {
        layout_entries[b], {.binding = 1, .sampler.type = WGPUSamplerBindingType_Filtering}};
    entries[0].visibility = entries[1].visibility =
        WGPUShaderStage_Compute | WGPUShaderStage_Fragment;
    entries[0].buffer.hasDynamicOffset = shape->dynamic && entries[0].buffer.type;

    /* No label: wgpu shares equal layouts, so errors would quote whichever came first. */
    object *layout = new_object(p, GROUP_LAYOUT, sizeof *layout);
    const WGPUBindGroupLayoutDescriptor descriptor = {.entryCount = b == READS_CUBE ? 2 : 1,
                                                      .entries = entries};
    say(p, "%s = CreateBindGroupLayout %s %s%s", layout->name, index ? "writes" : "reads",
        binding_name(b), entries[0].buffer.hasDynamicOffset ? ", dynamic" : "");
    layout->handle = wgpuDeviceCreateBindGroupLayout(p->gpu.device, &descriptor);
    return layout;
}

object *layout_for(program *p, const pipeline *pipe, unsigned index)
{
    if (!pipe->shape.automatic && chance(&p->dice, 70))
        return explicit_layout(p, &pipe->shape, index);
    object *layout = new_object(p, GROUP_LAYOUT, sizeof *layout);
    say(p, "%s = GetBindGroupLayout %s %u", layout->name, NAME(pipe), index);
    layout->handle = pipe->shape.target
                         ? wgpuRenderPipelineGetBindGroupLayout(HANDLE(pipe), index)
                         : wgpuComputePipelineGetBindGroupLayout(HANDLE(pipe), index);
    return layout;
}

static object *create_pipeline_layout(program *p, const pipeline_shape *shape)
{
    const unsigned count = shape->sink == WRITES_NOTHING ? 1 : 2;
    object *groups[2];
    WGPUBindGroupLayout handles[2];
    for (unsigned i = 0; i < count; i++) {
        groups[i] = explicit_layout(p, shape, i);
        handles[i] = groups[i]->handle;
    }
    object *layout = new_object(p, PIPELINE_LAYOUT, sizeof *layout);
    const WGPUPipelineLayoutDescriptor descriptor = {
        .label = LABEL(layout), .bindGroupLayoutCount = count, .bindGroupLayouts = handles};
    say(p, "%s = CreatePipelineLayout", layout->name);
    layout->handle = wgpuDeviceCreatePipelineLayout(p->gpu.device, &descriptor);
    for (unsigned i = 0; i < count; i++)
        let_go(p, groups[i]);
    return layout;
}

static WGPUDepthStencilState depth_state(const target *t)
{
    const bool has_depth = t->depth->traits & DEPTH;
    WGPUDepthStencilState state = {
        .format = t->depth->id,
        .depthWriteEnabled =
            has_depth && !t->depth_read_only ? WGPUOptionalBool_True : WGPUOptionalBool_False,
        .depthCompare = has_depth ? WGPUCompareFunction_GreaterEqual : WGPUCompareFunction_Always,
        .stencilFront = {WGPUCompareFunction_Always, WGPUStencilOperation_Keep,
                         WGPUStencilOperation_Keep, WGPUStencilOperation_Keep},
    };
    if (t->depth->traits & STENCIL) {
        state.stencilFront.compare = WGPUCompareFunction_NotEqual;
        state.stencilReadMask = 3;
    }
    if ((t->depth->traits & STENCIL) && !t->stencil_read_only) {
        state.stencilFront.failOp = WGPUStencilOperation_Invert;
        state.stencilFront.passOp = WGPUStencilOperation_IncrementWrap;
        state.stencilWriteMask = 0xff;
    }
    state.stencilBack = state.stencilFront;
    return state;
}

static WGPURenderPipeline create_render_pipeline(program *p, const pipeline *pipe,
                                                 WGPUShaderModule module, WGPUPipelineLayout layout)
{
    const target *t = pipe->shape.target;
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_SrcAlpha,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    const WGPUBlendState blend = {over, over};
    WGPUColorTargetState colours[2];
    WGPUFragmentState fragment = {
        .module = module, .entryPoint = TEST_TEXT("paint"), .targets = colours};
    for (unsigned i = 0; i < 2 && t->colours[i]; i++)
        colours[fragment.targetCount++] = (WGPUColorTargetState){
            .format = colour_format(t, i),
            .blend = t->colours[i]->traits & FLOAT ? &blend : NULL,
            .writeMask = WGPUColorWriteMask_All,
        };

    const WGPUVertexAttribute word = {.format = WGPUVertexFormat_Uint32};
    const WGPUVertexBufferLayout vertices = {.stepMode = WGPUVertexStepMode_Vertex,
                                             .arrayStride = 4,
                                             .attributeCount = 1,
                                             .attributes = &word};
    const WGPUDepthStencilState depth = t->depth ? depth_state(t) : (WGPUDepthStencilState){0};
    const WGPURenderPipelineDescriptor descriptor = {
        .label = TEST_TEXT(NAME(pipe)),
        .layout = layout,
        .vertex = {.module = module,
                   .entryPoint = TEST_TEXT("place"),
                   .bufferCount = pipe->shape.vertices,
                   .buffers = &vertices},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .depthStencil = t->depth ? &depth : NULL,
        .multisample = {.count = t->samples, .mask = ~0U},
        .fragment = &fragment,
    };
    return wgpuDeviceCreateRenderPipeline(p->gpu.device, &descriptor);
}

static pipeline *create_pipeline(program *p, pipeline_shape shape)
{
    object *shader = new_object(p, SHADER, sizeof *shader);
    char *text = shader_text(&shape);
    say(p, "%s = CreateShaderModule reads %s, writes %s", shader->name, binding_name(shape.source),
        binding_name(shape.sink));
    shader->handle = test_shader(&p->gpu, text);
    free(text);
    object *layout = shape.automatic ? NULL : create_pipeline_layout(p, &shape);
    WGPUPipelineLayout layout_handle = layout ? layout->handle : NULL;

    pipeline *pipe = new_object(p, shape.target ? RENDER_PIPELINE : COMPUTE_PIPELINE, sizeof *pipe);
    pipe->shape = shape;
    say(p, "%s = CreatePipeline %s, %s%s", NAME(pipe), shader->name,
        layout ? layout->name : "automatic layout", shape.vertices ? ", a vertex buffer" : "");
    if (shape.target) {
        pipe->base.handle = create_render_pipeline(p, pipe, shader->handle, layout_handle);
    } else {
        const WGPUComputePipelineDescriptor descriptor = {
            .label = TEST_TEXT(NAME(pipe)),
            .layout = layout_handle,
            .compute = {.module = shader->handle, .entryPoint = TEST_TEXT("main")}};
        pipe->base.handle = wgpuDeviceCreateComputePipeline(p->gpu.device, &descriptor);
    }
    let_go(p, shader);
    if (layout)
        let_go(p, layout);
    return pipe;
}

pipeline *find_pipeline(program *p, pipeline_shape shape)
{
    for (unsigned i = 0; i < p->object_count; i++) {
        pipeline *pipe = (pipeline *)p->objects[i];
        if (pipe->base.kind == (shape.target ? RENDER_PIPELINE : COMPUTE_PIPELINE) &&
            HANDLE(pipe) && pipe->shape.target == shape.target &&
            pipe->shape.source == shape.source && pipe->shape.sink == shape.sink &&
            !(shape.for_reading && pipe->shape.dynamic))
            return pipe;
    }
    shape.automatic = chance(&p->dice, 45);
    shape.dynamic = !shape.automatic && !shape.for_reading && chance(&p->dice, 50);
    shape.vertices = shape.target && chance(&p->dice, 60);
    return create_pipeline(p, shape);
}

WGPUTextureFormat colour_format(const target *t, unsigned index)
{
    return t->srgb && index == 0 ? WGPUTextureFormat_RGBA8UnormSrgb : t->colours[index]->id;
}
