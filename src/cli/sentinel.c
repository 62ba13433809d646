#include "cli/sentinel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOT_PENDING = -1,
    PATIENCE_MS = 1000
};

/* Returns the sender of the pending signal, which is 0 for the kernel. */
static pid_t take_pending(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    siginfo_t info;
    return sigtimedwait(&only, &info, &(struct timespec){0}) == number ? info.si_pid : NOT_PENDING;
}

/* `pkill unlost` must not find it, or that signal would pass for one to the group. */
static void drop_our_name(char **arguments)
{
    while (arguments[1])
        arguments++;
    const char *end = *arguments + strlen(*arguments);
    memset(program_invocation_name, 0, (size_t)(end - program_invocation_name));
    prctl(PR_SET_NAME, "sentinel");
}

static _Noreturn void answer_questions(int socket)
{
    int number;
    while (TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, 0)) == sizeof number) {
        const pid_t sender = take_pending(number);
        send(socket, &sender, sizeof sender, MSG_NOSIGNAL);
    }
    _exit(0);
}

ul_sentinel ul_sentinel_start(char **arguments)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return (ul_sentinel){-1, -1};
    const pid_t pid = fork();
    close(ends[pid == 0 ? 0 : 1]);
    if (pid != 0)
        return (ul_sentinel){pid, ends[0]};
    drop_our_name(arguments);
    answer_questions(ends[1]);
}

void ul_sentinel_stop(const ul_sentinel *sentinel)
{
    if (sentinel->pid > 0 && kill(sentinel->pid, SIGKILL) == 0)
        waitpid(sentinel->pid, NULL, 0);
}

static pid_t ask(const ul_sentinel *sentinel, int number)
{
    /* This changes nothing, but waits for a signal to the group to have reached all of it. */
    if (sentinel->pid < 0 || setpgid(sentinel->pid, getpgrp()) != 0 ||
        send(sentinel->socket, &number, sizeof number, MSG_NOSIGNAL) != sizeof number)
        return NOT_PENDING;
    /* The group may have been stopped, and we alone continued. */
    while (poll(&(struct pollfd){sentinel->socket, POLLIN, 0}, 1, PATIENCE_MS) == 0)
        kill(sentinel->pid, SIGCONT);
    pid_t sender;
    return recv(sentinel->socket, &sender, sizeof sender, 0) == sizeof sender ? sender
                                                                              : NOT_PENDING;
}

bool ul_sentinel_shares(const ul_sentinel *sentinel, const siginfo_t *info)
{
    const int number = info->si_signo;
    if (ask(sentinel, number) != info->si_pid)
        return false;
    /* One that followed at once has merged with the first in the sentinel, so it must in us. */
    while (number < SIGRTMIN && take_pending(number) != NOT_PENDING)
        ask(sentinel, number);
    return true;
}
