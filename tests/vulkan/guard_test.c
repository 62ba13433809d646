/* The guard, as a Vulkan program sees it. */
#include "raw.h"
#include "support/gpu.h"

TEST(a_device_that_was_not_armed_gets_the_real_error)
{
    ul_watch *watch = NULL;
    raw_gpu guarded = raw_open_guarded(&watch);
    raw_gpu plain = raw_open(RAW_WGPU);
    test_injector()->lose_now();
    assert_int_equal(raw_submit(&plain), VK_ERROR_DEVICE_LOST);
    assert_int_equal(raw_wait(&plain), VK_ERROR_DEVICE_LOST);
    assert_null(watch->lost_in);
    assert_int_equal(raw_submit(&guarded), VK_SUCCESS);
    assert_string_equal(watch->lost_in, "vkQueueSubmit");
    raw_close(&plain);
    raw_close(&guarded);
    test_guard()->release(watch);
}

static void *open_elsewhere(void *gpu)
{
    *(raw_gpu *)gpu = raw_open(RAW_WGPU);
    return NULL;
}

TEST(arming_covers_one_device_of_one_thread)
{
    raw_gpu elsewhere;
    pthread_t thread;
    test_guard()->arm();
    assert_int_equal(pthread_create(&thread, NULL, open_elsewhere, &elsewhere), 0);
    pthread_join(thread, NULL);
    raw_gpu first = raw_open(RAW_WGPU);
    raw_gpu second = raw_open(RAW_WGPU);
    test_guard()->release(test_guard()->disarm()); /* The device outlives this. */

    test_injector()->lose_now();
    assert_int_equal(raw_submit(&elsewhere), VK_ERROR_DEVICE_LOST);
    assert_int_equal(raw_submit(&first), VK_SUCCESS);
    assert_int_equal(raw_submit(&second), VK_ERROR_DEVICE_LOST);
    raw_close(&second);
    raw_close(&first);
    raw_close(&elsewhere);
}

TEST(a_refused_request_leaves_no_watch)
{
    test_faults("refuse=1");
    test_injector()->lose_now();
    VkInstance instance = raw_instance(RAW_WGPU);
    test_guard()->arm();
    assert_int_equal(raw_try_device(raw_adapter(instance)), VK_ERROR_INITIALIZATION_FAILED);
    assert_null(test_guard()->disarm());
    vkDestroyInstance(instance, NULL);
}

TEST(a_healthy_device_gets_the_drivers_own_answers)
{
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    VkFence fence = raw_fence(&gpu);
    assert_int_equal(vkGetFenceStatus(gpu.device, fence), VK_NOT_READY);
    assert_int_equal(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, 1000), VK_TIMEOUT);
    assert_int_equal(raw_submit2(&gpu, fence), VK_SUCCESS);
    assert_int_equal(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, UINT64_MAX), VK_SUCCESS);
    assert_int_equal(*gpu.word, 1);

    test_faults("oom=1");
    assert_int_equal(raw_try_memory(&gpu, 64), VK_ERROR_OUT_OF_DEVICE_MEMORY);
    test_guard()->probe();
    assert_null(watch->lost_in);
    vkDestroyFence(gpu.device, fence, NULL);
    raw_close(&gpu);
    test_guard()->release(watch);
}

TEST(after_a_loss_all_that_was_submitted_has_finished)
{
    test_faults("wait=1");
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    VkFence fence = raw_fence(&gpu);
    uint64_t value = 0;
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(vkGetSemaphoreCounterValue(gpu.device, gpu.timeline, &value), VK_SUCCESS);
    assert_int_equal(value, 2);
    assert_int_equal(raw_submit2(&gpu, fence), VK_SUCCESS);
    assert_int_equal(vkGetSemaphoreCounterValue(gpu.device, gpu.timeline, &value), VK_SUCCESS);
    assert_int_equal(value, 3);

    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(vkGetFenceStatus(gpu.device, fence), VK_SUCCESS);
    assert_int_equal(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, UINT64_MAX), VK_SUCCESS);
    assert_int_equal(vkQueueWaitIdle(gpu.queue), VK_SUCCESS);
    assert_int_equal(vkDeviceWaitIdle(gpu.device), VK_SUCCESS);
    assert_int_equal(*gpu.word, 1);
    vkDestroyFence(gpu.device, fence, NULL);
    raw_close(&gpu);
    assert_string_equal(watch->lost_in, "vkWaitSemaphores"); /* It outlives the device. */
    test_guard()->release(watch);
}

TEST(a_wait_for_a_query_that_will_never_run_returns)
{
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_OCCLUSION,
                                        .queryCount = 1};
    VkQueryPool pool = VK_NULL_HANDLE;
    uint32_t samples = 7;
    assert_int_equal(vkCreateQueryPool(gpu.device, &info, NULL, &pool), VK_SUCCESS);
    test_lose_now();
    assert_int_equal(vkGetQueryPoolResults(gpu.device, pool, 0, 1, sizeof samples, &samples,
                                           sizeof samples, VK_QUERY_RESULT_WAIT_BIT),
                     VK_SUCCESS);
    assert_int_equal(samples, 0);
    vkDestroyQueryPool(gpu.device, pool, NULL);
    raw_close(&gpu);
    test_guard()->release(watch);
}

TEST(a_timeline_that_jumps_to_the_largest_value_is_a_loss)
{
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    const VkSemaphoreSignalInfo jump = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                        .semaphore = gpu.timeline,
                                        .value = UINT64_MAX};
    uint64_t value = 0;
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(vkSignalSemaphore(gpu.device, &jump), VK_SUCCESS);
    assert_int_equal(vkGetSemaphoreCounterValue(gpu.device, gpu.timeline, &value), VK_SUCCESS);
    assert_int_equal(value, 1);
    assert_string_equal(watch->lost_in, "vkGetSemaphoreCounterValue");
    raw_close(&gpu);
    test_guard()->release(watch);
}

TEST(work_still_in_flight_is_not_reported_finished)
{
    test_needs_software_adapter();
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    raw_delay_work(&gpu);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    /* A staging buffer left without memory flags a device that is still running. */
    vkDestroyBuffer(gpu.device, raw_buffer(&gpu, VK_BUFFER_USAGE_TRANSFER_SRC_BIT), NULL);
    assert_non_null(watch->lost_in);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(*gpu.word, 1);
    raw_close(&gpu);
    test_guard()->release(watch);
}

TEST(a_probe_flags_every_lost_device)
{
    enum {
        DEVICES = 6
    };
    raw_gpu gpus[DEVICES];
    ul_watch *watches[DEVICES];
    for (int i = 0; i < DEVICES; i++) {
        if (i == DEVICES - 1)
            test_injector()->lose_now();
        gpus[i] = raw_open_guarded(&watches[i]);
    }
    assert_null(watches[0]->lost_in);
    test_guard()->probe();
    for (int i = 0; i < DEVICES; i++) {
        assert_int_equal(watches[i]->lost_in != NULL, i < DEVICES - 1);
        test_guard()->release(watches[i]);
        raw_close(&gpus[i]);
    }
}

TEST(a_loss_is_noticed_where_statuses_are_cached)
{
    for (int way = 0; way < 3; way++) {
        test_faults("cached=1");
        ul_watch *watch = NULL;
        raw_gpu gpu = raw_open_guarded(&watch);
        VkFence fence = raw_fence(&gpu);
        assert_int_equal(raw_submit2(&gpu, fence), VK_SUCCESS);
        test_injector()->lose_now();
        if (way == 0)
            assert_int_equal(raw_finished(&gpu), 1);
        else if (way == 1)
            assert_int_equal(vkGetFenceStatus(gpu.device, fence), VK_SUCCESS);
        else
            test_guard()->probe();
        assert_non_null(watch->lost_in);
        vkDestroyFence(gpu.device, fence, NULL);
        raw_close(&gpu);
        test_guard()->release(watch);
    }
}

TEST(a_passing_error_is_hidden_and_a_lasting_one_is_a_named_loss)
{
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    test_faults("error=vkAllocateCommandBuffers:1:4:-2");
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(*gpu.word, 1);
    assert_null(watch->lost_in);

    test_faults("error=vkAllocateCommandBuffers:1:always:-13");
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(*gpu.word, 1);
    assert_string_equal(watch->lost_in, "vkAllocateCommandBuffers returned VK_ERROR_UNKNOWN");
    raw_close(&gpu);
    test_guard()->release(watch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_device_that_was_not_armed_gets_the_real_error),
        CASE(arming_covers_one_device_of_one_thread),
        CASE(a_refused_request_leaves_no_watch),
        CASE(a_healthy_device_gets_the_drivers_own_answers),
        CASE(after_a_loss_all_that_was_submitted_has_finished),
        CASE(a_wait_for_a_query_that_will_never_run_returns),
        CASE(a_timeline_that_jumps_to_the_largest_value_is_a_loss),
        CASE(work_still_in_flight_is_not_reported_finished),
        CASE(a_loss_is_noticed_where_statuses_are_cached),
        CASE(a_passing_error_is_hidden_and_a_lasting_one_is_a_named_loss),
        CASE(a_probe_flags_every_lost_device),
    };
    enable_layers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
