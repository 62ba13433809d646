/* GPUs and drivers that stop answering, and healthy work that only looks like it. */
#include <pthread.h>

#include "harness/harness.h"

enum {
    STEP_WIDTH = SMALL_SIDE * SMALL_SIDE / 64 /* Of the simulation's dispatches. */
};

static void free_what_is_stuck(void)
{
    test_no_faults();
    assert_true(test_guard()->await_old_devices(60000));
}

static void step_and_wait(uint32_t steps)
{
    for (uint32_t i = 0; i < steps; i++) {
        advance(1);
        wgpuDevicePoll(gpu.device, true, NULL);
    }
}

static void end_hung(uint64_t recoveries)
{
    job_finish(&running);
    assert_true(injected().misdeeds > 0);
    end_recovered(recoveries);
    free_what_is_stuck();
}

TEST(a_hang_is_a_loss_that_does_not_count_towards_giving_up)
{
    set("HANG_TIMEOUT", "1s");
    set("LOSSES_IN_A_ROW", "1");
    set("LOSSES_PER_MINUTE", "1");
    never_checkpoint();
    begin(&simulation, 2);
    test_faults("hang=2");
    step_and_wait(4);
    end_hung(1);
}

TEST(a_hang_is_noticed_while_the_program_idles)
{
    set("HANG_TIMEOUT", "250");
    begin(&simulation, 0);
    test_faults("hang=1");
    running.never_polls = true;
    advance(1);
    assert_eventually(unlost_get_state(gpu.device) == UNLOST_LOST || counters().recoveries);
    end_hung(1);
}

static void run_long_jobs(const char *faults)
{
    set("HANG_TIMEOUT", "250");
    set("RETRY_DELAY", "10");
    set("DEADLINE", "50");
    never_checkpoint();
    begin(&simulation, 0);
    test_faults("long_job=%d stall=600 %s", STEP_WIDTH, faults);
    step_and_wait(3);
    end_hung(1);
}

TEST(long_jobs_are_paid_for_twice_only_once)
{
    run_long_jobs("");
}

TEST(a_long_job_is_waited_for_if_no_second_device_can_be_had)
{
    set("FALLBACK", "0");
    run_long_jobs("one_device=1");
}

TEST(a_long_job_is_left_alone_if_a_loss_would_take_its_results)
{
    set("HANG_TIMEOUT", "250");
    never_checkpoint();
    test_gpu_open(&gpu, NULL);
    WGPUBuffer input = uploaded_buffer(WGPUBufferUsage_CopySrc, 256, 3);
    WGPUBuffer result =
        test_buffer(&gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, 256, NULL);
    unlost_retain_buffer(input, &(unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT},
                         NULL);
    test_faults("slow=600");
    submit_copy(input, result, 256);
    wgpuDevicePoll(gpu.device, true, NULL);
    assert_true(injected().misdeeds > 0);
    test_no_faults();
    assert_holds(result, 256, 3);
    wgpuBufferRelease(input);
    wgpuBufferRelease(result);
    end_recovered(0);
}

static void *poll_for_ever(TEST_UNUSED void *unused)
{
    wgpuDevicePoll(gpu.device, true, NULL);
    return NULL;
}

TEST(a_destroy_returns_whatever_the_gpu_does_and_frees_other_threads)
{
    set("HANG_TIMEOUT", "0");
    begin(&simulation, 0);
    test_faults("hang=1");
    running.never_polls = true;
    advance(1);
    const uint64_t waits = injected().waits;
    pthread_t waiter;
    assert_int_equal(pthread_create(&waiter, NULL, poll_for_ever, NULL), 0);
    assert_eventually(injected().waits > waits);
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_RUNNING);
    wgpuDeviceDestroy(gpu.device);
    pthread_join(waiter, NULL);
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_DESTROYED);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Destroyed);
    assert_int_equal(counters().losses, 0);
    job_finish(&running);
    test_gpu_close(&gpu);
    free_what_is_stuck();
}

TEST(a_lost_device_that_cannot_be_destroyed_holds_up_nothing)
{
    begin(&simulation, 3);
    test_faults("stuck_destroy=1");
    lose_and_poll();
    end_hung(1);
}

TEST(a_request_that_never_returns_fails_by_name)
{
    set("DEADLINE", "1");
    test_gpu_open(&gpu, NULL);
    test_faults("stuck_create=1");
    lose_and_poll();
    assert_int_equal(injected().misdeeds, 1);
    end_given_up("has not answered a request for a new device");
    free_what_is_stuck();
}

/* The teardown checks that the request frees its instance once the driver has answered. */
TEST(a_destroy_does_not_wait_for_a_request_that_is_under_way)
{
    test_gpu_open(&gpu, NULL);
    test_faults("stuck_create=1");
    lose_and_destroy_once_refused();
    assert_int_equal(injected().misdeeds, 1);
    assert_int_equal(gpu.lost_calls, 1);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Destroyed);
    test_gpu_close(&gpu);
    assert_true(injected().live_instances > 0);
    free_what_is_stuck();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_hang_is_a_loss_that_does_not_count_towards_giving_up),
        CASE(a_hang_is_noticed_while_the_program_idles),
        CASE(long_jobs_are_paid_for_twice_only_once),
        CASE(a_long_job_is_waited_for_if_no_second_device_can_be_had),
        CASE(a_long_job_is_left_alone_if_a_loss_would_take_its_results),
        CASE(a_destroy_returns_whatever_the_gpu_does_and_frees_other_threads),
        CASE(a_lost_device_that_cannot_be_destroyed_holds_up_nothing),
        CASE(a_request_that_never_returns_fails_by_name),
        CASE(a_destroy_does_not_wait_for_a_request_that_is_under_way),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
