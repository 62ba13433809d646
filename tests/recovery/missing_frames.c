/* Frames that time out, on a device that is broken or behind a window that is hidden. */
#include "harness/harness.h"
#include "programs/screen.h"

enum {
    SIDE = 16,
    MOST_TRIES = 120
};

static screen shown;

static void draw_and_present(void)
{
    screen_draw(&shown, true, 1);
    screen_present(&shown);
}

static void open_screen(void)
{
    set("HANG_TIMEOUT", "3s");
    set("LOSSES_IN_A_ROW", "1");
    test_gpu_open(&gpu, NULL);
    screen_open(&shown, &gpu, SIDE);
    assert_true(screen_acquire(&shown));
    draw_and_present();
}

static bool try_to_acquire(void)
{
    WGPUSurfaceTexture acquired = {0};
    wgpuSurfaceGetCurrentTexture(shown.surface, &acquired);
    shown.frame = acquired.texture;
    if (acquired.texture)
        shown.view = wgpuTextureCreateView(acquired.texture, NULL);
    else
        assert_int_equal(acquired.status, WGPUSurfaceGetCurrentTextureStatus_Timeout);
    return acquired.texture != NULL;
}

static void make_the_fault_strike(const char *faults)
{
    test_faults("%s", faults);
    test_submit(&gpu, wgpuDeviceCreateCommandEncoder(gpu.device, NULL));
}

TEST(a_device_that_gives_no_frames_is_replaced)
{
    open_screen();
    make_the_fault_strike("frameless=1");
    int tries = 1;
    while (!try_to_acquire())
        assert_true(tries++ < MOST_TRIES);
    assert_true(injected().misdeeds > 0);
    picture expected;
    screen_draw(&shown, true, 2);
    assert_true(screen_read_frame(&shown, &expected));
    assert_false(test_is_blank(expected.pixels, expected.size));
    screen_present(&shown);
    assert_true(screen_shows(&shown, &expected, 30000));
    screen_close(&shown);
    end_recovered(1);
}

TEST(a_hidden_window_gets_one_try_and_no_second)
{
    test_needs_wgpu();
    open_screen();
    make_the_fault_strike("hidden=1");
    for (int tries = 0; !counters().recoveries; tries++)
        assert_true(!try_to_acquire() && tries < MOST_TRIES);
    for (int tries = 0; tries < 3; tries++)
        assert_false(try_to_acquire());
    screen_close(&shown);
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_device_that_gives_no_frames_is_replaced),
        CASE(a_hidden_window_gets_one_try_and_no_second),
    };
    return run_tests(tests, TEST_COUNT(tests), true);
}
