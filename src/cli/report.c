#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/fail.h"

ul_report ul_report_open(void)
{
    /* Moved past the standard streams, one of which may be closed. */
    const int first = memfd_create(UL_REPORT_NAME, MFD_CLOEXEC);
    const int file = first < 0 ? first : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const size_t size = sizeof(ul_shared_report);
    void *shared = file < 0 || ftruncate(file, (off_t)size) != 0
                       ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        UL_FAIL(UL_EXIT_SETUP, "cannot create a memory file: %s", strerror(errno));
    close(first);
    return (ul_report){file, ul_path_format("/proc/%d/fd/%d", getpid(), file), shared};
}

void ul_report_close(const ul_report *report)
{
    munmap(report->shared, sizeof *report->shared);
    close(report->file);
}

ul_usage ul_report_read(const ul_report *report)
{
    const uint64_t size = ul_report_size(report->shared);
    ul_usage usage = {.present = size > 0, .latest_cue = report->shared->latest_cue};
    for (uint64_t i = 0; i < size; i++) {
        const ul_presence *process = &report->shared->presences[i];
        const uint64_t submissions = process->stats[UL_STAT_submissions];
        usage.unguarded |= process->unguarded;
        if (submissions > usage.submissions)
            usage.submissions = submissions;
    }
    return usage;
}

void ul_report_print_stats(const ul_report *report)
{
    for (uint64_t i = 0; i < ul_report_size(report->shared); i++)
        ul_presence_print_stats(&report->shared->presences[i]);
}

void ul_report_pass_on(const ul_report *report)
{
    ul_shared_report *outer = ul_report_attach();
    if (!outer)
        return;
    const ul_usage usage = ul_report_read(report);
    ul_report_cue(usage.latest_cue);
    if (report->shared->explained)
        outer->explained = true;
    if (!usage.present)
        return;
    ul_report_presence();
    ul_presence_self()->stats[UL_STAT_submissions] = usage.submissions;
    ul_presence_self()->unguarded = usage.unguarded;
}
