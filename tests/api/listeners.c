/* Listeners, the veto, and what a program can ask about its device. */
#include "diary.h"

#include <stdio.h>

enum {
    SIZE = 1024
};

TEST(each_listener_hears_of_the_loss_and_then_of_the_recovery)
{
    open_and_listen();
    add_listener(listener("B"));
    add_listener(listener("B"));
    assert_int_equal(unlost_get_capabilities(gpu.device).generation, 1);
    lose_and_poll();
    assert_string_equal(heard.entries, "lost lostB lostB recovered recoveredB recoveredB ");
    assert_int_equal(heard.reason, UNLOST_LOSS_INJECTED);
    assert_contains(heard.message, "vk");
    assert_int_equal(unlost_get_capabilities(gpu.device).generation, 2);
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_RUNNING);
    end_recovered(1);
}

TEST(a_loss_that_nobody_owns_up_to_is_of_unknown_cause)
{
    open_and_listen();
    test_faults("anonymous=1");
    lose_and_poll();
    assert_string_equal(heard.entries, "lost recovered ");
    assert_int_equal(heard.reason, UNLOST_LOSS_UNKNOWN);
    end_recovered(1);
}

TEST(a_burst_is_one_loss_to_a_listener)
{
    open_and_listen();
    test_faults("stillborn=1");
    lose_and_poll();
    assert_string_equal(heard.entries, "lost recovered ");
    assert_int_equal(end_recovered(1).losses, 2);
}

TEST(disabling_is_idempotent_and_leaves_the_others)
{
    open_and_listen();
    unlost_registration first = add_listener(listener("B"));
    add_listener(listener("C"));
    unlost_disable(gpu.device, first);
    unlost_disable(gpu.device, first);
    unlost_disable(gpu.device, (unlost_registration){0});
    lose_and_poll();
    assert_string_equal(heard.entries, "lost lostC recovered recoveredC ");
    end_recovered(1);
}

static unlost_registration meddler, victim;

static void meddle(WGPUDevice device, TEST_UNUSED unlost_loss_reason reason,
                   TEST_UNUSED const char *message, TEST_UNUSED void *name)
{
    note(unlost_get_state(device) == UNLOST_LOST ? "meddled" : "misled", "");
    unlost_disable(device, meddler);
    unlost_disable(device, victim);
    add_listener(listener("New"));
}

TEST(the_set_of_listeners_is_fixed_at_the_loss)
{
    open_and_listen();
    meddler = add_listener((unlost_listener_desc){.on_lost = meddle});
    victim = add_listener(listener("Old"));
    lose_and_poll();
    assert_string_equal(heard.entries, "lost meddled lostOld recovered recoveredOld ");
    heard = (diary){0};
    lose_and_poll();
    assert_string_equal(heard.entries, "lost lostNew recovered recoveredNew ");
    end_recovered(2);
}

static ul_injector_counters at_failure;

static bool refuse(TEST_UNUSED WGPUDevice device, unlost_error *why, TEST_UNUSED void *name)
{
    (void)snprintf(why->message, sizeof why->message, "the minimap cannot come back");
    return true;
}

static void look_at_driver(TEST_UNUSED WGPUDevice device, TEST_UNUSED unlost_status code,
                           TEST_UNUSED const char *message, TEST_UNUSED void *name)
{
    at_failure = injected();
}

TEST(a_veto_fails_the_recovery_before_anything_is_released_or_requested)
{
    open_and_listen();
    WGPUBuffer buffer = uploaded_buffer(WGPUBufferUsage_CopySrc, SIZE, 1);
    add_listener((unlost_listener_desc){.veto = refuse, .on_recovery_failed = look_at_driver});
    const ul_injector_counters before = injected();
    lose_and_poll();
    assert_int_equal(at_failure.losses, 1);
    assert_int_equal(at_failure.live_devices, before.live_devices);
    assert_int_equal(at_failure.live_allocations, before.live_allocations);
    assert_int_equal(injected().device_requests, before.device_requests);
    wgpuBufferRelease(buffer);
    end_failed(UNLOST_ERROR_VETOED, "the minimap cannot come back");
}

TEST(a_deliberate_destroy_is_heard_by_no_listener)
{
    open_and_listen();
    test_lose_now();
    wgpuDeviceDestroy(gpu.device);
    assert_string_equal(heard.entries, "");
    assert_int_equal(unlost_pump(gpu.device), UNLOST_DESTROYED);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Destroyed);
    test_gpu_close(&gpu);
}

static void destroy(WGPUDevice device, TEST_UNUSED unlost_loss_reason reason,
                    TEST_UNUSED const char *message, TEST_UNUSED void *name)
{
    wgpuDeviceDestroy(device);
}

TEST(destroying_the_device_in_a_callback_ends_the_recovery)
{
    open_and_listen();
    add_listener((unlost_listener_desc){.on_lost = destroy});
    const uint64_t requests = injected().device_requests;
    lose_and_poll();
    assert_string_equal(heard.entries, "lost ");
    assert_int_equal(injected().device_requests, requests);
    assert_int_equal(gpu.lost_calls, 1);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Destroyed);
    test_gpu_close(&gpu);
}

static WGPUBuffer made_while_lost;

static void work(TEST_UNUSED WGPUDevice device, TEST_UNUSED unlost_loss_reason reason,
                 TEST_UNUSED const char *message, TEST_UNUSED void *name)
{
    made_while_lost = computed_buffer(SIZE, 7);
}

TEST(webgpu_calls_from_on_lost_take_effect_on_the_new_device)
{
    open_and_listen();
    add_listener((unlost_listener_desc){.on_lost = work});
    lose_and_poll();
    assert_holds(made_while_lost, SIZE, 7);
    wgpuBufferRelease(made_while_lost);
    end_recovered(1);
}

TEST(a_bad_registration_is_refused_by_name)
{
    open_and_listen();
    unlost_error error;
    assert_int_equal(unlost_add_listener(gpu.device, NULL, &error).id, 0);
    assert_int_equal(error.status, UNLOST_ERROR_INVALID_ARGUMENT);
    assert_int_equal(unlost_add_rebuilder(gpu.device, &(unlost_rebuilder_desc){0}, &error).id, 0);
    assert_contains(error.message, "desc->rebuild");
    end_recovered(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_listener_hears_of_the_loss_and_then_of_the_recovery),
        CASE(a_loss_that_nobody_owns_up_to_is_of_unknown_cause),
        CASE(a_burst_is_one_loss_to_a_listener),
        CASE(disabling_is_idempotent_and_leaves_the_others),
        CASE(the_set_of_listeners_is_fixed_at_the_loss),
        CASE(a_veto_fails_the_recovery_before_anything_is_released_or_requested),
        CASE(a_deliberate_destroy_is_heard_by_no_listener),
        CASE(destroying_the_device_in_a_callback_ends_the_recovery),
        CASE(webgpu_calls_from_on_lost_take_effect_on_the_new_device),
        CASE(a_bad_registration_is_refused_by_name),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
