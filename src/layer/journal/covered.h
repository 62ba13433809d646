/* Takes out the entries that a committed checkpoint has made obsolete. There may be many thousands,
 * so that is done a few at a time. Nothing may replay or prune the journal before all are gone. */
#pragma once

#include "layer/journal/journal.h"

/* For the entries up to `sequence`. The resources that were saved say so in `saved_through`.
 * `in_part`: it saved only some, and no step that writes others touches those. */
void ul_journal_cover(ul_device *device, uint64_t sequence, bool in_part);
/* Stops after entries of that much weight. Returns whether none is left. */
bool ul_journal_drop_covered(ul_device *device, uint64_t weight);
