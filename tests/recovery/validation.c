/* The layer's own copies and shaders, under the Vulkan validation layer. */
#include <stdio.h>
#include <unistd.h>

#include "harness/harness.h"

static int real_stdout = -1;

/* The validation layer writes to stdout. */
static void start_listening(void)
{
    fflush(stdout);
    test_capture_begin();
    real_stdout = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static const char *stop_listening(void)
{
    fflush(stdout);
    dup2(real_stdout, STDOUT_FILENO);
    close(real_stdout);
    return test_capture_end();
}

/* Each complaint has an id in brackets. One that the bare backend also earns is not the layer's. */
static void assert_no_new_complaint(const char *said, const char *said_when_bare)
{
    assert_contains(said, "Validation Layer Active");
    for (const char *at = strstr(said, "Error: [ "); at; at = strstr(at + 1, "Error: [ ")) {
        char id[128] = "";
        sscanf(at, "Error: [ %127s", id);
        if (!strstr(said_when_bare, id))
            fail_msg("the validation layer reports %s", id);
    }
}

static void assert_clean(const program *what, uint32_t side)
{
    static char said_when_bare[1 << 16];
    running = (job){.program = what, .side = side, .steps = 8};
    start_listening();
    const output expected = bare_output(&running);
    snprintf(said_when_bare, sizeof said_when_bare, "%s", stop_listening());

    for (int checkpoints = 0; checkpoints < 2; checkpoints++) {
        (checkpoints ? always_checkpoint : never_checkpoint)();
        start_listening();
        test_gpu_open(&gpu, NULL);
        running = (job){.program = what, .gpu = &gpu, .side = side};
        job_start(&running);
        advance(4);
        /* The validation layer would take work in flight at the loss for work that never ended. */
        wgpuDevicePoll(gpu.device, true, NULL);
        wgpuDevicePoll(gpu.device, true, NULL);
        lose_and_poll();
        advance(4);
        job_finish(&running);
        const unlost_counters last = counters();
        test_gpu_close(&gpu);
        assert_no_new_complaint(stop_listening(), said_when_bare);
        assert_null(difference(&running.output, &expected, true));
        assert_int_equal(last.recoveries, 1);
        assert_true((checkpoints ? last.checkpoint_bytes : last.replayed_submissions) > 0);
    }
}

TEST(saving_and_restoring_buffers_is_valid_vulkan)
{
    assert_clean(&simulation, 0);
}

TEST(comparing_large_buffers_is_valid_vulkan)
{
    assert_clean(&simulation, 1024);
}

TEST(saving_and_restoring_multisampled_colour_and_depth_is_valid_vulkan)
{
    assert_clean(&painting, 0);
}

TEST(replaying_destroyed_resources_is_valid_vulkan)
{
    assert_clean(&streaming, 0);
}

TEST(mapping_through_staging_is_valid_vulkan)
{
    assert_clean(&staging, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(saving_and_restoring_buffers_is_valid_vulkan),
        CASE(comparing_large_buffers_is_valid_vulkan),
        CASE(saving_and_restoring_multisampled_colour_and_depth_is_valid_vulkan),
        CASE(replaying_destroyed_resources_is_valid_vulkan),
        CASE(mapping_through_staging_is_valid_vulkan),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
