/* Drops the entries that nothing alive depends on, and folds host writes into the saved contents.
 */
#pragma once

#include "layer/journal/journal.h"

/* What a pruning leaves in the cells of pinned resources. */
enum {
    UL_NEEDED = 1,      /* Its saved bytes matter. */
    UL_REGENERATED = 2, /* A replay would compute it anew. */
    UL_GPU_WRITTEN =
        4, /* By an entry that remains; or for another reason, only the GPU can save it. */
    UL_HOST_WRITTEN = 8, /* By an entry that remains. */
    UL_ENDS_ZERO = 16,   /* The last of those leaves zeros. */
    UL_TAINTED = 32      /* See taint.h. */
};

void ul_journal_prune(ul_device *device);
/* Also drops the work that only transient resources depend on. */
void ul_journal_prune_for_replay(ul_device *device);

bool ul_any_marked(const ul_use *use, uint8_t mark);
void ul_change_marks(const ul_use *use, uint8_t set, uint8_t clear);
/* Carries a mark from what each step reads to what it writes. With `from_live`, live steps set it.
 */
void ul_spread_mark(const ul_recording *recording, uint8_t mark, bool from_live);
