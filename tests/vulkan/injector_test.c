/* Each fault, as a Vulkan program sees it. */
#include <unistd.h>

#include "raw.h"
#include "support/gpu.h"

#define LOST VK_ERROR_DEVICE_LOST

static ul_injector_counters counters(void)
{
    return test_injector()->counters();
}

static VkPhysicalDeviceProperties properties_of(VkInstance instance)
{
    VkPhysicalDevice adapter = raw_adapter(instance);
    VkPhysicalDeviceProperties plain;
    VkPhysicalDeviceProperties2 extended = {.sType =
                                                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    vkGetPhysicalDeviceProperties(adapter, &plain);
    vkGetPhysicalDeviceProperties2(adapter, &extended);
    assert_string_equal(plain.deviceName, extended.properties.deviceName);
    assert_int_equal(plain.deviceType, extended.properties.deviceType);
    assert_int_equal(plain.vendorID, extended.properties.vendorID);
    assert_int_equal(plain.deviceID, extended.properties.deviceID);
    assert_int_equal(plain.limits.maxImageDimension2D,
                     extended.properties.limits.maxImageDimension2D);
    return plain;
}

static VkResult submit_on_a_new_device(void)
{
    raw_gpu gpu = raw_open(RAW_WGPU);
    const VkResult result = raw_submit(&gpu);
    raw_close(&gpu);
    return result;
}

TEST(a_submit_on_cue_fails_and_so_does_every_later_call)
{
    test_faults("submit=2");
    raw_gpu gpu = raw_open(RAW_WGPU);
    VkFence fence = raw_fence(&gpu);
    uint64_t value = 0;
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_submit(&gpu), LOST);

    assert_int_equal(raw_submit2(&gpu, fence), LOST);
    assert_int_equal(raw_wait(&gpu), LOST);
    assert_int_equal(vkGetSemaphoreCounterValue(gpu.device, gpu.timeline, &value), LOST);
    assert_int_equal(vkGetFenceStatus(gpu.device, fence), LOST);
    assert_int_equal(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, UINT64_MAX), LOST);
    assert_int_equal(vkQueueWaitIdle(gpu.queue), LOST);
    assert_int_equal(vkDeviceWaitIdle(gpu.device), LOST);
    assert_int_equal(*gpu.word, 1);
    assert_int_equal(counters().calls, 2);
    assert_int_equal(counters().losses, 1);
    assert_int_equal(counters().announced_losses, 1);
    vkDestroyFence(gpu.device, fence, NULL);
    raw_close(&gpu);
}

TEST(waits_count_apart_and_together_with_submits)
{
    const char *const faults[] = {"wait=2 anonymous=1", "call=4,1000 anonymous=1"};
    for (size_t i = 0; i < TEST_COUNT(faults); i++) {
        test_faults("%s", faults[i]);
        raw_gpu gpu = raw_open("Dawn");
        assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
        assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
        assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
        assert_int_equal(raw_wait(&gpu), LOST);
        assert_int_equal(counters().losses, 1);
        assert_int_equal(counters().announced_losses, 0);
        raw_close(&gpu);
    }
}

TEST(a_loss_takes_every_device_once_its_work_has_finished)
{
    test_needs_software_adapter();
    test_faults("submit=2");
    raw_gpu busy = raw_open(RAW_WGPU);
    raw_gpu other = raw_open(RAW_WGPU);
    raw_delay_work(&busy);
    assert_int_equal(raw_submit(&busy), VK_SUCCESS);
    assert_int_equal(raw_submit(&other), LOST);
    assert_int_equal(*busy.word, 1);
    assert_int_equal(raw_wait(&busy), LOST);
    assert_int_equal(submit_on_a_new_device(), VK_SUCCESS);
    raw_close(&other);
    raw_close(&busy);
}

TEST(a_late_loss_drops_work_while_calls_succeed)
{
    test_faults("late=4");
    raw_gpu gpu = raw_open(RAW_WGPU);
    VkFence fence = raw_fence(&gpu);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    test_injector()->lose_now();

    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_submit2(&gpu, fence), VK_SUCCESS);
    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, UINT64_MAX), VK_SUCCESS);
    assert_int_equal(*gpu.word, 1);
    assert_int_equal(raw_wait(&gpu), LOST);
    vkDestroyFence(gpu.device, fence, NULL);
    raw_close(&gpu);
}

TEST(devices_are_stillborn_only_after_a_loss)
{
    test_faults("stillborn=2");
    assert_int_equal(submit_on_a_new_device(), VK_SUCCESS);
    test_injector()->lose_now();
    assert_int_equal(submit_on_a_new_device(), LOST);
    assert_int_equal(submit_on_a_new_device(), LOST);
    assert_int_equal(submit_on_a_new_device(), VK_SUCCESS);
    assert_int_equal(counters().losses, 3);
}

TEST(requests_are_refused_after_each_loss)
{
    test_faults("refuse=2");
    VkInstance instance = raw_instance(RAW_WGPU);
    VkPhysicalDevice adapter = raw_adapter(instance);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(raw_try_device(adapter), VK_SUCCESS);
        test_injector()->lose_now();
        assert_int_equal(raw_try_device(adapter), VK_ERROR_INITIALIZATION_FAILED);
        assert_int_equal(raw_try_device(adapter), VK_ERROR_INITIALIZATION_FAILED);
    }
    assert_int_equal(counters().instance_requests, 1);
    assert_int_equal(counters().device_requests, 6);
    assert_int_equal(counters().refused_devices, 4);
    vkDestroyInstance(instance, NULL);
}

TEST(an_exclusive_driver_refuses_while_a_lost_device_exists)
{
    test_faults("exclusive=1");
    raw_gpu gpu = raw_open(RAW_WGPU);
    assert_int_equal(raw_try_device(gpu.adapter), VK_SUCCESS);
    test_injector()->lose_now();
    assert_int_equal(raw_try_device(gpu.adapter), VK_ERROR_INITIALIZATION_FAILED);
    raw_close(&gpu);
    assert_int_equal(submit_on_a_new_device(), VK_SUCCESS);
}

TEST(an_absent_adapter_is_hidden_from_old_and_new_instances)
{
    test_faults("absent=always");
    VkInstance old = raw_instance(RAW_WGPU);
    assert_non_null(raw_adapter(old));
    test_injector()->lose_now();
    VkInstance fresh = raw_instance(RAW_WGPU);
    assert_null(raw_adapter(old));
    assert_null(raw_adapter(fresh));

    test_faults("absent=20");
    test_injector()->lose_now();
    usleep(30 * 1000);
    assert_non_null(raw_adapter(old));
    assert_non_null(raw_adapter(fresh));
    vkDestroyInstance(fresh, NULL);
    vkDestroyInstance(old, NULL);
}

TEST(the_adapter_is_weaker_after_a_loss_until_the_next_configure)
{
    test_faults("max_texture=512 max_storage=4096 max_workgroup=32");
    VkInstance instance = raw_instance(RAW_WGPU);
    assert_true(properties_of(instance).limits.maxImageDimension2D > 512);
    test_injector()->lose_now();
    const VkPhysicalDeviceLimits limits = properties_of(instance).limits;
    assert_int_equal(limits.maxImageDimension2D, 512);
    assert_int_equal(limits.maxStorageBufferRange, 4096);
    assert_int_equal(limits.maxComputeWorkGroupInvocations, 32);

    test_faults("max_texture=512");
    assert_true(properties_of(instance).limits.maxImageDimension2D > 512);
    vkDestroyInstance(instance, NULL);
}

TEST(the_adapter_poses_before_and_after_a_loss)
{
    test_needs_software_adapter();
    VkInstance instance = raw_instance(RAW_WGPU);
    const VkPhysicalDeviceProperties real = properties_of(instance);
    test_faults("pose=First pose_after=Second");
    const VkPhysicalDeviceProperties before = properties_of(instance);
    test_injector()->lose_now();
    const VkPhysicalDeviceProperties after = properties_of(instance);

    assert_string_equal(before.deviceName, "First");
    assert_string_equal(after.deviceName, "Second");
    assert_int_equal(real.deviceType, VK_PHYSICAL_DEVICE_TYPE_CPU);
    assert_int_equal(before.deviceType, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    assert_int_not_equal(before.vendorID, real.vendorID);
    assert_int_not_equal(before.deviceID, after.deviceID);

    test_faults("pose=First");
    test_injector()->lose_now();
    assert_string_equal(properties_of(instance).deviceName, real.deviceName);
    vkDestroyInstance(instance, NULL);
}

TEST(memory_runs_out_by_count_and_by_size)
{
    const VkResult none = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    raw_gpu gpu = raw_open(RAW_WGPU);
    test_faults("oom=2 oom_above=8192 oom_after=4096");
    assert_int_equal(raw_try_memory(&gpu, 8192), VK_SUCCESS);
    assert_int_equal(raw_try_memory(&gpu, 64), none);
    assert_int_equal(raw_try_memory(&gpu, 8193), none);
    test_injector()->lose_now();
    assert_int_equal(raw_try_memory(&gpu, 4097), none);
    assert_int_equal(raw_try_memory(&gpu, 4096), VK_SUCCESS);

    assert_int_equal(counters().allocations, 5);
    assert_int_equal(counters().failed_allocations, 3);
    assert_int_equal(counters().live_allocations, 1);
    assert_int_equal(counters().live_bytes, 256);
    raw_close(&gpu);
}

TEST(other_vulkan_programs_are_left_alone)
{
    test_faults("submit=1 oom=1 pose=Fake refuse=always absent=always");
    test_injector()->lose_now();
    const char *const engines[] = {"some game", NULL};
    for (size_t i = 0; i < TEST_COUNT(engines); i++) {
        raw_gpu gpu = raw_open(engines[i]);
        test_injector()->lose_now();
        assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
        assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
        assert_int_equal(*gpu.word, 1);
        assert_int_equal(properties_of(gpu.instance).deviceType, VK_PHYSICAL_DEVICE_TYPE_CPU);
        raw_close(&gpu);
    }
    assert_int_equal(counters().instance_requests + counters().calls, 0);
}

TEST(a_bad_fault_gets_one_line_and_changes_nothing)
{
    static const char *const bad[][2] = {
        {"submit=0", "submit takes counts from 1"},
        {"submit=1,", "not \"1,\""},
        {"wait=-1", "wait takes"},
        {"call=99999999999999999999", "call takes"},
        {"late", "late takes a whole number or `always`"},
        {"killer=always", "killer takes"},
        {"absent=5s", "not \"5s\""},
        {"log=yes", "log takes 0 or 1"},
        {"pose=", "pose takes a name"},
        {"error=vkNothing:1:1:-2", "error takes CALL:N:K:RESULT"},
        {"error=vkCreateImage:1:1:2", "error takes"},
        {"error_after=vkCreateImage:0:1:-2", "error_after takes"},
        {"error=vkCreateImage:1", "error takes"},
        {"submit=2 sbmit=3", "no fault called \"sbmit\""},
    };
    test_faults("submit=1");
    for (size_t i = 0; i < TEST_COUNT(bad); i++) {
        test_capture_begin();
        const bool accepted = test_injector()->configure(bad[i][0]);
        const char *said = test_capture_end();
        assert_false(accepted);
        assert_contains(said, bad[i][1]);
        assert_int_equal(test_occurrences(said, "\n"), 1);
    }
    assert_int_equal(submit_on_a_new_device(), LOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_submit_on_cue_fails_and_so_does_every_later_call),
        CASE(waits_count_apart_and_together_with_submits),
        CASE(a_loss_takes_every_device_once_its_work_has_finished),
        CASE(a_late_loss_drops_work_while_calls_succeed),
        CASE(devices_are_stillborn_only_after_a_loss),
        CASE(requests_are_refused_after_each_loss),
        CASE(an_exclusive_driver_refuses_while_a_lost_device_exists),
        CASE(an_absent_adapter_is_hidden_from_old_and_new_instances),
        CASE(the_adapter_is_weaker_after_a_loss_until_the_next_configure),
        CASE(the_adapter_poses_before_and_after_a_loss),
        CASE(memory_runs_out_by_count_and_by_size),
        CASE(other_vulkan_programs_are_left_alone),
        CASE(a_bad_fault_gets_one_line_and_changes_nothing),
    };
    enable_layers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
