/* Whatever the program has open, or has let go of, when the device is lost. */
#include "harness/harness.h"
#include "programs/brush.h"

enum {
    SIZE = 1024,
    HALF = SIZE / 2,
    WORDS = SIZE / 4
};

#define COPYABLE (WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

static const char increment[] =
    "@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "    words[id.x] += 1u;\n"
    "}\n";

static void assert_incremented(WGPUBuffer buffer, uint32_t seed, uint32_t times)
{
    uint32_t expected[WORDS];
    uint32_t words[WORDS];
    test_fill(expected, SIZE, seed);
    for (size_t i = 0; i < WORDS; i++)
        expected[i] += times;
    assert_true(test_read_buffer(&gpu, buffer, words, SIZE));
    assert_memory_equal(words, expected, SIZE);
}

/* Opens the device and submits a copy into a buffer that can be mapped. */
static WGPUBuffer begin_download(const char *faults)
{
    test_gpu_open(&gpu, NULL);
    test_faults("%s", faults);
    return download_buffer(SIZE, 1);
}

TEST(a_poll_after_an_idle_loss_gives_the_same_next_frame)
{
    begin(&painting, 4);
    test_injector()->lose_now();
    wgpuDevicePoll(gpu.device, false, NULL);
    wgpuDevicePoll(gpu.device, true, NULL);
    advance(1);
    end_recovered(1);
}

TEST(writes_on_both_sides_of_a_loss_arrive)
{
    uint8_t bytes[SIZE];
    test_fill(bytes, SIZE, 1);
    test_gpu_open(&gpu, NULL);
    WGPUBuffer buffer = test_buffer(&gpu, COPYABLE, SIZE, NULL);
    wgpuQueueWriteBuffer(gpu.queue, buffer, 0, bytes, HALF);
    test_lose_now();
    wgpuQueueWriteBuffer(gpu.queue, buffer, HALF, bytes + HALF, HALF);
    memset(bytes, 0, SIZE);
    assert_holds(buffer, SIZE, 1);
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

static void write_through_pointer_across_a_loss(WGPUBuffer buffer)
{
    uint8_t bytes[SIZE];
    test_fill(bytes, SIZE, 1);
    uint8_t *mapping = wgpuBufferGetMappedRange(buffer, 0, SIZE);
    memcpy(mapping, bytes, HALF);
    lose_and_poll();
    assert_int_equal(counters().recoveries, 1);
    memcpy(mapping + HALF, bytes + HALF, HALF);
    wgpuBufferUnmap(buffer);
    assert_holds(buffer, SIZE, 1);
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

TEST(a_pointer_mapped_at_creation_outlives_the_device)
{
    test_gpu_open(&gpu, NULL);
    const WGPUBufferDescriptor descriptor = {
        .usage = COPYABLE, .size = SIZE, .mappedAtCreation = true};
    write_through_pointer_across_a_loss(wgpuDeviceCreateBuffer(gpu.device, &descriptor));
}

TEST(a_pointer_mapped_for_writing_outlives_the_device)
{
    test_gpu_open(&gpu, NULL);
    WGPUBuffer buffer =
        test_buffer(&gpu, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, SIZE, NULL);
    assert_true(test_map(&gpu, buffer, WGPUMapMode_Write));
    write_through_pointer_across_a_loss(buffer);
}

TEST(a_pointer_mapped_for_reading_outlives_the_device)
{
    WGPUBuffer download = begin_download("");
    assert_true(test_map(&gpu, download, WGPUMapMode_Read));
    const void *mapping = wgpuBufferGetConstMappedRange(download, 0, SIZE);
    lose_and_poll();
    uint8_t expected[SIZE];
    test_fill(expected, SIZE, 1);
    assert_memory_equal(mapping, expected, SIZE);
    wgpuBufferUnmap(download);
    assert_holds(download, SIZE, 1);
    wgpuBufferRelease(download);
    end_recovered(1);
}

static void map_succeeds_once(const char *faults, bool lose_while_pending)
{
    WGPUBuffer download = begin_download(faults);
    test_answer answer;
    test_map_async(download, WGPUMapMode_Read, &answer);
    if (lose_while_pending)
        test_lose_now();
    test_await(&gpu, &answer);
    assert_int_equal(answer.status, WGPUMapAsyncStatus_Success);
    assert_true(mapping_holds(download, SIZE, 1));
    wgpuBufferRelease(download);
    end_recovered(1);
    assert_int_equal(answer.calls, 1);
}

TEST(a_pending_map_succeeds_once)
{
    map_succeeds_once("", true);
}

TEST(a_map_of_dropped_work_waits_for_the_right_bytes)
{
    map_succeeds_once("submit=1 late=always", false);
}

TEST(a_map_that_meets_the_loss_in_its_wait_succeeds_once)
{
    map_succeeds_once("wait=1", false);
}

TEST(unmapping_still_aborts_a_map_that_a_loss_delayed)
{
    WGPUBuffer download = begin_download("");
    test_answer answer;
    test_map_async(download, WGPUMapMode_Read, &answer);
    test_lose_now();
    wgpuBufferUnmap(download);
    test_await(&gpu, &answer);
    assert_int_equal(answer.status, WGPUMapAsyncStatus_Aborted);
    assert_holds(download, SIZE, 1);
    wgpuBufferRelease(download);
    end_recovered(1);
    assert_int_equal(answer.calls, 1);
}

TEST(pending_work_done_requests_succeed_once)
{
    begin(&simulation, 0);
    running.never_polls = true;
    test_answer answers[2];
    for (size_t i = 0; i < TEST_COUNT(answers); i++) {
        advance(1);
        test_work_done(&gpu, &answers[i]);
    }
    test_lose_now();
    test_await(&gpu, &answers[1]);
    lose_and_poll();
    end_recovered(2);
    for (size_t i = 0; i < TEST_COUNT(answers); i++) {
        assert_int_equal(answers[i].calls, 1);
        assert_int_equal(answers[i].status, WGPUQueueWorkDoneStatus_Success);
    }
}

TEST(a_submission_index_from_before_a_loss_can_be_awaited)
{
    test_needs_wgpu();
    begin(&simulation, 6);
    const WGPUSubmissionIndex before = wgpuQueueSubmitForIndex(gpu.queue, 0, NULL);
    test_lose_now();
    wgpuDevicePoll(gpu.device, true, &before);
    const WGPUSubmissionIndex after = wgpuQueueSubmitForIndex(gpu.queue, 0, NULL);
    assert_true(after > before);
    wgpuDevicePoll(gpu.device, true, &after);
    end_recovered(1);
}

TEST(a_pass_an_encoder_and_a_command_buffer_each_outlive_the_device)
{
    set("LOSSES_IN_A_ROW", "10");
    test_gpu_open(&gpu, NULL);
    WGPUBuffer words = uploaded_buffer(WGPUBufferUsage_Storage | COPYABLE, SIZE, 1);
    WGPUComputePipeline pipeline = test_compute_pipeline(&gpu, increment);
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 1, &words);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    lose_and_poll();
    wgpuComputePassEncoderDispatchWorkgroups(pass, WORDS / 64, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    lose_and_poll();
    test_dispatch(encoder, pipeline, group, WORDS / 64);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    lose_and_poll();
    wgpuQueueSubmit(gpu.queue, 1, &commands);
    wgpuCommandBufferRelease(commands);

    assert_incremented(words, 1, 2);
    wgpuBufferRelease(words);
    end_recovered(3);
}

TEST(a_bind_group_works_after_its_parts_were_released)
{
    static const char add[] =
        "@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n"
        "@group(0) @binding(1) var<uniform> amount: u32;\n"
        "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
        "    words[id.x] += amount;\n"
        "}\n";
    const uint32_t amount = 5;
    test_gpu_open(&gpu, NULL);
    const WGPUBuffer buffers[] = {
        uploaded_buffer(WGPUBufferUsage_Storage | COPYABLE, SIZE, 1),
        test_buffer(&gpu, WGPUBufferUsage_Uniform, sizeof amount, &amount),
    };
    WGPUComputePipeline pipeline = test_compute_pipeline(&gpu, add);
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 2, buffers);
    wgpuBufferRelease(buffers[1]);
    lose_and_poll();

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    test_dispatch(encoder, pipeline, group, WORDS / 64);
    test_submit(&gpu, encoder);
    assert_incremented(buffers[0], 1, amount);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    wgpuBufferRelease(buffers[0]);
    end_recovered(1);
}

static void draw_bundle(WGPURenderBundle bundle, uint32_t *pixels)
{
    WGPUTexture target = test_texture(&gpu, BRUSH_FORMAT,
                                      WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                                      SMALL_SIDE, SMALL_SIDE, 1);
    const WGPURenderPassColorAttachment color = {
        .view = wgpuTextureCreateView(target, NULL),
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = WGPULoadOp_Clear,
        .storeOp = WGPUStoreOp_Store,
    };
    const WGPURenderPassDescriptor descriptor = {.colorAttachmentCount = 1,
                                                 .colorAttachments = &color};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    test_submit(&gpu, encoder);
    assert_true(test_read_texture(&gpu, target, 4, pixels));
    wgpuTextureViewRelease(color.view);
    wgpuTextureRelease(target);
}

TEST(a_bundle_works_after_its_parts_were_released)
{
    const uint32_t corners[] = {2, 3, 1};
    const WGPUTextureFormat format = BRUSH_FORMAT;
    test_gpu_open(&gpu, NULL);
    WGPURenderPipeline pipeline = brush_pipeline(&gpu, 1);
    WGPUBuffer indices = test_buffer(&gpu, WGPUBufferUsage_Index, sizeof corners, corners);
    const WGPURenderBundleEncoderDescriptor descriptor = {
        .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
    WGPURenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(gpu.device, &descriptor);
    wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
    wgpuRenderBundleEncoderSetIndexBuffer(encoder, indices, WGPUIndexFormat_Uint32, 0,
                                          sizeof corners);
    wgpuRenderBundleEncoderDrawIndexed(encoder, 3, 1, 0, 0, 0);
    WGPURenderBundle bundle = wgpuRenderBundleEncoderFinish(encoder, NULL);
    wgpuRenderBundleEncoderRelease(encoder);
    wgpuBufferRelease(indices);
    wgpuRenderPipelineRelease(pipeline);

    uint32_t before[SMALL_SIDE * SMALL_SIDE];
    uint32_t after[SMALL_SIDE * SMALL_SIDE];
    draw_bundle(bundle, before);
    test_lose_now();
    draw_bundle(bundle, after);
    assert_false(test_is_blank(before, sizeof before));
    assert_memory_equal(after, before, sizeof before);
    wgpuRenderBundleRelease(bundle);
    end_recovered(1);
}

/* More encoders than the device has lanes, so that both ways of keeping it alive meet. */
TEST(a_released_buffer_lives_as_long_as_any_encoder_names_it)
{
    enum {
        ENCODERS = 6
    };
    test_gpu_open(&gpu, NULL);
    WGPUCommandEncoder encoders[ENCODERS];
    WGPUBuffer targets[ENCODERS];
    WGPUBuffer source = uploaded_buffer(WGPUBufferUsage_CopySrc, SIZE, 1);
    for (int i = 0; i < ENCODERS; i++) {
        targets[i] = test_buffer(&gpu, COPYABLE, SIZE, NULL);
        encoders[i] = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        wgpuCommandEncoderCopyBufferToBuffer(encoders[i], source, 0, targets[i], 0, SIZE);
    }
    wgpuBufferRelease(source);
    for (int i = ENCODERS - 1; i > 0; i--) {
        test_lose_now();
        test_submit(&gpu, encoders[i]);
        assert_holds(targets[i], SIZE, 1);
        wgpuBufferRelease(targets[i]);
    }
    wgpuBufferRelease(targets[0]);
    lose_and_poll();
    assert_true(counters().saved_bytes >= SIZE);
    wgpuCommandEncoderRelease(encoders[0]);
    lose_and_poll();
    assert_int_equal(end_recovered(ENCODERS + 1).saved_bytes, 0);
}

TEST(a_buffer_released_while_mapped_gives_its_bytes_to_an_open_encoder)
{
    test_gpu_open(&gpu, NULL);
    WGPUBuffer target = test_buffer(&gpu, COPYABLE, SIZE, NULL);
    WGPUBuffer source = wgpuDeviceCreateBuffer(
        gpu.device,
        &(WGPUBufferDescriptor){.usage = COPYABLE, .size = SIZE, .mappedAtCreation = true});
    test_fill(wgpuBufferGetMappedRange(source, 0, SIZE), SIZE, 1);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, target, 0, SIZE);
    wgpuBufferRelease(source);
    test_lose_now();
    test_submit(&gpu, encoder);
    assert_holds(target, SIZE, 1);
    wgpuBufferRelease(target);
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_poll_after_an_idle_loss_gives_the_same_next_frame),
        CASE(writes_on_both_sides_of_a_loss_arrive),
        CASE(a_pointer_mapped_at_creation_outlives_the_device),
        CASE(a_pointer_mapped_for_writing_outlives_the_device),
        CASE(a_pointer_mapped_for_reading_outlives_the_device),
        CASE(a_pending_map_succeeds_once),
        CASE(a_map_of_dropped_work_waits_for_the_right_bytes),
        CASE(a_map_that_meets_the_loss_in_its_wait_succeeds_once),
        CASE(unmapping_still_aborts_a_map_that_a_loss_delayed),
        CASE(pending_work_done_requests_succeed_once),
        CASE(a_submission_index_from_before_a_loss_can_be_awaited),
        CASE(a_pass_an_encoder_and_a_command_buffer_each_outlive_the_device),
        CASE(a_bind_group_works_after_its_parts_were_released),
        CASE(a_bundle_works_after_its_parts_were_released),
        CASE(a_released_buffer_lives_as_long_as_any_encoder_names_it),
        CASE(a_buffer_released_while_mapped_gives_its_bytes_to_an_open_encoder),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
