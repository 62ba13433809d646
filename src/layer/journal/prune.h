/* Drops the entries that nothing alive depends on, and folds host writes into the saved contents.
 */
#pragma once

#include "layer/journal/journal.h"

/* What a pruning leaves in the cells of pinned resources. */
enum {
    UL_NEEDED = 1,       /* Its saved bytes matter. */
    UL_REGENERATED = 2,  /* A replay would compute it anew. */
    UL_GPU_WRITTEN = 4,  /* By an entry that remains. */
    UL_HOST_WRITTEN = 8, /* Likewise. */
    UL_ENDS_ZERO = 16    /* The last of those leaves zeros. */
};

void ul_journal_prune(ul_device *device);
