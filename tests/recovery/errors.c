/* A loss adds no error and hides none, and an ordinary error starts no recovery. */
#include "harness/harness.h"

enum {
    SIZE = 1024,
    BEYOND_MEMORY = 256 << 20,
    MEMORY_LEFT = 200 << 20
};

static void make_invalid_buffer(void)
{
    wgpuBufferRelease(test_buffer(&gpu, WGPUBufferUsage_None, SIZE, NULL));
}

static WGPUErrorType pop_scope(void)
{
    test_answer answer;
    test_pop_error_scope(&gpu, &answer);
    test_await(&gpu, &answer);
    assert_int_equal(answer.calls, 1);
    assert_int_equal(answer.status, WGPUPopErrorScopeStatus_Success);
    return answer.error_type;
}

static void assert_one_error_and_forget_it(WGPUErrorType type)
{
    assert_int_equal(gpu.errors, 1);
    assert_int_equal(gpu.error_type, type);
    gpu.errors = 0;
}

static unsigned creations;

static void lose_before_creating(const char *function)
{
    if (strstr(function, "Create") && !strstr(function, "Instance")) {
        creations++;
        test_lose_now();
    }
}

static void make_the_rarer_kinds(void)
{
    const WGPUSamplerDescriptor sampler = {.lodMaxClamp = 1, .maxAnisotropy = 1};
    wgpuSamplerRelease(wgpuDeviceCreateSampler(gpu.device, &sampler));
    const WGPUQuerySetDescriptor queries = {.type = WGPUQueryType_Occlusion, .count = 2};
    wgpuQuerySetRelease(wgpuDeviceCreateQuerySet(gpu.device, &queries));

    const WGPUBindGroupLayoutEntry entry = {.visibility = WGPUShaderStage_Compute,
                                            .buffer.type = WGPUBufferBindingType_Uniform};
    const WGPUBindGroupLayoutDescriptor entries = {.entryCount = 1, .entries = &entry};
    WGPUBindGroupLayout layout = wgpuDeviceCreateBindGroupLayout(gpu.device, &entries);
    const WGPUPipelineLayoutDescriptor layouts = {.bindGroupLayoutCount = 1,
                                                  .bindGroupLayouts = &layout};
    wgpuPipelineLayoutRelease(wgpuDeviceCreatePipelineLayout(gpu.device, &layouts));
    wgpuBindGroupLayoutRelease(layout);

    const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
    const WGPURenderBundleEncoderDescriptor bundle = {
        .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
    WGPURenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(gpu.device, &bundle);
    wgpuRenderBundleRelease(wgpuRenderBundleEncoderFinish(encoder, NULL));
    wgpuRenderBundleEncoderRelease(encoder);
}

TEST(a_loss_at_each_kind_of_creation_gives_a_good_handle_and_no_error)
{
    set("LOSSES_IN_A_ROW", "100");
    const program *const programs[] = {&streaming, &painting};
    for (size_t i = 0; i < TEST_COUNT(programs); i++) {
        creations = 0;
        test_before_each_call(lose_before_creating);
        begin(programs[i], 2);
        make_the_rarer_kinds();
        test_before_each_call(NULL);
        wgpuDevicePoll(gpu.device, true, NULL);
        assert_uint_in_range(counters().recoveries, creations / 2, creations);
        assert_true(creations > 10);
        end_recovered(counters().recoveries);
    }
}

TEST(a_validation_error_starts_no_recovery_and_is_not_repeated)
{
    begin(&simulation, 2);
    WGPUBuffer buffer = uploaded_buffer(WGPUBufferUsage_CopySrc, SIZE, 1);
    const uint32_t rejected = 0;
    wgpuQueueWriteBuffer(gpu.queue, buffer, 0, &rejected, sizeof rejected);
    advance(2);
    assert_one_error_and_forget_it(WGPUErrorType_Validation);
    assert_int_equal(counters().losses, 0);

    lose_and_poll();
    assert_holds(buffer, SIZE, 1);
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

TEST(an_invalid_object_is_not_reported_again)
{
    begin(&simulation, 2);
    WGPUBuffer invalid = test_buffer(&gpu, WGPUBufferUsage_None, SIZE, NULL);
    assert_one_error_and_forget_it(WGPUErrorType_Validation);
    lose_and_poll();
    assert_int_equal(gpu.errors, 0);

    const uint32_t word = 1;
    wgpuQueueWriteBuffer(gpu.queue, invalid, 0, &word, sizeof word);
    assert_one_error_and_forget_it(WGPUErrorType_Validation);
    wgpuBufferRelease(invalid);
    end_recovered(1);
}

TEST(a_bad_call_on_a_device_that_is_lost_unnoticed_is_still_rejected)
{
    begin(&simulation, 2);
    test_lose_now();
    make_invalid_buffer();
    assert_one_error_and_forget_it(WGPUErrorType_Validation);
    end_recovered(1);
}

static WGPUBuffer make_buffer_beyond_memory(void)
{
    test_faults("oom_above=%d", MEMORY_LEFT);
    WGPUBuffer huge = test_buffer(&gpu, WGPUBufferUsage_Storage, BEYOND_MEMORY, NULL);
    assert_true(injected().failed_allocations > 0);
    return huge;
}

TEST(running_out_of_memory_starts_no_recovery_and_is_not_repeated)
{
    test_use_bare_backend(true);
    test_gpu_open(&gpu, NULL);
    wgpuBufferRelease(make_buffer_beyond_memory());
    const WGPUErrorType type_when_bare = gpu.error_type;
    test_gpu_close(&gpu);
    test_use_bare_backend(false);

    begin(&simulation, 2);
    WGPUBuffer huge = make_buffer_beyond_memory();
    assert_one_error_and_forget_it(type_when_bare);
    advance(2);
    assert_int_equal(counters().losses, 0);

    lose_and_poll();
    wgpuBufferRelease(huge);
    end_recovered(1);
}

/* The backend gives its device up when it cannot allocate the staging memory of a write. */
TEST(a_write_that_finds_no_staging_memory_still_arrives)
{
    test_needs_wgpu();
    test_needs_software_adapter();
    enum {
        WRITE_SIZE = 16 << 20,
        MOST_WRITES = 32
    };
    uint8_t *bytes = test_malloc(WRITE_SIZE);
    test_fill(bytes, WRITE_SIZE, 1);
    test_gpu_open(&gpu, NULL);
    WGPUBuffer buffer =
        test_buffer(&gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, WRITE_SIZE, NULL);
    test_faults(TEST_FAIL_NEXT_ALLOCATION);
    uint8_t writes = 0;
    while (injected().failed_allocations == 0) { /* Until the backend's reserve is used up. */
        assert_true(writes < MOST_WRITES);
        bytes[0] = ++writes;
        wgpuQueueWriteBuffer(gpu.queue, buffer, 0, bytes, WRITE_SIZE);
    }
    uint8_t head[SIZE];
    assert_true(test_read_buffer(&gpu, buffer, head, SIZE));
    assert_memory_equal(head, bytes, SIZE);
    test_free(bytes);
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

TEST(open_error_scopes_keep_their_errors_and_their_order)
{
    begin(&simulation, 2);
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    make_invalid_buffer();
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_OutOfMemory);
    lose_and_poll();
    make_invalid_buffer();
    assert_int_equal(pop_scope(), WGPUErrorType_NoError);
    assert_int_equal(pop_scope(), WGPUErrorType_Validation);
    assert_int_equal(pop_scope(), WGPUErrorType_NoError);
    assert_int_equal(pop_scope(), WGPUErrorType_Validation);
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_loss_at_each_kind_of_creation_gives_a_good_handle_and_no_error),
        CASE(a_validation_error_starts_no_recovery_and_is_not_repeated),
        CASE(an_invalid_object_is_not_reported_again),
        CASE(a_bad_call_on_a_device_that_is_lost_unnoticed_is_still_rejected),
        CASE(running_out_of_memory_starts_no_recovery_and_is_not_repeated),
        CASE(a_write_that_finds_no_staging_memory_still_arrives),
        CASE(open_error_scopes_keep_their_errors_and_their_order),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
