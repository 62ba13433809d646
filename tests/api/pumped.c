/* A pumped device: no call waits for a recovery, and none is lost to it. */
#include "diary.h"

enum {
    SIZE = 1024,
    STEPS = 4,
    CALLS_BETWEEN_LOSSES = 7
};

static void open_pumped(unlost_policy policy)
{
    open_and_listen();
    policy.pumped = true;
    unlost_set_policy(gpu.device, &policy);
}

TEST(calls_made_while_away_wait_for_the_pump_and_keep_their_order)
{
    open_pumped((unlost_policy){0});
    const uint64_t requests = injected().device_requests;
    test_lose_now();

    WGPUBuffer result = download_buffer(SIZE, 1);
    test_answer mapped, done, inner, outer;
    test_map_async(result, WGPUMapMode_Read, &mapped);
    test_work_done(&gpu, &done);
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    wgpuBufferRelease(test_buffer(&gpu, WGPUBufferUsage_None, SIZE, NULL));
    test_pop_error_scope(&gpu, &inner);
    test_pop_error_scope(&gpu, &outer);
    assert_int_equal(wgpuBufferGetMapState(result), WGPUBufferMapState_Pending);
    assert_int_equal(mapped.calls + done.calls + inner.calls + outer.calls, 0);
    assert_int_equal(injected().device_requests, requests);
    assert_string_equal(heard.entries, "");

    assert_int_equal(pump_through(), UNLOST_RUNNING);
    test_await(&gpu, &done);
    assert_int_equal(mapped.calls + done.calls + inner.calls + outer.calls, 4);
    assert_true(mapping_holds(result, SIZE, 1));
    assert_int_equal(inner.error_type, WGPUErrorType_Validation);
    assert_int_equal(outer.error_type, WGPUErrorType_NoError);
    wgpuBufferRelease(result);
    end_recovered(1);
}

TEST(a_pump_does_not_sit_out_a_delay)
{
    open_pumped((unlost_policy){.first_delay_ms = 3600000});
    test_lose_now();
    assert_int_equal(unlost_pump(gpu.device), UNLOST_LOST);
    assert_string_equal(heard.entries, "lost ");
    wgpuDeviceDestroy(gpu.device);
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_DESTROYED);
    assert_string_equal(heard.entries, "lost ");
    test_gpu_close(&gpu);
}

TEST(recorded_calls_settle_when_the_recovery_fails)
{
    open_pumped((unlost_policy){.attempts = 1});
    test_faults("refuse=always");
    test_lose_now();
    WGPUBuffer result = download_buffer(SIZE, 1);
    test_answer mapped, done;
    test_map_async(result, WGPUMapMode_Read, &mapped);
    test_work_done(&gpu, &done);
    assert_int_equal(pump_through(), UNLOST_FAILED);
    wgpuInstanceProcessEvents(gpu.instance);
    assert_int_equal(mapped.calls, 1);
    assert_int_equal(mapped.status, WGPUMapAsyncStatus_Aborted);
    assert_int_equal(done.calls, 1);
    wgpuBufferRelease(result);
    end_failed(UNLOST_ERROR_NO_DEVICE, "1 attempt");
}

TEST(past_the_cap_a_call_waits_rather_than_be_recorded)
{
    set("JOURNAL_CAP", "65536");
    open_pumped((unlost_policy){0});
    WGPUBuffer buffer =
        test_buffer(&gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, SIZE, NULL);
    test_lose_now();
    for (uint32_t seed = 1; seed <= 100; seed++) {
        char bytes[SIZE];
        test_fill(bytes, SIZE, seed);
        wgpuQueueWriteBuffer(gpu.queue, buffer, 0, bytes, SIZE);
    }
    assert_int_equal(counters().recoveries, 1);
    assert_holds(buffer, SIZE, 100);
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

static unsigned calls_until_loss;
static const char *faults_at_loss;

static void count_down(TEST_UNUSED const char *function)
{
    if (!calls_until_loss)
        return;
    if (--calls_until_loss == 0) {
        test_faults("%s", faults_at_loss);
        test_lose_now();
    }
}

/* The calls from the loss to the next blocking poll all go through the backlog. */
static void sweep(const program *what, const char *faults)
{
    const output expected = bare_output(&(job){.program = what, .steps = STEPS});
    faults_at_loss = faults;
    uint64_t most_losses = 0;
    for (unsigned call = 1; !calls_until_loss; call += CALLS_BETWEEN_LOSSES * test_stride()) {
        test_no_faults();
        open_pumped((unlost_policy){0});
        calls_until_loss = call;
        test_before_each_call(count_down);
        start(what, STEPS);
        job_finish(&running);
        test_before_each_call(NULL);
        assert_int_equal(pump_through(), UNLOST_RUNNING);
        assert_true(calls_until_loss || counters().recoveries > 0);
        most_losses = counters().losses > most_losses ? counters().losses : most_losses;
        assert_int_equal(gpu.errors, 0);
        test_gpu_close(&gpu);
        const char *problem = difference(&running.output, &expected, true);
        if (problem)
            fail_msg("loss before call %u: %s", call, problem);
    }
    calls_until_loss = 0;
    assert_int_equal(most_losses, *faults ? 2 : 1);
}

TEST(programs_give_the_same_output_when_their_calls_are_recorded)
{
    sweep(&painting, "");
    sweep(&streaming, "");
    sweep(&staging, "");
}

TEST(they_also_do_when_the_new_device_is_lost_while_catching_up)
{
    sweep(&staging, "submit=3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(calls_made_while_away_wait_for_the_pump_and_keep_their_order),
        CASE(a_pump_does_not_sit_out_a_delay),
        CASE(recorded_calls_settle_when_the_recovery_fails),
        CASE(past_the_cap_a_call_waits_rather_than_be_recorded),
        CASE(programs_give_the_same_output_when_their_calls_are_recorded),
        CASE(they_also_do_when_the_new_device_is_lost_while_catching_up),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
