/* The injector's faults that are not a clean loss. Those of windows are in window_test.c. */
#include <unistd.h>

#include "common/clock.h"
#include "guarded.h"
#include "raw.h"

/* Adds one to a word with each step, on the bare backend. */
typedef struct counter {
    test_gpu gpu;
    ul_watch *watch;
    WGPUComputePipeline pipeline;
    WGPUBuffer buffer;
    WGPUBindGroup group;
} counter;

static void counter_open(counter *self)
{
    self->watch = guarded_open(&self->gpu);
    self->pipeline = test_compute_pipeline(
        &self->gpu, "@group(0) @binding(0) var<storage, read_write> n: atomic<u32>;"
                    "@compute @workgroup_size(1) fn main() { atomicAdd(&n, 1u); }");
    self->buffer =
        test_buffer(&self->gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, 4, &(int){100});
    self->group = test_bind_buffers(&self->gpu, self->pipeline, 1, &self->buffer);
}

static void step(counter *self, uint32_t workgroups)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu.device, NULL);
    test_dispatch(encoder, self->pipeline, self->group, workgroups);
    test_submit(&self->gpu, encoder);
}

static uint32_t read_count(counter *self)
{
    uint32_t count = 0;
    assert_true(test_read_buffer(&self->gpu, self->buffer, &count, sizeof count));
    return count;
}

static const char *counter_close(counter *self)
{
    wgpuBindGroupRelease(self->group);
    wgpuBufferRelease(self->buffer);
    wgpuComputePipelineRelease(self->pipeline);
    return guarded_close(&self->gpu, self->watch);
}

static uint64_t misdeeds(void)
{
    return test_injector()->counters().misdeeds;
}

TEST(a_killed_shader_is_admitted_only_by_the_next_submission)
{
    counter program;
    counter_open(&program);
    test_faults("kill=2 stall=20");
    step(&program, 1);
    const uint64_t start = ul_now_ms();
    step(&program, 1);
    wgpuDevicePoll(program.gpu.device, true, NULL);
    assert_true(ul_now_ms() - start >= 20);
    assert_null(program.watch->lost_in);
    step(&program, 1);
    assert_string_equal(counter_close(&program), "vkQueueSubmit");
}

TEST(work_queued_behind_a_killed_shader_can_hide_it)
{
    counter program;
    counter_open(&program);
    /* On a busy machine, a short stall may be over before anything is behind it. */
    for (unsigned stall = 50;; stall *= 2) {
        test_faults("kill=1 kill_hidden=1 stall=%u", stall);
        const uint64_t start = ul_now_ms();
        step(&program, 7);
        step(&program, 1);
        if (ul_now_ms() - start < stall - 1)
            break;
        counter_close(&program);
        counter_open(&program);
    }
    wgpuDevicePoll(program.gpu.device, true, NULL);
    assert_int_equal(read_count(&program), 101);
    assert_null(counter_close(&program));
}

TEST(a_long_job_is_right_and_late)
{
    counter program;
    counter_open(&program);
    test_faults("long_job=7 stall=30");
    step(&program, 1);
    assert_int_equal(misdeeds(), 0);
    const uint64_t start = ul_now_ms();
    step(&program, 7);
    assert_int_equal(read_count(&program), 108);
    assert_true(ul_now_ms() - start >= 30);
    assert_null(counter_close(&program));
}

TEST(buffers_and_images_turn_to_junk_with_no_error)
{
    counter program;
    counter_open(&program);
    WGPUTexture texture =
        test_texture(&program.gpu, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_CopySrc, 1, 1, 1);
    uint32_t texel = 1;
    assert_true(test_read_texture(&program.gpu, texture, 4, &texel));
    assert_int_equal(texel, 0);

    test_faults("junk=2");
    step(&program, 1);
    step(&program, 1);
    assert_int_equal(read_count(&program), 0x5a5a5a5b);
    assert_true(test_read_texture(&program.gpu, texture, 4, &texel));
    assert_int_equal(texel, 0x5a5a5a5a);
    test_injector()->junk_now();
    assert_int_equal(read_count(&program), 0x5a5a5a5a);
    wgpuTextureRelease(texture);
    assert_null(counter_close(&program));
}

TEST(a_hung_device_never_finishes_while_a_new_one_does)
{
    test_faults("hang=2");
    raw_gpu hung = raw_open(RAW_WGPU);
    VkFence fence = raw_fence(&hung);
    assert_int_equal(raw_submit(&hung), VK_SUCCESS);
    assert_int_equal(raw_wait(&hung), VK_SUCCESS);
    assert_int_equal(raw_submit2(&hung, fence), VK_SUCCESS);
    assert_int_equal(raw_wait_for(&hung, 10), VK_TIMEOUT);
    assert_int_equal(vkGetFenceStatus(hung.device, fence), VK_NOT_READY);
    assert_int_equal(vkWaitForFences(hung.device, 1, &fence, VK_TRUE, 1000), VK_TIMEOUT);
    assert_int_equal(raw_finished(&hung), 1);
    assert_int_equal(*hung.word, 1);

    raw_gpu fresh = raw_open(RAW_WGPU);
    assert_int_equal(raw_submit(&fresh), VK_SUCCESS);
    assert_int_equal(raw_wait(&fresh), VK_SUCCESS);
    test_no_faults();
    assert_int_equal(raw_wait(&hung), VK_ERROR_DEVICE_LOST);
    assert_int_equal(raw_wait(&fresh), VK_SUCCESS);
    vkDestroyFence(hung.device, fence, NULL);
    raw_close(&fresh);
    raw_close(&hung);
}

TEST(slow_submissions_queue_up)
{
    test_faults("slow=15");
    raw_gpu gpu = raw_open(RAW_WGPU);
    const uint64_t start = ul_now_ms();
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(vkQueueWaitIdle(gpu.queue), VK_SUCCESS);
    assert_true(ul_now_ms() - start >= 30);
    assert_int_equal(raw_finished(&gpu), 2);
    raw_close(&gpu);
}

static void *configure_once_stuck(void *unused)
{
    while (misdeeds() == 0)
        usleep(1000);
    test_no_faults();
    return unused;
}

TEST(stuck_calls_return_at_the_next_configure)
{
    raw_gpu gpu = raw_open(RAW_WGPU);
    pthread_t thread;
    test_faults("stuck_create=1");
    test_injector()->lose_now();
    assert_int_equal(pthread_create(&thread, NULL, configure_once_stuck, NULL), 0);
    assert_int_equal(raw_try_device(gpu.adapter), VK_ERROR_INITIALIZATION_FAILED);
    pthread_join(thread, NULL);

    test_faults("stuck_destroy=1");
    assert_int_equal(raw_try_device(gpu.adapter), VK_SUCCESS);
    assert_int_equal(misdeeds(), 0);
    assert_int_equal(pthread_create(&thread, NULL, configure_once_stuck, NULL), 0);
    raw_close(&gpu);
    pthread_join(thread, NULL);
}

TEST(any_call_returns_its_error_on_cue)
{
    raw_gpu gpu = raw_open(RAW_WGPU);
    test_faults("error=vkAllocateMemory:2:2:-13 error_after=vkAllocateMemory:2:always:-1");
    assert_int_equal(raw_try_memory(&gpu, 64), VK_SUCCESS);
    assert_int_equal(raw_try_memory(&gpu, 64), VK_ERROR_UNKNOWN);
    assert_int_equal(raw_try_memory(&gpu, 64), VK_ERROR_UNKNOWN);
    assert_int_equal(raw_try_memory(&gpu, 64), VK_SUCCESS);
    test_injector()->lose_now();
    assert_int_equal(raw_try_memory(&gpu, 64), VK_SUCCESS);
    assert_int_equal(raw_try_memory(&gpu, 64), VK_ERROR_OUT_OF_HOST_MEMORY);
    assert_int_equal(misdeeds(), 3);
    raw_close(&gpu);

    gpu = raw_open("some game");
    test_faults("error=vkCreateDevice:1:1:-4");
    assert_int_equal(raw_try_device(gpu.adapter), VK_SUCCESS);
    raw_close(&gpu);
    gpu = (raw_gpu){.instance = raw_instance(RAW_WGPU)};
    assert_int_equal(raw_try_device(raw_adapter(gpu.instance)), VK_ERROR_DEVICE_LOST);
    assert_int_equal(test_injector()->counters().losses, 1);
    vkDestroyInstance(gpu.instance, NULL);
}

TEST(cached_answers_hide_a_loss_that_a_wait_reveals)
{
    test_faults("cached=1");
    raw_gpu gpu = raw_open(RAW_WGPU);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    test_injector()->lose_now();
    assert_int_equal(raw_finished(&gpu), 1);
    assert_int_equal(raw_wait_for(&gpu, 0), VK_ERROR_DEVICE_LOST);
    raw_close(&gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_killed_shader_is_admitted_only_by_the_next_submission),
        CASE(work_queued_behind_a_killed_shader_can_hide_it),
        CASE(a_long_job_is_right_and_late),
        CASE(buffers_and_images_turn_to_junk_with_no_error),
        CASE(a_hung_device_never_finishes_while_a_new_one_does),
        CASE(slow_submissions_queue_up),
        CASE(stuck_calls_return_at_the_next_configure),
        CASE(any_call_returns_its_error_on_cue),
        CASE(cached_answers_hide_a_loss_that_a_wait_reveals),
    };
    enable_layers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
