#include "layer/support/extents.h"

#include <string.h>

typedef struct gap {
    uint64_t offset, size;
} gap;

static void remove_gap(ul_extents *extents, gap *removed)
{
    const gap *last = &UL_ARRAY_AT(gap, &extents->gaps, --extents->gaps.count);
    memmove(removed, removed + 1, (size_t)(last - removed) * sizeof *removed);
}

uint64_t ul_extents_take(ul_extents *extents, uint64_t size)
{
    UL_ARRAY_EACH (gap, candidate, &extents->gaps) {
        if (candidate->size < size)
            continue;
        uint64_t offset = candidate->offset;
        candidate->offset += size;
        candidate->size -= size;
        if (!candidate->size)
            remove_gap(extents, candidate);
        return offset;
    }
    extents->end += size;
    return extents->end - size;
}

void ul_extents_give_back(ul_extents *extents, uint64_t offset, uint64_t size)
{
    if (offset + size == extents->end) {
        gap *last =
            extents->gaps.count ? &UL_ARRAY_AT(gap, &extents->gaps, extents->gaps.count - 1) : NULL;
        const bool joins = last && last->offset + last->size == offset;
        extents->end = joins ? last->offset : offset;
        extents->gaps.count -= joins;
        return;
    }
    if (!ul_array_push(&extents->gaps, sizeof(gap)))
        return;
    gap *gaps = extents->gaps.items;
    size_t at = extents->gaps.count - 1;
    for (; at > 0 && gaps[at - 1].offset > offset; at--)
        gaps[at] = gaps[at - 1];
    gaps[at] = (gap){offset, size};

    if (at + 1 < extents->gaps.count && offset + size == gaps[at + 1].offset) {
        gaps[at].size += gaps[at + 1].size;
        remove_gap(extents, &gaps[at + 1]);
    }
    if (at > 0 && gaps[at - 1].offset + gaps[at - 1].size == offset) {
        gaps[at - 1].size += gaps[at].size;
        remove_gap(extents, &gaps[at]);
    }
}
