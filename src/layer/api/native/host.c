/* The process: its environment, and the line that UNLOST_STATS asks for. */
#include "layer/api/host.h"
#include "common/notice.h"
#include "common/presence.h"

#include <inttypes.h>
#include <unistd.h>

static _Atomic pid_t reporting_process;
static atomic_bool stats_wanted;

bool ul_host_read_settings(ul_settings *settings)
{
    ul_report_presence();
    char error[256];
    if (!ul_settings_read(settings, error, sizeof error)) {
        ul_notice("%s", error);
        return false;
    }
    reporting_process = getpid();
    stats_wanted = settings->stats;
    return true;
}

bool ul_host_add_device(ul_device *device)
{
    (void)device;
    return true;
}

void ul_host_remove_device(ul_device *device)
{
    (void)device;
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
