/* Starting a program and ending as it did. Errors end the command. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "cli/report.h"

typedef struct ul_launch {
    char **arguments;
    const ul_report *report;
    /* Its three standard streams, and then it also gets its own process group. NULL: ours. */
    const int *streams;
    const sigset_t *mask; /* The signal mask that it starts with. */
} ul_launch;

/* The program does not outlive the command. */
pid_t ul_start(const ul_launch *launch);

/* Waits for one of the blocked `signals`; forever if `ms` is 0. Returns it, or 0 after `ms`. */
int ul_next_signal(const sigset_t *signals, uint64_t ms, siginfo_t *info);

_Noreturn void ul_die_by(int signal_number);
