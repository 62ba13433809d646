/* What the journal notes in the cells of pinned resources. A pruning works all of them out anew;
 * in between, each new entry adds what it writes. */
#pragma once

#include "layer/journal/journal.h"

enum {
    UL_NEEDED = 1,       /* Its saved bytes matter. */
    UL_REGENERATED = 2,  /* A replay would compute it anew. */
    UL_GPU_WRITTEN = 4,  /* By an entry; or for another reason, only the GPU can save it. */
    UL_HOST_WRITTEN = 8, /* By an entry. */
    UL_ENDS_ZERO = 16,   /* The last of those leaves zeros. */
    UL_TAINTED = 32      /* See taint.h. */
};

static inline uint8_t ul_marks_of(const ul_resource *resource, const ul_cell *cell)
{
    return resource->history->marks[cell - resource->cells];
}

/* Every cell gets `set` and loses `clear`. */
void ul_change_all_marks(const ul_resource *resource, uint8_t set, uint8_t clear);
void ul_mark_cell(const ul_resource *resource, size_t index, uint8_t set);
bool ul_any_marked(const ul_use *use, uint8_t mark);
void ul_change_marks(const ul_use *use, uint8_t set, uint8_t clear);
/* `doubtful`: the backend may yet reject the entry. */
void ul_mark_written(const ul_use *use, const ul_entry *entry, bool doubtful);
/* Carries a mark from what each step reads to what it writes. With `from_live`, live steps set it.
 */
void ul_spread_mark(const ul_recording *recording, uint8_t mark, bool from_live);

/* Whether the places that the entries write are so few that a checkpoint should read only those. */
bool ul_is_written_in_patches(const ul_resource *resource);
/* Whether all that the entries do to it are large writes to parts of cells, as to an atlas. */
bool ul_is_patched_by_host(const ul_resource *resource);
bool ul_is_gpu_written(const ul_resource *resource);
/* The bytes of the resource that only a checkpoint can save. */
uint64_t ul_dirty_bytes(const ul_resource *resource);
