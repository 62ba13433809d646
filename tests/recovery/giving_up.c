/* The ends of a device: work or drivers that kill it again and again, no device or memory to be
 * had, and the program's own wish. */
#include "harness/harness.h"

enum {
    SIZE = 1024,
    DEADLY_WORKGROUPS = 7,
    HUGE_SIZE = 256 << 20,
    MEMORY_LEFT = 200 << 20
};

static void allow_two_attempts(void)
{
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
}

TEST(without_a_new_device_pending_callbacks_settle_and_later_calls_are_harmless)
{
    allow_two_attempts();
    begin(&staging, 2);
    WGPUBuffer download = download_buffer(SIZE, 1);
    test_answer mapped;
    test_answer done;
    test_answer scope;
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    test_map_async(download, WGPUMapMode_Read, &mapped);
    test_work_done(&gpu, &done);
    test_faults("refuse=always");
    lose_and_poll();
    assert_int_equal(gpu.lost_calls, 1);
    assert_int_equal(mapped.calls, 1);
    assert_int_not_equal(mapped.status, WGPUMapAsyncStatus_Success);
    assert_int_equal(done.calls, 1);
    test_pop_error_scope(&gpu, &scope);
    test_await(&gpu, &scope);
    assert_int_equal(scope.error_type, WGPUErrorType_NoError);

    test_no_faults(); /* A device could be had now, but the program has been told. */
    const program *const others[] = {&simulation, &painting, &streaming, &staging};
    for (size_t i = 0; i < TEST_COUNT(others); i++) {
        job later = {.program = others[i], .gpu = &gpu};
        job_start(&later);
        job_run(&later, 2);
        job_finish(&later);
        for (size_t part = 0; part < later.output.count; part++)
            assert_false(later.output.parts[part].arrived);
    }
    assert_int_equal(injected().device_requests, 0);
    wgpuBufferRelease(download);
    wgpuDeviceDestroy(gpu.device);
    end_given_up("");
    assert_int_equal(mapped.calls + done.calls + scope.calls, 3);
}

TEST(a_mapped_pointer_stays_valid_after_giving_up)
{
    allow_two_attempts();
    test_gpu_open(&gpu, NULL);
    WGPUBuffer download = download_buffer(SIZE, 1);
    assert_true(test_map(&gpu, download, WGPUMapMode_Read));
    const void *mapping = wgpuBufferGetConstMappedRange(download, 0, SIZE);
    test_faults("absent=always");
    lose_and_poll();
    uint8_t expected[SIZE];
    test_fill(expected, SIZE, 1);
    assert_memory_equal(mapping, expected, SIZE);
    wgpuBufferRelease(download);
    end_given_up("");
}

TEST(a_replacement_that_is_lost_on_arrival_is_replaced)
{
    begin(&simulation, 3);
    test_faults("stillborn=1");
    lose_and_poll();
    advance(2);
    assert_int_equal(injected().device_requests, 2);
    assert_int_equal(end_recovered(1).losses, 2);
}

static void assert_stillborn_devices_stop_at(uint64_t losses)
{
    begin(&simulation, 3);
    test_faults("stillborn=always");
    lose_and_poll();
    advance(2);
    assert_int_equal(injected().device_requests, losses - 1);
    assert_int_equal(end_given_up("in a row").losses, losses);
}

TEST(the_third_loss_in_a_row_is_the_last)
{
    assert_stillborn_devices_stop_at(3);
}

TEST(the_number_of_losses_in_a_row_can_be_set)
{
    set("LOSSES_IN_A_ROW", "5");
    assert_stillborn_devices_stop_at(5);
}

static void lose_between_steps(const char *faults, unsigned times)
{
    begin(&simulation, 2);
    test_faults("%s", faults);
    for (unsigned i = 0; i < times; i++) {
        assert_int_equal(gpu.lost_calls, 0);
        lose_and_poll();
        advance(2);
    }
}

TEST(injected_losses_with_progress_between_never_add_up)
{
    lose_between_steps("", 8);
    end_recovered(8);
}

TEST(the_fifth_real_loss_in_a_minute_is_the_last)
{
    lose_between_steps("anonymous=1", 5);
    assert_int_equal(end_given_up("minute").recoveries, 4);
}

TEST(the_number_of_losses_in_a_minute_can_be_set)
{
    set("LOSSES_PER_MINUTE", "2");
    lose_between_steps("anonymous=1", 2);
    assert_int_equal(end_given_up("minute").recoveries, 1);
}

typedef struct labels {
    const char *commands, *encoder, *pass;
} labels;

static WGPUStringView label(const char *text)
{
    return (WGPUStringView){text, text ? strlen(text) : 0};
}

/* Submits `dispatches` that each add to a word, and returns the buffer that holds it. */
static WGPUBuffer count_dispatches(labels names, uint32_t workgroups, unsigned dispatches,
                                   unsigned submissions)
{
    WGPUComputePipeline pipeline = test_compute_pipeline(
        &gpu, "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;\n"
              "@compute @workgroup_size(1) fn main() { atomicAdd(&count, 1u); }\n");
    WGPUBuffer count =
        test_buffer(&gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, 4, NULL);
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 1, &count);
    for (unsigned submission = 0; submission < submissions; submission++) {
        const WGPUCommandEncoderDescriptor encoder_name = {.label = label(names.encoder)};
        const WGPUComputePassDescriptor pass_name = {.label = label(names.pass)};
        const WGPUCommandBufferDescriptor commands_name = {.label = label(names.commands)};
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, &encoder_name);
        WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &pass_name);
        wgpuComputePassEncoderSetPipeline(pass, pipeline);
        wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
        for (unsigned i = 0; i < dispatches; i++)
            wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
        wgpuComputePassEncoderEnd(pass);
        wgpuComputePassEncoderRelease(pass);
        WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, &commands_name);
        wgpuQueueSubmit(gpu.queue, 1, &commands);
        wgpuCommandBufferRelease(commands);
        wgpuCommandEncoderRelease(encoder);
    }
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    return count;
}

static void assert_deadly_work_is_named(labels names, unsigned late)
{
    never_checkpoint();
    begin(&simulation, 3);
    test_faults(late ? "killer=%d late=%u" : "killer=%d", DEADLY_WORKGROUPS, late);
    WGPUBuffer before = count_dispatches((labels){"harmless", "harmless", "harmless"}, 1, 1, 1);
    WGPUBuffer count = count_dispatches(names, DEADLY_WORKGROUPS, 1, 1);
    WGPUBuffer after = count_dispatches((labels){"harmless", "harmless", "harmless"}, 1, 1, 1);
    uint32_t word = 0;
    assert_false(test_read_buffer(&gpu, count, &word, sizeof word));
    assert_uint_in_range(injected().losses, 2, 3);
    assert_null(strstr(gpu.lost_message, "harmless"));
    wgpuBufferRelease(after);
    wgpuBufferRelease(count);
    wgpuBufferRelease(before);
    end_given_up("endless blur");
}

TEST(deadly_work_is_named_by_its_command_buffer)
{
    assert_deadly_work_is_named((labels){.commands = "endless blur"}, 0);
}

TEST(deadly_work_is_named_by_its_encoder)
{
    assert_deadly_work_is_named((labels){.encoder = "endless blur"}, 0);
}

TEST(deadly_work_is_named_by_its_pass)
{
    assert_deadly_work_is_named((labels){.pass = "endless blur"}, 0);
}

TEST(deadly_work_is_named_though_the_driver_admits_it_late)
{
    assert_deadly_work_is_named((labels){.pass = "endless blur"}, 3);
}

TEST(replay_keeps_submissions_apart_so_that_no_watchdog_trips)
{
    never_checkpoint();
    test_gpu_open(&gpu, NULL);
    test_faults("watchdog=5");
    WGPUBuffer count = count_dispatches((labels){0}, 1, 3, 20);
    lose_and_poll();
    uint32_t word = 0;
    assert_true(test_read_buffer(&gpu, count, &word, sizeof word));
    assert_int_equal(word, 3 * 20);
    assert_int_equal(injected().losses, 1);
    wgpuBufferRelease(count);
    assert_int_equal(end_recovered(1).replayed_submissions, 20);
}

static void lose_with_no_room_for(WGPUBuffer huge)
{
    test_faults("oom_after=%d", MEMORY_LEFT);
    lose_and_poll();
    uint8_t bytes[SIZE];
    assert_false(test_read_buffer(&gpu, huge, bytes, SIZE));
    assert_uint_in_range(injected().device_requests, 1, 3);
    wgpuBufferRelease(huge);
}

TEST(running_out_of_memory_in_a_replay_fails_once)
{
    allow_two_attempts();
    never_checkpoint();
    begin(&simulation, 2);
    WGPUBuffer source = computed_buffer(SIZE, 1);
    WGPUBuffer huge =
        test_buffer(&gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, HUGE_SIZE, NULL);
    submit_copy(source, huge, SIZE);
    lose_with_no_room_for(huge);
    wgpuBufferRelease(source);
    end_given_up("out of memory");
}

TEST(running_out_of_memory_when_an_idle_buffer_returns_fails_once)
{
    allow_two_attempts();
    begin(&simulation, 2);
    WGPUBuffer huge = test_buffer(&gpu, WGPUBufferUsage_CopySrc, HUGE_SIZE, NULL);
    lose_with_no_room_for(huge);
    end_given_up("out of memory");
}

TEST(a_driver_with_no_memory_at_all_fails_once)
{
    allow_two_attempts();
    begin(&simulation, 2);
    test_faults("oom_after=1");
    lose_and_poll();
    assert_uint_in_range(injected().device_requests, 1, 4);
    end_given_up("memory");
}

static void assert_destroyed_once(void)
{
    wgpuDevicePoll(gpu.device, true, NULL);
    assert_int_equal(gpu.lost_calls, 1);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Destroyed);
    assert_int_equal(counters().recoveries, 0);
    assert_int_equal(injected().device_requests, 0);
    job_finish(&running);
    assert_false(running.output.parts[0].arrived);
    test_gpu_close(&gpu);
    assert_int_equal(gpu.lost_calls, 1);
}

TEST(a_destroyed_device_stays_destroyed_and_a_later_one_works)
{
    begin(&simulation, 2);
    test_no_faults();
    wgpuDeviceDestroy(gpu.device);
    wgpuDeviceDestroy(gpu.device);
    advance(2);
    test_lose_now();
    advance(2);
    assert_destroyed_once();

    begin(&simulation, 2);
    lose_and_poll();
    end_recovered(1);
}

TEST(destroying_a_device_that_was_just_lost_starts_no_recovery)
{
    begin(&simulation, 2);
    test_no_faults();
    test_lose_now();
    wgpuDeviceDestroy(gpu.device);
    assert_destroyed_once();
}

TEST(a_loss_during_a_destroy_starts_no_recovery)
{
    begin(&simulation, 3);
    test_no_faults();
    test_injector()->lose_now();
    wgpuDeviceDestroy(gpu.device);
    assert_destroyed_once();
}

TEST(destroying_settles_pending_callbacks)
{
    begin(&simulation, 2);
    WGPUBuffer download = download_buffer(SIZE, 1);
    test_answer mapped;
    test_answer done;
    test_map_async(download, WGPUMapMode_Read, &mapped);
    test_work_done(&gpu, &done);
    test_no_faults();
    wgpuDeviceDestroy(gpu.device);
    test_await(&gpu, &mapped);
    test_await(&gpu, &done);
    wgpuBufferRelease(download);
    assert_destroyed_once();
    assert_int_equal(mapped.calls + done.calls, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(without_a_new_device_pending_callbacks_settle_and_later_calls_are_harmless),
        CASE(a_mapped_pointer_stays_valid_after_giving_up),
        CASE(a_replacement_that_is_lost_on_arrival_is_replaced),
        CASE(the_third_loss_in_a_row_is_the_last),
        CASE(the_number_of_losses_in_a_row_can_be_set),
        CASE(injected_losses_with_progress_between_never_add_up),
        CASE(the_fifth_real_loss_in_a_minute_is_the_last),
        CASE(the_number_of_losses_in_a_minute_can_be_set),
        CASE(deadly_work_is_named_by_its_command_buffer),
        CASE(deadly_work_is_named_by_its_encoder),
        CASE(deadly_work_is_named_by_its_pass),
        CASE(deadly_work_is_named_though_the_driver_admits_it_late),
        CASE(replay_keeps_submissions_apart_so_that_no_watchdog_trips),
        CASE(running_out_of_memory_in_a_replay_fails_once),
        CASE(running_out_of_memory_when_an_idle_buffer_returns_fails_once),
        CASE(a_driver_with_no_memory_at_all_fails_once),
        CASE(a_destroyed_device_stays_destroyed_and_a_later_one_works),
        CASE(destroying_a_device_that_was_just_lost_starts_no_recovery),
        CASE(a_loss_during_a_destroy_starts_no_recovery),
        CASE(destroying_settles_pending_callbacks),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
