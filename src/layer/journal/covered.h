/* Takes out the entries that a committed checkpoint has made obsolete. There may be many thousands,
 * so each call does a few. Nothing may replay or prune the journal before all are gone. */
#pragma once

#include "layer/journal/journal.h"

/* For the entries up to `sequence`. The resources that were saved say so in `saved_through`. */
void ul_journal_cover(ul_device *device, uint64_t sequence);
/* Returns whether none is left. */
bool ul_journal_drop_covered(ul_device *device, size_t most);
