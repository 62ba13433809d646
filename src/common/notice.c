#include "common/notice.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool (*_Atomic diverted_to)(const char *text);

void ul_notice_divert(bool (*take)(const char *text))
{
    diverted_to = take;
}

static struct stat stream_at_load;

__attribute__((constructor)) static void note_stream(void)
{
    (void)fstat(STDERR_FILENO, &stream_at_load);
}

/* Once the program has closed the stream, any file may get its number, even the driver's memory.
 * Such a file closes on exec, which a stream that was redirected does not. */
static bool is_still_a_stream(void)
{
    struct stat now;
    return fcntl(STDERR_FILENO, F_GETFD) == 0 ||
           (fstat(STDERR_FILENO, &now) == 0 && now.st_dev == stream_at_load.st_dev &&
            now.st_ino == stream_at_load.st_ino);
}

/* If nobody reads the stream any more, that must not end the program. */
static void write_without_signal(const char *line, size_t length)
{
    sigset_t broken_pipe;
    sigset_t before;
    sigset_t pending;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    sigpending(&pending);
    if (TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, length)) < 0 && errno == EPIPE &&
        !sigismember(&pending, SIGPIPE))
        (void)TEMP_FAILURE_RETRY(sigtimedwait(&broken_pipe, NULL, &(struct timespec){0}));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ul_notice(const char *format, ...)
{
    const int saved_errno = errno;
    char line[4096] = "unlost: "; /* A pipe takes this much without interleaving. */
    size_t length = strlen(line);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);

    bool (*take)(const char *) = diverted_to;
    if (!take || !take(line + length)) {
        length = strlen(line);
        line[length++] = '\n';
        if (is_still_a_stream())
            write_without_signal(line, length);
    }
    errno = saved_errno;
}
