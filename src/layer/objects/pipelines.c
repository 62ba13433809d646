#include "layer/objects/pipelines.h"

#include "layer/device/device.h"
#include "layer/device/lookup.h"

#define BUILDER(name, create)                                                                      \
    static void *name(ul_object *object, ul_lookup *lookup)                                        \
    {                                                                                              \
        const void *descriptor = ul_lookup_recipe(lookup, object);                                 \
        return lookup->copier.failed ? NULL                                                        \
                                     : ul_gpu.create(object->device->base.twin, descriptor);       \
    }

BUILDER(build_checked_shader, DeviceCreateShaderModule)
BUILDER(build_sampler, DeviceCreateSampler)
BUILDER(build_bind_group_layout, DeviceCreateBindGroupLayout)
BUILDER(build_pipeline_layout, DeviceCreatePipelineLayout)
BUILDER(build_compute_pipeline, DeviceCreateComputePipeline)
BUILDER(build_render_pipeline, DeviceCreateRenderPipeline)

static void *build_shader(ul_object *object, ul_lookup *lookup)
{
#ifdef UL_HAS_DeviceCreateShaderModuleTrusted
    const ul_shader *shader = (ul_shader *)object;
    if (shader->trusted)
        return ul_gpu.DeviceCreateShaderModuleTrusted(object->device->base.twin, object->recipe,
                                                      shader->runtime_checks);
#endif
    return build_checked_shader(object, lookup);
}

static ul_object *pipeline_of(const ul_object *derived)
{
    return UL_ARRAY_AT(ul_object *, &derived->kept.parts, 0);
}

static void *build_derived_layout(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    const ul_object *pipeline = pipeline_of(object);
    uint32_t group = ((ul_derived_layout *)object)->group;
    if (pipeline->class->type == UL_ComputePipeline)
        return ul_gpu.ComputePipelineGetBindGroupLayout(pipeline->twin, group);
    return ul_gpu.RenderPipelineGetBindGroupLayout(pipeline->twin, group);
}

/* webgpu.h has no reflection, but WGSL cannot declare writable storage without one of these words.
 */
static bool shader_may_write(const ul_object *shader)
{
    const WGPUChainedStruct *source =
        shader->class == &ul_shader_class
            ? ((const WGPUShaderModuleDescriptor *)shader->recipe)->nextInChain
            : NULL;
    if (!source || source->next || source->sType != WGPUSType_ShaderSourceWGSL)
        return true;
    WGPUStringView code = ((const WGPUShaderSourceWGSL *)source)->code;
    return !code.data || memmem(code.data, code.length, "write", 5) ||
           memmem(code.data, code.length, "atomic", 6);
}

static bool accept_derived_layout(ul_object *object)
{
    UL_ARRAY_EACH (ul_object *, part, &pipeline_of(object)->kept.parts)
        if ((*part)->class->type == UL_ShaderModule)
            ((ul_derived_layout *)object)->may_write |= shader_may_write(*part);
    return true;
}

static bool derived_may_write(const ul_derived_layout *layout, uint32_t binding)
{
    UL_ARRAY_EACH (ul_object *, part, &pipeline_of(&layout->base)->kept.parts) {
        if ((*part)->class->type != UL_PipelineLayout)
            continue;
        const WGPUPipelineLayoutDescriptor *explicit = (*part)->recipe;
        const ul_object *group = layout->group < explicit->bindGroupLayoutCount
                                     ? (ul_object *)explicit->bindGroupLayouts[layout->group]
                                     : NULL;
        return !group || ul_layout_may_write(group, binding);
    }
    return layout->may_write;
}

bool ul_layout_may_write(const ul_object *layout, uint32_t binding)
{
    if (layout->class == &ul_derived_layout_class)
        return derived_may_write((const ul_derived_layout *)layout, binding);

    const WGPUBindGroupLayoutDescriptor *descriptor = layout->recipe;
    for (size_t i = 0; i < descriptor->entryCount; i++) {
        const WGPUBindGroupLayoutEntry *entry = &descriptor->entries[i];
        WGPUStorageTextureAccess access = entry->storageTexture.access;
        if (entry->binding == binding)
            return entry->buffer.type == WGPUBufferBindingType_Storage ||
                   (access != WGPUStorageTextureAccess_BindingNotUsed &&
                    access != WGPUStorageTextureAccess_ReadOnly);
    }
    return true;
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

#define RECIPE_CLASS(text, Type, Descriptor, builder)                                              \
    .name = (text), .type = UL_##Type, .layout = &ul_layout_##Descriptor, .build = (builder)

const ul_class ul_shader_class = {
    RECIPE_CLASS("shader module", ShaderModule, ShaderModuleDescriptor, build_shader),
    .size = sizeof(ul_shader),
    .slow = true,
};
const ul_class ul_sampler_class = {
    RECIPE_CLASS("sampler", Sampler, SamplerDescriptor, build_sampler),
    .size = sizeof(ul_object),
};
const ul_class ul_bind_group_layout_class = {
    RECIPE_CLASS("bind group layout", BindGroupLayout, BindGroupLayoutDescriptor,
                 build_bind_group_layout),
    .size = sizeof(ul_object),
};
const ul_class ul_pipeline_layout_class = {
    RECIPE_CLASS("pipeline layout", PipelineLayout, PipelineLayoutDescriptor,
                 build_pipeline_layout),
    .size = sizeof(ul_object),
};
const ul_class ul_compute_pipeline_class = {
    RECIPE_CLASS("compute pipeline", ComputePipeline, ComputePipelineDescriptor,
                 build_compute_pipeline),
    .size = sizeof(ul_object),
    .slow = true,
};
const ul_class ul_render_pipeline_class = {
    RECIPE_CLASS("render pipeline", RenderPipeline, RenderPipelineDescriptor,
                 build_render_pipeline),
    .size = sizeof(ul_object),
    .slow = true,
};
const ul_class ul_derived_layout_class = {
    .name = "bind group layout",
    .type = UL_BindGroupLayout,
    .size = sizeof(ul_derived_layout),
    .outlives_parts = true,
    .build = build_derived_layout,
    .accept = accept_derived_layout,
};

#ifdef UL_HAS_DeviceCreateShaderModuleSpirV
BUILDER(build_spirv_shader, DeviceCreateShaderModuleSpirV)

const ul_class ul_spirv_shader_class = {
    RECIPE_CLASS("shader module", ShaderModule, ShaderModuleDescriptorSpirV, build_spirv_shader),
    .size = sizeof(ul_shader),
};
#endif
