/* Drops the entries that nothing alive depends on, and folds host writes into the saved contents.
 */
#pragma once

#include "layer/journal/journal.h"

void ul_journal_prune(ul_device *device);
/* Also drops the work that only transient resources depend on. */
void ul_journal_prune_for_replay(ul_device *device);
