#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

/* Runs `body` in a forked child, since it changes the process. It returns 0, or which check failed.
 */
static inline void in_child(int (*body)(void))
{
    int status = -1;
    const pid_t child = fork();
    if (child == 0)
        _exit(body());
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    if (WEXITSTATUS(status) == TEST_SKIPPED)
        skip();
    assert_int_equal(WEXITSTATUS(status), 0);
}
