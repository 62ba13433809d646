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

static bool is_compute(const ul_object *object)
{
    return object->class->type == UL_ComputePipeline;
}

static void *create(const ul_object *object, const void *descriptor)
{
    WGPUDevice device = object->device->base.twin;
    if (is_compute(object))
        return ul_gpu.DeviceCreateComputePipeline(device, descriptor);
    return ul_gpu.DeviceCreateRenderPipeline(device, descriptor);
}

/* So that the backend itself words the errors of using it. No entry point has such a name. */
static void *create_invalid(const ul_object *object, const void *descriptor)
{
    union {
        WGPUComputePipelineDescriptor compute;
        WGPURenderPipelineDescriptor render;
    } spoiled;
    if (is_compute(object)) {
        spoiled.compute = *(const WGPUComputePipelineDescriptor *)descriptor;
        spoiled.compute.compute.entryPoint = UL_TEXT("?");
    } else {
        spoiled.render = *(const WGPURenderPipelineDescriptor *)descriptor;
        spoiled.render.vertex.entryPoint = UL_TEXT("?");
    }
    ul_trap trap;
    ul_trap_open(&trap);
    void *twin = create(object, &spoiled);
    ul_trap_close(&trap);
    return twin;
}

/* As wgpu words a shader that its own compiler cannot take. */
static void raise_refusal(const ul_object *object, const char *refusal)
{
    const WGPUStringView label = ul_object_label(object);
    ul_raise(WGPUErrorType_Validation,
             "Validation Error\n\nCaused by:\n  In wgpuDeviceCreate%sPipeline, label = '%.*s'\n"
             "    Internal error: the driver refused the pipeline: %s\n",
             is_compute(object) ? "Compute" : "Render", UL_PRINT_TEXT(label), refusal);
}

static void *build(ul_object *object, ul_lookup *lookup)
{
    ul_pipeline *pipeline = ul_as_pipeline(object);
    const void *descriptor = ul_lookup_recipe(lookup, object);
    if (lookup->copier.failed)
        return NULL;
    const char *refusal = pipeline->refusal;
    if (!refusal) {
        ul_guard_catch_refusal(&refusal);
        void *twin = create(object, descriptor);
        ul_guard_catch_refusal(NULL);
        if (!refusal)
            return twin;
        ul_backend_release(object->class->type, twin);
    }
    if (!object->created)
        pipeline->refusal = refusal;
    raise_refusal(object, refusal);
    return create_invalid(object, descriptor);
}

const ul_class ul_compute_pipeline_class = {
    UL_PLAIN_CLASS("compute pipeline", ComputePipeline, ComputePipelineDescriptor, build),
    .size = sizeof(ul_pipeline),
    .slow = true,
};

const ul_class ul_render_pipeline_class = {
    UL_PLAIN_CLASS("render pipeline", RenderPipeline, RenderPipelineDescriptor, build),
    .size = sizeof(ul_pipeline),
    .slow = true,
};
