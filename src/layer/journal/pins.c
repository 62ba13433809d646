#include "layer/journal/pins.h"

#include "layer/journal/journal.h"

bool ul_resource_may_be_mentioned(const ul_resource *resource)
{
    bool referred_to = resource->base.users > 1 || resource->base.holders > 1;
    return ul_resource_is_pinned(resource) ||
           (ul_journal_of(resource->base.device)->reads_unpinned && referred_to);
}

bool ul_resource_pin(ul_resource *resource)
{
    ul_history *history = resource->history;
    if (ul_link_is_listed(&history->pinned))
        return false;
    history->resource = resource;
    ul_object_hold(&resource->base);
    ul_list_append(&ul_journal_of(resource->base.device)->pinned, &history->pinned);
    return true;
}

void ul_resource_unpin(ul_resource *resource)
{
    assert(!resource->history->being_saved);
    ul_link_remove(&resource->history->pinned);
    if (!ul_resource_is_alive(resource))
        ul_saved_clear(resource);
    ul_object_let_go(&resource->base);
}

void ul_journal_pin_all(ul_device *device)
{
    if (!ul_journal_of(device)->reads_unpinned)
        return;
    UL_LIST_EACH (link, &ul_journal_of(device)->entries)
        UL_EACH_KEPT_STEP (kept, UL_ENTRY(link))
            UL_EACH_USE (use, kept.recording, kept.step)
                ul_resource_pin(use->resource);
    ul_journal_of(device)->reads_unpinned = false;
}

static size_t history_size(size_t cell_count)
{
    return sizeof(ul_history) + cell_count;
}

static bool outlives(ul_resource *resource)
{
    if (!ul_resource_may_be_mentioned(resource))
        return false;
    ul_resource_pin(resource);
    return true;
}

static void dispose(ul_resource *resource)
{
    free(resource->history->timestamps);
}

const ul_history_hooks ul_journal_hooks = {.size = history_size,
                                           .replays = ul_resource_is_pinned,
                                           .outlives = outlives,
                                           .dispose = dispose};
