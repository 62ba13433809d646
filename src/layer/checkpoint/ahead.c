#include "layer/checkpoint/ahead.h"

#include "layer/checkpoint/checkpoint.h"
#include "layer/checkpoint/preparation.h"
#include "layer/commands/ride.h"
#include "layer/journal/marks.h"

/* Whether a map needed the last checkpoint, and these commands prepare another map. */
static bool is_expected(const ul_device *device, size_t count, ul_finished *const *commands)
{
    if (ul_journal_of(device)->must_settle <= ul_checkpoints_of(device)->settled_before)
        return false;
    for (size_t i = 0; i < count; i++)
        if (commands[i]->recording->fills_readable)
            return true;
    return false;
}

/* An open frame is better not saved, and what is owed is known only after a pruning. */
static bool is_possible(ul_device *device)
{
    const ul_journal *journal = ul_journal_of(device);
    return ul_may_ride(device) && ul_device_is_protected(device) &&
           !ul_checkpoints_of(device)->in_flight && !journal->next_covered &&
           !journal->owes_checkpoint && ul_list_is_empty(&ul_objects_of(device)->surfaces);
}

/* If the submission fails, these marks only err towards saving more, until the next pruning. */
static void mark_writes(const ul_recording *recording)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        UL_EACH_UNBOUND_USE (use, recording, step) {
            if (!(use->access & UL_WRITES))
                continue;
            ul_resource_pin(use->resource);
            use->resource->history->written_bytes = UINT64_MAX;
            ul_change_marks(use, UL_GPU_WRITTEN, UL_ENDS_ZERO);
        }
    }
}

WGPUCommandBuffer ul_checkpoint_ahead(ul_device *device, size_t count, ul_finished *const *commands)
{
    if (!is_expected(device, count, commands) || !is_possible(device))
        return NULL;
    /* wgpu zeroes a discarded texture only for commands that are encoded after the discard has been
     * submitted, so ours would read its old bytes. */
    for (size_t i = 0; i < count; i++)
        if (commands[i]->recording->discards)
            return NULL;
    for (size_t i = 0; i < count; i++)
        mark_writes(commands[i]->recording);
    /* Otherwise this is other work than last time, of which a part may do. */
    uint64_t last = ul_checkpoints_of(device)->bytes;
    return ul_checkpoint_size(device) <= last + last / 4 ? ul_checkpoint_encode(device) : NULL;
}
