#include "layer/objects/bind_group.h"

#include "layer/device/device.h"
#include "layer/device/lookup.h"
#include "layer/objects/buffer.h"
#include "layer/objects/layouts.h"
#include "layer/objects/view.h"
#include "layer/support/numbers.h"

typedef struct collector {
    const ul_object *layout;
    const WGPUBindGroupEntry *entry;
    ul_use *uses;
    ul_storage *storage;
    size_t count, storage_count;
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
    /* A texture that we made bindable can have no storage usage, so any binding of it is a fault.
     */
    UL_ARRAY_EACH (ul_object *, part, &group->kept.parts)
        if ((*part)->class->type == UL_TextureView)
            group->unmasked |= ul_texture_masks(ul_as_view(*part)->range.resource,
                                                WGPUTextureUsage_TextureBinding);
}

static void collect(collector *into, const ul_object *part, ul_use use)
{
    use.access = UL_READS;
    if (!ul_use_is_inside(&use))
        ul_device_distrust(part->device);
    into->uses[into->count++] = use;

    const WGPUBindGroupEntry *entry = into->entry;
    ul_binding_rights rights = is_storage(part) ? ul_rights_of_binding(into->layout, entry->binding)
                                                : (ul_binding_rights){0};
    if (!rights.may_write)
        return;
    ul_storage *storage = &into->storage[into->storage_count++];
    *storage = (ul_storage){.binding = entry->binding, .use = use};
    storage->use.access = UL_WRITES;
    uint64_t size = use.resource->width;
    if (part == (ul_object *)entry->buffer && !rights.may_move && entry->offset <= size) {
        storage->box = ul_byte_range(entry->offset, ul_min(entry->size, size - entry->offset));
        storage->use.box = &storage->box;
    }
}

static void collect_buffers(collector *into, const WGPUBuffer *handles, size_t count)
{
    for (size_t i = 0; handles && i < count; i++) {
        const ul_buffer *buffer = ul_as_buffer(handles[i]);
        if (buffer)
            collect(into, &buffer->resource.base, buffer->read_whole);
    }
}

static void collect_views(collector *into, const WGPUTextureView *handles, size_t count)
{
    for (size_t i = 0; handles && i < count; i++) {
        const ul_view *view = ul_as_view(handles[i]);
        if (view)
            collect(into, &view->base, view->range);
    }
}

static bool accept(ul_object *group)
{
    const WGPUBindGroupDescriptor *descriptor = group->recipe;
    ul_arena *arena = &group->kept.copier.arena;
    size_t storable = 0;
    UL_ARRAY_EACH (ul_object *, part, &group->kept.parts)
        storable += is_storage(*part);
    collector into = {.layout = (ul_object *)descriptor->layout,
                      .uses = ul_arena_take(arena, group->kept.parts.count * sizeof(ul_use)),
                      .storage = ul_arena_take(arena, storable * sizeof(ul_storage))};
    if (!into.uses || !into.storage)
        return false;
    for (size_t i = 0; i < descriptor->entryCount; i++) {
        const WGPUBindGroupEntry *entry = &descriptor->entries[i];
        into.entry = entry;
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
    ul_bind_group *self = ul_as_bind_group(group);
    self->bindable.uses = into.uses;
    self->bindable.use_count = into.count;
    self->storage = into.storage;
    self->storage_count = into.storage_count;
    return true;
}

static size_t extra_room(const void *descriptor)
{
    const size_t MOST_ENTRIES = 64;
    size_t entries =
        ul_min(((const WGPUBindGroupDescriptor *)descriptor)->entryCount, MOST_ENTRIES);
    return entries * (sizeof(WGPUBindGroupEntry) + sizeof(ul_use)) + sizeof(ul_use);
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
    .size = sizeof(ul_bind_group),
    .layout = &ul_layout_BindGroupDescriptor,
    .extra_room = extra_room,
    .build = build,
    .accept = accept,
};
