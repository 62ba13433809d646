#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/fail.h"
#include "common/presence.h"

ul_report ul_report_open(void)
{
    /* Moved past the standard streams, one of which may be closed. */
    const int first = memfd_create(UL_REPORT_NAME, MFD_CLOEXEC);
    const int file = first < 0 ? first : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (file < 0)
        UL_FAIL(UL_EXIT_SETUP, "cannot create a memory file: %s", strerror(errno));
    close(first);
    return (ul_report){file, ul_path_format("/proc/%d/fd/%d", getpid(), file)};
}

ul_usage ul_report_read(const ul_report *report)
{
    ul_usage usage = {0};
    uint64_t count;
    for (off_t at = 0; pread(report->file, &count, sizeof count, at) == sizeof count;
         at += sizeof count) {
        usage.present = true;
        if (count > usage.submissions)
            usage.submissions = count;
    }
    return usage;
}

void ul_notice_unprotected(const char *program, const char *problem)
{
    ul_notice("not protected: %s %s. If it uses WebGPU, it has wgpu-native built in or loads its "
              "own copy: link it with the shared libwgpu_native or with libunlost, or make it load "
              "the file that 'unlost layer BACKEND' prints. For python -I or -E, pass --backend.",
              program, problem);
}
