/* Work that a replay would not repeat exactly, and what that means for bytes that the program
 * reads.
 *
 *  - An *order-dependent* step, such as an atomic append, may end otherwise each time. Bytes that
 *    depend on one are handed over only once a checkpoint has *settled* it, by saving its results.
 *    So no step whose outcome the program has seen is ever run again. This is called output commit.
 *  - Timestamps differ, and that is allowed. What a shader computes from them is order-dependent.
 *  - All other bytes get a witness, in case of a data race that the analysis of shaders cannot see.
 *
 * The journal is followed only when the program maps something, so other programs pay nothing. */
#pragma once

#include "layer/journal/journal.h"

/* Brings each resource's `racing_step` and `timestamps` up to date. */
void ul_follow_unrepeatable(ul_device *device);

/* As of that: whether it depends on a step that is not settled. */
static inline bool ul_is_unsettled(const ul_resource *resource)
{
    return resource->history->racing_step > ul_journal_of(resource->base.device)->settled;
}

/* Notes that the program has read these bytes, so that a replay must give them too. */
void ul_witness(ul_buffer *buffer, uint64_t offset, const unsigned char *bytes, size_t size);
