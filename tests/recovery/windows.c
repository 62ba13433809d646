/* Losses met by a program with a window. */
#include "harness/harness.h"
#include "programs/screen.h"

enum {
    SIDE = 16,
    PATIENCE_MS = 30000
};

static screen shown;

static void open_screen(void)
{
    test_gpu_open(&gpu, NULL);
    screen_open(&shown, &gpu, SIDE);
}

static void close_screen(uint64_t recoveries)
{
    screen_close(&shown);
    end_recovered(recoveries);
}

static void draw_frame(uint32_t number)
{
    assert_true(screen_acquire(&shown));
    screen_draw(&shown, true, number);
    screen_draw(&shown, false, number + 1);
}

/* What `draw_frame` gives on the bare backend. */
static picture bare_frame(uint32_t number, uint32_t width, uint32_t height)
{
    picture frame;
    test_use_bare_backend(true);
    open_screen();
    screen_resize(&shown, width, height);
    draw_frame(number);
    assert_true(screen_read_frame(&shown, &frame));
    screen_present(&shown);
    screen_close(&shown);
    test_gpu_close(&gpu);
    test_use_bare_backend(false);
    assert_false(test_is_blank(frame.pixels, frame.size));
    return frame;
}

static void present_and_expect(const picture *expected)
{
    assert_int_equal(wgpuTextureGetWidth(shown.frame), shown.window.width);
    assert_int_equal(wgpuTextureGetHeight(shown.frame), shown.window.height);
    screen_present(&shown);
    assert_true(screen_shows(&shown, expected, PATIENCE_MS));
}

static void open_and_present_one_frame(void)
{
    open_screen();
    draw_frame(100);
    screen_present(&shown);
}

TEST(a_loss_met_in_acquire_gives_a_usable_frame)
{
    const picture expected = bare_frame(1, SIDE, SIDE);
    open_and_present_one_frame();
    test_faults("acquire=1");
    draw_frame(1);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(a_loss_met_in_a_submit_between_resizes_leaves_the_newest_size)
{
    const picture expected = bare_frame(1, 40, 24);
    open_and_present_one_frame();
    start(&simulation, 2);
    screen_resize(&shown, 32, 32);
    test_faults("submit=1");
    advance(1);
    screen_resize(&shown, 40, 24);
    draw_frame(1);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(a_window_that_was_resized_just_before_the_loss_gets_its_new_size)
{
    const picture expected = bare_frame(1, 40, 24);
    open_and_present_one_frame();
    test_window_resize(&shown.window, 40, 24);
    lose_and_poll();
    screen_resize(&shown, 40, 24);
    draw_frame(1);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(a_loss_met_in_swapchain_creation_applies_the_configuration)
{
    const picture expected = bare_frame(1, 40, 24);
    open_and_present_one_frame();
    test_faults("swapchain=1");
    screen_resize(&shown, 40, 24);
    draw_frame(1);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(a_second_loss_while_the_swapchain_is_rebuilt_is_survived)
{
    const picture expected = bare_frame(1, SIDE, SIDE);
    open_and_present_one_frame();
    test_faults("acquire=1 swapchain=1");
    draw_frame(1);
    assert_int_equal(injected().losses, 2);
    present_and_expect(&expected);
    close_screen(counters().recoveries);
}

TEST(an_acquired_frame_keeps_what_was_drawn_and_is_shown)
{
    const picture expected = bare_frame(1, SIDE, SIDE);
    open_and_present_one_frame();
    assert_true(screen_acquire(&shown));
    screen_draw(&shown, true, 1);
    lose_and_poll();
    screen_draw(&shown, false, 2);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(the_frame_after_a_loss_in_present_is_shown)
{
    const picture expected = bare_frame(1, SIDE, SIDE);
    test_faults("present=1");
    open_and_present_one_frame();
    draw_frame(1);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(the_old_swapchain_is_gone_before_a_new_device_is_requested)
{
    const picture expected = bare_frame(1, SIDE, SIDE);
    open_and_present_one_frame();
    draw_frame(1);
    test_faults("exclusive=1");
    lose_and_poll();
    assert_int_equal(injected().refused_devices, 0);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(two_windows_both_come_back)
{
    const picture expected = bare_frame(1, SIDE, SIDE);
    open_and_present_one_frame();
    const screen first = shown;
    screen_open(&shown, &gpu, SIDE);
    draw_frame(1);
    lose_and_poll();
    present_and_expect(&expected);
    screen_close(&shown);
    shown = first;
    draw_frame(1);
    present_and_expect(&expected);
    close_screen(1);
}

TEST(a_lost_surface_is_passed_on_and_starts_no_recovery)
{
    const picture expected = bare_frame(1, SIDE, SIDE);
    open_and_present_one_frame();
    test_faults("surface_lost=1");
    WGPUSurfaceTexture acquired = {0};
    wgpuSurfaceGetCurrentTexture(shown.surface, &acquired);
    assert_int_equal(acquired.status, WGPUSurfaceGetCurrentTextureStatus_Lost);
    assert_null(acquired.texture);

    screen_resize(&shown, SIDE, SIDE);
    draw_frame(1);
    present_and_expect(&expected);
    assert_int_equal(counters().losses, 0);
    assert_int_equal(injected().device_requests, 0);
    close_screen(0);
}

TEST(a_window_that_only_clears_and_draws_reads_nothing_back)
{
    never_checkpoint(); /* But for the cap, which only pruning can stay under. */
    set("JOURNAL_CAP", "65536");
    open_and_present_one_frame();
    const uint64_t objects = counters().backend_objects;
    for (uint32_t i = 0; i < 300; i++) {
        draw_frame(i);
        screen_present(&shown);
    }
    assert_int_equal(counters().checkpoint_bytes, 0);
    lose_and_poll();
    assert_uint_in_range(counters().replayed_submissions, 0, 4);
    assert_uint_in_range(counters().backend_objects, 0, 2 * objects);
    close_screen(1);
}

TEST(after_giving_up_a_window_can_be_closed_with_a_frame_open)
{
    set("ATTEMPTS", "1");
    open_and_present_one_frame();
    draw_frame(1);
    test_faults("refuse=always");
    lose_and_poll();
    screen_draw(&shown, false, 2);
    screen_present(&shown);
    screen_resize(&shown, 32, 32);
    if (screen_acquire(&shown))
        screen_present(&shown);
    screen_close(&shown);
    end_given_up("");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_loss_met_in_acquire_gives_a_usable_frame),
        CASE(a_loss_met_in_a_submit_between_resizes_leaves_the_newest_size),
        CASE(a_window_that_was_resized_just_before_the_loss_gets_its_new_size),
        CASE(a_loss_met_in_swapchain_creation_applies_the_configuration),
        CASE(a_second_loss_while_the_swapchain_is_rebuilt_is_survived),
        CASE(an_acquired_frame_keeps_what_was_drawn_and_is_shown),
        CASE(the_frame_after_a_loss_in_present_is_shown),
        CASE(the_old_swapchain_is_gone_before_a_new_device_is_requested),
        CASE(two_windows_both_come_back),
        CASE(a_lost_surface_is_passed_on_and_starts_no_recovery),
        CASE(a_window_that_only_clears_and_draws_reads_nothing_back),
        CASE(after_giving_up_a_window_can_be_closed_with_a_frame_open),
    };
    return run_tests(tests, TEST_COUNT(tests), true);
}
