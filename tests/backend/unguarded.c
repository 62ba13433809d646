/* A backend that reports its loss properly needs no guard. */
#include <stdlib.h>

#include "backend/conforming.h"
#include "harness/harness.h"

enum {
    STEPS = 3,
    SIZE = 1024
};

static void open_unguarded(conforming_cue cue)
{
    conforming_set_cue(cue);
    test_gpu_open(&gpu, NULL);
    assert_true(conforming_holds_device());
    assert_false(unlost_device_is_guarded(gpu.device));
}

static unlost_counters run(const program *what, conforming_cue cue, const output *expected)
{
    open_unguarded(cue);
    start(what, STEPS);
    job_finish(&running);
    const unlost_counters layer = counters();
    const char *problem = gpu.lost_calls ? gpu.lost_message
                          : gpu.errors   ? gpu.error
                                         : difference(&running.output, expected, true);
    test_gpu_close(&gpu);
    if (problem)
        fail_msg("%s, lost at call %u: %s", what->name, cue.calls[0], problem);
    assert_false(conforming_holds_device());
    assert_true(layer.recoveries <= conforming_get_counters().losses);
    return layer;
}

/* Loses the device at each call in turn, and `gap` calls later again unless that is 0. */
static void sweep(const program *what, conforming_cue cue, unsigned gap)
{
    const output expected = bare_output(&(job){.program = what, .steps = STEPS});
    uint64_t recoveries = 0, replayed = 0;
    unsigned dropped = 0;
    unsigned map_failures = 0;
    unsigned double_losses = 0;
    for (cue.calls[0] = 1;; cue.calls[0] += test_stride()) {
        cue.calls[1] = gap ? cue.calls[0] + gap : 0;
        const unlost_counters layer = run(what, cue, &expected);
        const conforming_counters backend = conforming_get_counters();
        if (backend.losses == 0)
            break;
        recoveries += layer.recoveries;
        replayed += layer.replayed_submissions;
        dropped += backend.dropped_submissions;
        map_failures += backend.unannounced_map_failures;
        double_losses += layer.losses == 2;
    }
    assert_true(cue.calls[0] > 3 * STEPS);
    assert_true(recoveries > 0);
    if (test_stride() > 1) /* It may step over any of the following. */
        return;
    assert_true(replayed > 0);
    assert_true(dropped > 0);
    assert_int_equal(map_failures > 0, cue.lateness > 0);
    assert_int_equal(double_losses > 0, gap > 0);
}

TEST(a_loss_announced_at_once_is_survived_at_every_call)
{
    never_checkpoint();
    sweep(&staging, (conforming_cue){0}, 0);
    sweep(&painting, (conforming_cue){0}, 0);
}

TEST(a_loss_announced_late_is_survived_at_every_call)
{
    always_checkpoint();
    sweep(&streaming, (conforming_cue){.lateness = 4}, 0);
}

TEST(a_loss_that_only_a_failed_map_shows_is_survived_at_every_call)
{
    always_checkpoint();
    sweep(&simulation, (conforming_cue){.lateness = CONFORMING_AT_RELEASE}, 0);
    never_checkpoint();
    sweep(&staging, (conforming_cue){.lateness = CONFORMING_AT_RELEASE, .validates_still = true},
          0);
}

TEST(a_second_loss_during_the_recovery_is_survived)
{
    never_checkpoint();
    sweep(&simulation, (conforming_cue){.lateness = 1}, 8);
}

static void write_past_the_end(WGPUBuffer buffer)
{
    static const uint8_t zeros[SIZE];
    wgpuQueueWriteBuffer(gpu.queue, buffer, SIZE / 2, zeros, sizeof zeros);
}

static void write_far_past_the_end(WGPUBuffer buffer)
{
    const uint32_t zero = 0;
    wgpuQueueWriteBuffer(gpu.queue, buffer, UINT64_C(1) << 40, &zero, sizeof zero);
}

static void write_unaligned(WGPUBuffer buffer)
{
    const uint32_t zero = 0;
    wgpuQueueWriteBuffer(gpu.queue, buffer, 1, &zero, sizeof zero);
}

static void write_outside_a_texture(TEST_UNUSED WGPUBuffer buffer)
{
    static const uint8_t zeros[SIZE];
    WGPUTexture texture = test_texture(&gpu, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_CopyDst,
                                       SMALL_SIDE, SMALL_SIDE, 1);
    const WGPUTexelCopyTextureInfo place = {
        .texture = texture, .origin.y = 1 << 20, .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyBufferLayout layout = {.bytesPerRow = 4, .rowsPerImage = 1};
    wgpuQueueWriteTexture(gpu.queue, &place, zeros, sizeof zeros, &layout,
                          &(WGPUExtent3D){1, 1, 1});
    wgpuTextureRelease(texture);
}

static void copy_past_the_end(WGPUBuffer buffer)
{
    WGPUBuffer source = test_buffer(&gpu, WGPUBufferUsage_CopySrc, SIZE, NULL);
    submit_copy(source, buffer, 2 * SIZE);
    wgpuBufferRelease(source);
}

static void copy_to_a_missing_mip(WGPUBuffer buffer)
{
    WGPUTexture texture = test_texture(&gpu, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_CopyDst,
                                       SMALL_SIDE, SMALL_SIDE, 1);
    const WGPUTexelCopyBufferInfo from = {.buffer = buffer,
                                          .layout = {.bytesPerRow = 256, .rowsPerImage = 1}};
    const WGPUTexelCopyTextureInfo to = {
        .texture = texture, .mipLevel = 20, .origin.z = 1 << 20, .aspect = WGPUTextureAspect_All};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyBufferToTexture(encoder, &from, &to, &(WGPUExtent3D){1, 1, 1});
    test_submit(&gpu, encoder);
    uint8_t bytes[SIZE];
    test_read_buffer(&gpu, buffer, bytes, SIZE); /* Meets the loss while the texture lives. */
    wgpuTextureRelease(texture);
}

static void on_mapped(WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message, void *data,
                      TEST_UNUSED void *unused)
{
    test_answer *answer = data;
    answer->status = (int)status;
    answer->calls++;
}

static void map_past_the_end(TEST_UNUSED WGPUBuffer buffer)
{
    WGPUBuffer mappable =
        test_buffer(&gpu, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, SIZE, NULL);
    test_answer answer = {0};
    wgpuBufferMapAsync(mappable, WGPUMapMode_Write, SIZE / 2, SIZE,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                   .callback = on_mapped,
                                                   .userdata1 = &answer});
    test_await(&gpu, &answer);
    assert_int_not_equal(answer.status, WGPUMapAsyncStatus_Success);
    wgpuBufferRelease(mappable);
}

/* Makes an invalid call on a device that is lost, rejects nothing, and has not yet said so. Returns
 * false if the layer gave the device up; if not, the buffer must be as it was. */
static bool survives_unseen(void (*mistake)(WGPUBuffer buffer))
{
    open_unguarded((conforming_cue){0});
    WGPUBuffer buffer = uploaded_buffer(WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, SIZE, 1);
    conforming_set_cue((conforming_cue){.calls = {1}, .lateness = CONFORMING_AT_RELEASE});
    mistake(buffer);

    uint8_t expected[SIZE];
    uint8_t got[SIZE];
    test_fill(expected, SIZE, 1);
    const bool read = test_read_buffer(&gpu, buffer, got, SIZE);
    const unlost_counters layer = counters();
    wgpuBufferRelease(buffer);
    test_gpu_close(&gpu);
    assert_int_equal(conforming_get_counters().losses, 1);
    assert_int_equal(layer.recoveries, read);
    assert_int_equal(layer.failures, !read);
    assert_true(!read || memcmp(got, expected, SIZE) == 0);
    return read;
}

TEST(an_unseen_write_past_the_end_leaves_no_trace)
{
    assert_true(survives_unseen(write_past_the_end));
}

TEST(an_unseen_write_far_past_the_end_leaves_no_trace)
{
    assert_true(survives_unseen(write_far_past_the_end));
}

TEST(an_unseen_unaligned_write_leaves_no_trace)
{
    assert_true(survives_unseen(write_unaligned));
}

TEST(an_unseen_write_outside_a_texture_leaves_no_trace)
{
    assert_true(survives_unseen(write_outside_a_texture));
}

TEST(an_unseen_write_map_past_the_end_leaves_no_trace)
{
    assert_true(survives_unseen(map_past_the_end));
}

TEST(an_unseen_invalid_submission_leaves_no_trace_or_is_named)
{
    if (!survives_unseen(copy_past_the_end))
        assert_contains(gpu.lost_message, "could not be replayed");
}

TEST(an_unseen_copy_to_a_missing_mip_leaves_no_trace_or_is_named)
{
    if (!survives_unseen(copy_to_a_missing_mip))
        assert_contains(gpu.lost_message, "could not be replayed");
}

int main(void)
{
    setenv("UNLOST_BACKEND", CONFORMING_BACKEND, 1);
    const struct CMUnitTest tests[] = {
        CASE(a_loss_announced_at_once_is_survived_at_every_call),
        CASE(a_loss_announced_late_is_survived_at_every_call),
        CASE(a_loss_that_only_a_failed_map_shows_is_survived_at_every_call),
        CASE(a_second_loss_during_the_recovery_is_survived),
        CASE(an_unseen_write_past_the_end_leaves_no_trace),
        CASE(an_unseen_write_far_past_the_end_leaves_no_trace),
        CASE(an_unseen_unaligned_write_leaves_no_trace),
        CASE(an_unseen_write_outside_a_texture_leaves_no_trace),
        CASE(an_unseen_write_map_past_the_end_leaves_no_trace),
        CASE(an_unseen_invalid_submission_leaves_no_trace_or_is_named),
        CASE(an_unseen_copy_to_a_missing_mip_leaves_no_trace_or_is_named),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
