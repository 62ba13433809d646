#include "layer/objects/pipeline.h"

#include "layer/objects/plain.h"
#include "layer/objects/shader_module.h"

static const ul_effects *add_stage(ul_pipeline *pipeline, ul_stage stage, WGPUShaderModule module,
                                   WGPUStringView entry_point)
{
    const ul_shader *shader = ul_as_shader(module);
    if (!shader)
        return NULL;
    const ul_effects *effects =
        ul_analysis_entry(shader->analysis, stage, entry_point.data, ul_text_length(entry_point));
    pipeline->base.writes |= ul_effects_write_anything(effects);
    pipeline->order_dependent |= ul_effects_order_dependent(effects) && !shader->free_of_atomics;
    return effects;
}

void ul_pipeline_init(ul_pipeline *pipeline)
{
    if (pipeline->base.kept.copier.failed || pipeline->base.kept.foreign || !pipeline->base.recipe)
        return;
    if (pipeline->base.class == &ul_compute_pipeline_class) {
        const WGPUComputePipelineDescriptor *descriptor = pipeline->base.recipe;
        pipeline->stages[0] = add_stage(pipeline, UL_STAGE_COMPUTE, descriptor->compute.module,
                                        descriptor->compute.entryPoint);
        return;
    }
    const WGPURenderPipelineDescriptor *descriptor = pipeline->base.recipe;
    pipeline->stages[0] = add_stage(pipeline, UL_STAGE_VERTEX, descriptor->vertex.module,
                                    descriptor->vertex.entryPoint);
    if (descriptor->fragment)
        pipeline->stages[1] = add_stage(pipeline, UL_STAGE_FRAGMENT, descriptor->fragment->module,
                                        descriptor->fragment->entryPoint);
}

bool ul_pipeline_stores_to(const ul_pipeline *pipeline, uint32_t group, uint32_t binding)
{
    for (size_t i = 0; i < UL_COUNT(pipeline->stages); i++)
        if (pipeline->stages[i] && ul_effects_writes(pipeline->stages[i], group, binding))
            return true;
    return false;
}

static bool face_uses_reference(const WGPUStencilFaceState *face)
{
    return (face->compare != WGPUCompareFunction_Undefined &&
            face->compare != WGPUCompareFunction_Always &&
            face->compare != WGPUCompareFunction_Never) ||
           face->failOp == WGPUStencilOperation_Replace ||
           face->depthFailOp == WGPUStencilOperation_Replace ||
           face->passOp == WGPUStencilOperation_Replace;
}

bool ul_uses_stencil_reference(const ul_object *object)
{
    const WGPUDepthStencilState *state =
        object->class->type == UL_RenderPipeline
            ? ((const WGPURenderPipelineDescriptor *)object->recipe)->depthStencil
            : NULL;
    return state && (state->stencilReadMask || state->stencilWriteMask) &&
           (face_uses_reference(&state->stencilFront) || face_uses_reference(&state->stencilBack));
}

UL_PLAIN_BUILDER(build_compute, DeviceCreateComputePipeline)
UL_PLAIN_BUILDER(build_render, DeviceCreateRenderPipeline)

const ul_class ul_compute_pipeline_class = {
    UL_PLAIN_CLASS("compute pipeline", ComputePipeline, ComputePipelineDescriptor, build_compute),
    .size = sizeof(ul_pipeline),
    .slow = true,
};

const ul_class ul_render_pipeline_class = {
    UL_PLAIN_CLASS("render pipeline", RenderPipeline, RenderPipelineDescriptor, build_render),
    .size = sizeof(ul_pipeline),
    .slow = true,
};
