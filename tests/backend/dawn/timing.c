/* What Dawn may do, but cannot be made to do on cue. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/dawn/program.h"
#include "backend/dawn/stand_in.h"

enum {
    STEPS = 3
};

static program app;

/* In a child, and before the other tests, since a process chooses its backend once. */
static void assert_refused(const char *backend, const char *reason)
{
    test_capture_begin();
    const pid_t child = fork();
    if (child == 0) {
        stand_in_commit()[0] = 0xff;
        setenv("UNLOST_BACKEND", backend, 1);
        _exit(new_instance() == NULL ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_contains(test_capture_end(), reason);
    assert_int_equal(status, 0);
}

TEST(any_other_backend_is_refused_by_name)
{
    assert_refused(STAND_IN, "is Dawn ff02030405, but this build of unlost is for Dawn 0102030405");
    assert_refused(CONFORMING_BACKEND, "is not Dawn");
}

static void run_steps(void)
{
    for (int step = 0; step < STEPS; step++) {
        program_step(&app);
        program_check(&app);
    }
}

static uint64_t close_unharmed(void)
{
    const uint64_t recoveries = unlost_get_counters(app.device).recoveries;
    wgpuInstanceProcessEvents(app.instance);
    assert_int_equal(app.lost.calls + app.error.calls, 0);
    program_close(&app);
    return recoveries;
}

TEST(a_loss_at_every_call_is_survived_though_all_answers_come_on_other_threads)
{
    for (unsigned lateness = 0; lateness <= 3; lateness += 3) {
        uint64_t recoveries = 0;
        for (unsigned call = 1;; call += test_stride()) {
            const stand_in_counters before = stand_in_get_counters();
            conforming_set_cue((conforming_cue){.calls = {call}, .lateness = lateness});
            program_open(&app, NULL);
            run_steps();
            const uint64_t own = close_unharmed();
            const stand_in_counters after = stand_in_get_counters();
            assert_true(after.late_answers >= before.late_answers + 2 + own);
            assert_true(after.callbacks_on_other_threads >
                        before.callbacks_on_other_threads + STEPS);
            recoveries += own;
            if (!conforming_get_counters().losses)
                break;
        }
        assert_true(recoveries * test_stride() > 3 * (uint64_t)STEPS);
    }
    conforming_set_cue((conforming_cue){0});
}

TEST(an_old_devices_late_report_does_not_mark_its_successor)
{
    program_open(&app, NULL);
    program_step(&app);
    stand_in_withhold_loss();
    conforming_lose();
    run_steps();
    assert_int_equal(unlost_get_counters(app.device).recoveries, 1);
    assert_true(stand_in_deliver_loss());
    run_steps();
    assert_int_equal(unlost_get_counters(app.device).losses, 1);
    assert_int_equal(close_unharmed(), 1);
}

static void on_log(WGPULoggingType type, WGPUStringView message, void *answer,
                   TEST_UNUSED void *second)
{
    hear(answer, (int)type, NULL, message);
}

TEST(an_error_on_another_thread_is_not_taken_for_the_current_calls)
{
    heard log = {0};
    program_open(&app, NULL);
    wgpuDeviceSetLoggingCallback(app.device,
                                 (WGPULoggingCallbackInfo){.callback = on_log, .userdata1 = &log});
    run_steps();
    stand_in_interrupt_submission();
    program_step(&app);
    conforming_lose();
    run_steps(); /* A step that was taken for rejected would be missing. */
    assert_int_equal(log.calls, 1);
    assert_string_equal(log.message, "from elsewhere");
    assert_int_equal(close_unharmed(), 1);
}

TEST(the_next_device_gets_the_toggles_of_the_first)
{
    char name[] = "disable_robustness";
    WGPUDawnTogglesDescriptor toggles = {.chain.sType = WGPUSType_DawnTogglesDescriptor,
                                         .enabledToggleCount = 1,
                                         .enabledToggles = (const char *[]){name}};
    program_open(&app, &toggles.chain);
    memset(name, 'x', sizeof name - 1);
    conforming_lose();
    run_steps();
    assert_string_equal(stand_in_get_counters().toggle, "disable_robustness");
    assert_int_equal(close_unharmed(), 1);
}

TEST(an_unknown_object_goes_with_its_handle)
{
    program_open(&app, NULL);
    WGPUSharedFence fence =
        wgpuDeviceImportSharedFence(app.device, &(WGPUSharedFenceDescriptor){0});
    wgpuSharedFenceAddRef(fence);
    wgpuSharedFenceRelease(fence);
    assert_int_equal(stand_in_get_counters().fences, 1);
    wgpuSharedFenceRelease(fence);
    assert_int_equal(stand_in_get_counters().fences, 0);
    close_unharmed();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_other_backend_is_refused_by_name),
        cmocka_unit_test(a_loss_at_every_call_is_survived_though_all_answers_come_on_other_threads),
        cmocka_unit_test(an_old_devices_late_report_does_not_mark_its_successor),
        cmocka_unit_test(an_error_on_another_thread_is_not_taken_for_the_current_calls),
        cmocka_unit_test(the_next_device_gets_the_toggles_of_the_first),
        cmocka_unit_test(an_unknown_object_goes_with_its_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
