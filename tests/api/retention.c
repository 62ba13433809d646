/* Transient resources, what is computed from them, and checkpoints on demand. */
#include "diary.h"

enum {
    SIZE = 4096
};

#define COPYABLE (WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

static WGPUBuffer transient;

static void open_with_transient(void)
{
    never_checkpoint();
    open_and_listen();
    transient = uploaded_buffer(COPYABLE, SIZE, 1);
    retain(transient, UNLOST_RETAIN_TRANSIENT);
}

static WGPUBuffer copy_of_transient(WGPUBufferUsage usage)
{
    WGPUBufferDescriptor descriptor = {.label = TEST_TEXT("bake"), .usage = usage, .size = SIZE};
    WGPUBuffer copy = wgpuDeviceCreateBuffer(gpu.device, &descriptor);
    submit_copy(transient, copy, SIZE);
    return copy;
}

TEST(nothing_is_kept_of_a_transient_resource)
{
    open_with_transient();
    assert_int_equal(counters().saved_bytes, 0);
    assert_holds(transient, SIZE, 1);
    lose_and_poll();
    wgpuBufferRelease(transient);
    assert_int_equal(end_recovered(1).restored_bytes, 0);
}

TEST(a_kept_result_of_transient_data_fails_the_recovery_by_name)
{
    open_with_transient();
    WGPUBuffer bake = copy_of_transient(COPYABLE);
    lose_and_poll();
    wgpuBufferRelease(bake);
    wgpuBufferRelease(transient);
    end_failed(UNLOST_ERROR_NOT_KEPT, "the buffer 'bake' depends on contents that were not kept");
}

TEST(a_checkpoint_makes_such_a_result_safe)
{
    open_with_transient();
    WGPUBuffer bake = copy_of_transient(COPYABLE);
    assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    assert_int_equal(counters().saved_bytes, SIZE);
    lose_and_poll();
    assert_holds(bake, SIZE, 1);
    wgpuBufferRelease(bake);
    wgpuBufferRelease(transient);
    assert_int_equal(end_recovered(1).replayed_submissions, 0);
}

TEST(a_transient_go_between_is_replayed_for_the_sake_of_its_result)
{
    open_with_transient();
    WGPUBuffer input = uploaded_buffer(COPYABLE, SIZE, 2);
    submit_copy(input, transient, SIZE);
    WGPUBuffer bake = copy_of_transient(COPYABLE);
    lose_and_poll();
    assert_holds(bake, SIZE, 2);
    wgpuBufferRelease(input);
    wgpuBufferRelease(bake);
    wgpuBufferRelease(transient);
    end_recovered(1);
}

TEST(a_read_of_transient_data_is_aborted_and_one_of_kept_data_completes)
{
    open_with_transient();
    WGPUBuffer stale = copy_of_transient(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    WGPUBuffer good = download_buffer(SIZE, 3);
    test_answer aborted, completed;
    test_map_async(stale, WGPUMapMode_Read, &aborted);
    test_map_async(good, WGPUMapMode_Read, &completed);
    lose_and_poll();
    assert_int_equal(aborted.calls, 1);
    assert_int_equal(aborted.status, WGPUMapAsyncStatus_Aborted);
    assert_int_equal(completed.calls, 1);
    assert_true(mapping_holds(good, SIZE, 3));

    assert_false(test_map(&gpu, stale, WGPUMapMode_Read));
    WGPUBuffer fresh = uploaded_buffer(COPYABLE, SIZE, 4);
    submit_copy(fresh, stale, SIZE);
    assert_true(test_map(&gpu, stale, WGPUMapMode_Read));
    assert_true(mapping_holds(stale, SIZE, 4));
    wgpuBufferRelease(fresh);
    wgpuBufferRelease(good);
    wgpuBufferRelease(stale);
    wgpuBufferRelease(transient);
    end_recovered(1);
}

TEST(a_read_of_transient_data_that_is_asked_while_away_is_aborted)
{
    open_with_transient();
    unlost_set_policy(gpu.device, &(unlost_policy){.pumped = true});
    test_lose_now();
    WGPUBuffer stale = copy_of_transient(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    assert_false(test_map(&gpu, stale, WGPUMapMode_Read));
    wgpuBufferRelease(stale);
    wgpuBufferRelease(transient);
    end_recovered(1);
}

TEST(with_nothing_kept_nothing_is_held_or_read_back)
{
    always_checkpoint();
    heard = (diary){0};
    test_gpu_open(&gpu, NULL);
    assert_int_equal(unlost_retain_by_default(gpu.device, UNLOST_RETAIN_TRANSIENT, NULL),
                     UNLOST_OK);
    start(&simulation, 300);
    const unlost_counters now = counters();
    assert_int_equal(now.saved_bytes, 0);
    assert_int_equal(now.checkpoint_bytes, 0);
    assert_uint_in_range(now.journal_submissions, 0, 280);
    end_recovered(0);
}

TEST(keeping_late_saves_what_already_exists)
{
    never_checkpoint();
    test_gpu_open(&gpu, NULL);
    unlost_retain_by_default(gpu.device, UNLOST_RETAIN_TRANSIENT, NULL);
    WGPUBuffer idle = uploaded_buffer(COPYABLE, SIZE, 5);
    start(&painting, 3);
    unlost_retain_by_default(gpu.device, UNLOST_RETAIN_KEEP, NULL);
    wgpuDevicePoll(gpu.device, true, NULL);
    wgpuDevicePoll(gpu.device, true, NULL);
    assert_eventually(counters().checkpoints == 1);
    lose_and_poll();
    assert_holds(idle, SIZE, 5);
    wgpuBufferRelease(idle);
    advance(2);
    end_recovered(1);
}

TEST(a_loss_before_late_keeping_has_saved_anything_fails_by_name)
{
    open_with_transient();
    retain(transient, UNLOST_RETAIN_KEEP);
    lose_and_poll();
    wgpuBufferRelease(transient);
    end_failed(UNLOST_ERROR_NOT_KEPT, "no checkpoint had saved it yet");
}

TEST(a_resource_that_is_not_yet_restored_keeps_its_bytes_when_made_transient)
{
    open_with_transient();
    WGPUBuffer idle = uploaded_buffer(COPYABLE, SIZE, 6);
    lose_and_poll();
    retain(idle, UNLOST_RETAIN_TRANSIENT);
    assert_holds(idle, SIZE, 6);
    assert_int_equal(counters().saved_bytes, 0);
    wgpuBufferRelease(idle);
    wgpuBufferRelease(transient);
    end_recovered(1);
}

TEST(a_checkpoint_on_demand_outlives_a_loss_in_the_middle_of_it)
{
    never_checkpoint();
    begin(&simulation, 5);
    test_faults("wait=1");
    assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    assert_int_equal(counters().recoveries, 1);
    assert_int_equal(counters().journal_submissions, 0);
    lose_and_poll();
    advance(2);
    end_recovered(2);
}

TEST(bad_requests_are_refused_by_name)
{
    open_with_transient();
    unlost_error error;
    assert_int_equal(
        unlost_retain_buffer(transient, &(unlost_retention_desc){.retention = UNLOST_RETAIN_SOURCE},
                             &error),
        UNLOST_ERROR_INVALID_ARGUMENT);
    assert_contains(error.message, "desc->source");
    assert_int_equal(unlost_retain_by_default(gpu.device, UNLOST_RETAIN_SOURCE, &error),
                     UNLOST_ERROR_INVALID_ARGUMENT);
    wgpuDeviceDestroy(gpu.device);
    assert_int_equal(unlost_checkpoint(gpu.device, &error), UNLOST_ERROR_DEVICE_LOST);
    wgpuBufferRelease(transient);
    test_gpu_close(&gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(nothing_is_kept_of_a_transient_resource),
        CASE(a_kept_result_of_transient_data_fails_the_recovery_by_name),
        CASE(a_checkpoint_makes_such_a_result_safe),
        CASE(a_transient_go_between_is_replayed_for_the_sake_of_its_result),
        CASE(a_read_of_transient_data_is_aborted_and_one_of_kept_data_completes),
        CASE(a_read_of_transient_data_that_is_asked_while_away_is_aborted),
        CASE(with_nothing_kept_nothing_is_held_or_read_back),
        CASE(keeping_late_saves_what_already_exists),
        CASE(a_loss_before_late_keeping_has_saved_anything_fails_by_name),
        CASE(a_resource_that_is_not_yet_restored_keeps_its_bytes_when_made_transient),
        CASE(a_checkpoint_on_demand_outlives_a_loss_in_the_middle_of_it),
        CASE(bad_requests_are_refused_by_name),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
