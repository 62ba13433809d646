/* Drivers that give wrong bytes and report nothing, or report it late. */
#include "harness/harness.h"

/* Longer than the layer takes for work that a driver may have killed. */
#define STALL "stall=1100"

static void step_and_wait(uint32_t steps)
{
    for (uint32_t i = 0; i < steps; i++) {
        advance(1);
        wgpuDevicePoll(gpu.device, true, NULL);
    }
}

static void end_after_a_misdeed(void)
{
    job_finish(&running);
    assert_true(injected().misdeeds > 0);
    end_recovered(1);
}

TEST(a_killed_shader_is_noticed_before_its_bytes_are_read)
{
    never_checkpoint();
    test_gpu_open(&gpu, NULL);
    WGPUBuffer count =
        test_buffer(&gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, 4, NULL);
    WGPUBuffer readable =
        test_buffer(&gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, 4, NULL);
    WGPUComputePipeline pipeline =
        test_compute_pipeline(&gpu, "@group(0) @binding(0) var<storage, read_write> count: u32;"
                                    "@compute @workgroup_size(1) fn main() { count++; }");
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 1, &count);
    test_faults("kill=2 kill_hidden=1 " STALL);
    for (uint32_t step = 1, read = 0; step <= 3; step++) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        test_dispatch(encoder, pipeline, group, 1);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, count, 0, readable, 0, 4);
        test_submit(&gpu, encoder);
        assert_true(test_read_mappable(&gpu, readable, &read, 4));
        assert_int_equal(read, step);
    }
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    wgpuBufferRelease(count);
    wgpuBufferRelease(readable);
    end_recovered(1);
}

TEST(a_killed_shader_is_noticed_before_its_bytes_are_saved)
{
    always_checkpoint();
    begin(&simulation, 0);
    test_faults("kill=2 kill_hidden=1 " STALL);
    step_and_wait(4);
    end_after_a_misdeed();
}

TEST(a_shader_that_is_killed_again_in_the_replay_is_noticed_again)
{
    never_checkpoint();
    begin(&simulation, 0);
    test_faults("kill=2,4 kill_hidden=1 " STALL);
    step_and_wait(2);
    job_finish(&running);
    assert_int_equal(end_recovered(1).losses, 2);
}

static void survive_junk(void)
{
    begin(&painting, 0);
    step_and_wait(3);
    test_capture_begin();
    test_injector()->junk_now();
    step_and_wait(3);
    end_after_a_misdeed();
    assert_contains(test_capture_end(), "video memory lost its contents");
}

TEST(junk_in_video_memory_is_never_read)
{
    set("QUIET", "0");
    never_checkpoint();
    survive_junk();
}

TEST(junk_in_video_memory_is_never_saved)
{
    set("QUIET", "0");
    always_checkpoint();
    survive_junk();
}

TEST(junk_after_a_pause_is_noticed_before_more_work_is_submitted)
{
    never_checkpoint();
    begin(&drawing, 2);
    const uint64_t submits = injected().submits;
    assert_eventually(injected().submits > submits); /* The proof of an idle program. */
    usleep(1100 * 1000);
    test_injector()->junk_now();
    advance(1);
    assert_int_equal(counters().recoveries, 1);
    end_after_a_misdeed();
}

TEST(dropped_work_is_noticed_in_a_program_that_only_draws)
{
    never_checkpoint();
    begin(&drawing, 2);
    test_faults("submit=1 late=1000000");
    for (int frame = 0; frame < 10000 && !counters().recoveries; frame++) {
        advance(1);
        usleep(10 * 1000);
    }
    assert_int_equal(counters().recoveries, 1);
    end_recovered(1);
}

TEST(dropped_work_is_noticed_while_the_program_idles)
{
    never_checkpoint();
    begin(&drawing, 2);
    test_faults("submit=1 late=1000000");
    advance(1);
    assert_eventually(unlost_get_state(gpu.device) == UNLOST_LOST || counters().recoveries);
    end_recovered(1);
}

enum {
    READS = 64, /* More than the layer keeps staging memory for. */
    READ_BYTES = 256
};

static void read_all(WGPUBuffer from, uint32_t seed, uint32_t dropped_from)
{
    WGPUBuffer readable[READS];
    for (uint32_t i = 0; i < READS; i++)
        readable[i] =
            test_buffer(&gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, READ_BYTES, NULL);
    for (uint32_t i = 0; i < READS; i++) {
        if (i == dropped_from)
            test_faults("submit=1 late=1000000");
        submit_copy(from, readable[i], READ_BYTES);
    }
    for (uint32_t i = 0; i < READS; i++) {
        assert_true(test_map(&gpu, readable[i], WGPUMapMode_Read));
        assert_true(mapping_holds(readable[i], READ_BYTES, seed));
    }
    for (uint32_t i = 0; i < READS; i++)
        wgpuBufferRelease(readable[i]);
}

TEST(what_an_earlier_read_left_in_freed_memory_is_no_proof)
{
    never_checkpoint();
    for (uint32_t dropped_from = READS / 2; dropped_from < READS; dropped_from += 4) {
        test_gpu_open(&gpu, NULL);
        WGPUBuffer earlier = uploaded_buffer(WGPUBufferUsage_CopySrc, READ_BYTES, 1),
                   later = uploaded_buffer(WGPUBufferUsage_CopySrc, READ_BYTES, 2);
        read_all(earlier, 1, READS);
        read_all(later, 2, dropped_from);
        wgpuBufferRelease(earlier);
        wgpuBufferRelease(later);
        end_recovered(1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_killed_shader_is_noticed_before_its_bytes_are_read),
        CASE(a_killed_shader_is_noticed_before_its_bytes_are_saved),
        CASE(a_shader_that_is_killed_again_in_the_replay_is_noticed_again),
        CASE(junk_in_video_memory_is_never_read),
        CASE(junk_in_video_memory_is_never_saved),
        CASE(junk_after_a_pause_is_noticed_before_more_work_is_submitted),
        CASE(dropped_work_is_noticed_in_a_program_that_only_draws),
        CASE(dropped_work_is_noticed_while_the_program_idles),
        CASE(what_an_earlier_read_left_in_freed_memory_is_no_proof),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
