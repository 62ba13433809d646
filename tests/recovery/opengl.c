/* With no Vulkan adapter left, the backend's OpenGL is the last resort. */
#include <stdio.h>

#include "harness/harness.h"

/* Mesa's EGL leaks a block each time that it is loaded, and is unloaded before it can be named. */
static WGPUInstance instance_with_opengl(void)
{
    test_overlook_leaks(true);
    WGPUInstance instance = wgpuCreateInstance(NULL);
    test_overlook_leaks(false);
    return instance;
}

static bool has_opengl(void)
{
    test_use_bare_backend(true);
    WGPUInstance instance = instance_with_opengl();
    const WGPUInstanceEnumerateAdapterOptions options = {.backends = WGPUInstanceBackend_GL};
    const size_t count = wgpuInstanceEnumerateAdapters(instance, &options, NULL);
    wgpuInstanceRelease(instance);
    test_use_bare_backend(false);
    return count > 0;
}

static void lose_vulkan_for_good(void)
{
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
    assert_true(test_gpu_open_on(&gpu, instance_with_opengl(), NULL));
    assert_true(unlost_device_is_guarded(gpu.device));
    start(&simulation, 4);
    test_faults("absent=always");
    test_capture_begin();
    lose_and_poll();
}

TEST(a_simulation_moves_to_opengl_with_a_notice)
{
    test_needs_software_adapter();
    lose_vulkan_for_good();
    assert_int_equal(test_occurrences(test_capture_end(), "fallback"), 1);
    advance(4);
    end_recovered(1);
}

TEST(opengl_is_never_taken_when_the_fallback_is_off)
{
    set("FALLBACK", "0");
    lose_vulkan_for_good();
    end_given_up("");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_simulation_moves_to_opengl_with_a_notice),
        CASE(opengl_is_never_taken_when_the_fallback_is_off),
    };
    if (!has_opengl()) {
        puts("skipped: the backend finds no OpenGL adapter");
        return TEST_SKIPPED;
    }
    return run_tests(tests, TEST_COUNT(tests), false);
}
