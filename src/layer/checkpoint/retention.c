#include "layer/checkpoint/retention.h"

#include "layer/checkpoint/checkpoint.h"

/* What was not kept and now should be stays pinned until a checkpoint has saved it. */
static void follow_change(ul_resource *resource, bool was_kept)
{
    ul_device *device = resource->base.device;
    bool kept = ul_resource_is_kept(resource);
    if (!resource->history)
        return;
    if (resource->history->being_saved)
        ul_checkpoint_abandon(device);
    ul_saved_conform(resource);

    bool lacking = !was_kept && ul_resource_is_pinned(resource);
    for (size_t i = 0; i < resource->cell_count; i++)
        lacking |= resource->cells[i].record == UL_UNSAVED;
    if (kept && lacking && ul_device_is_protected(device)) {
        ul_resource_pin(resource);
        ul_journal_of(device)->owes_checkpoint = true;
    }
}

void ul_retain(ul_resource *resource, unlost_retention retention, ul_source *source)
{
    if (!ul_resource_is_alive(resource)) {
        ul_source_drop(source);
        return;
    }
    bool was_kept = ul_resource_is_kept(resource);
    ul_source_drop(resource->source);
    resource->source = source;
    resource->retention = retention;
    follow_change(resource, was_kept);
}

void ul_retain_by_default(ul_device *device, bool keep)
{
    if (ul_resources_of(device)->transient_by_default != keep)
        return;
    ul_resources_of(device)->transient_by_default = !keep;
    UL_LIST_EACH (link, &device->objects) {
        ul_resource *resource = ul_resource_or_null(UL_CONTAINER(link, ul_object, in_device));
        if (resource && resource->retention == UNLOST_RETAIN_DEFAULT &&
            ul_resource_is_alive(resource))
            follow_change(resource, !keep);
    }
}
