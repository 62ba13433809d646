/* unlost.h, and the line that UNLOST_STATS asks for. */
#include "layer/api/counters.h"
#include "common/notice.h"
#include "common/presence.h"
#include "layer/api/call.h"

#include <inttypes.h>
#include <unistd.h>

static _Atomic pid_t reporting_process;
static atomic_bool stats_wanted;

unlost_counters unlost_get_counters(WGPUDevice device)
{
    ul_device *self = (ul_device *)device;
    ul_call call = ul_call_begin(self);
    unlost_counters counters = self->counters;
    counters.journal_submissions = self->journal->submissions;
    counters.journal_bytes = ul_journal_bytes(self);
    counters.saved_bytes -= self->orphaned_bytes; /* The journal counts those. */
    counters.spilled_bytes = self->store.spilled_bytes;
    ul_call_end(&call);
    return counters;
}

bool unlost_device_is_guarded(WGPUDevice device)
{
    ul_call call = ul_call_begin((ul_device *)device);
    bool guarded = call.device->gpu.watch != NULL;
    ul_call_end(&call);
    return guarded;
}

void ul_report_at_exit(bool with_stats)
{
    reporting_process = getpid();
    stats_wanted = with_stats;
}

__attribute__((destructor)) static void report(void)
{
    /* Not in a program that never used WebGPU, nor in a fork of one that did. */
    if (reporting_process != getpid())
        return;
    unlost_counters total = ul_process_counters();
    ul_report_submissions(total.submissions);
    if (stats_wanted)
        ul_notice("stats losses=%" PRIu64 " recoveries=%" PRIu64 " failures=%" PRIu64
                  " recovery_ms=%" PRIu64 " submissions=%" PRIu64 " checkpoints=%" PRIu64
                  " checkpoint_bytes=%" PRIu64 " replayed_submissions=%" PRIu64
                  " restored_bytes=%" PRIu64,
                  total.losses, total.recoveries, total.failures, total.recovery_us / 1000,
                  total.submissions, total.checkpoints, total.checkpoint_bytes,
                  total.replayed_submissions, total.restored_bytes);
}
