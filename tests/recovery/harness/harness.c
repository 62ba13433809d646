#include "harness/harness.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/window.h"

test_gpu gpu;
job running;

static ul_injector_counters at_setup;

static const char *const settings[] = {
    "QUIET",         "FIRST_DELAY",       "RETRY_DELAY",         "ATTEMPTS",
    "DEADLINE",      "FALLBACK",          "LOSSES_IN_A_ROW",     "LOSSES_PER_MINUTE",
    "HANG_TIMEOUT",  "ACCEPT_DIVERGENCE", "CHECKPOINT_INTERVAL", "JOURNAL_CAP",
    "MEMORY_BUDGET", "SPILL_DIR",
};

void set(const char *name, const char *value)
{
    char variable[64];
    snprintf(variable, sizeof variable, "UNLOST_%s", name);
    assert_int_equal(value ? setenv(variable, value, 1) : unsetenv(variable), 0);
}

void never_checkpoint(void)
{
    set("CHECKPOINT_INTERVAL", "3600000");
}

void always_checkpoint(void)
{
    set("CHECKPOINT_INTERVAL", "0");
}

int harness_setup(TEST_UNUSED void **state)
{
    for (size_t i = 0; i < TEST_COUNT(settings); i++)
        set(settings[i], NULL);
    set("QUIET", "1");
    running = (job){0};
    test_use_bare_backend(false);
    /* The layer switches the injector on here, for runs on the bare backend too. */
    wgpuInstanceRelease(test_instance(NULL));
    test_no_faults();
    at_setup = injected();
    return 0;
}

int harness_teardown(TEST_UNUSED void **state)
{
    test_before_each_call(NULL);
    test_capture_end();
    if (gpu.device) { /* The test has failed already. */
        gpu.device = NULL;
        return 0;
    }
    assert_true(test_guard()->await_old_devices(60 * 1000));
    /* A request that was left behind cleans up on its own thread, and frees its instance last. */
    assert_eventually(injected().live_instances == at_setup.live_instances);
    assert_int_equal(injected().live_allocations, at_setup.live_allocations);
    assert_int_equal(injected().live_devices, at_setup.live_devices);
    return 0;
}

int run_tests(const struct CMUnitTest *tests, size_t count, bool windowed)
{
    if (windowed && !test_display_start())
        return TEST_SKIPPED;
    const int failed =
        _cmocka_run_group_tests(program_invocation_short_name, tests, count, NULL, NULL);
    if (windowed)
        test_display_stop();
    return failed != 0;
}

void begin(const program *what, uint32_t steps)
{
    test_gpu_open(&gpu, NULL);
    start(what, steps);
}

void start(const program *what, uint32_t steps)
{
    running = (job){.program = what, .gpu = &gpu};
    job_start(&running);
    advance(steps);
}

void advance(uint32_t steps)
{
    job_run(&running, steps);
}

unlost_counters counters(void)
{
    return unlost_get_counters(gpu.device);
}

ul_injector_counters injected(void)
{
    return test_injector()->counters();
}

void lose_and_poll(void)
{
    test_lose_now();
    wgpuDevicePoll(gpu.device, true, NULL);
}

static void *destroy_once_refused(TEST_UNUSED void *unused)
{
    while (injected().refused_devices == 0)
        usleep(1000);
    wgpuDeviceDestroy(gpu.device);
    return NULL;
}

void lose_and_destroy_once_refused(void)
{
    pthread_t destroyer;
    assert_int_equal(pthread_create(&destroyer, NULL, destroy_once_refused, NULL), 0);
    lose_and_poll();
    pthread_join(destroyer, NULL);
}

output bare_output(const job *finished)
{
    test_no_faults();
    test_use_bare_backend(true);
    test_gpu bare;
    test_gpu_open(&bare, NULL);
    job same = {.program = finished->program, .gpu = &bare, .side = finished->side};
    job_start(&same);
    job_run(&same, finished->steps);
    job_finish(&same);
    test_gpu_close(&bare);
    test_use_bare_backend(false);

    if (bare.errors > 0)
        fail_msg("the bare backend says: %s", bare.error);
    assert_true(same.output.count > 0);
    assert_false(same.output.blank);
    assert_null(difference(&same.output, &same.output, true));
    return same.output;
}

const char *difference(const output *got, const output *expected, bool whole)
{
    if (got->count != expected->count)
        return "the output has another length";
    for (size_t i = 0; i < got->count; i++) {
        if (whole && !got->parts[i].arrived)
            return "part of the output could not be read";
        if (got->parts[i].arrived && got->parts[i].hash != expected->parts[i].hash)
            return got->blank ? "the output is blank"
                              : "the output differs from the bare backend's";
    }
    return NULL;
}

static void compare_with_bare(bool whole)
{
    if (!running.program)
        return;
    const output expected = bare_output(&running);
    const char *problem = difference(&running.output, &expected, whole);
    if (problem)
        fail_msg("%s: %s", running.program->name, problem);
}

unlost_counters end_recovered(uint64_t recoveries)
{
    if (running.state)
        job_finish(&running);
    if (gpu.lost_calls > 0)
        fail_msg("the device was reported lost: %s", gpu.lost_message);
    if (gpu.errors > 0)
        fail_msg("an error was reported: %s", gpu.error);
    const unlost_counters last = counters();
    assert_int_equal(last.recoveries, recoveries);
    assert_int_equal(last.failures, 0);
    assert_true(injected().losses + injected().failed_allocations + injected().misdeeds > 0 ||
                recoveries == 0);
    test_gpu_close(&gpu);
    compare_with_bare(true);
    return last;
}

unlost_counters end_given_up(const char *cause)
{
    if (running.state) {
        advance(1);
        job_finish(&running);
        assert_false(running.output.parts[running.output.count - 1].arrived);
    }
    assert_int_equal(gpu.lost_calls, 1);
    assert_int_equal(gpu.lost_reason, WGPUDeviceLostReason_Unknown);
    assert_contains(gpu.lost_message, cause);
    if (gpu.errors > 0)
        fail_msg("an error was reported: %s", gpu.error);
    const unlost_counters last = counters();
    assert_int_equal(last.failures, 1);
    test_gpu_close(&gpu);
    assert_int_equal(gpu.lost_calls, 1);
    compare_with_bare(false);
    return last;
}

void assert_holds(WGPUBuffer buffer, size_t size, uint32_t seed)
{
    uint8_t *bytes = test_malloc(2 * size);
    test_fill(bytes, size, seed);
    const bool mappable = wgpuBufferGetUsage(buffer) & WGPUBufferUsage_MapRead;
    if (!(mappable ? test_read_mappable : test_read_buffer)(&gpu, buffer, bytes + size, size))
        fail_msg("the buffer cannot be read: %s", gpu.lost_message);
    assert_true(memcmp(bytes, bytes + size, size) == 0);
    test_free(bytes);
}

WGPUBuffer uploaded_buffer(WGPUBufferUsage usage, size_t size, uint32_t seed)
{
    void *bytes = test_malloc(size);
    test_fill(bytes, size, seed);
    WGPUBuffer buffer = test_buffer(&gpu, usage, size, bytes);
    test_free(bytes);
    return buffer;
}

void submit_copy(WGPUBuffer from, WGPUBuffer to, size_t size)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from, 0, to, 0, size);
    test_submit(&gpu, encoder);
}

static WGPUBuffer copied_buffer(WGPUBufferUsage usage, size_t size, uint32_t seed)
{
    WGPUBuffer source = uploaded_buffer(WGPUBufferUsage_CopySrc, size, seed);
    WGPUBuffer buffer = test_buffer(&gpu, usage | WGPUBufferUsage_CopyDst, size, NULL);
    submit_copy(source, buffer, size);
    wgpuBufferRelease(source);
    return buffer;
}

WGPUBuffer computed_buffer(size_t size, uint32_t seed)
{
    return copied_buffer(WGPUBufferUsage_CopySrc, size, seed);
}

WGPUBuffer download_buffer(size_t size, uint32_t seed)
{
    return copied_buffer(WGPUBufferUsage_MapRead, size, seed);
}

bool mapping_holds(WGPUBuffer buffer, size_t size, uint32_t seed)
{
    void *expected = test_malloc(size);
    test_fill(expected, size, seed);
    const void *mapping = wgpuBufferGetConstMappedRange(buffer, 0, size);
    const bool same = mapping && memcmp(mapping, expected, size) == 0;
    test_free(expected);
    return same;
}
