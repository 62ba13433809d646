/* Fails each allocation of the layer in turn, while a program runs through a loss. */
#include <inttypes.h>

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
    WRONG,
    OUTCOMES
} outcome;

static uint64_t failing; /* The number of the first allocation that fails. */

static outcome wrong(const char *problem, const char *detail)
{
    print_error("with allocation %" PRIu64 " failing, %s%s\n", failing, problem, detail);
    return WRONG;
}

static outcome run(const output *expected)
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
        return wrong(problem, "");
    if (gpu.errors > 0)
        return wrong("an error was reported: ", gpu.error);
    if (gpu.lost_calls > 1)
        return wrong("the loss was reported twice", "");
    if (reported && (gpu.lost_reason != WGPUDeviceLostReason_Unknown ||
                     !strstr(gpu.lost_message, "out of memory")))
        return wrong("the report does not name the cause: ", gpu.lost_message);
    return reported ? REPORTED : RIGHT;
}

static outcome run_without_leaks(const output *expected)
{
    const uint64_t blocks = heap_read().live_blocks;
    const ul_injector_counters before = injected();
    const outcome result = run(expected);
    if (injected().live_devices != before.live_devices ||
        injected().live_instances != before.live_instances)
        return wrong("a device or an instance leaks", "");
    return heap_read().live_blocks == blocks ? result : wrong("memory leaks", "");
}

/* Ends with the first run that has too few allocations to meet its failure. */
static void sweep(bool for_good)
{
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
    const output expected = bare_output(&(job){.program = &PROGRAM, .steps = STEPS});

    unsigned outcomes[OUTCOMES] = {0};
    for (failing = 1;; failing += test_stride()) {
        test_no_faults();
        heap_fail(failing, for_good);
        const outcome result = run_without_leaks(&expected);
        const bool fired = heap_read().failures > 0;
        heap_fail(0, false);
        if (!fired) {
            assert_int_equal(result, RIGHT);
            break;
        }
        outcomes[result]++;
    }
    print_message("%u right, %u reported, %u not opened\n", outcomes[RIGHT], outcomes[REPORTED],
                  outcomes[NOT_OPENED]);
    assert_int_equal(outcomes[WRONG], 0);
    assert_true(outcomes[REPORTED] > 0);
    assert_true(outcomes[NOT_OPENED] > 0);
}

TEST(any_one_allocation_may_fail)
{
    always_checkpoint();
    sweep(false);
}

TEST(allocations_may_fail_for_good_from_any_one_on)
{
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
