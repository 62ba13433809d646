#include "cli/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/fail.h"
#include "common/clock.h"
#include "common/presence.h"

/* Returns only on an error. */
static void become(const ul_launch *launch, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;
    if (launch->streams) {
        setpgid(0, 0);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            dup2(launch->streams[stream], stream);
    }
    sigprocmask(SIG_SETMASK, launch->mask, NULL);
    if (setenv(UL_REPORT_VARIABLE, launch->report->path.text, 1) == 0)
        execvp(launch->arguments[0], launch->arguments);
}

pid_t ul_start(const ul_launch *launch)
{
    const char *program = launch->arguments[0];
    const pid_t parent = getpid();
    signal(SIGCHLD, SIG_DFL); /* If it is ignored, no exit status is kept. */

    int errors[2]; /* Closed by a successful exec; otherwise carries errno. */
    const pid_t child = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        UL_FAIL(UL_EXIT_SETUP, "cannot start %s: %s", program, strerror(errno));
    if (child == 0) {
        become(launch, parent);
        const int error = errno;
        (void)TEMP_FAILURE_RETRY(write(errors[1], &error, sizeof error));
        _exit(UL_EXIT_CANNOT_RUN);
    }

    close(errors[1]);
    int error;
    if (TEMP_FAILURE_RETRY(read(errors[0], &error, sizeof error)) == sizeof error) {
        waitpid(child, NULL, 0);
        UL_FAIL(error == ENOENT ? UL_EXIT_NOT_FOUND : UL_EXIT_CANNOT_RUN, "cannot run '%s': %s",
                program, strerror(error));
    }
    close(errors[0]);
    return child;
}

int ul_next_signal(const sigset_t *signals, uint64_t ms, siginfo_t *info)
{
    const struct timespec limit = ul_timespec(ms * UL_MILLISECOND);
    const long number = TEMP_FAILURE_RETRY(sigtimedwait(signals, info, ms ? &limit : NULL));
    return number < 0 ? 0 : (int)number;
}

void ul_die_by(int signal_number)
{
    prctl(PR_SET_DUMPABLE, 0); /* Our core would replace the program's. */
    signal(signal_number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
    _exit(128 + signal_number); /* A container's first process cannot signal itself. */
}
