/* Giving up on a device whose work, or whose destruction, does not end. The injector never ends
 * either by itself, so a wait that the guard failed to cut short would hang the test. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "guarded.h"
#include "raw.h"

static atomic_int released_instances;

static void release_instance(void *instance)
{
    wgpuInstanceRelease(instance);
    released_instances++;
}

static void destroy_instance(void *instance)
{
    vkDestroyInstance(instance, NULL);
    released_instances++;
}

static ul_guard_progress progress(ul_watch *watch)
{
    return test_guard()->progress(watch);
}

static void *give_up_once_stalled(void *watch)
{
    while (progress(watch).stalled_ms < 30)
        usleep(1000);
    test_guard()->give_up(watch, "it hangs");
    return NULL;
}

/* Returns the watch of a backend's device that hung in a wait, was given up and is closed. */
static ul_watch *hang_and_close(const char *faults)
{
    test_faults("%s", faults);
    test_gpu gpu;
    ul_watch *watch = guarded_open(&gpu);
    WGPUInstance instance = gpu.instance;
    WGPUBuffer buffer = test_buffer(&gpu, WGPUBufferUsage_CopySrc, 4, &(int){1});
    uint32_t word = 0;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, give_up_once_stalled, watch), 0);
    for (int i = 0; i < 3; i++)
        assert_true(test_read_buffer(&gpu, buffer, &word, sizeof word));
    pthread_join(thread, NULL);
    assert_string_equal(watch->lost_in, "it hangs");

    const uint64_t allocations = test_injector()->counters().live_allocations;
    released_instances = 0;
    wgpuInstanceAddRef(instance);
    wgpuBufferRelease(buffer);
    test_gpu_close(&gpu);
    test_guard()->when_done(watch, release_instance, instance);
    assert_int_equal(gpu.errors, 0);
    assert_int_equal(test_injector()->counters().live_allocations, allocations);
    return watch;
}

TEST(a_hung_device_is_left_behind_until_the_driver_resets_it)
{
    const char *const faults[] = {"hang=2", "hang=2 no_timelines=1"};
    for (size_t i = 0; i < TEST_COUNT(faults); i++) {
        ul_watch *watch = hang_and_close(faults[i]);
        raw_gpu fresh = raw_open(RAW_WGPU);
        assert_int_equal(raw_submit(&fresh), VK_SUCCESS);
        assert_int_equal(raw_wait(&fresh), VK_SUCCESS);
        assert_false(test_guard()->await_old_devices(1));
        assert_true(progress(watch).busy && !progress(watch).gone);
        assert_int_equal(released_instances, 0);

        test_no_faults();
        assert_true(test_guard()->await_old_devices(60 * 1000));
        assert_true(progress(watch).gone && !progress(watch).busy && !progress(watch).completed);
        assert_int_equal(released_instances, 1);
        assert_int_equal(raw_submit(&fresh), VK_SUCCESS);
        raw_close(&fresh);
        test_guard()->release(watch);
    }
}

/* The work really waits in the driver here, and writes to memory that the program has freed. */
TEST(a_long_job_keeps_its_memory_and_is_seen_to_complete)
{
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    gpu.gate_value = 1;
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    gpu.gate_value = 0;
    test_guard()->give_up(watch, "it is long");
    assert_int_equal(raw_wait(&gpu), VK_SUCCESS);
    assert_int_equal(vkDeviceWaitIdle(gpu.device), VK_SUCCESS);
    vkDestroyCommandPool(gpu.device, gpu.pool, NULL);
    vkDestroyBuffer(gpu.device, gpu.buffer, NULL);
    vkFreeMemory(gpu.device, gpu.memory, NULL);
    assert_int_equal(test_injector()->counters().live_allocations, 1);
    assert_int_equal(*gpu.word, 0);
    assert_true(progress(watch).busy);

    const VkSemaphoreSignalInfo open = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = gpu.gate, .value = 1};
    assert_int_equal(vkSignalSemaphore(gpu.device, &open), VK_SUCCESS);
    assert_true(test_guard()->await_old_devices(60 * 1000));
    assert_true(progress(watch).completed && !progress(watch).busy && !progress(watch).gone);
    assert_int_equal(test_injector()->counters().live_allocations, 0);
    gpu.pool = VK_NULL_HANDLE;
    gpu.buffer = VK_NULL_HANDLE;
    gpu.memory = VK_NULL_HANDLE;
    raw_close(&gpu);
    test_guard()->release(watch);
}

TEST(only_unfinished_work_stalls_and_an_idle_device_is_not_asked)
{
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    while (progress(watch).busy)
        usleep(1000);
    test_faults("hang=1");
    usleep(200 * 1000);
    assert_int_equal(progress(watch).stalled_ms, 0);
    assert_int_equal(test_injector()->counters().calls, 0);

    const uint64_t start = ul_now_ms();
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    usleep(20 * 1000);
    assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
    assert_int_equal(raw_wait_for(&gpu, 60), VK_TIMEOUT);
    const uint64_t stalled_ms = progress(watch).stalled_ms;
    assert_uint_in_range(stalled_ms, 80, ul_now_ms() - start + 1);
    assert_null(watch->lost_in);

    test_no_faults();
    (void)progress(watch);
    assert_non_null(watch->lost_in);
    raw_close(&gpu);
    test_guard()->release(watch);
}

/* The loader may give the new device the dispatch table of the old one. */
TEST(a_stuck_destruction_holds_up_no_new_device)
{
    test_faults("stuck_destroy=1");
    ul_watch *watch = NULL;
    raw_gpu gpu = raw_open_guarded(&watch);
    test_lose_now();
    released_instances = 0;
    raw_close_device(&gpu);
    test_guard()->when_done(watch, destroy_instance, gpu.instance);
    assert_int_equal(raw_try_device(gpu.adapter), VK_SUCCESS);
    assert_false(progress(watch).gone);
    assert_int_equal(released_instances, 0);
    test_guard()->release(watch);
}

static void assert_child_exits(char *faults)
{
    char *arguments[] = {"child", faults, NULL};
    pid_t child = 0;
    int status = -1;
    assert_int_equal(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(the_process_exits_while_a_device_hangs)
{
    assert_child_exits("hang=1");
}

/* A software driver would go on with it while its own exit handlers run. */
TEST(the_exit_lets_short_work_of_an_abandoned_device_end_first)
{
    assert_child_exits("slow=1600");
}

static ul_watch *left_behind;

static void require_completion(void)
{
    if (!progress(left_behind).completed)
        _exit(EXIT_FAILURE);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        CASE(a_hung_device_is_left_behind_until_the_driver_resets_it),
        CASE(a_long_job_keeps_its_memory_and_is_seen_to_complete),
        CASE(only_unfinished_work_stalls_and_an_idle_device_is_not_asked),
        CASE(a_stuck_destruction_holds_up_no_new_device),
        CASE(the_process_exits_while_a_device_hangs),
        CASE(the_exit_lets_short_work_of_an_abandoned_device_end_first),
    };
    enable_layers();
    if (count > 1) {
        test_overlook_leaks(true);
        const bool hangs = strcmp(arguments[1], "hang=1") == 0;
        if (!hangs && atexit(require_completion) != 0)
            return EXIT_FAILURE;
        left_behind = hang_and_close(arguments[1]);
        return hangs && !progress(left_behind).busy;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
