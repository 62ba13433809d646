/* A signal does not say whether it was sent to one process or to its group, and the program has
 * already got one of the second kind. The sentinel is an idle process in our group, which gets only
 * those. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct ul_sentinel {
    pid_t pid; /* Negative if it could not be started. */
    int socket;
} ul_sentinel;

/* Call it with all signals blocked. `arguments` is the end of our own argv. */
ul_sentinel ul_sentinel_start(char **arguments);
void ul_sentinel_stop(const ul_sentinel *sentinel);

/* Whether a signal that we took went to the whole group. Ask once about every signal. */
bool ul_sentinel_shares(const ul_sentinel *sentinel, const siginfo_t *info);
