/* Real windows on an X server of the test's own, watched from outside. */
#include <SDL3/SDL.h>
#include <pthread.h>
#include <stdlib.h>

#include "engine/painter.h"
#include "support/faults.h"
#include "support/window.h"

enum {
    SIDE = 16
};

typedef struct desk {
    test_stage stage; /* Its offscreen surface shows the same as the window. */
    unlost_surface *surface;
    painter painters[2];
    witness heard;
    SDL_Window *sdl;
    test_window seen;
    unlost_input last_input;
    uint64_t first_turn_ms;
    unsigned draws, late_turns; /* Turns count only while nothing more is drawn. */
} desk;

static bool note_input(const unlost_input *input, void *userdata)
{
    ((desk *)userdata)->last_input = *input;
    return true;
}

static unlost_engine *desk_open(desk *self)
{
    const unlost_engine_desc engine = {
        .policy = {.quiet = true, .retry_delay_ms = 10}, .on_demand = true, .no_message_box = true};
    *self = (desk){.stage = test_stage_open(SIDE, SIDE, &engine)};
    const unlost_surface_desc window = {
        .window = true, .width = SIDE, .height = SIDE, .input = note_input, .userdata = self};
    unlost_error error;
    self->surface = unlost_surface_create(self->stage.engine, &window, &error);
    if (!self->surface)
        fail_msg("%s", error.message);
    witness_enable(&self->heard, self->stage.engine, UNLOST_KIND_SPRITE);
    painter_open(&self->painters[0], self->surface, UNLOST_KIND_SPRITE, NULL);
    painter_open(&self->painters[1], self->stage.surface, UNLOST_KIND_SPRITE, NULL);

    SDL_Window **windows = SDL_GetWindows(NULL);
    self->sdl = windows[0];
    SDL_free((void *)windows);
    const Window id = (Window)SDL_GetNumberProperty(SDL_GetWindowProperties(self->sdl),
                                                    SDL_PROP_WINDOW_X11_WINDOW_NUMBER, 0);
    self->seen = (test_window){XOpenDisplay(NULL), id, SIDE, SIDE};
    unlost_engine_start(self->stage.engine);
    return self->stage.engine;
}

static void desk_close(desk *self)
{
    XCloseDisplay(self->seen.display);
    painter_close(&self->painters[0]);
    painter_close(&self->painters[1]);
    test_stage_close(&self->stage);
    test_no_faults();
}

static bool shows(const desk *self, const unlost_image *image)
{
    uint32_t pixels[256 * 2 * SIDE];
    test_window_read(&self->seen, pixels);
    for (uint32_t i = 0; i < image->width * image->height; i++) {
        if (pixels[i] != test_pixel(image, i % image->width, i / image->width) >> 8)
            return false;
    }
    return true;
}

static void click(const desk *self, int x, int y)
{
    XEvent event = {.xbutton = {.type = ButtonPress,
                                .window = self->seen.id,
                                .x = x,
                                .y = y,
                                .button = Button3,
                                .same_screen = True}};
    XSendEvent(self->seen.display, self->seen.id, False, NoEventMask, &event);
    XFlush(self->seen.display);
}

TEST(a_window_keeps_its_last_frame_and_its_events_while_the_device_is_away)
{
    desk d;
    unlost_engine *engine = desk_open(&d);
    unlost_image first = test_stage_frame(&d.stage);
    test_assert_not_blank(&first);
    TURN_UNTIL(engine, shows(&d, &first));

    test_faults("absent=always");
    test_lose_now();
    click(&d, 3, 5);
    TURN_UNTIL(engine, d.last_input.type == UNLOST_INPUT_POINTER_DOWN);
    assert_int_equal(d.last_input.buttons, UNLOST_BUTTON_RIGHT);
    TURN_UNTIL(engine, test_injector()->counters().instance_requests >= 2);
    assert_int_equal(test_injector()->counters().live_devices, 0);
    assert_true(shows(&d, &first));

    for (int i = 0; i < 2; i++)
        wgpuQueueWriteBuffer(unlost_engine_queue(engine), d.painters[i].tint, 0,
                             (float[]){1, 0, 1, 1}, 16);
    test_no_faults();
    TURN_UNTIL(engine, d.heard.recovered);
    unlost_image second = test_stage_read(&d.stage);
    assert_int_equal(test_pixel(&second, 1, 1), test_pixel(&first, 1, 1) & 0xff00ffff);
    TURN_UNTIL(engine, shows(&d, &second));
    unlost_image_free(&first);
    unlost_image_free(&second);
    desk_close(&d);
}

TEST(a_window_resized_during_a_loss_comes_back_at_its_new_size)
{
    desk d;
    unlost_engine *engine = desk_open(&d);
    unlost_engine_render(engine, NULL);
    test_faults("absent=always");
    test_lose_now();
    test_window_resize(&d.seen, 2 * SIDE, SIDE + 3);
    TURN_UNTIL(engine, unlost_surface_get_info(d.surface).width == 2 * SIDE);
    assert_int_equal(unlost_surface_resize(d.stage.surface, 2 * SIDE, SIDE + 3, NULL), UNLOST_OK);
    assert_int_equal(unlost_engine_get_info(engine).state, UNLOST_LOST);
    test_no_faults();
    unlost_image expected = test_stage_read(&d.stage);
    test_assert_not_blank(&expected);
    TURN_UNTIL(engine, shows(&d, &expected));
    unlost_image_free(&expected);
    desk_close(&d);
}

TEST(a_window_is_drawn_again_after_trouble_in_acquiring_or_presenting)
{
    desk d;
    unlost_engine *engine = desk_open(&d);
    const char *const faults[] = {"swapchain=1", "acquire=1", "submit=1", "present=1",
                                  "surface_lost=1"};
    for (unsigned i = 0; i < TEST_COUNT(faults); i++) {
        for (int each = 0; each < 2; each++)
            wgpuQueueWriteBuffer(unlost_engine_queue(engine), d.painters[each].tint, 0,
                                 (float[]){i & 1, !(i & 1), 1, 1}, 16);
        test_faults("%s", faults[i]);
        unlost_image expected = test_stage_frame(&d.stage);
        test_assert_not_blank(&expected);
        TURN_UNTIL(engine, shows(&d, &expected));
        assert_int_equal(d.heard.recovered, i < 4 ? i + 1 : 4);
        unlost_image_free(&expected);
    }
    desk_close(&d);
}

TEST(a_window_too_large_for_a_weaker_adapter_is_made_smaller)
{
    desk d;
    unlost_engine *engine = desk_open(&d);
    unlost_surface_resize(d.surface, 300, SIDE, NULL);
    TURN_UNTIL(engine, unlost_surface_get_info(d.surface).width == 300);
    unlost_engine_render(engine, NULL);
    test_faults("max_texture=256 submit=1");
    unlost_engine_request_frame(engine);
    TURN_UNTIL(engine, d.heard.recovered + d.heard.failed);
    assert_string_equal(d.heard.failure.message, "");
    assert_int_equal(unlost_surface_get_info(d.surface).width, 256);

    unlost_surface_resize(d.stage.surface, 256, SIDE, NULL);
    unlost_image expected = test_stage_frame(&d.stage);
    test_assert_not_blank(&expected);
    d.seen.width = 256;
    TURN_UNTIL(engine, shows(&d, &expected));
    unlost_image_free(&expected);
    desk_close(&d);
}

static void *request_later(void *engine)
{
    SDL_Delay(600);
    unlost_engine_request_frame(engine);
    return NULL;
}

static void stop_at_second_frame(const unlost_frame *frame, TEST_UNUSED void *userdata)
{
    if (frame->index == 2)
        unlost_engine_stop(frame->engine);
}

static bool count_idle_turn(void *userdata)
{
    desk *self = userdata;
    const uint64_t now = SDL_GetTicks();
    self->first_turn_ms = self->first_turn_ms ? self->first_turn_ms : now;
    self->late_turns += self->painters[0].draws == self->draws && now - self->first_turn_ms > 300;
    return false;
}

/* Naps of 4 ms would make 75 turns in the last 300 ms. A busy machine only makes fewer. */
TEST(an_idle_engine_sleeps_until_another_thread_requests_a_frame)
{
    desk d;
    unlost_engine *engine = desk_open(&d);
    unlost_image first = test_stage_frame(&d.stage);
    TURN_UNTIL(engine, shows(&d, &first));
    unlost_image_free(&first);
    const unlost_context_desc watcher = {.kind = UNLOST_KIND_SPRITE,
                                         .update = stop_at_second_frame,
                                         .pump = count_idle_turn,
                                         .userdata = &d};
    unlost_context_create(engine, &watcher, NULL);
    unlost_engine_settle(engine, 0, NULL);
    wgpuDevicePoll(d.stage.device, true, NULL);
    d.draws = d.painters[0].draws;
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, request_later, engine), 0);
    assert_int_equal(unlost_engine_run(engine, NULL), UNLOST_OK);
    pthread_join(other, NULL);
    assert_int_equal(d.painters[0].updates, 2);
    assert_uint_in_range(d.late_turns, 0, 40);
    desk_close(&d);
}

TEST(run_ends_when_the_last_window_is_closed)
{
    desk d;
    unlost_engine *engine = desk_open(&d);
    assert_int_equal(unlost_surface_read(d.surface, &(unlost_image){0}, NULL),
                     UNLOST_ERROR_UNSUPPORTED);
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = d.seen.id,
                                .message_type = XInternAtom(d.seen.display, "WM_PROTOCOLS", False),
                                .format = 32}};
    event.xclient.data.l[0] = (long)XInternAtom(d.seen.display, "WM_DELETE_WINDOW", False);
    XSendEvent(d.seen.display, d.seen.id, False, NoEventMask, &event);
    XFlush(d.seen.display);
    assert_int_equal(unlost_engine_run(engine, NULL), UNLOST_OK);
    assert_true(unlost_surface_get_info(d.surface).closed);
    desk_close(&d);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_keeps_its_last_frame_and_its_events_while_the_device_is_away),
        cmocka_unit_test(a_window_resized_during_a_loss_comes_back_at_its_new_size),
        cmocka_unit_test(a_window_is_drawn_again_after_trouble_in_acquiring_or_presenting),
        cmocka_unit_test(a_window_too_large_for_a_weaker_adapter_is_made_smaller),
        cmocka_unit_test(an_idle_engine_sleeps_until_another_thread_requests_a_frame),
        cmocka_unit_test(run_ends_when_the_last_window_is_closed),
    };
    if (!test_display_start())
        return TEST_SKIPPED;
    setenv("SDL_VIDEO_DRIVER", "x11", 1);
    /* So that events which the test sends count as the pointer's. */
    setenv("SDL_VIDEO_X11_XINPUT2", "0", 1);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    SDL_Quit();
    test_display_stop();
    return failures;
}
