#include "layer/journal/covered.h"

void ul_journal_cover(ul_device *device, uint64_t sequence, bool in_part)
{
    ul_journal_of(device)->covered_in_part = in_part;
    ul_journal_of(device)->next_covered = ul_journal_of(device)->entries.next;
    ul_journal_of(device)->covered = sequence;
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned)
        UL_PINNED(link)->history->mentioned = false;
}

/* What is left of the entries goes at the next pruning. */
static void drop_covered_steps(const ul_entry *entry)
{
    UL_EACH_KEPT_STEP (kept, entry)
        UL_EACH_UNBOUND_USE (use, kept.recording, kept.step)
            kept.step->dropped |=
                use->access & UL_WRITES && use->resource->history->saved_through >= entry->sequence;
}

static bool is_done_with_in_part(ul_entry *entry)
{
    drop_covered_steps(entry);
    return entry->kind != UL_SUBMISSION &&
           entry->sequence <= entry->use.resource->history->saved_through;
}

/* A large write is left to the next pruning, which does not copy one that is overwritten. */
static bool is_done_with(ul_entry *entry)
{
    ul_resource *resource = entry->use.resource;
    if (entry->kind != UL_HOST_WRITE || entry->sequence <= resource->history->saved_through)
        return true;
    bool small = !entry->data || entry->data->size <= UL_SMALL_ENTRY;
    if (small && ul_resource_is_alive(resource) && ul_entry_fold(entry))
        return true;
    resource->history->mentioned = true;
    return false;
}

static uint64_t weight_of(const ul_entry *entry)
{
    uint64_t weight = 1;
    UL_EACH_KEPT_STEP (kept, entry)
        weight += ul_step_weight(kept.step);
    return weight;
}

bool ul_journal_drop_covered(ul_device *device, uint64_t weight)
{
    ul_journal *journal = ul_journal_of(device);
    for (uint64_t passed = 0; journal->next_covered && passed < weight;) {
        ul_link *link = journal->next_covered;
        bool covered = link != &journal->entries && UL_ENTRY(link)->sequence <= journal->covered;
        journal->next_covered = covered ? link->next : NULL;
        passed += covered ? weight_of(UL_ENTRY(link)) : 0;
        if (covered &&
            (journal->covered_in_part ? is_done_with_in_part : is_done_with)(UL_ENTRY(link)))
            ul_journal_drop(device, UL_ENTRY(link));
    }
    return !journal->next_covered;
}
