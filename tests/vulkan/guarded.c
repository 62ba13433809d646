#include "guarded.h"

enum {
    MOST_SWEEPS = 20
};

ul_watch *guarded_open(test_gpu *gpu)
{
    test_guard()->arm();
    test_gpu_open(gpu, NULL);
    ul_watch *watch = test_guard()->disarm();
    assert_non_null(watch);
    return watch;
}

const char *guarded_close(test_gpu *gpu, ul_watch *watch)
{
    test_gpu_close(gpu);
    const char *lost_in = watch->lost_in;
    test_guard()->release(watch);
    if (gpu->errors)
        fail_msg("%s", gpu->error);
    return lost_in;
}

/* Returns a bit for each of `expected` that a loss was met in. */
static unsigned sweep_once(const char *(*program)(void), const char *faults,
                           const char *const *expected)
{
    unsigned met = 0;
    for (unsigned call = 1;; call++) {
        test_faults("call=%u %s", call, faults);
        const char *lost_in = program();
        const uint64_t losses = test_injector()->counters().losses;
        nothing_is_left(NULL);
        if (losses == 0) {
            assert_null(lost_in);
            break;
        }
        if (!strstr(faults, "late=")) /* A late loss may outlast the program. */
            assert_non_null(lost_in);
        for (unsigned i = 0; lost_in && expected[i]; i++)
            met |= (unsigned)(strcmp(lost_in, expected[i]) == 0) << i;
    }
    return met;
}

/* The backend skips a wait for work that has already finished, so one sweep may miss a call. */
void sweep_losses(const char *(*program)(void), const char *faults, const char *const *expected)
{
    unsigned met = 0;
    for (unsigned i = 0, sweeps = 0; expected[i]; i++) {
        for (; !(met >> i & 1); sweeps++) {
            if (sweeps == MOST_SWEEPS)
                fail_msg("no loss was met in %s", expected[i]);
            met |= sweep_once(program, faults, expected);
        }
    }
}
