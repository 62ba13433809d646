/* Tiles that the host sends into an atlas: kept once, and saved without a readback. */
#include "harness/harness.h"
#include "support/dice.h"

enum {
    SIDE = 256,
    LAYERS = 3,
    ATLAS_BYTES = SIDE * SIDE * LAYERS * 4,
    TILE = 64,
    TILE_BYTES = TILE * TILE * 4,
    UPLOAD_BYTES = 16 * TILE_BYTES
};

/* A texture, and what it should hold. */
typedef struct atlas {
    WGPUTexture texture;
    uint32_t texels[LAYERS][SIDE][SIDE];
} atlas;

static atlas tiles, snapshot;
static WGPUBuffer upload, reader;
static unsigned char uploaded[UPLOAD_BYTES];

static void make_atlas(atlas *made, WGPUTextureDimension dimension)
{
    const WGPUTextureDescriptor descriptor = {.usage = WGPUTextureUsage_CopySrc |
                                                       WGPUTextureUsage_CopyDst,
                                              .dimension = dimension,
                                              .size = {SIDE, SIDE, LAYERS},
                                              .format = WGPUTextureFormat_RGBA8Uint,
                                              .mipLevelCount = 1,
                                              .sampleCount = 1};
    memset(made, 0, sizeof *made);
    made->texture = wgpuDeviceCreateTexture(gpu.device, &descriptor);
}

static void open_with(WGPUTextureDimension dimension)
{
    test_gpu_open(&gpu, NULL);
    make_atlas(&tiles, dimension);
    make_atlas(&snapshot, dimension);
    upload = uploaded_buffer(WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, UPLOAD_BYTES, 1);
    test_fill(uploaded, UPLOAD_BYTES, 1);
    reader = test_buffer(&gpu, WGPUBufferUsage_CopyDst, 8, NULL);
}

static void refill(size_t offset, size_t size, uint32_t seed)
{
    test_fill(uploaded + offset, size, seed);
    wgpuQueueWriteBuffer(gpu.queue, upload, offset, uploaded + offset, size);
}

/* Without an encoder, it is written straight to the texture. */
static void send_tile(WGPUCommandEncoder encoder, WGPUTexelCopyBufferLayout layout, WGPUOrigin3D at,
                      uint32_t layers)
{
    const WGPUTexelCopyTextureInfo to = {tiles.texture, 0, at, WGPUTextureAspect_All};
    const WGPUExtent3D extent = {TILE, TILE, layers};
    if (encoder)
        wgpuCommandEncoderCopyBufferToTexture(encoder, &(WGPUTexelCopyBufferInfo){layout, upload},
                                              &to, &extent);
    else
        wgpuQueueWriteTexture(gpu.queue, &to, uploaded, UPLOAD_BYTES, &layout, &extent);
    for (uint32_t row = 0; row < layers * TILE; row++)
        memcpy(&tiles.texels[at.z + (row / TILE)][at.y + (row % TILE)][at.x],
               uploaded + layout.offset + ((size_t)row * layout.bytesPerRow), (size_t)TILE * 4);
}

static void send_random_tile(WGPUCommandEncoder encoder, dice *luck)
{
    const uint32_t layers = between(luck, 1, 2);
    const WGPUTexelCopyBufferLayout layout = {(uint64_t)below(luck, 12) * TILE_BYTES,
                                              chance(luck, 80) ? TILE * 4 : TILE * 8, TILE};
    const uint32_t x = below(luck, SIDE - TILE), y = below(luck, SIDE - TILE);
    send_tile(encoder, layout, (WGPUOrigin3D){x, y, between(luck, 0, LAYERS - layers)}, layers);
}

/* These two read the old bytes, so later writes stay in the journal until a checkpoint. */
static void read_upload(WGPUCommandEncoder encoder)
{
    wgpuCommandEncoderCopyBufferToBuffer(encoder, upload, 0, reader, 0, 4);
}

static void copy_all(WGPUCommandEncoder encoder, const atlas *from, atlas *to)
{
    wgpuCommandEncoderCopyTextureToTexture(
        encoder, &(WGPUTexelCopyTextureInfo){from->texture, .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyTextureInfo){to->texture, .aspect = WGPUTextureAspect_All},
        &(WGPUExtent3D){SIDE, SIDE, LAYERS});
    memcpy(to->texels, from->texels, ATLAS_BYTES);
}

static void assert_as_modelled(const atlas *checked)
{
    static unsigned char got[ATLAS_BYTES];
    WGPUBuffer readable =
        test_buffer(&gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, ATLAS_BYTES, NULL);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){checked->texture, .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyBufferInfo){{0, SIDE * 4, SIDE}, readable},
        &(WGPUExtent3D){SIDE, SIDE, LAYERS});
    test_submit(&gpu, encoder);
    assert_true(test_read_mappable(&gpu, readable, got, ATLAS_BYTES));
    wgpuBufferRelease(readable);
    assert_false(test_is_blank(got, ATLAS_BYTES));
    assert_true(memcmp(got, checked->texels, ATLAS_BYTES) == 0);
}

static void end(uint64_t recoveries)
{
    wgpuTextureRelease(tiles.texture);
    wgpuTextureRelease(snapshot.texture);
    wgpuBufferRelease(upload);
    wgpuBufferRelease(reader);
    end_recovered(recoveries);
}

static void take_random_step(dice *luck)
{
    const bool direct = chance(luck, 50);
    if (chance(luck, 70))
        refill(0, UPLOAD_BYTES, roll(luck));
    if (chance(luck, 20))
        refill((size_t)below(luck, 8) * TILE_BYTES, UPLOAD_BYTES / 2, roll(luck));
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    for (uint32_t count = between(luck, 1, 5); count > 0; count--)
        send_random_tile(direct ? NULL : encoder, luck);
    if (chance(luck, 40))
        read_upload(encoder);
    if (chance(luck, 40))
        copy_all(encoder, &tiles, &snapshot);
    test_submit(&gpu, encoder);
    if (chance(luck, 30))
        assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
}

static void send_at_random(WGPUTextureDimension dimension, uint64_t seed)
{
    enum {
        LOSSES = 3
    };
    dice luck = {seed};
    open_with(dimension);
    for (int loss = 0; loss < LOSSES; loss++) {
        for (int step = 0; step < 60; step++)
            take_random_step(&luck);
        lose_and_poll();
        assert_as_modelled(&tiles);
        assert_as_modelled(&snapshot);
        static unsigned char got[UPLOAD_BYTES];
        assert_true(test_read_buffer(&gpu, upload, got, UPLOAD_BYTES));
        assert_true(memcmp(got, uploaded, UPLOAD_BYTES) == 0);
    }
    end(LOSSES);
}

TEST(tiles_outlast_losses_whatever_becomes_of_their_buffer)
{
    send_at_random(WGPUTextureDimension_2D, 1);
    send_at_random(WGPUTextureDimension_3D, 2);
}

TEST(so_they_do_when_checkpoints_never_rest)
{
    always_checkpoint();
    send_at_random(WGPUTextureDimension_2D, 3);
}

TEST(so_they_do_on_disk)
{
    set("MEMORY_BUDGET", "0");
    send_at_random(WGPUTextureDimension_2D, 4);
}

/* Each frame sends `count` tiles out of a full buffer, and the first also reads both. */
static void send_frames(uint32_t frames, uint32_t count)
{
    never_checkpoint();
    open_with(WGPUTextureDimension_2D);
    WGPUCommandEncoder first = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    copy_all(first, &tiles, &snapshot);
    read_upload(first);
    test_submit(&gpu, first);
    for (uint32_t frame = 0; frame < frames; frame++) {
        refill(0, UPLOAD_BYTES, frame + 2);
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        for (uint32_t i = 0; i < count; i++)
            send_tile(encoder,
                      (WGPUTexelCopyBufferLayout){(uint64_t)i * TILE_BYTES, TILE * 4, TILE},
                      (WGPUOrigin3D){i * 9, frame * 9, 0}, 1);
        test_submit(&gpu, encoder);
    }
}

TEST(tiles_share_the_bytes_of_the_write_that_brought_them)
{
    send_frames(2, UPLOAD_BYTES / TILE_BYTES);
    assert_uint_in_range(counters().journal_bytes, 2 * UPLOAD_BYTES, 3 * UPLOAD_BYTES);
    lose_and_poll();
    assert_as_modelled(&tiles);
    end(1);
}

TEST(a_tile_with_gaps_between_its_rows_is_packed_instead)
{
    send_frames(1, 1);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    send_tile(encoder, (WGPUTexelCopyBufferLayout){TILE_BYTES, TILE * 8, TILE},
              (WGPUOrigin3D){TILE, TILE, 1}, 2);
    test_submit(&gpu, encoder);
    lose_and_poll();
    assert_as_modelled(&tiles);
    end(1);
}

TEST(a_write_that_tiles_share_is_not_changed_in_place)
{
    send_frames(2, UPLOAD_BYTES / TILE_BYTES);
    /* Its reader goes, so the recovery folds the last write while the tiles stay. */
    wgpuBufferDestroy(reader);
    lose_and_poll();
    refill(0, UPLOAD_BYTES - 4, 10);
    lose_and_poll();
    assert_as_modelled(&tiles);
    end(2);
}

TEST(a_write_counts_against_the_cap_for_as_long_as_a_tile_keeps_it)
{
    send_frames(12, 1);
    assert_true(counters().journal_bytes >= UINT64_C(12) * UPLOAD_BYTES);
    assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    assert_true(counters().journal_bytes < TILE_BYTES);
    assert_int_equal(counters().checkpoint_bytes, ATLAS_BYTES + 8); /* Snapshot and reader. */
    lose_and_poll();
    assert_as_modelled(&tiles);
    end(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(tiles_outlast_losses_whatever_becomes_of_their_buffer),
        CASE(so_they_do_when_checkpoints_never_rest),
        CASE(so_they_do_on_disk),
        CASE(tiles_share_the_bytes_of_the_write_that_brought_them),
        CASE(a_tile_with_gaps_between_its_rows_is_packed_instead),
        CASE(a_write_that_tiles_share_is_not_changed_in_place),
        CASE(a_write_counts_against_the_cap_for_as_long_as_a_tile_keeps_it),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
