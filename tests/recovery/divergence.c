/* A replay on a device that computes differently. Lavapipe reads LP_PERF for each new instance, and
 * "no_blend" makes it draw the same strokes with other colours. */
#include <stdlib.h>

#include "harness/harness.h"
#include "programs/brush.h"

enum {
    PIXELS = SMALL_SIDE * SMALL_SIDE
};

static WGPUTexture canvas;

static void paint(void)
{
    never_checkpoint();
    set("RETRY_DELAY", "1");
    assert_int_equal(unsetenv("LP_PERF"), 0);
    test_gpu_open(&gpu, NULL);
    canvas = test_texture(&gpu, BRUSH_FORMAT,
                          WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc, SMALL_SIDE,
                          SMALL_SIDE, 1);
    const stroke first = {.pipeline = brush_pipeline(&gpu, 1),
                          .target = wgpuTextureCreateView(canvas, NULL),
                          .clear = true};
    brush_submit(&gpu, first);
    wgpuTextureViewRelease(first.target);
    wgpuRenderPipelineRelease(first.pipeline);
}

static void move_to_a_device_that_blends_differently(void)
{
    assert_int_equal(setenv("LP_PERF", "no_blend", 1), 0);
    test_faults("refuse=1"); /* So that the device comes from a new instance. */
    lose_and_poll();
}

static void read_canvas(uint32_t *pixels)
{
    assert_true(test_read_texture(&gpu, canvas, 4, pixels));
    assert_false(test_is_blank(pixels, PIXELS * sizeof *pixels));
}

TEST(a_replay_that_contradicts_a_readback_fails_by_name)
{
    uint32_t pixels[PIXELS];
    paint();
    read_canvas(pixels);
    move_to_a_device_that_blends_differently();
    assert_false(test_read_texture(&gpu, canvas, 4, pixels));
    wgpuTextureRelease(canvas);
    end_given_up("contradicts");
}

TEST(a_contradiction_can_be_accepted)
{
    uint32_t before[PIXELS];
    uint32_t after[PIXELS];
    set("ACCEPT_DIVERGENCE", "1");
    paint();
    read_canvas(before);
    move_to_a_device_that_blends_differently();
    read_canvas(after);
    assert_memory_not_equal(after, before, sizeof before);
    wgpuTextureRelease(canvas);
    end_recovered(1);
}

TEST(a_difference_that_the_program_never_saw_is_harmless)
{
    uint32_t pixels[PIXELS];
    paint();
    move_to_a_device_that_blends_differently();
    read_canvas(pixels);
    wgpuTextureRelease(canvas);
    end_recovered(1);
}

TEST(timestamps_that_were_read_contradict_nothing)
{
    never_checkpoint();
    const WGPUFeatureName feature = WGPUFeatureName_TimestampQuery;
    test_gpu_open(&gpu,
                  &(WGPUDeviceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &feature});
    uint64_t times[2];
    const WGPUQuerySetDescriptor queries = {.type = WGPUQueryType_Timestamp, .count = 2};
    const test_compute_timestamps writes = {
        .querySet = wgpuDeviceCreateQuerySet(gpu.device, &queries), .endOfPassWriteIndex = 1};
    WGPUBuffer resolved = test_buffer(&gpu, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc,
                                      sizeof times, NULL);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    const WGPUComputePassDescriptor timed = {.timestampWrites = &writes};
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &timed);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuCommandEncoderResolveQuerySet(encoder, writes.querySet, 0, 2, resolved, 0);
    test_submit(&gpu, encoder);

    for (int reading = 0; reading < 2; reading++) {
        assert_true(test_read_buffer(&gpu, resolved, times, sizeof times));
        assert_uint_in_range(times[0], 1, times[1]);
        lose_and_poll();
    }
    wgpuBufferRelease(resolved);
    wgpuQuerySetRelease(writes.querySet);
    end_recovered(2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_replay_that_contradicts_a_readback_fails_by_name),
        CASE(a_contradiction_can_be_accepted),
        CASE(a_difference_that_the_program_never_saw_is_harmless),
        CASE(timestamps_that_were_read_contradict_nothing),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
