/* What the device's thread does for a program, and what it must not do. */
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "harness/harness.h"

enum {
    SMALL_STACK = 64 << 10,
    LARGE = 8 << 20
};

static void *step_through_losses(TEST_UNUSED void *unused)
{
    for (int i = 0; i < 2; i++) {
        advance(2);
        if (i == 1)
            assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
        lose_and_poll();
    }
    advance(1); /* With nothing replayed, this compiles the pipeline again. */
    return NULL;
}

TEST(a_recovery_does_not_need_the_callers_stack)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* Their own frames do. */
#endif
    never_checkpoint();
    begin(&simulation, 1);
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, SMALL_STACK);
    assert_int_equal(pthread_create(&thread, &small, step_through_losses, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    end_recovered(2);
}

static pthread_t program_thread;
static atomic_uint stray_calls;

static void note_call(void)
{
    stray_calls += !pthread_equal(pthread_self(), program_thread);
    /* This would deadlock under the lock. */
    if (gpu.device)
        unlost_disable(gpu.device, (unlost_registration){0});
}

#ifndef TEST_ON_DAWN
static atomic_uint lines;

static void on_log(TEST_UNUSED WGPULogLevel level, TEST_UNUSED WGPUStringView text,
                   TEST_UNUSED void *unused)
{
    lines++;
    note_call();
}
#endif

static void on_recovered(TEST_UNUSED WGPUDevice device, TEST_UNUSED void *unused)
{
    note_call();
}

TEST(callbacks_run_on_the_programs_thread_with_no_lock)
{
    program_thread = pthread_self();
    begin(&painting, 3);
    unlost_add_listener(gpu.device, &(unlost_listener_desc){.on_recovered = on_recovered}, NULL);
#ifndef TEST_ON_DAWN
    wgpuSetLogCallback(on_log, NULL);
    wgpuSetLogLevel(WGPULogLevel_Debug);
#endif
    lose_and_poll();
    advance(1);
#ifndef TEST_ON_DAWN
    wgpuSetLogLevel(WGPULogLevel_Off);
    wgpuDevicePoll(gpu.device, true, NULL);
    wgpuSetLogCallback(NULL, NULL);
    assert_true(lines > 0);
#endif
    assert_int_equal(stray_calls, 0);
    end_recovered(1);
}

static void *recover(TEST_UNUSED void *unused)
{
    lose_and_poll();
    return NULL;
}

/* The recovery keeps the lock while it waits for memory. */
TEST(getters_do_not_wait_for_the_lock_or_start_a_recovery)
{
    set("DEADLINE", "1h");
    set("RETRY_DELAY", "5");
    never_checkpoint();
    test_gpu_open(&gpu, NULL);
    WGPUBuffer large = test_buffer(&gpu, WGPUBufferUsage_CopyDst, 256 << 20, NULL);
    WGPUBuffer source = computed_buffer(256, 1);
    submit_copy(source, large, 256);
    wgpuBufferRelease(source);
    test_faults("oom_after=%d", 255 << 20);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, recover, NULL), 0);
    assert_eventually(injected().failed_allocations > 0);

    WGPULimits limits = {0};
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_LOST);
    assert_int_equal(counters().losses, 1);
    assert_int_equal(unlost_get_capabilities(gpu.device).generation, 2);
    assert_true(unlost_device_is_guarded(gpu.device));
    assert_false(wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_TimestampQuery));
    assert_int_equal(wgpuDeviceGetLimits(gpu.device, &limits), WGPUStatus_Success);
    assert_int_equal(wgpuBufferGetMapState(large), WGPUBufferMapState_Unmapped);

    wgpuDeviceDestroy(gpu.device);
    pthread_join(thread, NULL);
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_DESTROYED);
    wgpuBufferRelease(large);
    test_gpu_close(&gpu);

    test_no_faults();
    test_gpu_open(&gpu, NULL);
    test_lose_now();
    assert_int_equal(wgpuDeviceGetLimits(gpu.device, &limits), WGPUStatus_Success);
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_LOST);
    end_recovered(0);
}

TEST(getters_accept_null)
{
    assert_int_equal(unlost_get_state(NULL), UNLOST_FAILED);
    assert_int_equal(unlost_get_counters(NULL).submissions, 0);
    assert_int_equal(unlost_get_capabilities(NULL).generation, 0);
    assert_false(unlost_device_is_guarded(NULL));
}

TEST(work_counts_and_is_saved_while_the_program_makes_no_call)
{
    set("CHECKPOINT_INTERVAL", "50");
    test_gpu_open(&gpu, NULL);
    test_faults("slow=300");
    WGPUBuffer first = computed_buffer(LARGE, 1), second = computed_buffer(LARGE, 2);
    assert_eventually(counters().checkpoints > 0 && counters().journal_submissions == 0);
    test_no_faults();
    lose_and_poll();
    assert_holds(first, LARGE, 1);
    assert_holds(second, LARGE, 2);
    wgpuBufferRelease(first);
    wgpuBufferRelease(second);
    assert_int_equal(end_recovered(1).replayed_submissions, 0);
}

/* How often our threads have gone to sleep, and so have been awake. */
static unsigned long count_wakeups(void)
{
    unsigned long total = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char path[300], line[256];
        snprintf(path, sizeof path, "/proc/self/task/%s/status", task->d_name);
        FILE *file = fopen(path, "r");
        const bool ours =
            file && fgets(line, sizeof line, file) && strcmp(line, "Name:\tunlost\n") == 0;
        while (ours && fgets(line, sizeof line, file))
            if (strstr(line, "ctxt_switches:"))
                total += strtoul(strchr(line, ':') + 1, NULL, 10);
        if (file)
            fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return total;
}

static bool sleeps_through(unsigned milliseconds)
{
    const unsigned long before = count_wakeups();
    assert_true(before > 0);
    usleep(milliseconds * 1000);
    return count_wakeups() == before;
}

TEST(an_idle_device_does_not_wake)
{
    always_checkpoint();
    begin(&simulation, 3);
    int tries = 0;
    while (!sleeps_through(3200)) /* Longer than any of its timers. */
        assert_true(++tries < 10);
    end_recovered(0);
}

TEST(a_forked_child_frees_nothing_of_its_parents)
{
    set("MEMORY_BUDGET", "0");
    test_gpu_open(&gpu, NULL);
    WGPUBuffer spilled = uploaded_buffer(WGPUBufferUsage_CopySrc, LARGE, 5);
    assert_true(counters().spilled_bytes > 0);
    const pid_t child = fork();
    if (child == 0) {
        wgpuBufferDestroy(spilled);
        wgpuBufferRelease(spilled);
        wgpuDeviceDestroy(gpu.device);
        test_gpu_close(&gpu);
        _exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    lose_and_poll();
    assert_holds(spilled, LARGE, 5);
    wgpuBufferRelease(spilled);
    end_recovered(1);
}

TEST(a_program_on_the_fallback_moves_back_when_its_own_adapter_returns)
{
    test_needs_software_adapter();
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "5");
    set("LOSSES_PER_MINUTE", "1");
    never_checkpoint();
    test_faults("pose=Card");
    begin(&simulation, 3);
    lose_and_poll();
    const uint64_t instances = injected().instance_requests;
    for (int i = 0; i < 60000 && injected().instance_requests < instances + 2; i++, usleep(2000))
        advance(1);
    assert_true(unlost_get_capabilities(gpu.device).fallback);

    const uint64_t replayed = counters().replayed_submissions;
    test_faults("pose=Card");
    for (int i = 0; i < 60000 && unlost_get_capabilities(gpu.device).fallback; i++, usleep(2000))
        advance(1);
    assert_string_equal(unlost_get_capabilities(gpu.device).adapter, "Card");
    assert_int_equal(counters().replayed_submissions, replayed);
    lose_and_poll();
    end_recovered(3);
}

static void make_sampler(WGPUAddressMode mode)
{
    wgpuSamplerRelease(wgpuDeviceCreateSampler(
        gpu.device, &(WGPUSamplerDescriptor){.addressModeU = mode, .maxAnisotropy = 1}));
}

TEST(on_a_software_adapter_only_a_new_kind_of_sampler_waits_for_the_queue)
{
    test_needs_software_adapter();
    set("HANG_TIMEOUT", "0");
    begin(&simulation, 1);
    test_faults("slow=200");
    advance(1);
    make_sampler(WGPUAddressMode_MirrorRepeat);
    assert_true(wgpuDevicePoll(gpu.device, false, NULL));

    test_faults("slow=always");
    advance(1);
    make_sampler(WGPUAddressMode_MirrorRepeat);
    assert_false(wgpuDevicePoll(gpu.device, false, NULL));
    test_no_faults();
    lose_and_poll();
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(on_a_software_adapter_only_a_new_kind_of_sampler_waits_for_the_queue),
        CASE(a_recovery_does_not_need_the_callers_stack),
        CASE(callbacks_run_on_the_programs_thread_with_no_lock),
        CASE(getters_do_not_wait_for_the_lock_or_start_a_recovery),
        CASE(getters_accept_null),
        CASE(work_counts_and_is_saved_while_the_program_makes_no_call),
        CASE(an_idle_device_does_not_wake),
        CASE(a_forked_child_frees_nothing_of_its_parents),
        CASE(a_program_on_the_fallback_moves_back_when_its_own_adapter_returns),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
