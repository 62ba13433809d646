#include "layer/journal/taint.h"

#include "layer/journal/marks.h"
#include "layer/objects/texture.h"

static void taint_transients(ul_device *device)
{
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned)
        if (!ul_resource_is_replayed(UL_PINNED(link)))
            ul_change_all_marks(UL_PINNED(link), UL_TAINTED, 0);
}

static void follow_entry(const ul_entry *entry)
{
    for (size_t i = 0; i < entry->count; i++)
        if (entry->recordings[i])
            ul_spread_mark(entry->recordings[i], UL_TAINTED, false);

    if (entry->kind == UL_HOST_WRITE && !entry->data)
        ul_change_marks(&entry->use, UL_TAINTED, 0);
    else if (entry->kind == UL_HOST_WRITE && entry->use.access & UL_OVERWRITES)
        ul_change_marks(&entry->use, 0, UL_TAINTED);
}

static void taint_unsaved(ul_device *device)
{
    ul_journal_pin_all(device);
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        ul_resource *resource = UL_PINNED(link);
        ul_change_all_marks(resource, 0, UL_TAINTED);
        for (size_t i = 0; i < resource->cell_count; i++)
            if (resource->cells[i].record == UL_UNSAVED)
                ul_mark_cell(resource, i, UL_TAINTED);
    }
}

static bool is_tainted(const ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++)
        if (ul_resource_is_pinned(resource) ? resource->history->marks[i] & UL_TAINTED
                                            : resource->cells[i].record == UL_UNSAVED)
            return true;
    return false;
}

static void act_on_taint(ul_resource *resource)
{
    ul_object *object = &resource->base;
    bool frame = object->class->type == UL_Texture && ul_as_texture(resource)->surface;
    bool kept = ul_resource_is_kept(resource);
    if (!is_tainted(resource) && (kept || !frame))
        return;
    if (frame) {
        ul_as_texture(resource)->unshown = true;
        resource->bytes_lost = resource->on_canvas && is_tainted(resource);
    } else if (resource->readable) {
        resource->bytes_lost = true;
    } else if (kept) {
        ul_device_fail(
            object->device, UNLOST_ERROR_NOT_KEPT,
            "%s depends on contents that were not kept, and no checkpoint had saved it yet",
            ul_name_of(object).text);
    }
}

void ul_follow_taint(ul_device *device, uint64_t lost_at)
{
    taint_unsaved(device);
    bool past_the_loss = false;
    UL_LIST_EACH (link, &ul_journal_of(device)->entries) {
        if (!past_the_loss && UL_ENTRY(link)->sequence > lost_at) {
            past_the_loss = true;
            taint_transients(device);
        }
        ul_entry *entry = UL_ENTRY(link);
        follow_entry(entry);
        if (entry->kind == UL_WITNESS && ul_any_marked(&entry->use, UL_TAINTED))
            ul_journal_drop(device, entry);
    }
    UL_LIST_EACH (link, &device->objects) {
        ul_resource *resource = ul_resource_or_null(UL_CONTAINER(link, ul_object, in_device));
        if (resource && ul_resource_is_alive(resource))
            act_on_taint(resource);
    }
}

bool ul_loss_would_take_contents(ul_device *device)
{
    taint_unsaved(device);
    UL_LIST_EACH (link, &ul_journal_of(device)->entries)
        follow_entry(UL_ENTRY(link));
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        const ul_resource *resource = UL_PINNED(link);
        if (ul_resource_is_alive(resource) && ul_resource_is_replayed(resource) &&
            is_tainted(resource))
            return true;
    }
    return false;
}
