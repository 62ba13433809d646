#include "layer/objects/bind_group.h"

#include "layer/device/device.h"
#include "layer/device/lookup.h"
#include "layer/objects/buffer.h"
#include "layer/objects/pipelines.h"
#include "layer/objects/view.h"

typedef struct collector {
    const ul_object *layout;
    uint32_t binding;
    ul_use *uses;
    size_t count;
} collector;

static bool is_storage(const ul_object *part)
{
    if (part->class->type == UL_Buffer)
        return ul_as_buffer(part)->usage & WGPUBufferUsage_Storage;
    return part->class->type == UL_TextureView &&
           ul_as_texture(ul_as_view(part)->range.resource)->info.usage &
               WGPUTextureUsage_StorageBinding;
}

void ul_bind_group_init(ul_object *group)
{
    UL_ARRAY_EACH (ul_object *, part, &group->kept.parts)
        group->writes |= is_storage(*part);
    /* A texture that we made bindable can have no storage usage, so any binding of it is a fault.
     */
    UL_ARRAY_EACH (ul_object *, part, &group->kept.parts)
        if ((*part)->class->type == UL_TextureView)
            group->unmasked |= ul_texture_masks(ul_as_view(*part)->range.resource,
                                                WGPUTextureUsage_TextureBinding);
}

static void collect(collector *into, ul_use use, bool storage)
{
    use.access = storage && ul_layout_may_write(into->layout, into->binding) ? UL_READS | UL_WRITES
                                                                             : UL_READS;
    if (!ul_use_is_inside(&use))
        ul_device_distrust(use.resource->base.device);
    into->uses[into->count++] = use;
}

static void collect_buffers(collector *into, const WGPUBuffer *handles, size_t count)
{
    for (size_t i = 0; handles && i < count; i++) {
        const ul_buffer *buffer = ul_as_buffer(handles[i]);
        if (buffer)
            collect(into, buffer->read_whole, buffer->usage & WGPUBufferUsage_Storage);
    }
}

static void collect_views(collector *into, const WGPUTextureView *handles, size_t count)
{
    for (size_t i = 0; handles && i < count; i++) {
        const ul_view *view = ul_as_view(handles[i]);
        if (view)
            collect(into, view->range,
                    ul_as_texture(view->range.resource)->info.usage &
                        WGPUTextureUsage_StorageBinding);
    }
}

static bool accept(ul_object *group)
{
    const WGPUBindGroupDescriptor *descriptor = group->recipe;
    collector into = {
        .layout = (ul_object *)descriptor->layout,
        .uses = ul_arena_take(&group->kept.copier.arena, group->kept.parts.count * sizeof(ul_use))};
    if (!into.uses)
        return false;
    for (size_t i = 0; i < descriptor->entryCount; i++) {
        const WGPUBindGroupEntry *entry = &descriptor->entries[i];
        into.binding = entry->binding;
        collect_buffers(&into, &entry->buffer, 1);
        collect_views(&into, &entry->textureView, 1);
        for (const WGPUChainedStruct *link = entry->nextInChain; link; link = link->next) {
            ul_binding_arrays arrays = ul_backend_binding_arrays(link);
            collect_buffers(&into, arrays.buffers, arrays.buffer_count);
            collect_views(&into, arrays.views, arrays.view_count);
        }
    }
    if (ul_device_is_troubled(group->device)) {
        group->created = false;
        return true;
    }
    ul_bindable *bindable = ul_cast(group, UL_BindGroup);
    bindable->uses = into.uses;
    bindable->use_count = into.count;
    return true;
}

static void *build(ul_object *group, ul_lookup *lookup)
{
    const WGPUBindGroupDescriptor *descriptor = ul_lookup_recipe(lookup, group);
    return lookup->copier.failed
               ? NULL
               : ul_gpu.DeviceCreateBindGroup(group->device->base.twin, descriptor);
}

const ul_class ul_bind_group_class = {
    .name = "bind group",
    .type = UL_BindGroup,
    .size = sizeof(ul_bindable),
    .layout = &ul_layout_BindGroupDescriptor,
    .build = build,
    .accept = accept,
};
