/* Loses the device at every point of one program, PROGRAM, and compares with the bare backend. */
#include <inttypes.h>
#include <stdio.h>

#include "harness/harness.h"

enum {
    STEPS = 4,
    LATENESS = 4
};

typedef struct trial {
    uint64_t losses; /* That the injector caused. */
    uint64_t calls;  /* To the driver. */
    unlost_counters layer;
} trial;

static output expected;

/* Runs the program under the faults already set, which `context` describes. */
static trial run(const char *context)
{
    const uint64_t devices_before = injected().live_devices;
    begin(&PROGRAM, STEPS);
    job_finish(&running);
    trial result = {.layer = counters()};
    if (gpu.lost_calls > 0)
        fail_msg("%s: the device was reported lost: %s", context, gpu.lost_message);
    if (gpu.errors > 0)
        fail_msg("%s: an error was reported: %s", context, gpu.error);
    if (injected().live_devices > devices_before + 1)
        fail_msg("%s: the lost device still exists", context);
    test_gpu_close(&gpu);

    const char *problem = difference(&running.output, &expected, true);
    if (problem)
        fail_msg("%s: %s", context, problem);
    if (gpu.lost_calls > 0 && gpu.lost_reason == WGPUDeviceLostReason_Unknown)
        fail_msg("%s: closing reported a loss: %s", context, gpu.lost_message);
    if (injected().live_devices != devices_before)
        fail_msg("%s: a device outlives the program", context);
    result.losses = injected().losses;
    result.calls = injected().calls;
    return result;
}

/* What a whole sweep did, to show that it took the path that it is named for. */
static unlost_counters totals;

static void add_to_totals(const trial *one)
{
    totals.recoveries += one->layer.recoveries;
    totals.replayed_submissions += one->layer.replayed_submissions;
    totals.checkpoints += one->layer.checkpoints;
}

static unsigned stride;

/* A thinned sweep may step over all the work, and is then made again with a shorter stride. */
static void sweep_until(void (*sweep)(void), const uint64_t *count)
{
    for (stride = test_stride(); stride > 0 && *count == 0; stride /= 2)
        sweep();
    assert_true(*count > 0);
}

static void prepare(void)
{
    totals = (unlost_counters){0};
    expected = bare_output(&(job){.program = &PROGRAM, .steps = STEPS});
}

static void by_replay(void (*sweep)(void))
{
    prepare();
    never_checkpoint();
    sweep_until(sweep, &totals.replayed_submissions);
    assert_int_equal(totals.checkpoints, 0);
}

static void with_checkpoints(void (*sweep)(void))
{
    prepare();
    always_checkpoint();
    sweep_until(sweep, &totals.recoveries);
    assert_true(totals.checkpoints > 0);
}

/* Ends with the first run that has too few calls to meet its loss. */
static void sweep_driver_calls(bool burst, unsigned late)
{
    uint64_t most_losses = 0;
    for (unsigned call = 1;; call += stride) {
        char faults[64];
        if (burst)
            snprintf(faults, sizeof faults, "call=%u,%u", call, call + 1);
        else if (late)
            snprintf(faults, sizeof faults, "call=%u late=%u", call, late);
        else
            snprintf(faults, sizeof faults, "call=%u", call);
        test_faults("%s", faults);
        const trial one = run(faults);
        add_to_totals(&one);
        if (one.losses == 0) {
            assert_uint_in_range(one.calls, STEPS, call - 1);
            break;
        }
        if (one.layer.recoveries > one.losses)
            fail_msg("%s: %" PRIu64 " recoveries", faults, one.layer.recoveries);
        most_losses = one.losses > most_losses ? one.losses : most_losses;
    }
    assert_int_equal(most_losses, burst ? 2 : 1);
}

static void single_losses(void)
{
    sweep_driver_calls(false, 0);
}

static void bursts(void)
{
    sweep_driver_calls(true, 0);
}

static void late_losses(void)
{
    sweep_driver_calls(false, LATENESS);
}

static struct {
    unsigned seen, target;
    bool fired;
    char context[128];
} api;

static void lose_at_target(const char *function)
{
    if (!gpu.device || ++api.seen != api.target)
        return;
    snprintf(api.context, sizeof api.context, "loss before call %u, %s", api.target, function);
    api.fired = injected().live_devices > 0;
    test_lose_now();
}

static void losses_before_api_calls(void)
{
    test_before_each_call(lose_at_target);
    for (api.target = 1;; api.target += stride) {
        api.seen = 0;
        api.fired = false;
        test_no_faults();
        const trial one = run(api.context);
        add_to_totals(&one);
        if (!api.fired)
            break;
        if (one.losses != 1 || one.layer.recoveries > 1)
            fail_msg("%s: %" PRIu64 " losses and %" PRIu64 " recoveries", api.context, one.losses,
                     one.layer.recoveries);
    }
    assert_true(api.seen > 10 * STEPS);
    assert_true(api.target + 2 >= api.seen); /* The adapter and the instance go after the device. */
}

TEST(replay_survives_a_loss_at_every_driver_call)
{
    by_replay(single_losses);
}

TEST(replay_survives_a_burst_at_every_driver_call)
{
    by_replay(bursts);
}

TEST(replay_survives_a_late_loss_at_every_driver_call)
{
    by_replay(late_losses);
}

TEST(replay_survives_a_loss_before_every_api_call)
{
    by_replay(losses_before_api_calls);
}

TEST(checkpoints_survive_a_loss_at_every_driver_call)
{
    with_checkpoints(single_losses);
}

TEST(checkpoints_survive_a_burst_at_every_driver_call)
{
    with_checkpoints(bursts);
}

TEST(checkpoints_survive_a_late_loss_at_every_driver_call)
{
    with_checkpoints(late_losses);
}

TEST(checkpoints_survive_a_loss_before_every_api_call)
{
    with_checkpoints(losses_before_api_calls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(replay_survives_a_loss_at_every_driver_call),
        CASE(replay_survives_a_burst_at_every_driver_call),
        CASE(replay_survives_a_late_loss_at_every_driver_call),
        CASE(replay_survives_a_loss_before_every_api_call),
        CASE(checkpoints_survive_a_loss_at_every_driver_call),
        CASE(checkpoints_survive_a_burst_at_every_driver_call),
        CASE(checkpoints_survive_a_late_loss_at_every_driver_call),
        CASE(checkpoints_survive_a_loss_before_every_api_call),
    };
    return run_tests(tests, TEST_COUNT(tests), PROGRAM.windowed);
}
