#include "layer/journal/shed.h"

void ul_shed_begin(ul_device *device, uint64_t sequence)
{
    device->journal->unshed = device->journal->entries.next;
    device->journal->covered = sequence;
    UL_LIST_EACH (link, &device->pinned)
        UL_CONTAINER(link, ul_resource, pinned)->mentioned = false;
}

/* A large write is left to the next pruning, which does not copy one that is overwritten. */
static bool is_done_with(const ul_entry *entry)
{
    ul_resource *resource = entry->use.resource;
    if (entry->kind != UL_HOST_WRITE || entry->sequence <= resource->saved_through)
        return true;
    if (entry->bytes <= UL_SMALL_ENTRY && ul_resource_is_alive(resource) && ul_entry_fold(entry))
        return true;
    resource->mentioned = true;
    return false;
}

bool ul_shed(ul_device *device, size_t most)
{
    ul_journal *journal = device->journal;
    for (; journal->unshed && most; most--) {
        ul_link *link = journal->unshed;
        bool covered = link != &journal->entries && UL_ENTRY(link)->sequence <= journal->covered;
        journal->unshed = covered ? link->next : NULL;
        if (covered && is_done_with(UL_ENTRY(link)))
            ul_journal_discard(device, UL_ENTRY(link));
    }
    return !journal->unshed;
}
