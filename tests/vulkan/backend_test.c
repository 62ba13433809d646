/* The guard and the injector beneath the real WebGPU backend. */
#include <pthread.h>

#include "guarded.h"

enum {
    WORDS = 64
};

static bool losses_are_late;
static const WGPUBufferUsage copyable = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

/* Uploads some words and reads them back. They must be right unless the watch says otherwise. */
static void round_trip(test_gpu *gpu, const ul_watch *watch)
{
    uint32_t sent[WORDS];
    uint32_t received[WORDS];
    test_fill(sent, sizeof sent, 1);
    WGPUBuffer buffer = test_buffer(gpu, copyable, sizeof sent, NULL);
    wgpuQueueWriteBuffer(gpu->queue, buffer, 0, sent, sizeof sent);
    wgpuQueueSubmit(gpu->queue, 0, NULL);
    assert_true(test_read_buffer(gpu, buffer, received, sizeof received));
    const bool hidden_loss = losses_are_late && test_injector()->counters().losses > 0;
    if (!watch->lost_in && !hidden_loss)
        assert_memory_equal(received, sent, sizeof sent);
    wgpuBufferRelease(buffer);
}

static const char *copy_program(void)
{
    test_gpu gpu;
    ul_watch *watch = guarded_open(&gpu);
    round_trip(&gpu, watch);
    wgpuQueueSubmit(gpu.queue, 0, NULL); /* Still in flight at the teardown. */
    return guarded_close(&gpu, watch);
}

TEST(the_backend_survives_a_loss_at_every_driver_call)
{
    test_needs_wgpu();
    sweep_losses(
        copy_program, "",
        (const char *[]){"vkQueueSubmit", "vkWaitSemaphores", "vkGetSemaphoreCounterValue", NULL});
}

TEST(the_backend_survives_when_it_waits_on_fences)
{
    sweep_losses(copy_program, "no_timelines=1",
                 (const char *[]){"vkQueueSubmit", "vkWaitForFences", "vkGetFenceStatus", NULL});
}

TEST(the_backend_survives_losses_that_are_admitted_late)
{
    test_needs_wgpu();
    losses_are_late = true;
    sweep_losses(copy_program, "late=3", (const char *[]){"vkWaitSemaphores", NULL});
    losses_are_late = false;
}

TEST(a_stillborn_device_is_flagged_and_the_next_one_works)
{
    test_faults("stillborn=1");
    test_injector()->lose_now();
    assert_non_null(copy_program());
    assert_null(copy_program());
}

/* Submits a dispatch of each width, ending with 0, and says whether that lost the device. */
static bool loses(const uint32_t *widths)
{
    test_gpu gpu;
    ul_watch *watch = guarded_open(&gpu);
    WGPUComputePipeline pipeline =
        test_compute_pipeline(&gpu, "@group(0) @binding(0) var<storage, read_write> word: u32;"
                                    "@compute @workgroup_size(1) fn main() { word = 1; }");
    WGPUBuffer buffer = test_buffer(&gpu, WGPUBufferUsage_Storage, 4, NULL);
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 1, &buffer);
    for (int round = 0; round < 3; round++) { /* The backend reuses its command buffers. */
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        for (const uint32_t *width = widths; *width; width++)
            test_dispatch(encoder, pipeline, group, *width);
        test_submit(&gpu, encoder);
        wgpuDevicePoll(gpu.device, true, NULL);
    }
    wgpuBindGroupRelease(group);
    wgpuBufferRelease(buffer);
    wgpuComputePipelineRelease(pipeline);
    return guarded_close(&gpu, watch) != NULL;
}

TEST(a_killer_dispatch_loses_every_device_that_meets_it)
{
    test_faults("killer=7");
    assert_false(loses((uint32_t[]){6, 8, 0}));
    assert_true(loses((uint32_t[]){6, 7, 8, 0}));
    assert_true(loses((uint32_t[]){7, 0}));
}

TEST(the_watchdog_counts_the_dispatches_of_one_submission)
{
    test_faults("watchdog=2");
    assert_false(loses((uint32_t[]){1, 1, 0}));
    assert_true(loses((uint32_t[]){1, 1, 1, 0}));
}

TEST(no_memory_for_staging_is_a_loss_and_none_for_a_buffer_is_not)
{
    test_needs_wgpu();
    enum {
        SIZE = 200 << 20
    }; /* More than the backend keeps spare. */
    static uint8_t bytes[SIZE];
    test_gpu gpu;
    ul_watch *watch = guarded_open(&gpu);
    WGPUBuffer buffer = test_buffer(&gpu, copyable, SIZE, NULL);
    test_faults("oom_above=1");

    wgpuBufferRelease(test_buffer(&gpu, copyable, SIZE, NULL));
    assert_contains(gpu.error, "memory");
    assert_null(watch->lost_in);

    wgpuQueueWriteBuffer(gpu.queue, buffer, 0, bytes, SIZE);
    assert_non_null(watch->lost_in);
    wgpuBufferRelease(test_buffer(&gpu, copyable, 4, NULL));
    assert_contains(gpu.error, "lost"); /* The backend did give the device up. */
    gpu.errors = 0;
    wgpuBufferRelease(buffer);
    assert_string_equal(guarded_close(&gpu, watch),
                        "vkAllocateMemory returned VK_ERROR_OUT_OF_DEVICE_MEMORY");
}

TEST(the_backend_sees_the_adapter_that_the_faults_describe)
{
    test_gpu gpu;
    test_faults("absent=always");
    test_injector()->lose_now();
    assert_false(test_gpu_open_on(&gpu, test_instance(NULL), NULL));

    test_faults("pose_after=Spare max_texture=8192");
    test_injector()->lose_now();
    test_gpu_open(&gpu, NULL);
    WGPUAdapterInfo info = {0};
    WGPULimits limits = {0};
    char name[64];
    wgpuAdapterGetInfo(gpu.adapter, &info);
    wgpuAdapterGetLimits(gpu.adapter, &limits);
    test_copy_text(name, sizeof name, info.device);
    assert_string_equal(name, "Spare");
    assert_int_equal(info.adapterType, WGPUAdapterType_DiscreteGPU);
    assert_int_equal(limits.maxTextureDimension2D, 8192);
    wgpuAdapterInfoFreeMembers(info);
    test_gpu_close(&gpu);
}

static atomic_int running;

/* Works on one device after another, each until it is lost. */
static void *work_through_losses(void *unused)
{
    for (int round = 0; round < 3; round++) {
        test_gpu gpu;
        ul_watch *watch = guarded_open(&gpu);
        while (!watch->lost_in)
            round_trip(&gpu, watch);
        guarded_close(&gpu, watch);
    }
    running--;
    return unused;
}

TEST(threads_lose_probe_and_replace_devices_at_once)
{
    pthread_t threads[3];
    running = TEST_COUNT(threads);
    for (size_t i = 0; i < TEST_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work_through_losses, NULL), 0);
    for (uint64_t next = 10; running > 0;) {
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
        test_guard()->probe();
        const uint64_t submits = test_injector()->counters().submits;
        if (submits >= next) {
            test_injector()->lose_now();
            next = submits + 10;
        }
    }
    for (size_t i = 0; i < TEST_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    assert_true(test_injector()->counters().losses >= 3);
}

static void *submit_and_poll(void *data)
{
    const test_gpu *gpu = data;
    for (int i = 0; i < 30; i++) {
        wgpuQueueSubmit(gpu->queue, 0, NULL);
        wgpuDevicePoll(gpu->device, i % 2, NULL);
    }
    return NULL;
}

TEST(one_thread_meets_the_loss_while_others_use_the_device)
{
    test_needs_wgpu();
    for (unsigned call = 40; call < 46; call++) {
        test_faults("call=%u late=%u", call, call % 3);
        test_gpu gpu;
        ul_watch *watch = guarded_open(&gpu);
        pthread_t threads[3];
        for (size_t i = 0; i < TEST_COUNT(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, submit_and_poll, &gpu), 0);
        for (size_t i = 0; i < TEST_COUNT(threads); i++)
            pthread_join(threads[i], NULL);
        assert_non_null(guarded_close(&gpu, watch));
        assert_int_equal(test_injector()->counters().losses, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_backend_survives_a_loss_at_every_driver_call),
        CASE(the_backend_survives_when_it_waits_on_fences),
        CASE(the_backend_survives_losses_that_are_admitted_late),
        CASE(a_stillborn_device_is_flagged_and_the_next_one_works),
        CASE(a_killer_dispatch_loses_every_device_that_meets_it),
        CASE(the_watchdog_counts_the_dispatches_of_one_submission),
        CASE(no_memory_for_staging_is_a_loss_and_none_for_a_buffer_is_not),
        CASE(the_backend_sees_the_adapter_that_the_faults_describe),
        CASE(threads_lose_probe_and_replace_devices_at_once),
        CASE(one_thread_meets_the_loss_while_others_use_the_device),
    };
    enable_layers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
