#include "layer/checkpoint/pace.h"

#include "common/clock.h"
#include "layer/support/numbers.h"

enum {
    HEAVY_JOURNAL = 256,
    BYTES_PER_WEIGHT = 1024, /* Of commands, about a dozen frames' worth. */
    WORK_PER_COST = 100,     /* So checkpoints take about 1% of the program's time. */
    /* The GPU's time for a copy cannot be measured without a feature, so it is reckoned in bytes a
     * nanosecond. A software adapter does both copies on the program's own cores. */
    HARDWARE_RATE = 16,
    SOFTWARE_RATE = 2
};

bool ul_is_long_chain(const ul_journal *journal)
{
    return journal->chained && journal->submissions > HEAVY_JOURNAL && !journal->owes_checkpoint;
}

/* Each pruning is paid for by at least as much new work as the last one left. */
bool ul_pruning_is_due(const ul_device *device)
{
    const ul_journal *journal = ul_journal_of(device);
    bool heavy = journal->weight_after_pruning > HEAVY_JOURNAL;
    if (heavy && ul_is_long_chain(journal))
        return false;
    uint64_t slack = UL_SMALL_JOURNAL + BYTES_PER_WEIGHT * journal->weight_after_pruning;
    return journal->weight >= (heavy ? 12 : 2) * journal->weight_after_pruning + UL_LIGHT_JOURNAL ||
           ul_journal_bytes(device) >= 2 * journal->bytes_after_pruning + slack;
}

uint64_t ul_checkpoint_interval(const ul_device *device)
{
    const ul_checkpoints *all = ul_checkpoints_of(device);
    bool software = device->capabilities.adapter_type == WGPUAdapterType_CPU;
    /* Hardware hashes at the speed of its video memory; software, no faster than it copies. */
    uint64_t last = all->bytes + (software ? all->hashed_bytes : 0);
    /* A one-off bake says nothing about the work that follows it. */
    uint64_t bytes = ul_min(last, all->journal.dirty_bytes);
    uint64_t copying = bytes / (software ? SOFTWARE_RATE : HARDWARE_RATE);
    return ul_max(device->settings.checkpoint_ms * UL_MILLISECOND,
                  WORK_PER_COST * (all->cost + copying));
}

uint64_t ul_checkpoint_due_time(const ul_device *device)
{
    const ul_entry *oldest = UL_ENTRY(ul_journal_of(device)->entries.next);
    /* The latest submission alone may just be a slow frame, which the next will replace. */
    uint64_t intervals = oldest->serial == device->timeline.submitted ? 10 : 1;
    return ul_max(oldest->work_time + intervals * ul_checkpoint_interval(device),
                  ul_checkpoints_of(device)->not_before);
}

bool ul_journal_is_nearly_full(const ul_device *device)
{
    return ul_journal_bytes(device) > device->settings.journal_bytes / 2;
}

bool ul_journal_is_full(const ul_device *device)
{
    return ul_journal_bytes(device) > device->settings.journal_bytes;
}

/* A renderer that clears and draws never gets here: pruning keeps its oldest entry young. */
bool ul_checkpoint_is_due(const ul_device *device)
{
    const ul_journal *journal = ul_journal_of(device);
    if (journal->sequence < ul_checkpoints_of(device)->retry_after && !ul_journal_is_full(device))
        return false;
    if (journal->owes_checkpoint || ul_list_is_empty(&journal->entries))
        return journal->owes_checkpoint;
    const ul_entry *oldest = UL_ENTRY(journal->entries.next);
    if (!device->settings.checkpoint_ms || ul_journal_is_nearly_full(device) ||
        oldest->kind != UL_SUBMISSION)
        return true;
    if (device->timeline.work_time >= ul_checkpoint_due_time(device))
        return true;
    /* Patches that grow as fast as the journal are no cheaper later, and would pile up. */
    uint64_t price = journal->dirty_bytes - journal->patch_bytes / 2;
    return device->timeline.submitted - oldest->serial >= UL_LONGER_THAN_A_FRAME &&
           ul_journal_bytes(device) >= ul_max(price, UL_SMALL_JOURNAL);
}
