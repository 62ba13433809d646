/* Finding a new device: when to ask, how often, and which adapter to take. */
#include <time.h>

#include "harness/harness.h"

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * 1000) + ((uint64_t)now.tv_nsec / 1000000);
}

/* Only ever compared with a lower bound, which a busy machine cannot break. */
static uint64_t timed_loss_ms(void)
{
    const uint64_t before = now_ms();
    lose_and_poll();
    return now_ms() - before;
}

typedef struct requests {
    uint64_t instances, devices;
    const char *notices;
} requests;

/* Runs a program under `faults` up to a loss, and returns what the recovery asked for and said. */
static requests recover_under(const char *faults)
{
    set("QUIET", NULL);
    test_faults("%s", faults);
    begin(&simulation, 3);
    const ul_injector_counters before = injected();
    test_capture_begin();
    lose_and_poll();
    return (requests){injected().instance_requests - before.instance_requests,
                      injected().device_requests - before.device_requests, test_capture_end()};
}

TEST(a_recovery_is_one_line_with_its_cause)
{
    set("QUIET", NULL);
    begin(&simulation, 2);
    test_faults("submit=1");
    test_capture_begin();
    advance(2);
    end_recovered(1);
    const char *said = test_capture_end();
    assert_contains(said, "unlost: recovered from a lost device (");
    assert_contains(said, "vkQueueSubmit");
    assert_contains(said, " ms\n");
    assert_int_equal(test_occurrences(said, "\n"), 1);
}

TEST(a_quiet_recovery_says_nothing)
{
    test_capture_begin();
    begin(&simulation, 2);
    lose_and_poll();
    end_recovered(1);
    assert_string_equal(test_capture_end(), "");
}

TEST(the_original_adapter_is_taken_at_once_even_if_it_is_software)
{
    set("RETRY_DELAY", "3600000");
    const requests asked = recover_under("");
    assert_int_equal(asked.devices, 1);
    assert_null(strstr(asked.notices, "fallback"));
    assert_true(unlost_device_is_guarded(gpu.device));
    end_recovered(1);
}

TEST(the_first_request_waits_for_its_delay)
{
    set("FIRST_DELAY", "150");
    begin(&simulation, 3);
    assert_true(timed_loss_ms() >= 150);
    end_recovered(1);
}

TEST(refused_requests_are_retried_after_the_delay)
{
    set("RETRY_DELAY", "60");
    begin(&simulation, 3);
    test_faults("refuse=3");
    assert_true(timed_loss_ms() >= 3 * 60);
    assert_int_equal(injected().device_requests, 4);
    end_recovered(1);
}

TEST(an_absent_adapter_is_awaited_without_spinning)
{
    set("RETRY_DELAY", "100");
    set("DEADLINE", "600000");
    const requests asked = recover_under("pose=Card pose_after=Card absent=1000");
    assert_uint_in_range(asked.instances, 1, (1000 / 100) + 2);
    assert_int_equal(asked.devices, 1);
    assert_null(strstr(asked.notices, "fallback"));
    end_recovered(1);
}

TEST(requests_stop_after_the_attempts)
{
    set("ATTEMPTS", "4");
    set("RETRY_DELAY", "1");
    set("DEADLINE", "600000");
    set("FALLBACK", "0");
    assert_int_equal(recover_under("refuse=always").devices, 4);
    end_given_up("");
}

TEST(requests_stop_at_the_deadline)
{
    set("DEADLINE", "200");
    set("RETRY_DELAY", "50");
    set("FALLBACK", "0");
    begin(&simulation, 3);
    test_faults("refuse=always");
    assert_true(timed_loss_ms() >= 200 - 50);
    assert_uint_in_range(injected().device_requests, 1, (200 / 50) + 2);
    end_given_up("");
}

static void allow_attempts(const char *attempts)
{
    set("ATTEMPTS", attempts);
    set("RETRY_DELAY", "1");
    set("DEADLINE", "600000");
}

TEST(other_hardware_is_taken_after_half_the_attempts)
{
    allow_attempts("10");
    const requests asked = recover_under("pose=Card pose_after=Other");
    assert_uint_in_range(asked.instances, 4, 7);
    assert_null(strstr(asked.notices, "fallback"));
    end_recovered(1);
}

TEST(other_hardware_is_taken_after_half_the_deadline)
{
    set("DEADLINE", "600");
    set("RETRY_DELAY", "20");
    test_faults("pose=Card pose_after=Other");
    begin(&simulation, 3);
    assert_true(timed_loss_ms() >= 300);
    end_recovered(1);
}

TEST(software_is_the_last_resort_and_is_announced)
{
    test_needs_software_adapter();
    allow_attempts("6");
    const requests asked = recover_under("pose=Card");
    assert_uint_in_range(asked.instances, 5, 8);
    assert_int_equal(test_occurrences(asked.notices, "fallback"), 1);
    end_recovered(1);
}

TEST(a_move_to_software_is_announced_even_when_quiet)
{
    test_needs_software_adapter();
    allow_attempts("2");
    test_faults("pose=Card");
    begin(&simulation, 3);
    test_capture_begin();
    lose_and_poll();
    assert_contains(test_capture_end(), "fallback");
    end_recovered(1);
}

TEST(software_is_never_taken_when_the_fallback_is_off)
{
    test_needs_software_adapter();
    allow_attempts("2");
    set("FALLBACK", "0");
    assert_int_equal(recover_under("pose=Card").devices, 0);
    end_given_up("");
}

TEST(everything_old_is_released_before_a_new_device_is_requested)
{
    allow_attempts("1");
    always_checkpoint();
    test_faults("exclusive=1");
    begin(&painting, 3);
    WGPUBuffer mapped = download_buffer(64, 1);
    assert_true(test_map(&gpu, mapped, WGPUMapMode_Read));
    WGPUBuffer pending = download_buffer(64, 2);
    test_answer answer;
    test_map_async(pending, WGPUMapMode_Read, &answer);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderClearBuffer(encoder, mapped, 0, 64);
    WGPUCommandBuffer unsubmitted = wgpuCommandEncoderFinish(encoder, NULL);

    lose_and_poll();
    assert_int_equal(injected().refused_devices, 0);
    test_await(&gpu, &answer);
    assert_true(mapping_holds(pending, 64, 2));
    wgpuCommandBufferRelease(unsubmitted);
    wgpuCommandEncoderRelease(encoder);
    wgpuBufferRelease(pending);
    wgpuBufferRelease(mapped);
    end_recovered(1);
}

static WGPUTexture wide_texture(uint32_t width)
{
    return test_texture(&gpu, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_TextureBinding, width,
                        1, 1);
}

TEST(limits_are_lowered_when_all_that_lives_fits)
{
    test_needs_wgpu();
    allow_attempts("2");
    test_faults("max_texture=1024 max_storage=1024 max_workgroup=64");
    begin(&simulation, 3);
    wgpuTextureRelease(wide_texture(2048));
    WGPUTexture fits = wide_texture(1024);
    lose_and_poll();

    WGPULimits limits = {0};
    wgpuDeviceGetLimits(gpu.device, &limits);
    assert_int_equal(limits.maxTextureDimension2D, 1024);
    assert_int_equal(limits.maxStorageBufferBindingSize, 1024);
    assert_int_equal(limits.maxComputeInvocationsPerWorkgroup, 64);
    wgpuTextureRelease(fits);
    advance(2);
    end_recovered(1);
}

TEST(an_idle_texture_that_no_longer_fits_is_reported_by_its_limit)
{
    test_needs_wgpu();
    allow_attempts("2");
    test_faults("max_texture=1024");
    begin(&simulation, 3);
    WGPUTexture wide = wide_texture(2048);
    lose_and_poll();
    assert_int_equal(gpu.lost_calls, 1);
    wgpuTextureRelease(wide);
    end_given_up("maxTextureDimension2D");
}

TEST(a_binding_that_no_longer_fits_is_reported_by_its_limit)
{
    test_needs_wgpu();
    allow_attempts("2");
    recover_under("max_storage=512");
    end_given_up("maxStorageBufferBindingSize");
}

TEST(a_workgroup_that_no_longer_fits_is_reported_by_its_limit)
{
    test_needs_wgpu();
    allow_attempts("2");
    recover_under("max_workgroup=32");
    end_given_up("maxComputeInvocationsPerWorkgroup");
}

TEST(the_new_device_has_the_features_and_limits_of_the_old)
{
    const WGPUFeatureName feature = WGPUFeatureName_Float32Filterable;
    WGPULimits wanted = test_undefined_limits();
    wanted.maxTextureDimension2D = 16384;
    test_gpu_open(&gpu, &(WGPUDeviceDescriptor){.requiredFeatureCount = 1,
                                                .requiredFeatures = &feature,
                                                .requiredLimits = &wanted});
    WGPULimits before = {0};
    wgpuDeviceGetLimits(gpu.device, &before);
    memset(&wanted, 0, sizeof wanted);
    lose_and_poll();

    WGPULimits after = {0};
    wgpuDeviceGetLimits(gpu.device, &after);
    assert_int_equal(after.maxTextureDimension2D, before.maxTextureDimension2D);
    assert_int_equal(after.maxBufferSize, before.maxBufferSize);
    assert_true(wgpuDeviceHasFeature(gpu.device, feature));
    assert_false(wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_TimestampQuery));
    wgpuTextureRelease(wide_texture(16384));
    end_recovered(1);
}

TEST(a_bad_setting_is_refused_by_its_name)
{
    static const char *const names[] = {
        "FIRST_DELAY",       "RETRY_DELAY",       "ATTEMPTS",
        "DEADLINE",          "FALLBACK",          "LOSSES_IN_A_ROW",
        "LOSSES_PER_MINUTE", "ACCEPT_DIVERGENCE", "CHECKPOINT_INTERVAL",
        "JOURNAL_CAP",       "MEMORY_BUDGET"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        set(names[i], "plenty");
        test_capture_begin();
        assert_false(test_gpu_open_on(&gpu, test_instance(NULL), NULL));
        assert_contains(test_capture_end(), names[i]);
        set(names[i], NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_recovery_is_one_line_with_its_cause),
        CASE(a_quiet_recovery_says_nothing),
        CASE(the_original_adapter_is_taken_at_once_even_if_it_is_software),
        CASE(the_first_request_waits_for_its_delay),
        CASE(refused_requests_are_retried_after_the_delay),
        CASE(an_absent_adapter_is_awaited_without_spinning),
        CASE(requests_stop_after_the_attempts),
        CASE(requests_stop_at_the_deadline),
        CASE(other_hardware_is_taken_after_half_the_attempts),
        CASE(other_hardware_is_taken_after_half_the_deadline),
        CASE(software_is_the_last_resort_and_is_announced),
        CASE(a_move_to_software_is_announced_even_when_quiet),
        CASE(software_is_never_taken_when_the_fallback_is_off),
        CASE(everything_old_is_released_before_a_new_device_is_requested),
        CASE(limits_are_lowered_when_all_that_lives_fits),
        CASE(an_idle_texture_that_no_longer_fits_is_reported_by_its_limit),
        CASE(a_binding_that_no_longer_fits_is_reported_by_its_limit),
        CASE(a_workgroup_that_no_longer_fits_is_reported_by_its_limit),
        CASE(the_new_device_has_the_features_and_limits_of_the_old),
        CASE(a_bad_setting_is_refused_by_its_name),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
