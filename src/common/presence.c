#include "common/presence.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void ul_report_submissions(uint64_t count)
{
    static const char expected[] = "/memfd:" UL_REPORT_NAME " (deleted)";
    const char *path = secure_getenv(UL_REPORT_VARIABLE);
    char target[sizeof expected];

    /* A program can outlive the command, whose process id may by then be another's. */
    if (!path || readlink(path, target, sizeof target) != sizeof expected - 1 ||
        memcmp(target, expected, sizeof expected - 1) != 0)
        return;

    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return;
    (void)TEMP_FAILURE_RETRY(write(file, &count, sizeof count));
    close(file);
}

void ul_report_presence(void)
{
    ul_report_submissions(0);
}
