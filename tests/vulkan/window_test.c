/* Swapchains: the injector's errors as Vulkan gives them, and the backend under the guard. */
#include "support/window.h"

#include "guarded.h"
#include "raw.h"

#include <unistd.h>
#include <vulkan/vulkan_xlib.h>

enum {
    SIDE = 32
};

static test_window window;

/* Creates a swapchain, acquires an image and presents it. Stops at the first error. */
static VkResult show_raw_frame_on(raw_gpu gpu, uint64_t timeout)
{
    const VkXlibSurfaceCreateInfoKHR source = {.sType =
                                                   VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                                               .dpy = window.display,
                                               .window = window.id};
    VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .minImageCount = 3,
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = {SIDE, SIDE},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    assert_int_equal(vkCreateXlibSurfaceKHR(gpu.instance, &source, NULL, &info.surface), 0);
    VkFence fence = raw_fence(&gpu);
    VkSwapchainKHR swapchain = VK_NULL_HANDLE;
    uint32_t image = 0;
    const VkPresentInfoKHR frame = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    .swapchainCount = 1,
                                    .pSwapchains = &swapchain,
                                    .pImageIndices = &image};

    VkResult result = vkCreateSwapchainKHR(gpu.device, &info, NULL, &swapchain);
    if (result == VK_SUCCESS)
        result =
            vkAcquireNextImageKHR(gpu.device, swapchain, timeout, VK_NULL_HANDLE, fence, &image);
    if (result == VK_SUCCESS && timeout != UINT64_MAX)
        result = vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, timeout);
    if (result == VK_SUCCESS)
        result = vkQueuePresentKHR(gpu.queue, &frame);

    if (result == VK_SUCCESS)
        vkQueueWaitIdle(gpu.queue);
    vkDestroySwapchainKHR(gpu.device, swapchain, NULL);
    vkDestroyFence(gpu.device, fence, NULL);
    vkDestroySurfaceKHR(gpu.instance, info.surface, NULL);
    raw_close(&gpu);
    return result;
}

static VkResult show_raw_frame(void)
{
    return show_raw_frame_on(raw_open(RAW_WGPU), UINT64_MAX);
}

TEST(frames_stop_on_one_device_or_on_all_and_fences_come_late)
{
    const char *const faults[] = {"frameless=1", "hidden=1", "late_frame=1 stall=600000"};
    for (size_t i = 0; i < TEST_COUNT(faults); i++) {
        test_faults("%s", faults[i]);
        raw_gpu gpu = raw_open(RAW_WGPU);
        assert_int_equal(raw_submit(&gpu), VK_SUCCESS);
        assert_int_equal(show_raw_frame_on(gpu, 1000), VK_TIMEOUT);
        assert_int_equal(test_injector()->counters().misdeeds, 1);
        if (i == 1)
            assert_int_equal(show_raw_frame_on(raw_open(RAW_WGPU), 1000), VK_TIMEOUT);
        else
            assert_int_equal(show_raw_frame(), VK_SUCCESS);
    }
}

TEST(each_swapchain_call_returns_the_real_error)
{
    const char *const kinds[] = {"swapchain", "acquire", "present"};
    for (size_t i = 0; i < TEST_COUNT(kinds); i++) {
        test_faults("%s=1", kinds[i]);
        assert_int_equal(show_raw_frame(), VK_ERROR_DEVICE_LOST);
        assert_int_equal(test_injector()->counters().calls, i + 1);
        assert_int_equal(show_raw_frame(), VK_SUCCESS);
    }
}

TEST(a_lost_surface_passes_the_guard_and_is_no_loss)
{
    test_faults("surface_lost=1");
    test_guard()->arm();
    assert_int_equal(show_raw_frame(), VK_ERROR_SURFACE_LOST_KHR);
    ul_watch *watch = test_guard()->disarm();
    assert_non_null(watch);
    assert_null(watch->lost_in);
    assert_int_equal(test_injector()->counters().losses, 0);
    test_guard()->release(watch);
}

static void configure(test_gpu *gpu, WGPUSurface surface)
{
    const WGPUSurfaceConfiguration configuration = {.device = gpu->device,
                                                    .format = WGPUTextureFormat_BGRA8Unorm,
                                                    .usage = WGPUTextureUsage_RenderAttachment,
                                                    .width = SIDE,
                                                    .height = SIDE,
                                                    .presentMode = WGPUPresentMode_Fifo};
    wgpuSurfaceConfigure(surface, &configuration);
}

static void draw(test_gpu *gpu, WGPUSurface surface, const ul_watch *watch, uint8_t green)
{
    WGPUSurfaceTexture frame = {0};
    wgpuSurfaceGetCurrentTexture(surface, &frame);
    if (!frame.texture) {
        assert_non_null(watch->lost_in);
        assert_int_equal(frame.status, TEST_OUTDATED_FRAME);
        return;
    }
    const WGPURenderPassColorAttachment target = {.view =
                                                      wgpuTextureCreateView(frame.texture, NULL),
                                                  .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                  .loadOp = WGPULoadOp_Clear,
                                                  .storeOp = WGPUStoreOp_Store,
                                                  .clearValue = {1, green / 255.0, 0, 1}};
    const WGPURenderPassDescriptor clear = {.colorAttachmentCount = 1, .colorAttachments = &target};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &clear);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    test_submit(gpu, encoder);
    wgpuSurfacePresent(surface);
    wgpuTextureViewRelease(target.view);
    wgpuTextureRelease(frame.texture);
}

/* The driver presents from a thread of its own. */
static void await_colour(uint32_t colour)
{
    uint32_t pixels[SIDE * SIDE] = {0};
    for (int tries = 0; tries < 10000 && pixels[SIDE + 1] != colour; tries++) {
        usleep(1000);
        test_window_read(&window, pixels);
    }
    assert_int_equal(pixels[SIDE + 1], colour);
}

/* Configures and draws twice, so that swapchains, real and dummy, are also replaced. */
static const char *window_program(void)
{
    static uint8_t green; /* So that an earlier run's picture cannot pass for this one's. */
    test_gpu gpu;
    ul_watch *watch = guarded_open(&gpu);
    WGPUSurface surface = test_window_surface(&window, gpu.instance);
    for (int round = 0; round < 2; round++) {
        configure(&gpu, surface);
        draw(&gpu, surface, watch, ++green);
    }
    if (test_injector()->counters().losses == 0)
        await_colour(0xff0000U | (uint32_t)green << 8);
    wgpuSurfaceRelease(surface);
    return guarded_close(&gpu, watch);
}

TEST(a_windowed_backend_survives_a_loss_at_every_driver_call)
{
    sweep_losses(window_program, "",
                 (const char *[]){"vkCreateSwapchainKHR", "vkAcquireNextImageKHR", "vkQueueSubmit",
                                  "vkQueuePresentKHR", TEST_WAIT_FOR_IDLE, NULL});
}

TEST(a_windowed_backend_survives_late_losses_on_fences)
{
    sweep_losses(window_program, "late=3 no_timelines=1",
                 (const char *[]){"vkQueuePresentKHR", "vkGetFenceStatus", NULL});
}

TEST(a_frame_that_is_open_at_the_loss_can_be_dropped)
{
    test_faults("exclusive=1");
    test_gpu gpu;
    ul_watch *watch = guarded_open(&gpu);
    WGPUSurface surface = test_window_surface(&window, gpu.instance);
    WGPUSurfaceTexture frame = {0};
    configure(&gpu, surface);
    wgpuSurfaceGetCurrentTexture(surface, &frame);
    assert_non_null(frame.texture);
    test_lose_now();

    wgpuTextureRelease(frame.texture);
    wgpuSurfaceRelease(surface);
    assert_non_null(guarded_close(&gpu, watch));
    test_faults("exclusive=1");
    assert_null(window_program());
}

TEST(a_frame_whose_fence_is_late_still_comes)
{
    test_faults("late_frame=1 stall=1100"); /* wgpu waits for a second. */
    assert_null(window_program());
    assert_int_equal(test_injector()->counters().misdeeds, 1);
}

static void release_instance(void *instance)
{
    wgpuInstanceRelease(instance);
}

TEST(the_window_of_a_hung_device_can_go_to_a_new_one)
{
    test_gpu gpu;
    ul_watch *watch = guarded_open(&gpu);
    WGPUSurface surface = test_window_surface(&window, gpu.instance);
    WGPUInstance instance = gpu.instance;
    configure(&gpu, surface);
    test_faults("hang=1");
    wgpuQueueSubmit(gpu.queue, 0, NULL);
    test_guard()->give_up(watch, "it hangs");
    wgpuInstanceAddRef(instance);
    wgpuSurfaceRelease(surface);
    test_gpu_close(&gpu);
    test_guard()->when_done(watch, release_instance, instance);

    assert_null(window_program());
    assert_false(test_guard()->progress(watch).gone);
    test_guard()->release(watch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(frames_stop_on_one_device_or_on_all_and_fences_come_late),
        CASE(a_frame_whose_fence_is_late_still_comes),
        CASE(the_window_of_a_hung_device_can_go_to_a_new_one),
        CASE(each_swapchain_call_returns_the_real_error),
        CASE(a_lost_surface_passes_the_guard_and_is_no_loss),
        CASE(a_windowed_backend_survives_a_loss_at_every_driver_call),
        CASE(a_windowed_backend_survives_late_losses_on_fences),
        CASE(a_frame_that_is_open_at_the_loss_can_be_dropped),
    };
    if (!test_display_start())
        return TEST_SKIPPED;
    enable_layers();
    window = test_window_open(SIDE, SIDE);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    test_window_close(&window);
    test_display_stop();
    return failures;
}
