#include "layer/checkpoint/scope.h"

#include "layer/journal/marks.h"
#include "layer/journal/unrepeatable.h"

enum {
    WORTH_SPARING = 1 << 20, /* Bytes. */
    MOST_ROUNDS = 4
};

static bool spares_enough(const ul_journal *journal)
{
    uint64_t spared = 0;
    UL_LIST_EACH (link, &journal->pinned)
        if (!UL_PINNED(link)->history->being_saved)
            spared += ul_dirty_bytes(UL_PINNED(link));
    return spared >= WORTH_SPARING;
}

/* Returns whether the set has grown. */
static bool add_results(const ul_recording *recording, const ul_step *step)
{
    bool touches = false, grown = false;
    UL_EACH_USE (use, recording, step)
        touches |= use->resource->history->being_saved;
    UL_EACH_UNBOUND_USE (use, recording, step) {
        bool added = touches && use->access & UL_WRITES && !use->resource->history->being_saved;
        use->resource->history->being_saved |= added;
        grown |= added;
    }
    return grown;
}

static bool grow(const ul_journal *journal)
{
    bool grown = false;
    UL_LIST_EACH (link, &journal->entries)
        UL_EACH_KEPT_STEP (kept, UL_ENTRY(link))
            grown |= add_results(kept.recording, kept.step);
    return grown;
}

/* It would go with its buffer's history, though it may vouch for steps that stay. */
static bool would_lose_witness(const ul_journal *journal)
{
    UL_LIST_EACH (link, &journal->entries)
        if (UL_ENTRY(link)->kind == UL_WITNESS &&
            UL_ENTRY(link)->use.resource->history->being_saved)
            return true;
    return false;
}

bool ul_choose_part(ul_device *device)
{
    const ul_journal *journal = ul_journal_of(device);
    ul_follow_unrepeatable(device);
    UL_LIST_EACH (link, &journal->pinned) {
        const ul_resource *resource = UL_PINNED(link);
        resource->history->being_saved = ul_is_gpu_written(resource) && ul_is_unsettled(resource);
    }
    for (int round = 0; round < MOST_ROUNDS && spares_enough(journal); round++) {
        if (grow(journal))
            continue;
        if (would_lose_witness(journal))
            break;
        return true;
    }
    UL_LIST_EACH (link, &journal->pinned)
        UL_PINNED(link)->history->being_saved = false;
    return false;
}
