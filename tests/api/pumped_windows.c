/* A pumped device with a window: frames that a loss interrupts are still read rightly. */
#include "diary.h"
#include "programs/screen.h"

enum {
    SIDE = 64, /* So that a row is 256 bytes. */
    BYTES = SIDE * SIDE * 4,
    PATIENCE_MS = 30000
};

static screen shown;

static void open_screen(void)
{
    set("LOSSES_PER_MINUTE", "100");
    open_and_listen();
    unlost_set_policy(gpu.device, &(unlost_policy){.pumped = true});
    screen_open(&shown, &gpu, SIDE);
}

static void close_screen(uint64_t recoveries)
{
    screen_close(&shown);
    end_recovered(recoveries);
}

static WGPUBuffer copy_frame(void)
{
    WGPUBuffer copy =
        test_buffer(&gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, BYTES, NULL);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder,
        &(WGPUTexelCopyTextureInfo){.texture = shown.frame, .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyBufferInfo){.layout = {0, SIDE * 4, SIDE}, .buffer = copy},
        &(WGPUExtent3D){SIDE, SIDE, 1});
    test_submit(&gpu, encoder);
    return copy;
}

static void present(void)
{
    screen_present(&shown);
}

static void resize(void)
{
    screen_resize(&shown, SIDE, SIDE);
    wgpuTextureViewRelease(shown.view);
    wgpuTextureRelease(shown.frame);
}

static void unconfigure(void)
{
    wgpuSurfaceUnconfigure(shown.surface);
    resize();
}

enum {
    MOMENTS = 5,
    NO_LOSS = MOMENTS
};

static picture draw_and_read(unsigned lose_at, void (*end_frame)(void))
{
    WGPUBuffer copy = NULL;
    assert_true(screen_acquire(&shown));
    for (unsigned moment = 0; moment < MOMENTS; moment++) {
        if (moment == lose_at)
            test_lose_now();
        if (moment < 2)
            screen_draw(&shown, moment == 0, moment + 1);
        else if (moment == 2)
            copy = copy_frame();
        else if (moment == 3)
            end_frame();
    }
    assert_int_equal(pump_through(), UNLOST_RUNNING);
    picture read = {.size = BYTES};
    assert_true(test_read_mappable(&gpu, copy, read.pixels, BYTES));
    wgpuBufferRelease(copy);
    return read;
}

static void sweep(void (*end_frame)(void))
{
    open_screen();
    const picture expected = draw_and_read(NO_LOSS, end_frame);
    assert_false(test_is_blank(expected.pixels, BYTES));
    for (unsigned moment = 0; moment < MOMENTS; moment++) {
        const picture got = draw_and_read(moment, end_frame);
        assert_memory_equal(got.pixels, expected.pixels, BYTES);
    }
    draw_and_read(NO_LOSS, present);
    assert_true(screen_shows(&shown, &expected, PATIENCE_MS));
    close_screen(MOMENTS);
}

TEST(a_frame_that_is_presented_while_away_is_copied_rightly)
{
    sweep(present);
}

TEST(so_is_one_that_a_new_configuration_ends)
{
    sweep(resize);
    sweep(unconfigure);
}

TEST(acquiring_times_out_while_away)
{
    open_screen();
    test_lose_now();
    WGPUSurfaceTexture acquired = {0};
    wgpuSurfaceGetCurrentTexture(shown.surface, &acquired);
    assert_int_equal(acquired.status, WGPUSurfaceGetCurrentTextureStatus_Timeout);
    assert_null(acquired.texture);
    assert_int_equal(pump_through(), UNLOST_RUNNING);
    assert_true(screen_acquire(&shown));
    present();
    close_screen(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_frame_that_is_presented_while_away_is_copied_rightly),
        CASE(so_is_one_that_a_new_configuration_ends),
        CASE(acquiring_times_out_while_away),
    };
    return run_tests(tests, TEST_COUNT(tests), true);
}
