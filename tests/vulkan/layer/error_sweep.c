/* Makes each Vulkan call of the backend's fail, once and then for good, under a program that uses
 * every kind of object and goes through a loss. With UNLOST_TEST_EVERY_ERROR set, it tries each
 * allowed error at each occurrence of each call, which takes minutes. UNLOST_TEST_CALL picks one
 * call. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/harness.h"
#include "programs/brush.h"
#include "support/window.h"
#include "vulkan/chain/calls.h"

enum {
    SIDE = 8,
    WORDS = SIDE * SIDE,
    MOST_ERRORS = 8
};

typedef struct reading {
    bool arrived;
    uint32_t state[WORDS], picture[WORDS];
} reading;

typedef struct tour {
    WGPUBuffer state;
    WGPUTexture canvas;
    WGPUTextureView view;
    WGPUSampler sampler;
    WGPUQuerySet queries;
    WGPUComputePipeline kernel;
    WGPURenderPipeline brush;
    WGPUSurface surface;
    unsigned frames;
} tour;

static test_window window;
static char cue[160];
static reading expected;

static void name_the_cue(TEST_UNUSED int signal)
{
    (void)!write(STDERR_FILENO, cue, strlen(cue));
}

static void configure(const tour *self)
{
    wgpuSurfaceConfigure(self->surface,
                         &(WGPUSurfaceConfiguration){.device = gpu.device,
                                                     .format = BRUSH_FORMAT,
                                                     .usage = WGPUTextureUsage_RenderAttachment,
                                                     .width = SIDE,
                                                     .height = SIDE,
                                                     .presentMode = WGPUPresentMode_Fifo});
}

static tour open_tour(void)
{
    const WGPUBufferUsage copyable = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    tour self = {
        .state = test_buffer(&gpu, WGPUBufferUsage_Storage | copyable, 4 * WORDS, NULL),
        .canvas = test_texture(&gpu, BRUSH_FORMAT,
                               WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc, SIDE,
                               SIDE, 1),
        .sampler = wgpuDeviceCreateSampler(gpu.device, NULL),
        .queries = wgpuDeviceCreateQuerySet(
            gpu.device, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Occlusion, .count = 1}),
        .kernel = test_compute_pipeline(
            &gpu, "@group(0) @binding(0) var<storage, read_write> a: array<u32>;"
                  "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32)"
                  "{ a[i] = a[i] * 31u + i; }"),
        .brush = brush_pipeline(&gpu, 1),
        .surface = test_window_surface(&window, gpu.instance),
    };
    uint32_t seed[WORDS];
    test_fill(seed, sizeof seed, 1);
    wgpuQueueWriteBuffer(gpu.queue, self.state, 0, seed, sizeof seed);
    self.view = wgpuTextureCreateView(self.canvas, NULL);
    return self;
}

static void take_step(tour *self, uint32_t number)
{
    WGPUBindGroup group = test_bind_buffers(&gpu, self->kernel, 1, &self->state);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    test_dispatch(encoder, self->kernel, group, 1);
    brush_stroke(encoder, (stroke){.pipeline = self->brush,
                                   .target = self->view,
                                   .clear = number == 0,
                                   .number = number});
    test_submit(&gpu, encoder);
    wgpuBindGroupRelease(group);

    WGPUSurfaceTexture frame = {0};
    configure(self);
    wgpuSurfaceGetCurrentTexture(self->surface, &frame);
    if (!frame.texture) {
        assert_true(frame.status > WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal);
        return;
    }
    WGPUTextureView view = wgpuTextureCreateView(frame.texture, NULL);
    brush_submit(&gpu, (stroke){.pipeline = self->brush, .target = view, .clear = true});
    wgpuSurfacePresent(self->surface);
    wgpuTextureViewRelease(view);
    wgpuTextureRelease(frame.texture);
    self->frames++;
}

static reading close_tour(const tour *self)
{
    reading got = {0};
    got.arrived = test_read_buffer(&gpu, self->state, got.state, sizeof got.state) &&
                  test_read_texture(&gpu, self->canvas, 4, got.picture);
    wgpuSurfaceRelease(self->surface);
    wgpuRenderPipelineRelease(self->brush);
    wgpuComputePipelineRelease(self->kernel);
    wgpuQuerySetRelease(self->queries);
    wgpuSamplerRelease(self->sampler);
    wgpuTextureViewRelease(self->view);
    wgpuTextureRelease(self->canvas);
    wgpuBufferRelease(self->state);
    return got;
}

typedef enum outcome {
    UNNOTICED,
    FRAME_SKIPPED,
    CALL_FAILED, /* The program was given an error. */
    NOT_OPENED,
    REPORTED_LOST,
    OUTCOMES
} outcome;

static const char *const outcome_names[] = {"unnoticed", "frame skipped", "call failed",
                                            "not opened", "reported lost"};

static outcome run(bool loses, reading *got)
{
    *got = (reading){0};
    if (!test_gpu_open_on(&gpu, test_instance(NULL), NULL))
        return NOT_OPENED;
    tour self = open_tour();
    take_step(&self, 0);
    if (loses)
        test_lose_now();
    take_step(&self, 1);
    *got = close_tour(&self);
    const bool lost = gpu.lost_calls > 0;
    test_gpu_close(&gpu);
    assert_true(gpu.lost_calls <= 1);
    if (lost)
        return REPORTED_LOST;
    return gpu.errors > 0 ? CALL_FAILED : self.frames < 2 ? FRAME_SKIPPED : UNNOTICED;
}

static outcome try_error(const char *call, uint64_t at, const char *count, VkResult error)
{
    /* Only without timeline semaphores does wgpu use fences for its submissions too. */
    snprintf(cue, sizeof cue, "error=%s:%u:%s:%d no_timelines=%d\n", call, (unsigned)at, count,
             error, strstr(call, "Fence") != NULL);
    test_faults("%s", cue);
    reading got;
    const uint64_t devices = injected().live_devices;
    const outcome result = run(true, &got);
    assert_true(test_guard()->await_old_devices(60 * 1000));
    /* wgpu leaks a device that it fails to finish, as when it finds no memory for it. */
    if (result == UNNOTICED && injected().live_devices != devices && !strstr(call, "Memory"))
        fail_msg("a device leaks with %s", cue);
    const bool must_be_right = gpu.errors == 0 && (got.arrived || result <= FRAME_SKIPPED);
    if (must_be_right &&
        (!got.arrived || memcmp(got.state, expected.state, sizeof got.state) != 0 ||
         memcmp(got.picture, expected.picture, sizeof got.picture) != 0))
        fail_msg("the output is wrong with %s", cue);
    return result;
}

/* Fills `errors` with what Vulkan lets `call` return, and returns how many. */
static size_t allowed_errors(const char *call, VkResult errors[MOST_ERRORS])
{
    static const struct {
        const char *part_of_name;
        VkResult error;
    } rules[] = {
        {"vk", VK_ERROR_OUT_OF_DEVICE_MEMORY},
        {"vk", VK_ERROR_UNKNOWN},
        {"vk", VK_ERROR_OUT_OF_HOST_MEMORY},
        {"vkAllocateMemory", VK_ERROR_TOO_MANY_OBJECTS},
        {"vkMapMemory", VK_ERROR_MEMORY_MAP_FAILED},
        {"vkCreateDescriptorPool", VK_ERROR_FRAGMENTATION},
        {"vkAllocateDescriptorSets", VK_ERROR_FRAGMENTED_POOL},
        {"vkAllocateDescriptorSets", VK_ERROR_OUT_OF_POOL_MEMORY},
        {"vkEnumeratePhysical", VK_ERROR_INITIALIZATION_FAILED},
        {"vkCreateDevice", VK_ERROR_INITIALIZATION_FAILED},
        {"vkCreateDevice", VK_ERROR_EXTENSION_NOT_PRESENT},
        {"vkCreateDevice", VK_ERROR_FEATURE_NOT_PRESENT},
        {"vkCreateDevice", VK_ERROR_TOO_MANY_OBJECTS},
        {"vkCreateDevice", VK_ERROR_DEVICE_LOST},
        {"DeviceSurface", VK_ERROR_SURFACE_LOST_KHR},
        {"vkCreateSwapchain", VK_ERROR_SURFACE_LOST_KHR},
        {"vkCreateSwapchain", VK_ERROR_NATIVE_WINDOW_IN_USE_KHR},
        {"vkCreateSwapchain", VK_ERROR_INITIALIZATION_FAILED},
        {"vkCreateSwapchain", VK_ERROR_DEVICE_LOST},
        {"vkAcquire", VK_ERROR_SURFACE_LOST_KHR},
        {"vkAcquire", VK_ERROR_OUT_OF_DATE_KHR},
        {"vkAcquire", VK_ERROR_DEVICE_LOST},
        {"vkQueuePresent", VK_ERROR_SURFACE_LOST_KHR},
        {"vkQueuePresent", VK_ERROR_OUT_OF_DATE_KHR},
        {"vkQueue", VK_ERROR_DEVICE_LOST},
        {"Wait", VK_ERROR_DEVICE_LOST},
        {"CounterValue", VK_ERROR_DEVICE_LOST},
    };
    size_t count = 0;
    for (size_t i = 0; i < TEST_COUNT(rules); i++)
        if (strstr(call, rules[i].part_of_name))
            errors[count++] = rules[i].error;
    return count;
}

/* The worst that one error may do. */
static outcome worst_for_one(const char *call, VkResult error)
{
    if (strcmp(call, "vkCreateDevice") == 0 || strcmp(call, "vkEnumeratePhysicalDevices") == 0 ||
        (strcmp(call, "vkAllocateMemory") == 0 && error == VK_ERROR_OUT_OF_DEVICE_MEMORY))
        return NOT_OPENED;
    return strstr(call, "Acquire") ? FRAME_SKIPPED : UNNOTICED;
}

/* On lavapipe, whose memory is coherent, under Xlib and with no debug flag. The guard asks for a
 * fence with a wait. */
static bool is_never_made(const char *call)
{
#ifdef TEST_ON_DAWN
    if (strstr("vkCreateFramebuffer vkCreateRenderPass vkFreeDescriptorSets vkDeviceWaitIdle "
               "vkGetSemaphoreCounterValue vkWaitSemaphores",
               call))
        return true;
#endif
    return strstr(call, "BufferView") || strstr(call, "RenderPass2") ||
           strstr(call, "MemoryRanges") || strstr(call, "Xcb") || strstr(call, "Wayland") ||
           strstr(call, "Debug") || strcmp(call, "vkGetFenceStatus") == 0;
}

static void sweep(bool for_good)
{
#define NAME_OF(name, ...) "vk" #name,
    static const char *const calls[] = {"vkCreateDevice", UL_VK_FALLIBLE_INSTANCE_CALLS(NAME_OF)
                                                              UL_VK_FALLIBLE_DEVICE_CALLS(NAME_OF)};
    const bool thorough = getenv("UNLOST_TEST_EVERY_ERROR") != NULL;
    const char *only = getenv("UNLOST_TEST_CALL");
    set("ATTEMPTS", "3");
    set("RETRY_DELAY", "1");
    set("FALLBACK", "0");
    assert_int_equal(run(false, &expected), UNNOTICED);
    assert_true(expected.arrived && !test_is_blank(expected.picture, sizeof expected.picture));

    unsigned outcomes[OUTCOMES] = {0};
    uint64_t turn = 0;
    for (size_t i = 0; i < TEST_COUNT(calls); i++) {
        if (is_never_made(calls[i]) || (only && strcmp(only, calls[i]) != 0))
            continue;
        VkResult errors[MOST_ERRORS];
        const size_t kinds = allowed_errors(calls[i], errors);
        /* The quick sweep takes each call's first occurrence and one near its end. */
        for (uint64_t at = 1, total = 1; at <= total;) {
            for (size_t kind = 0; kind < (thorough ? kinds : 1); kind++) {
                const VkResult error = errors[turn++ % kinds];
                const outcome result = try_error(calls[i], at, for_good ? "always" : "1", error);
                if (!for_good && result > worst_for_one(calls[i], error))
                    fail_msg("%s with %s%s%s", outcome_names[result], cue, gpu.error,
                             gpu.lost_message);
                if (at == 1 && injected().misdeeds == 0)
                    fail_msg("%s is never called", calls[i]);
                outcomes[result] += injected().misdeeds > 0;
            }
            const uint64_t seen = injected().named_calls;
            total = injected().misdeeds == 0 ? 0 : thorough ? at + 1 : at == 1 ? seen : at;
            at = thorough || at > 1 || total < 3 ? at + 1 : (total * 3 / 4) + 1;
        }
    }
    for (int i = 0; i < OUTCOMES; i++)
        print_message("%u %s\n", outcomes[i], outcome_names[i]);
}

TEST(any_one_call_may_fail)
{
    sweep(false);
}

TEST(any_call_may_fail_for_good)
{
    sweep(true);
}

static int set_up(void **state)
{
    window = test_window_open(SIDE, SIDE);
    return harness_setup(state);
}

static int tear_down(TEST_UNUSED void **state)
{
    test_window_close(&window);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(any_one_call_may_fail, set_up, tear_down),
        cmocka_unit_test_setup_teardown(any_call_may_fail_for_good, set_up, tear_down),
    };
    signal(SIGABRT, name_the_cue);
    return run_tests(tests, TEST_COUNT(tests), true);
}
