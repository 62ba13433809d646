#include "layer/journal/retention.h"

#include "layer/journal/checkpoint.h"

/* What was not kept and now should be stays pinned until a checkpoint has saved it. */
static void follow_change(ul_resource *resource, bool was_kept, bool had_source)
{
    ul_device *device = resource->base.device;
    bool kept = ul_resource_is_kept(resource);
    device->has_unkept |= !kept || had_source;
    if (resource->checkpointing)
        ul_checkpoint_abandon(device);
    ul_saved_conform(resource);

    bool lacking = !was_kept && ul_resource_is_pinned(resource);
    for (size_t i = 0; i < resource->cell_count; i++)
        lacking |= resource->cells[i].record == UL_UNSAVED;
    if (kept && lacking && !device->unprotected[0]) {
        ul_resource_pin(resource);
        device->journal->owes_checkpoint = true;
    }
}

void ul_retain(ul_resource *resource, unlost_retention retention, ul_source *source)
{
    if (!ul_resource_is_alive(resource)) {
        ul_source_drop(source);
        return;
    }
    bool was_kept = ul_resource_is_kept(resource);
    bool had_source = resource->source != NULL;
    ul_source_drop(resource->source);
    resource->source = source;
    resource->retention = retention;
    follow_change(resource, was_kept, had_source);
}

void ul_retain_by_default(ul_device *device, bool keep)
{
    if (device->transient_by_default != keep)
        return;
    device->transient_by_default = !keep;
    device->has_unkept = true;
    UL_LIST_EACH (link, &device->objects) {
        ul_resource *resource = ul_as_resource(UL_CONTAINER(link, ul_object, in_device));
        if (resource && resource->retention == UNLOST_RETAIN_DEFAULT &&
            ul_resource_is_alive(resource))
            follow_change(resource, !keep, false);
    }
}
