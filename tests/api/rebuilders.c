/* Rebuilders: their order, finishing later, failing, and shrinking for a weaker adapter. */
#include "diary.h"

#include <pthread.h>
#include <stdio.h>

enum {
    SIZE = 1024
};

static WGPUBuffer transient, kept;
static uint64_t token;

static unlost_registration add_rebuilder(const char *name,
                                         unlost_status (*rebuild)(const unlost_rebuild *, void *))
{
    unlost_rebuilder_desc desc = {.name = name, .rebuild = rebuild, .userdata = (void *)name};
    return unlost_add_rebuilder(gpu.device, &desc, NULL);
}

static void open_with_transient(void)
{
    open_and_listen();
    transient = uploaded_buffer(WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, SIZE, 1);
    retain(transient, UNLOST_RETAIN_TRANSIENT);
}

static void refill_with(uint32_t seed)
{
    char bytes[SIZE];
    test_fill(bytes, SIZE, seed);
    wgpuQueueWriteBuffer(gpu.queue, transient, 0, bytes, SIZE);
}

static unlost_status sign(const unlost_rebuild *rebuild, void *name)
{
    note(rebuild->capabilities->generation > 1 && unlost_get_state(rebuild->device) == UNLOST_LOST
             ? "rebuilt"
             : "misled",
         name);
    return UNLOST_OK;
}

static unlost_status refill(const unlost_rebuild *rebuild, void *name)
{
    refill_with(1);
    return sign(rebuild, name);
}

static unlost_status finish_later(const unlost_rebuild *rebuild, void *name)
{
    token = rebuild->token;
    note("started", name);
    return UNLOST_PENDING;
}

TEST(rebuilders_run_in_order_before_the_recovery_is_reported)
{
    open_with_transient();
    add_rebuilder("A", sign);
    unlost_disable(gpu.device, add_rebuilder("Gone", sign));
    add_rebuilder("B", refill);
    lose_and_poll();
    assert_string_equal(heard.entries, "lost rebuiltA rebuiltB recovered ");
    assert_holds(transient, SIZE, 1);
    wgpuBufferRelease(transient);
    end_recovered(1);
}

static unlost_status derive_from_kept(TEST_UNUSED const unlost_rebuild *rebuild,
                                      TEST_UNUSED void *name)
{
    submit_copy(kept, transient, SIZE);
    assert_holds(transient, SIZE, 5);
    return UNLOST_OK;
}

TEST(a_rebuilder_finds_what_was_kept_already_back)
{
    open_with_transient();
    kept = computed_buffer(SIZE, 5);
    add_rebuilder("A", derive_from_kept);
    lose_and_poll();
    assert_holds(transient, SIZE, 5);
    wgpuBufferRelease(transient);
    wgpuBufferRelease(kept);
    end_recovered(1);
}

static void lose_and_park(void)
{
    unlost_set_policy(gpu.device, &(unlost_policy){.pumped = true, .deadline_ms = 600000});
    add_rebuilder("Slow", finish_later);
    add_rebuilder("Next", sign);
    lose_and_poll();
    assert_int_equal(unlost_pump(gpu.device), UNLOST_LOST);
    assert_string_equal(heard.entries, "lost startedSlow ");
}

TEST(the_next_rebuilder_waits_for_one_that_finishes_later)
{
    open_with_transient();
    lose_and_park();
    unlost_finish_rebuild(gpu.device, token + 1, "a stale token");
    refill_with(2);
    unlost_finish_rebuild(gpu.device, token, NULL);
    assert_int_equal(pump_through(), UNLOST_RUNNING);
    assert_string_equal(heard.entries, "lost startedSlow rebuiltNext recovered ");
    assert_holds(transient, SIZE, 2);
    wgpuBufferRelease(transient);
    end_recovered(1);
}

TEST(a_loss_during_a_rebuild_waits_for_it_and_is_then_recovered)
{
    open_with_transient();
    lose_and_park();
    const uint64_t requests = injected().device_requests;
    test_lose_now();
    assert_int_equal(unlost_pump(gpu.device), UNLOST_LOST);
    assert_int_equal(injected().device_requests, requests);

    unlost_finish_rebuild(gpu.device, token, NULL);
    wgpuDevicePoll(gpu.device, true, NULL);
    assert_int_equal(injected().device_requests, requests + 1);
    refill_with(3);
    unlost_finish_rebuild(gpu.device, token, NULL);
    assert_int_equal(pump_through(), UNLOST_RUNNING);
    assert_string_equal(heard.entries, "lost startedSlow startedSlow rebuiltNext recovered ");
    assert_holds(transient, SIZE, 3);
    wgpuBufferRelease(transient);
    assert_int_equal(end_recovered(1).losses, 2);
}

static pthread_t downloader;

static void *download(TEST_UNUSED void *unused)
{
    refill_with(4);
    unlost_finish_rebuild(gpu.device, token, NULL);
    return NULL;
}

static unlost_status start_download(const unlost_rebuild *rebuild, TEST_UNUSED void *name)
{
    token = rebuild->token;
    return pthread_create(&downloader, NULL, download, NULL) ? UNLOST_ERROR_IO : UNLOST_PENDING;
}

TEST(a_blocking_recovery_waits_for_a_rebuilder_on_another_thread)
{
    open_with_transient();
    add_rebuilder("Download", start_download);
    lose_and_poll();
    pthread_join(downloader, NULL);
    assert_string_equal(heard.entries, "lost recovered ");
    assert_holds(transient, SIZE, 4);
    wgpuBufferRelease(transient);
    end_recovered(1);
}

static unlost_status give_up(const unlost_rebuild *rebuild, TEST_UNUSED void *name)
{
    (void)snprintf(rebuild->error->message, sizeof rebuild->error->message, "no network");
    return UNLOST_ERROR_IO;
}

TEST(a_rebuilder_that_fails_is_named)
{
    open_and_listen();
    add_rebuilder("tiles", give_up);
    add_rebuilder("Never", sign);
    lose_and_poll();
    assert_string_equal(heard.entries, "lost failed ");
    end_failed(UNLOST_ERROR_REBUILDER, "'tiles' failed: no network");
}

TEST(a_rebuilder_that_fails_later_is_named)
{
    open_and_listen();
    lose_and_park();
    unlost_finish_rebuild(gpu.device, token, "404");
    assert_int_equal(pump_through(), UNLOST_FAILED);
    end_failed(UNLOST_ERROR_REBUILDER, "'Slow' failed: 404");
}

TEST(a_rebuilder_that_outlasts_the_deadline_is_named)
{
    open_and_listen();
    unlost_set_policy(gpu.device, &(unlost_policy){.deadline_ms = 30});
    add_rebuilder("Slow", finish_later);
    lose_and_poll();
    end_failed(UNLOST_ERROR_REBUILDER, "'Slow' outlasted the deadline");
}

static WGPUTexture pool;

static WGPUTexture make_pool(uint32_t width)
{
    WGPUTexture texture =
        test_texture(&gpu, WGPUTextureFormat_RGBA8Unorm,
                     WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst, width, 1, 1);
    char *bytes = test_malloc(4 * width);
    test_fill(bytes, 4 * width, width);
    wgpuQueueWriteTexture(gpu.queue, &(WGPUTexelCopyTextureInfo){.texture = texture}, bytes,
                          4 * width, &(WGPUTexelCopyBufferLayout){0, 4 * width, 1},
                          &(WGPUExtent3D){width, 1, 1});
    test_free(bytes);
    return texture;
}

static void shrink_pool(TEST_UNUSED WGPUDevice device, const unlost_capabilities *offered,
                        void *name)
{
    note("shrunk", name);
    wgpuTextureDestroy(pool);
    wgpuTextureRelease(pool);
    pool = make_pool(offered->limits.maxTextureDimension2D);
}

TEST(a_subsystem_shrinks_before_fit_is_judged)
{
    test_needs_wgpu();
    open_and_listen();
    pool = make_pool(8192);
    unlost_add_rebuilder(
        gpu.device,
        &(unlost_rebuilder_desc){.rebuild = sign, .shrink = shrink_pool, .userdata = ""}, NULL);
    test_faults("max_texture=2048");
    lose_and_poll();
    assert_string_equal(heard.entries, "lost shrunk rebuilt recovered ");
    assert_int_equal(unlost_get_capabilities(gpu.device).limits.maxTextureDimension2D, 2048);

    char got[4 * 2048], expected[sizeof got];
    test_fill(expected, sizeof expected, 2048);
    assert_true(test_read_texture(&gpu, pool, 4, got));
    assert_memory_equal(got, expected, sizeof got);
    wgpuTextureRelease(pool);
    end_recovered(1);
}

static void release_pool(TEST_UNUSED WGPUDevice device,
                         TEST_UNUSED const unlost_capabilities *offered, TEST_UNUSED void *name)
{
    if (pool)
        wgpuTextureRelease(pool);
    pool = NULL;
}

/* Loses a pumped device, and has a copy from the large pool into `into` wait for it. */
static void copy_from_pool_while_away(WGPUTexture into)
{
    unlost_set_policy(gpu.device, &(unlost_policy){.attempts = 1, .pumped = true});
    unlost_add_rebuilder(
        gpu.device,
        &(unlost_rebuilder_desc){.rebuild = sign, .shrink = release_pool, .userdata = ""}, NULL);
    pool = make_pool(8192);
    test_faults("max_texture=2048 submit=1");
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyTextureToTexture(encoder, &(WGPUTexelCopyTextureInfo){.texture = pool},
                                           &(WGPUTexelCopyTextureInfo){.texture = into},
                                           &(WGPUExtent3D){4, 1, 1});
    test_submit(&gpu, encoder);
}

TEST(a_waiting_submission_does_not_keep_what_was_shrunk_unless_its_result_is_kept)
{
    test_needs_wgpu();
    for (int matters = 0; matters < 2; matters++) {
        test_no_faults();
        open_and_listen();
        WGPUTexture into = make_pool(4);
        if (!matters)
            unlost_retain_texture(
                into, &(unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT}, NULL);
        copy_from_pool_while_away(into);
        assert_int_equal(pump_through(), matters ? UNLOST_FAILED : UNLOST_RUNNING);
        wgpuTextureRelease(into);
        if (matters)
            end_failed(UNLOST_ERROR_DOES_NOT_FIT, "maxTextureDimension2D");
        else
            end_recovered(1);
    }
}

TEST(what_is_not_shrunk_does_not_fit)
{
    test_needs_wgpu();
    open_and_listen();
    pool = make_pool(8192);
    unlost_set_policy(gpu.device, &(unlost_policy){.attempts = 1});
    test_faults("max_texture=2048");
    lose_and_poll();
    wgpuTextureRelease(pool);
    end_failed(UNLOST_ERROR_DOES_NOT_FIT, "maxTextureDimension2D");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(rebuilders_run_in_order_before_the_recovery_is_reported),
        CASE(a_rebuilder_finds_what_was_kept_already_back),
        CASE(the_next_rebuilder_waits_for_one_that_finishes_later),
        CASE(a_loss_during_a_rebuild_waits_for_it_and_is_then_recovered),
        CASE(a_blocking_recovery_waits_for_a_rebuilder_on_another_thread),
        CASE(a_rebuilder_that_fails_is_named),
        CASE(a_rebuilder_that_fails_later_is_named),
        CASE(a_rebuilder_that_outlasts_the_deadline_is_named),
        CASE(a_subsystem_shrinks_before_fit_is_judged),
        CASE(a_waiting_submission_does_not_keep_what_was_shrunk_unless_its_result_is_kept),
        CASE(what_is_not_shrunk_does_not_fit),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
