/* A copy out of bytes that the host has just sent is a host write by another road, as with a
 * staging belt or tiles for an atlas. Kept as one, it needs no readback. */
#pragma once

#include "layer/journal/journal.h"

/* For a submission that the backend has accepted, before it is added. Adds such copies as writes,
 * and drops their steps. */
void ul_journal_add_uploads(ul_device *device, uint64_t serial, size_t count,
                            ul_finished *const *commands);
