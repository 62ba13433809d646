/* What the journal knows about each resource. A *pinned* one is held, since an entry may mention
 * it.
 */
#pragma once

#include "layer/resources/resource.h"

typedef struct ul_history {
    ul_link pinned;
    ul_resource *resource; /* Set when it is pinned. */
    uint64_t last_entry;   /* The sequence of the last one that mentions it, at the last pruning. */
    uint64_t saved_through; /* The sequence that its saved contents already include. */
    bool mentioned;         /* By the entries that a walk has passed so far. */
    bool being_saved;       /* By the checkpoint in flight. */
    bool patching;          /* Which reads only the places that were written. */
    bool folding;           /* Or reads nothing, since the entries hold the bytes. */

    /* See unrepeatable.h. */
    uint64_t racing_step; /* The sequence of the last order-dependent one that it depends on. */
    struct ul_timestamps *timestamps;

    /* See marks.h. */
    uint64_t written_bytes; /* Roughly, by the entries; UINT64_MAX if it is not known where. */
    bool other_writes;      /* Than large ones of the host's, each to a part of a cell. */
    const struct ul_entry *last_write; /* If the last entry to write it is the host's. */
    uint8_t some_marks;                /* No cell has others. */
    uint8_t common_marks;              /* Every cell of `common_range` has these. */
    ul_use common_range;
    uint8_t marks[]; /* For each cell. */
} ul_history;

#define UL_PINNED(link) (UL_CONTAINER(link, ul_history, pinned)->resource)

extern const ul_history_hooks ul_journal_hooks;

static inline bool ul_resource_is_pinned(const ul_resource *resource)
{
    return resource->history && ul_link_is_listed(&resource->history->pinned);
}

/* Errs towards yes. One that nothing but its handles refers to cannot have been bound. */
bool ul_resource_may_be_mentioned(const ul_resource *resource);
/* Returns false if it was pinned already. */
bool ul_resource_pin(ul_resource *resource);
void ul_resource_unpin(ul_resource *resource);
/* Pins what the next pruning would, and more. */
void ul_journal_pin_all(ul_device *device);
