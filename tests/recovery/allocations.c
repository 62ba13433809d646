/* Fails each allocation of the layer in turn, while a program runs through a loss. */
#include <inttypes.h>
#include <stdio.h>

#include "harness/harness.h"
#include "harness/heap.h"

enum {
    STEPS_BEFORE_LOSS = 2,
    STEPS = 3
};

typedef enum outcome {
    RIGHT,
    REPORTED,
    NOT_OPENED,
    OUTCOMES
} outcome;

static outcome run(const output *expected, const char *context)
{
    if (!test_gpu_open_on(&gpu, test_instance(NULL), NULL))
        return NOT_OPENED;
    start(&PROGRAM, STEPS_BEFORE_LOSS);
    test_lose_now();
    advance(STEPS - STEPS_BEFORE_LOSS);
    job_finish(&running);
    const bool reported = gpu.lost_calls > 0;
    test_gpu_close(&gpu);

    const char *problem = difference(&running.output, expected, !reported);
    if (problem)
        fail_msg("%s: %s", context, problem);
    if (gpu.errors > 0)
        fail_msg("%s: an error was reported: %s", context, gpu.error);
    if (gpu.lost_calls > 1)
        fail_msg("%s: the loss was reported %u times", context, gpu.lost_calls);
    if (reported && (gpu.lost_reason != WGPUDeviceLostReason_Unknown ||
                     !strstr(gpu.lost_message, "out of memory")))
        fail_msg("%s: the report does not name the cause: %s", context, gpu.lost_message);
    return reported ? REPORTED : RIGHT;
}

static void sweep(bool for_good)
{
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
    const output expected = bare_output(&(job){.program = &PROGRAM, .steps = STEPS});
    assert_int_equal(run(&expected, "no failure"), RIGHT);
    const uint64_t blocks = heap_read().live_blocks;
    const uint64_t devices = injected().live_devices;

    unsigned outcomes[OUTCOMES] = {0};
    for (uint64_t nth = 1;; nth += test_stride()) {
        char context[64];
        snprintf(context, sizeof context, "allocation %" PRIu64 " fails", nth);
        test_no_faults();
        heap_fail(nth, for_good);
        const outcome result = run(&expected, context);
        const heap_counters after = heap_read();
        heap_fail(0, false);
        if (after.live_blocks != blocks || injected().live_devices != devices)
            fail_msg("%s: %" PRId64 " blocks and %" PRIu64 " devices leak", context,
                     (int64_t)(after.live_blocks - blocks), injected().live_devices - devices);
        if (after.failures == 0) {
            assert_int_equal(result, RIGHT);
            break;
        }
        outcomes[result]++;
    }
    print_message("%u right, %u reported, %u not opened\n", outcomes[RIGHT], outcomes[REPORTED],
                  outcomes[NOT_OPENED]);
    assert_true(outcomes[REPORTED] > 0);
    assert_true(outcomes[NOT_OPENED] > 0);
}

TEST(any_one_allocation_may_fail)
{
    heap_fail(0, false);
    always_checkpoint();
    sweep(false);
}

TEST(allocations_may_fail_for_good_from_any_one_on)
{
    heap_fail(0, false);
    never_checkpoint();
    sweep(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(any_one_allocation_may_fail),
        CASE(allocations_may_fail_for_good_from_any_one_on),
    };
    return run_tests(tests, TEST_COUNT(tests), PROGRAM.windowed);
}
