/* unlost run. It stays as the program's parent, to say so if the program went around the layer. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/environment.h"
#include "cli/process.h"
#include "common/presence.h"
#include "vulkan/guard.h"

enum {
    LOOK_MS = 2000
};

/* Whether the process has a Vulkan instance: the loader brings the guard into each. */
static bool uses_vulkan(pid_t process)
{
    FILE *maps = fopen(ul_path_format("/proc/%d/maps", process).text, "re");
    if (!maps)
        return false;
    bool found = false;
    char line[2 * PATH_MAX];
    while (!found && fgets(line, sizeof line, maps))
        found = strstr(line, "/" UL_GUARD_LIBRARY) != NULL;
    fclose(maps);
    return found;
}

/* The terminal signals the program itself, but tells only a session's leader of a hang-up. */
static bool needs_forwarding(const siginfo_t *info, pid_t child)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_pid != child && info->si_pid != getpid();
}

/* Returns true once the child has ended. When job control stops it, the shell must see us stop. */
static bool reap(pid_t child, int *status)
{
    if (waitpid(child, status, WNOHANG | WUNTRACED) != child)
        return false;
    if (WIFSTOPPED(*status) && WSTOPSIG(*status) != SIGSTOP)
        raise(SIGSTOP);
    return !WIFSTOPPED(*status);
}

int ul_run(const ul_options *options)
{
    const char *program = options->operands[0];
    ul_prepare_environment(options);
    const ul_report report = ul_report_open();

    sigset_t all;
    sigset_t original;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &original);
    const pid_t child = ul_start(&(ul_launch){options->operands, &report, NULL, &original});
    /* Whoever is at their other end must notice when the program closes them. */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);

    bool in_doubt = !options->unprotected;
    int status = 0;
    for (bool ended = false; !ended;) {
        siginfo_t info;
        const int number = ul_next_signal(&all, in_doubt ? LOOK_MS : 0, &info);
        if (number == SIGCHLD) {
            ended = reap(child, &status);
        } else if (number) {
            if (needs_forwarding(&info, child))
                kill(child, number);
        } else {
            /* A program that runs for days should not learn this from its crash. */
            const bool vulkan = uses_vulkan(child);
            const bool present = ul_report_read(&report).present;
            if (vulkan && !present)
                ul_notice_unprotected(program, "is using Vulkan, but not through the layer");
            in_doubt = !vulkan && !present;
        }
    }

    const ul_usage usage = ul_report_read(&report);
    if (usage.present)
        ul_report_submissions(usage.submissions); /* To an unlost command around this one. */
    else if (in_doubt)
        ul_notice_unprotected(program, "never came through the layer");

    if (WIFSIGNALED(status))
        ul_die_by(WTERMSIG(status));
    return WEXITSTATUS(status);
}
