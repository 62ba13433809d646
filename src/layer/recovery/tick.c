#include "layer/recovery/tick.h"

#include "common/clock.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/device/twin.h"
#include "layer/journal/taint.h"
#include "layer/queue/fetch.h"
#include "layer/queue/proofs.h"
#include "layer/recovery/on_purpose.h"
#include "layer/support/numbers.h"

static bool is_busy(const ul_device *device)
{
    /* Staying awake for a while spares each submission of a busy program the cost of waking it. */
    return device->timeline.busy_since || ul_checkpoints_of(device)->in_flight ||
           ul_journal_of(device)->next_covered ||
           ul_now() - device->timeline.last_submit_time < 8 * UL_TICK;
}

static uint64_t tend(ul_device *device)
{
    ul_timeline_poll_if_stale(device);
    if (ul_watchdog_is_suspicious(device))
        device->watchdog.loss_is_fatal = ul_loss_would_take_contents(device);
    uint64_t next = ul_prove_in_background(device);
    next = ul_min(next, ul_collect_fetches_in_background(device));
    next = ul_min(next, ul_upkeep_in_background(device));
    return ul_min(next, ul_look_for_origin(device));
}

/* A loss that it notices is left to the program's next call, whose thread the callbacks need. */
static uint64_t tick(ul_device *device)
{
    if (device->state == UL_ENDED || !device->base.users || ul_device_is_troubled(device))
        return UL_NEVER;
    uint64_t next = UL_NEVER;
    if (device->state == UL_RUNNING) {
        ul_trap trap;
        ul_trap_open(&trap);
        next = tend(device);
        ul_trap_close(&trap);
        ul_twins_return(device, NULL, NULL);
    }
    return is_busy(device) ? ul_min(next, ul_now() + UL_TICK) : next;
}

static void measure(const ul_device *device, unlost_counters *counters)
{
    const ul_resources *resources = ul_resources_of(device);
    counters->journal_submissions = ul_journal_of(device)->submissions;
    counters->journal_bytes = ul_journal_bytes(device);
    counters->saved_bytes -= resources->orphaned_bytes; /* The journal counts those. */
    counters->spilled_bytes = resources->store.spilled_bytes;
}

const ul_device_hooks ul_recovery_hooks = {.tick = tick, .measure = measure};
