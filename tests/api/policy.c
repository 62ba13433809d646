/* A policy set from code, and losses on request. Times are only ever checked from below. */
#include "diary.h"

TEST(after_half_a_second_one_attempt_is_made_and_then_the_fallback_taken)
{
    test_needs_software_adapter();
    test_faults("pose=Discrete");
    begin(&simulation, 3);
    assert_string_equal(unlost_get_capabilities(gpu.device).adapter, "Discrete");
    unlost_set_policy(gpu.device, &(unlost_policy){.first_delay_ms = 500, .attempts = 1});
    const ul_injector_counters before = injected();
    test_capture_begin();
    lose_and_poll();
    assert_int_equal(test_occurrences(test_capture_end(), "fallback"), 1);

    const unlost_capabilities now = unlost_get_capabilities(gpu.device);
    assert_true(now.fallback);
    assert_int_equal(now.adapter_type, WGPUAdapterType_CPU);
    assert_true(counters().last_recovery_us >= 500000);
    assert_int_equal(injected().instance_requests,
                     before.instance_requests + TEST_INSTANCES_AT_FIRST);
    assert_int_equal(injected().device_requests, before.device_requests + 1);
    advance(2);
    end_recovered(1);
}

TEST(without_the_fallback_the_attempts_run_out)
{
    open_and_listen();
    unlost_set_policy(gpu.device,
                      &(unlost_policy){.attempts = 3, .retry_delay_ms = 1, .no_fallback = true});
    test_faults("refuse=always");
    lose_and_poll();
    assert_int_equal(injected().refused_devices, 3);
    end_failed(UNLOST_ERROR_NO_DEVICE, "3 attempts");
}

static bool agree_twice(TEST_UNUSED WGPUDevice device, unlost_status code, const char *message,
                        TEST_UNUSED void *userdata)
{
    note("asked", "");
    heard.failure = code;
    assert_true(*message);
    return test_occurrences(heard.entries, "asked") <= 2;
}

TEST(a_prompt_that_says_yes_gets_further_tries_and_nothing_is_lost)
{
    const struct {
        const char *faults;
        unlost_status code;
    } cases[] = {{"refuse=2", UNLOST_ERROR_NO_DEVICE}, {"stillborn=5", UNLOST_ERROR_REPEATED_LOSS}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_no_faults();
        begin(&simulation, 3);
        heard = (diary){0};
        unlost_set_policy(gpu.device, &(unlost_policy){.attempts = 1});
        unlost_set_retry_prompt(gpu.device, agree_twice, NULL);
        test_faults("%s", cases[i].faults);
        lose_and_poll();
        assert_string_equal(heard.entries, "asked asked ");
        assert_int_equal(heard.failure, cases[i].code);
        advance(2);
        end_recovered(1);
    }
}

TEST(a_prompt_that_says_no_lets_the_recovery_fail)
{
    open_and_listen();
    unlost_set_policy(gpu.device, &(unlost_policy){.attempts = 1, .no_fallback = true});
    unlost_set_retry_prompt(gpu.device, agree_twice, NULL);
    test_faults("refuse=always");
    lose_and_poll();
    assert_string_equal(heard.entries, "lost asked asked asked failed ");
    assert_int_equal(injected().refused_devices, 3);
    end_failed(UNLOST_ERROR_NO_DEVICE, "1 attempt");
}

TEST(a_null_policy_restores_the_environments)
{
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
    open_and_listen();
    unlost_set_policy(gpu.device, &(unlost_policy){.attempts = 9});
    unlost_set_policy(gpu.device, NULL);
    test_faults("refuse=always");
    lose_and_poll();
    end_failed(UNLOST_ERROR_NO_DEVICE, "2 attempts");
}

#ifndef UNLOST_NO_DEBUG_LOSS
TEST(a_loss_on_request_replaces_that_device_alone_and_no_sooner_than_asked)
{
    test_gpu bystander;
    test_gpu_open(&bystander, NULL);
    open_and_listen();
    start(&painting, 3);
    const uint64_t requests = injected().device_requests;
    for (int loss = 0; loss < 6; loss++) { /* More than real ones may be in a minute. */
        unlost_lose_device(gpu.device, loss ? 0 : 200);
        assert_int_equal(unlost_get_state(gpu.device), UNLOST_LOST);
        advance(1);
        assert_true(loss || counters().last_recovery_us >= 200000);
    }
    assert_int_equal(heard.reason, UNLOST_LOSS_INJECTED);
    assert_int_equal(injected().device_requests, requests + 6);
    assert_int_equal(unlost_pump(bystander.device), UNLOST_RUNNING);
    assert_int_equal(unlost_get_counters(bystander.device).losses, 0);
    test_gpu_close(&bystander);
    lose_and_poll();
    end_recovered(7);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(after_half_a_second_one_attempt_is_made_and_then_the_fallback_taken),
        CASE(without_the_fallback_the_attempts_run_out),
        CASE(a_prompt_that_says_yes_gets_further_tries_and_nothing_is_lost),
        CASE(a_prompt_that_says_no_lets_the_recovery_fail),
        CASE(a_null_policy_restores_the_environments),
#ifndef UNLOST_NO_DEBUG_LOSS
        CASE(a_loss_on_request_replaces_that_device_alone_and_no_sooner_than_asked),
#endif
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
