/* A replay on a device that computes differently. Lavapipe reads LP_PERF for each new instance, and
 * "no_blend" makes it draw the same strokes with other colours. */
#include <stdlib.h>

#include "harness/harness.h"
#include "programs/brush.h"

enum {
    PIXELS = SMALL_SIDE * SMALL_SIDE
};

static WGPUTexture canvas;

static void paint(const char *faults)
{
    test_needs_software_adapter();
    test_faults("%s", faults);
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
    paint("");
    read_canvas(pixels);
    move_to_a_device_that_blends_differently();
    assert_false(test_read_texture(&gpu, canvas, 4, pixels));
    wgpuTextureRelease(canvas);
    end_given_up("contradicts");
}

TEST(a_contradiction_on_another_adapter_is_put_down_to_that)
{
    uint32_t pixels[PIXELS];
    set("ATTEMPTS", "2");
    paint("pose=Card");
    read_canvas(pixels);
    assert_int_equal(setenv("LP_PERF", "no_blend", 1), 0);
    lose_and_poll();
    assert_contains(gpu.lost_message, "an unlabelled buffer of 4096 bytes on Card");
    assert_null(strstr(gpu.lost_message, "deterministic"));
    wgpuTextureRelease(canvas);
    end_given_up("computes other bytes");
}

TEST(a_contradiction_is_harmless_once_only_the_bytes_that_were_read_are_left)
{
    uint32_t before[SMALL_SIDE * 64], after[SMALL_SIDE * 64];
    paint("");
    WGPUBuffer copy =
        test_buffer(&gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, sizeof before, NULL);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = canvas, .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyBufferInfo){.layout = {0, 256, SMALL_SIDE}, .buffer = copy},
        &(WGPUExtent3D){SMALL_SIDE, SMALL_SIDE, 1});
    test_submit(&gpu, encoder);
    assert_true(test_read_mappable(&gpu, copy, before, sizeof before));
    assert_false(test_is_blank(before, sizeof before));
    wgpuTextureRelease(canvas);
    move_to_a_device_that_blends_differently();
    assert_true(test_read_mappable(&gpu, copy, after, sizeof after));
    assert_memory_equal(after, before, sizeof before);
    wgpuBufferRelease(copy);
    end_recovered(1);
}

TEST(a_contradiction_can_be_accepted)
{
    uint32_t before[PIXELS];
    uint32_t after[PIXELS];
    set("ACCEPT_DIVERGENCE", "1");
    paint("");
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
    paint("");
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
        CASE(a_contradiction_on_another_adapter_is_put_down_to_that),
        CASE(a_contradiction_is_harmless_once_only_the_bytes_that_were_read_are_left),
        CASE(a_contradiction_can_be_accepted),
        CASE(a_difference_that_the_program_never_saw_is_harmless),
        CASE(timestamps_that_were_read_contradict_nothing),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
