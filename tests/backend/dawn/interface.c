/* What programs rely on of Dawn. This runs on Dawn itself, or else on the stand-in. */
#include "backend/dawn/program.h"

static program app;

static void lose(void)
{
    const uint64_t before = unlost_get_counters(app.device).losses;
    wgpuDeviceForceLoss(app.device, WGPUDeviceLostReason_Unknown, TEXT("on cue"));
    wgpuDeviceTick(app.device);
    assert_int_equal(unlost_get_counters(app.device).losses, before + 1);
}

static void close_recovered(unsigned recoveries)
{
    assert_int_equal(unlost_get_counters(app.device).recoveries, recoveries);
    wgpuInstanceProcessEvents(app.instance);
    assert_int_equal(app.lost.calls, 0);
    program_close(&app);
    assert_int_equal(app.error.calls, 0);
    assert_int_equal(app.lost.calls, 1);
    assert_int_equal(app.lost.status, WGPUDeviceLostReason_Destroyed);
}

TEST(an_answer_that_is_known_at_once_still_waits_for_its_mode)
{
    WGPUInstance instance = new_instance(), other = new_instance();
    heard waited = {0}, processed = {0};
    const WGPUFuture future = request_adapter(instance, WGPUCallbackMode_WaitAnyOnly, &waited);
    request_adapter(instance, WGPUCallbackMode_AllowProcessEvents, &processed);
    wgpuInstanceProcessEvents(other);
    assert_int_equal(waited.calls + processed.calls, 0);
    wgpuInstanceProcessEvents(instance);
    assert_int_equal(processed.calls, 1);
    assert_int_equal(waited.calls, 0);
    assert_int_equal(wait_for(instance, future, 0), WGPUWaitStatus_Success);
    assert_int_equal(waited.calls, 1);
    wgpuAdapterRelease(waited.handle);
    wgpuAdapterRelease(processed.handle);
    wgpuInstanceRelease(other);
    wgpuInstanceRelease(instance);
}

TEST(a_map_keeps_its_mode_through_a_loss)
{
    program_open(&app, NULL);
    for (WGPUCallbackMode mode = WGPUCallbackMode_WaitAnyOnly;
         mode <= WGPUCallbackMode_AllowSpontaneous; mode++) {
        heard map = {0};
        program_step(&app);
        const WGPUFuture future = program_map(&app, mode, &map);
        lose();
        while (wgpuBufferGetMapState(app.result) == WGPUBufferMapState_Pending)
            wgpuDeviceTick(app.device);
        assert_int_equal(map.calls, mode == WGPUCallbackMode_AllowSpontaneous);
        wgpuInstanceProcessEvents(app.instance);
        assert_int_equal(map.calls, mode != WGPUCallbackMode_WaitAnyOnly);
        assert_int_equal(wait_for(app.instance, future, 0), WGPUWaitStatus_Success);
        assert_int_equal(map.calls, 1);
        assert_true(pthread_equal(map.thread, pthread_self()));
        program_check_mapped(&app);
    }
    close_recovered(3);
}

TEST(a_map_that_is_undone_before_its_callback_is_asked_for_was_aborted)
{
    program_open(&app, NULL);
    heard map = {0};
    program_step(&app);
    program_map(&app, WGPUCallbackMode_AllowProcessEvents, &map);
    lose();
    while (wgpuBufferGetMapState(app.result) == WGPUBufferMapState_Pending)
        wgpuDeviceTick(app.device);
    wgpuBufferUnmap(app.result);
    wgpuInstanceProcessEvents(app.instance);
    assert_int_equal(map.calls, 1);
    assert_int_equal(map.status, WGPUMapAsyncStatus_Aborted);
    program_check(&app);
    close_recovered(1);
}

TEST(the_lost_future_outlasts_a_loss_and_ends_with_the_device)
{
    program_open(&app, NULL);
    const WGPUFuture lost = wgpuDeviceGetLostFuture(app.device);
    program_step(&app);
    lose();
    assert_int_equal(wait_for(app.instance, lost, 1000000), WGPUWaitStatus_TimedOut);
    program_check(&app);
    wgpuDeviceDestroy(app.device);
    assert_int_equal(app.lost.calls, 0);
    assert_int_equal(wait_for(app.instance, lost, UINT64_MAX), WGPUWaitStatus_Success);
    assert_int_equal(app.lost.status, WGPUDeviceLostReason_Destroyed);
    program_close(&app);
    assert_int_equal(app.lost.calls, 1);
}

TEST(the_handles_that_dawn_gives_back_are_the_programs_own)
{
    program_open(&app, NULL);
    lose();
    WGPUAdapter adapter = wgpuDeviceGetAdapter(app.device);
    WGPUInstance instance = wgpuAdapterGetInstance(adapter);
    assert_ptr_equal(adapter, app.adapter);
    assert_ptr_equal(instance, app.instance);
    assert_false(wgpuDeviceHasFeature(app.device, WGPUFeatureName_ImplicitDeviceSynchronization));
    wgpuInstanceRelease(instance);
    wgpuAdapterRelease(adapter);
    close_recovered(1);
}

static void assert_runs_on_until_a_loss(const char *name)
{
    assert_int_equal(test_occurrences(test_capture_end(), name), 1);
    program_step(&app);
    program_check(&app);
    lose();
    wgpuInstanceProcessEvents(app.instance);
    assert_int_equal(app.lost.calls, 1);
    assert_int_equal(app.lost.status, WGPUDeviceLostReason_Unknown);
    assert_contains(app.lost.message, name);
}

TEST(an_unknown_function_passes_through_and_a_later_loss_names_it)
{
    program_open(&app, NULL);
    test_capture_begin();
    WGPUSharedFence fences[2];
    for (size_t i = 0; i < TEST_COUNT(fences); i++) {
        fences[i] = wgpuDeviceImportSharedFence(app.device, &(WGPUSharedFenceDescriptor){0});
        assert_non_null(fences[i]);
    }
    assert_runs_on_until_a_loss("wgpuDeviceImportSharedFence");
    for (size_t i = 0; i < TEST_COUNT(fences); i++)
        wgpuSharedFenceRelease(fences[i]);
    program_close(&app);
}

TEST(so_does_an_unknown_struct)
{
    program_open(&app, NULL);
    test_capture_begin();
    WGPUDawnFakeBufferOOMForTesting link = {.chain.sType = WGPUSType_DawnFakeBufferOOMForTesting};
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        app.device, &(WGPUBufferDescriptor){
                        .nextInChain = &link.chain, .usage = WGPUBufferUsage_CopyDst, .size = 4});
    assert_int_equal(app.error.calls, 0);
    assert_runs_on_until_a_loss("DawnFakeBufferOOMForTesting");
    wgpuBufferRelease(buffer);
    program_close(&app);
}

/* Dawn aborts on one like it, which a recovery makes too. */
TEST(a_large_write_of_an_odd_number_of_words_arrives_whole)
{
    static uint8_t bytes[(4 << 20) + 4];
    test_fill(bytes, sizeof bytes, 1);
    program_open(&app, NULL);
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        app.device,
        &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_CopyDst | WGPUBufferUsage_MapRead,
                                .size = sizeof bytes});
    wgpuQueueWriteBuffer(app.queue, buffer, 0, bytes, sizeof bytes);
    lose();
    const WGPUBufferMapCallbackInfo nobody = {.mode = WGPUCallbackMode_WaitAnyOnly};
    wait_for(app.instance, wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, sizeof bytes, nobody),
             UINT64_MAX);
    const void *got = wgpuBufferGetConstMappedRange(buffer, 0, sizeof bytes);
    assert_non_null(got);
    assert_memory_equal(got, bytes, sizeof bytes);
    wgpuBufferRelease(buffer);
    close_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_that_is_known_at_once_still_waits_for_its_mode),
        cmocka_unit_test(a_map_keeps_its_mode_through_a_loss),
        cmocka_unit_test(a_map_that_is_undone_before_its_callback_is_asked_for_was_aborted),
        cmocka_unit_test(the_lost_future_outlasts_a_loss_and_ends_with_the_device),
        cmocka_unit_test(the_handles_that_dawn_gives_back_are_the_programs_own),
        cmocka_unit_test(an_unknown_function_passes_through_and_a_later_loss_names_it),
        cmocka_unit_test(so_does_an_unknown_struct),
        cmocka_unit_test(a_large_write_of_an_odd_number_of_words_arrives_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
