/* Resources that are reloaded from the program's own copy. */
#include "diary.h"

enum {
    SIDE = 16,
    SIZE = SIDE * SIDE * 4,
    LAYERS = 3
};

static struct {
    uint32_t seeds[LAYERS]; /* 0: not supplied. */
    unsigned asked, released;
} origin;

static unlost_status supply(unlost_reload *reload, TEST_UNUSED void *unused)
{
    origin.asked++;
    note("asked", "");
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        char bytes[SIZE];
        test_fill(bytes, SIZE, origin.seeds[layer]);
        unlost_status status =
            origin.seeds[layer] ? unlost_supply(reload, 0, layer, bytes, SIZE) : UNLOST_OK;
        if (status != UNLOST_OK)
            return status;
    }
    return UNLOST_OK;
}

static void release(TEST_UNUSED void *unused)
{
    origin.released++;
}

static const unlost_retention_desc SOURCED = {UNLOST_RETAIN_SOURCE, supply, release, NULL};

static WGPUBuffer open_with_sourced_buffer(void)
{
    never_checkpoint();
    open_and_listen();
    memset(&origin, 0, sizeof origin);
    origin.seeds[0] = 1;
    WGPUBuffer buffer = uploaded_buffer(WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, SIZE, 1);
    assert_int_equal(unlost_retain_buffer(buffer, &SOURCED, NULL), UNLOST_OK);
    return buffer;
}

TEST(a_source_replaces_the_host_copy_and_is_asked_once_a_loss)
{
    WGPUBuffer buffer = open_with_sourced_buffer();
    for (unsigned loss = 1; loss <= 2; loss++) {
        assert_int_equal(counters().saved_bytes, 0);
        lose_and_poll();
        assert_holds(buffer, SIZE, 1);
    }
    assert_string_equal(heard.entries, "lost asked recovered lost asked recovered ");
    wgpuBufferRelease(buffer);
    end_recovered(2);
    assert_int_equal(origin.released, 1);
}

static void write_layer(WGPUTexture texture, uint32_t layer, uint32_t seed)
{
    char bytes[SIZE];
    test_fill(bytes, SIZE, origin.seeds[layer] = seed);
    wgpuQueueWriteTexture(
        gpu.queue, &(WGPUTexelCopyTextureInfo){.texture = texture, .origin.z = layer}, bytes, SIZE,
        &(WGPUTexelCopyBufferLayout){0, SIDE * 4, SIDE}, &(WGPUExtent3D){SIDE, SIDE, 1});
}

static void assert_layer_holds(WGPUTexture texture, uint32_t layer, uint32_t seed)
{
    WGPUTexture copy =
        test_texture(&gpu, WGPUTextureFormat_RGBA8Unorm,
                     WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst, SIDE, SIDE, 1);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyTextureToTexture(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = texture, .origin.z = layer},
        &(WGPUTexelCopyTextureInfo){.texture = copy}, &(WGPUExtent3D){SIDE, SIDE, 1});
    test_submit(&gpu, encoder);
    char got[SIZE], expected[SIZE];
    test_fill(expected, SIZE, seed);
    assert_true(test_read_texture(&gpu, copy, 4, got));
    assert_memory_equal(got, expected, SIZE);
    wgpuTextureRelease(copy);
}

TEST(layers_written_later_are_left_to_the_source_however_many_views_there_are)
{
    wgpuBufferRelease(open_with_sourced_buffer());
    WGPUTextureDescriptor descriptor = {
        .usage =
            WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding,
        .dimension = WGPUTextureDimension_2D,
        .size = {SIDE, SIDE, LAYERS},
        .format = WGPUTextureFormat_RGBA8Unorm,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    WGPUTexture pool = wgpuDeviceCreateTexture(gpu.device, &descriptor);
    WGPUTextureView views[] = {wgpuTextureCreateView(pool, NULL),
                               wgpuTextureCreateView(pool, NULL)};
    assert_int_equal(unlost_retain_texture(pool, &SOURCED, NULL), UNLOST_OK);
    write_layer(pool, 0, 10);
    write_layer(pool, 2, 11);
    assert_layer_holds(pool, 2, 11);
    write_layer(pool, 2, 12);
    lose_and_poll();
    assert_int_equal(origin.asked, 1);
    assert_int_equal(counters().saved_bytes, 0);
    assert_layer_holds(pool, 0, 10);
    assert_layer_holds(pool, 2, 12);
    wgpuTextureViewRelease(views[0]);
    wgpuTextureViewRelease(views[1]);
    wgpuTextureRelease(pool);
    end_recovered(1);
    assert_int_equal(origin.released, 2);
}

TEST(a_change_to_part_of_a_sourced_resource_comes_back_with_it)
{
    for (int saved = 0; saved <= 1; saved++) {
        WGPUBuffer buffer = open_with_sourced_buffer();
        char expected[SIZE], got[SIZE];
        test_fill(expected, SIZE, 1);
        memcpy(expected + 8, "edit", sizeof "edit" - 1);
        wgpuQueueWriteBuffer(gpu.queue, buffer, 8, expected + 8, 4);
        if (saved)
            assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
        lose_and_poll();
        assert_int_equal(origin.asked, !saved);
        assert_true(test_read_buffer(&gpu, buffer, got, SIZE));
        assert_memory_equal(got, expected, SIZE);
        wgpuBufferRelease(buffer);
        end_recovered(1);
    }
}

TEST(a_source_outlasts_its_resource_while_the_history_needs_it)
{
    WGPUBuffer buffer = open_with_sourced_buffer();
    WGPUBuffer result =
        test_buffer(&gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, SIZE, NULL);
    submit_copy(buffer, result, SIZE);
    wgpuBufferRelease(buffer);
    lose_and_poll();
    assert_int_equal(origin.released, 0);
    assert_holds(result, SIZE, 1);
    assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    assert_int_equal(origin.released, 1);
    wgpuBufferRelease(result);
    end_recovered(1);
}

TEST(a_source_that_gives_other_bytes_fails_the_recovery)
{
    WGPUBuffer buffer = open_with_sourced_buffer();
    origin.seeds[0] = 2;
    lose_and_poll();
    assert_int_equal(origin.released, 1);
    wgpuBufferRelease(buffer);
    end_failed(UNLOST_ERROR_SOURCE, "gave other bytes");
}

TEST(a_source_that_gives_nothing_fails_the_recovery)
{
    WGPUBuffer buffer = open_with_sourced_buffer();
    origin.seeds[0] = 0;
    lose_and_poll();
    wgpuBufferRelease(buffer);
    end_failed(UNLOST_ERROR_SOURCE, "did not supply mip 0, layer 0");
}

TEST(going_back_to_keep_takes_a_copy_again)
{
    WGPUBuffer buffer = open_with_sourced_buffer();
    retain(buffer, UNLOST_RETAIN_KEEP);
    assert_int_equal(origin.released, 1);
    assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    lose_and_poll();
    assert_int_equal(origin.asked, 0);
    assert_holds(buffer, SIZE, 1);
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_source_replaces_the_host_copy_and_is_asked_once_a_loss),
        CASE(layers_written_later_are_left_to_the_source_however_many_views_there_are),
        CASE(a_change_to_part_of_a_sourced_resource_comes_back_with_it),
        CASE(a_source_outlasts_its_resource_while_the_history_needs_it),
        CASE(a_source_that_gives_other_bytes_fails_the_recovery),
        CASE(a_source_that_gives_nothing_fails_the_recovery),
        CASE(going_back_to_keep_takes_a_copy_again),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
