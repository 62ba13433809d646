#include "layer/objects/layouts.h"

#include "layer/objects/plain.h"

static ul_object *pipeline_of(const ul_object *derived)
{
    return UL_ARRAY_AT(ul_object *, &derived->kept.parts, 0);
}

static ul_binding_rights derived_rights(const ul_derived_layout *layout, uint32_t binding)
{
    UL_ARRAY_EACH (ul_object *, part, &pipeline_of(&layout->base)->kept.parts) {
        if ((*part)->class->type != UL_PipelineLayout)
            continue;
        const WGPUPipelineLayoutDescriptor *explicit = (*part)->recipe;
        const ul_object *group = layout->group < explicit->bindGroupLayoutCount
                                     ? (ul_object *)explicit->bindGroupLayouts[layout->group]
                                     : NULL;
        return group ? ul_rights_of_binding(group, binding) : (ul_binding_rights){true, true};
    }
    return (ul_binding_rights){.may_write = true};
}

ul_binding_rights ul_rights_of_binding(const ul_object *layout, uint32_t binding)
{
    if (layout->class == &ul_derived_layout_class)
        return derived_rights((const ul_derived_layout *)layout, binding);

    const WGPUBindGroupLayoutDescriptor *descriptor = layout->recipe;
    for (size_t i = 0; i < descriptor->entryCount; i++) {
        const WGPUBindGroupLayoutEntry *entry = &descriptor->entries[i];
        WGPUStorageTextureAccess access = entry->storageTexture.access;
        if (entry->binding == binding)
            return (ul_binding_rights){.may_write =
                                           entry->buffer.type == WGPUBufferBindingType_Storage ||
                                           (access != WGPUStorageTextureAccess_BindingNotUsed &&
                                            access != WGPUStorageTextureAccess_ReadOnly),
                                       .may_move = entry->buffer.hasDynamicOffset};
    }
    return (ul_binding_rights){true, true};
}

static void *build_derived(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    const ul_object *pipeline = pipeline_of(object);
    uint32_t group = ((ul_derived_layout *)object)->group;
    if (pipeline->class->type == UL_ComputePipeline)
        return ul_gpu.ComputePipelineGetBindGroupLayout(pipeline->twin, group);
    return ul_gpu.RenderPipelineGetBindGroupLayout(pipeline->twin, group);
}

UL_PLAIN_BUILDER(build_bind_group_layout, DeviceCreateBindGroupLayout)
UL_PLAIN_BUILDER(build_pipeline_layout, DeviceCreatePipelineLayout)

const ul_class ul_bind_group_layout_class = {
    UL_PLAIN_CLASS("bind group layout", BindGroupLayout, BindGroupLayoutDescriptor,
                   build_bind_group_layout),
    .size = sizeof(ul_object),
};

const ul_class ul_derived_layout_class = {
    .name = "bind group layout",
    .type = UL_BindGroupLayout,
    .size = sizeof(ul_derived_layout),
    .outlives_parts = true,
    .build = build_derived,
};

const ul_class ul_pipeline_layout_class = {
    UL_PLAIN_CLASS("pipeline layout", PipelineLayout, PipelineLayoutDescriptor,
                   build_pipeline_layout),
    .size = sizeof(ul_object),
};
