/* Driver errors that last a while, or for good, as a program sees them through the layer. */
#include "harness/harness.h"
#include "programs/brush.h"
#include "programs/screen.h"

enum {
    SIZE = 256,
    HUGE_SIZE = 160 << 20 /* More than wgpu keeps in reserve. */
};

static WGPUComputePipeline optional_kernel(void)
{
    WGPUShaderModule shader = test_shader(&gpu, "@compute @workgroup_size(1) fn optional() {}");
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(
        gpu.device, &(WGPUComputePipelineDescriptor){
                        .label = TEST_TEXT("fast path"),
                        .compute = {.module = shader, .entryPoint = TEST_TEXT("optional")}});
    wgpuShaderModuleRelease(shader);
    return pipeline;
}

static void run_kernel(WGPUComputePipeline pipeline)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    test_submit(&gpu, encoder);
}

static void assert_error(const char *part)
{
    assert_true(gpu.errors > 0);
    assert_int_equal(gpu.error_type, WGPUErrorType_Validation);
    assert_contains(gpu.error, part);
    gpu.errors = 0;
}

TEST(a_refused_pipeline_is_its_calls_error_and_is_not_rebuilt)
{
    begin(&simulation, 2);
#ifdef TEST_ON_DAWN /* It gives all entry points one name. */
    test_faults("bad_pipeline=dawn_entry_point");
    WGPUComputePipeline refused = optional_kernel();
    test_no_faults();
#else
    test_faults("bad_pipeline=optional");
    WGPUComputePipeline refused = optional_kernel();
#endif
    assert_contains(gpu.error, "In wgpuDeviceCreateComputePipeline, label = 'fast path'");
    assert_error("vkCreateComputePipelines returned VK_ERROR_UNKNOWN");
    assert_int_equal(counters().losses, 0);
    const uint64_t refusals = injected().misdeeds;

    for (int round = 0; round < 2; round++) {
        run_kernel(refused);
        assert_error("invalid");
        advance(1);
        lose_and_poll();
    }
    assert_int_equal(injected().misdeeds, refusals);
    wgpuComputePipelineRelease(refused);
    end_recovered(2);
}

TEST(so_is_a_render_pipeline_whose_shader_is_refused)
{
    begin(&simulation, 2);
    test_faults("error=vkCreateShaderModule:1:always:-1");
    wgpuRenderPipelineRelease(brush_pipeline(&gpu, 1));
    assert_contains(gpu.error, "In wgpuDeviceCreateRenderPipeline");
    assert_error("vkCreateShaderModule returned VK_ERROR_OUT_OF_HOST_MEMORY");
    test_no_faults();
    advance(1);
    end_recovered(0);
}

TEST(a_pipeline_that_only_the_new_device_refuses_fails_by_name)
{
    test_needs_wgpu();
    begin(&simulation, 2);
    WGPUComputePipeline pipeline = optional_kernel();
    test_faults("bad_pipeline=optional");
    lose_and_poll();
    run_kernel(pipeline);
    wgpuComputePipelineRelease(pipeline);
    assert_contains(gpu.lost_message, "fast path");
    end_given_up("the driver refused the pipeline");
}

TEST(an_error_that_lasts_fails_by_name)
{
    test_needs_wgpu();
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
    begin(&painting, 2);
    test_faults("error=vkCreateFramebuffer:1:always:-2");
    advance(1);
    end_given_up("vkCreateFramebuffer returned VK_ERROR_OUT_OF_DEVICE_MEMORY");
}

#ifndef TEST_ON_DAWN
/* Under this flag wgpu names each object and labels each pass, dummies included. */
TEST(errors_are_survived_under_the_debug_flag)
{
    const WGPUInstanceExtras extras = {
        .chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
        .backends = WGPUInstanceBackend_Vulkan,
        .flags = WGPUInstanceFlag_Debug,
    };
    const WGPUInstanceDescriptor descriptor = {.nextInChain = (WGPUChainedStruct *)&extras.chain};
    assert_true(test_gpu_open_on(&gpu, wgpuCreateInstance(&descriptor), NULL));
    start(&painting, 1);
    test_faults("error=vkAllocateCommandBuffers:1:5:-13");
    WGPUCommandEncoder encoders[8];
    WGPUCommandBuffer commands[TEST_COUNT(encoders)];
    for (size_t i = 0; i < TEST_COUNT(encoders); i++) {
        encoders[i] = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        wgpuCommandEncoderPushDebugGroup(encoders[i], TEST_TEXT("group"));
        wgpuCommandEncoderInsertDebugMarker(encoders[i], TEST_TEXT("marker"));
        wgpuCommandEncoderPopDebugGroup(encoders[i]);
        commands[i] = wgpuCommandEncoderFinish(encoders[i], NULL);
    }
    wgpuQueueSubmit(gpu.queue, TEST_COUNT(commands), commands);
    for (size_t i = 0; i < TEST_COUNT(encoders); i++) {
        wgpuCommandBufferRelease(commands[i]);
        wgpuCommandEncoderRelease(encoders[i]);
    }
    assert_int_equal(injected().misdeeds, 5);
    lose_and_poll();
    end_recovered(2);
}
#endif

TEST(a_brief_shortage_while_restoring_is_outlasted)
{
    begin(&simulation, 2);
    WGPUBuffer source = computed_buffer(SIZE, 1);
    WGPUBuffer huge =
        test_buffer(&gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, HUGE_SIZE, NULL);
    lose_and_poll();
    assert_holds(source, SIZE, 1);
    test_faults("error=vkAllocateMemory:1:5:-2");
    submit_copy(source, huge, SIZE);
    assert_int_equal(injected().misdeeds, 5);
    assert_holds(huge, SIZE, 1);
    wgpuBufferRelease(source);
    wgpuBufferRelease(huge);
    test_lose_now();
    advance(1);
    end_recovered(2);
}

TEST(new_devices_that_run_out_of_memory_do_not_count_towards_giving_up)
{
    set("RETRY_DELAY", "1");
    set("DEADLINE", "10min");
    never_checkpoint();
    begin(&simulation, 2);
    test_faults("error_after=vkEndCommandBuffer:1:4:-2");
    lose_and_poll();
    assert_int_equal(injected().misdeeds, 4);
    assert_int_equal(end_recovered(1).losses, 5);
}

/* Five errors outlast the guard's own attempts. */
TEST(no_buffer_of_a_recovery_is_needed_at_the_first_attempt)
{
    set("RETRY_DELAY", "1");
    set("DEADLINE", "10min");
    never_checkpoint();
    bool fired = true;
    for (unsigned buffer = 1; fired; buffer++) {
        begin(&simulation, 2);
        test_faults("error_after=vkCreateBuffer:%u:5:-2", buffer);
        lose_and_poll();
        fired = injected().misdeeds > 0;
        assert_true(fired || buffer > 3);
        test_no_faults();
        lose_and_poll();
        end_recovered(2);
    }
}

static WGPUSurfaceGetCurrentTextureStatus ask_for_a_frame(const screen *window)
{
    WGPUSurfaceTexture frame = {0};
    wgpuSurfaceGetCurrentTexture(window->surface, &frame);
    assert_null(frame.texture);
    return frame.status;
}

TEST(a_refused_swapchain_is_a_status_is_named_once_and_is_asked_for_again)
{
    screen window;
    picture drawn;
    begin(&simulation, 2);
    screen_open(&window, &gpu, SMALL_SIDE);
    test_faults("error_after=vkCreateSwapchainKHR:1:always:-1000000001");
    test_capture_begin();
    lose_and_poll();
    for (int i = 0; i < 3; i++)
        assert_int_equal(ask_for_a_frame(&window), WGPUSurfaceGetCurrentTextureStatus_Lost);
    assert_int_equal(test_occurrences(test_capture_end(), "VK_ERROR_NATIVE_WINDOW_IN_USE_KHR"), 1);

    test_no_faults();
    assert_true(screen_acquire(&window));
    screen_draw(&window, true, 1);
    assert_true(screen_read_frame(&window, &drawn));
    screen_present(&window);
    assert_true(screen_shows(&window, &drawn, 60 * 1000));
    screen_close(&window);
    lose_and_poll();
    end_recovered(2);
}

TEST(configuring_a_surface_whose_window_is_lost_gives_a_status)
{
    test_needs_wgpu(); /* Dawn keeps its first answer. */
    screen window;
    begin(&simulation, 2);
    screen_open(&window, &gpu, SMALL_SIDE);
    test_faults("error=vkGetPhysicalDeviceSurfaceCapabilitiesKHR:1:always:-1000000000");
    screen_resize(&window, SMALL_SIDE + 1, SMALL_SIDE);
    assert_int_equal(ask_for_a_frame(&window), WGPUSurfaceGetCurrentTextureStatus_Lost);

    /* The layer's own query is the first, and the second is the backend's. */
    test_faults("error=vkGetPhysicalDeviceSurfaceCapabilitiesKHR:2:always:-1000000000");
    screen_resize(&window, SMALL_SIDE, SMALL_SIDE);
    assert_true(injected().misdeeds > 0);
    screen_close(&window);
    end_recovered(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_refused_pipeline_is_its_calls_error_and_is_not_rebuilt),
        CASE(so_is_a_render_pipeline_whose_shader_is_refused),
        CASE(a_pipeline_that_only_the_new_device_refuses_fails_by_name),
        CASE(an_error_that_lasts_fails_by_name),
#ifndef TEST_ON_DAWN
        CASE(errors_are_survived_under_the_debug_flag),
#endif
        CASE(a_brief_shortage_while_restoring_is_outlasted),
        CASE(new_devices_that_run_out_of_memory_do_not_count_towards_giving_up),
        /* wgpu leaks the memory of a device that it fails to finish. */
        cmocka_unit_test_setup(no_buffer_of_a_recovery_is_needed_at_the_first_attempt,
                               harness_setup),
        CASE(a_refused_swapchain_is_a_status_is_named_once_and_is_asked_for_again),
        CASE(configuring_a_surface_whose_window_is_lost_gives_a_status),
    };
    return run_tests(tests, TEST_COUNT(tests), true);
}
