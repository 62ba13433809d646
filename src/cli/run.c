/* unlost run. It stays as the program's parent, to say so if the program was not protected. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/environment.h"
#include "cli/explain.h"
#include "cli/process.h"
#include "cli/sentinel.h"
#include "common/notice.h"
#include "common/units.h"

enum {
    LOOK_MS = 1000
};

static bool needs_forwarding(const siginfo_t *info, pid_t child, const ul_sentinel *sentinel)
{
    if (ul_sentinel_shares(sentinel, info))
        return getpgid(child) != getpgrp();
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

static void tell_of_bypass(ul_shared_report *shared)
{
    if (shared->bypass.complete && !atomic_exchange(&shared->explained, true))
        ul_notice("not protected: %s", ul_explain_bypass(&shared->bypass).text);
}

/* The lowest submission named in `variable` at which no loss fired, or 0. */
static uint64_t first_missed_cue(const char *variable, uint64_t latest_cue)
{
    const char *text = getenv(variable);
    char *list = strdupa(text ? text : "");
    uint64_t first = 0;
    for (const char *number; (number = strsep(&list, ","));) {
        uint64_t cue;
        if (ul_parse_count(number, &cue) && cue > latest_cue && (!first || cue < first))
            first = cue;
    }
    return first;
}

/* Silence after an asked-for loss would look like survival. */
static void tell_of_missed_loss(const ul_usage *usage)
{
    uint64_t cue = first_missed_cue("UNLOST_LOSE_AT", usage->latest_cue);
    if (!cue)
        cue = first_missed_cue("UNLOST_LOSE_EVERY", usage->latest_cue);
    if (!cue)
        return;

    if (usage->present && usage->submissions < cue)
        ul_notice("no loss fired at submission %" PRIu64 ": the program made only %" PRIu64, cue,
                  usage->submissions);
    else
        ul_notice("no loss fired at submission %" PRIu64
                  ": Vulkan never saw that many, and losses can be injected only there",
                  cue);
}

static int wait_for(pid_t child, const sigset_t *signals, const ul_options *options,
                    ul_shared_report *shared)
{
    const ul_sentinel sentinel = ul_sentinel_start(options->operands);
    int status = 0;
    for (bool ended = false; !ended;) {
        siginfo_t info;
        const bool watching = !options->unprotected && !shared->explained;
        const int number = ul_next_signal(signals, watching ? LOOK_MS : 0, &info);
        if (number == SIGCHLD)
            ended = reap(child, &status);
        else if (number && needs_forwarding(&info, child, &sentinel))
            kill(child, number);
        /* A program that runs for days should not learn this from its crash. */
        if (watching)
            tell_of_bypass(shared);
    }
    ul_sentinel_stop(&sentinel);
    return status;
}

int ul_run(const ul_options *options)
{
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
    const int status = wait_for(child, &all, options, report.shared);

    const ul_usage usage = ul_report_read(&report);
    ul_report_print_stats(&report);
    if (!usage.present && !options->unprotected &&
        !atomic_exchange(&report.shared->explained, true))
        ul_notice("not protected: %s", ul_explain_absence(options->operands[0], status).text);
    tell_of_missed_loss(&usage);
    ul_report_pass_on(&report);

    if (WIFSIGNALED(status))
        ul_die_by(WTERMSIG(status));
    return WEXITSTATUS(status);
}
