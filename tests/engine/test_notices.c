/* What a window's user is told about a loss: its title, and SDL's real box, answered by keys. */
#include <SDL3/SDL.h>
#include <X11/keysym.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/painter.h"
#include "support/faults.h"
#include "support/window.h"

static test_stage stage;
static unlost_surface *window;
static painter painted;
static witness heard;
static unsigned restarts;

static struct {
    const KeySym *answers;
    unsigned shown;
    char text[2048], buttons[64];
    atomic_bool open;
} box;

static void press(Display *display, Window target, KeySym key)
{
    for (int type = KeyPress; type <= KeyRelease; type++) {
        XEvent event = {.xkey = {.type = type,
                                 .window = target,
                                 .keycode = XKeysymToKeycode(display, key),
                                 .same_screen = True}};
        XSendEvent(display, target, False, NoEventMask, &event);
    }
}

static int ignore_error(TEST_UNUSED Display *display, TEST_UNUSED XErrorEvent *error)
{
    return 0;
}

/* Presses the key in every window but the engine's, until the box has gone. */
static void *answer_box(void *own_window)
{
    Display *display = XOpenDisplay(NULL);
    while (box.open) {
        Window root, parent, *children;
        unsigned count;
        XQueryTree(display, DefaultRootWindow(display), &root, &parent, &children, &count);
        for (unsigned i = 0; i < count; i++)
            if (children[i] != (Window)own_window)
                press(display, children[i], box.answers[box.shown]);
        XFree(children);
        XSync(display, False);
        SDL_Delay(20);
    }
    XCloseDisplay(display);
    return NULL;
}

/* Stands in front of SDL's, to note what it shows and to have it answered. */
__attribute__((visibility("default"))) bool
SDL_ShowMessageBox(const SDL_MessageBoxData *messageboxdata, int *buttonid)
{
    const SDL_MessageBoxData *data = messageboxdata;
    snprintf(box.text, sizeof box.text, "%s", data->message);
    for (char *line_break; (line_break = strchr(box.text, '\n'));)
        *line_break = ' ';
    snprintf(box.buttons, sizeof box.buttons, "%s|%s", data->buttons[0].text,
             data->numbuttons > 1 ? data->buttons[1].text : "");
    assert_non_null(box.answers);
    assert_int_not_equal(box.answers[box.shown], NoSymbol);

    const XErrorHandler before = XSetErrorHandler(ignore_error); /* A window may go meanwhile. */
    const Sint64 own = SDL_GetNumberProperty(SDL_GetWindowProperties(data->window),
                                             SDL_PROP_WINDOW_X11_WINDOW_NUMBER, 0);
    pthread_t user;
    box.open = true;
    assert_int_equal(pthread_create(&user, NULL, answer_box, (void *)own), 0);
    bool (*real)(const SDL_MessageBoxData *, int *) = dlsym(RTLD_NEXT, "SDL_ShowMessageBox");
    const bool shown = real(data, buttonid);
    box.open = false;
    pthread_join(user, NULL);
    XSetErrorHandler(before);
    box.shown++;
    assert_true(shown);
    return shown;
}

static void count_restart(TEST_UNUSED void *userdata)
{
    restarts++;
}

static void open_window(unlost_engine_desc desc, const KeySym *answers)
{
    desc.on_demand = true;
    stage = test_stage_open(16, 16, &desc);
    window = unlost_surface_create(
        stage.engine,
        &(unlost_surface_desc){.window = true, .title = "Game", .width = 16, .height = 16}, NULL);
    assert_non_null(window);
    heard = (witness){0};
    witness_enable(&heard, stage.engine, UNLOST_KIND_SPRITE);
    painter_open(&painted, stage.surface, UNLOST_KIND_SPRITE, NULL);
    box.answers = answers;
    box.shown = restarts = 0;
}

static int close_window(TEST_UNUSED void **state)
{
    painter_close(&painted);
    test_stage_close(&stage);
    test_no_faults();
    return 0;
}

static const char *title(void)
{
    SDL_Window **windows = SDL_GetWindows(NULL);
    const char *text = SDL_GetWindowTitle(windows[0]);
    SDL_free((void *)windows);
    return text;
}

static uint32_t note_time(void *passed)
{
    *(bool *)passed = true;
    return 0;
}

TEST(a_slow_recovery_shows_in_the_title_and_once_on_stderr)
{
    open_window((unlost_engine_desc){.policy = {.retry_delay_ms = 50, .deadline_ms = 600000}},
                NULL);
    test_capture_begin();
    test_faults("absent=always");
    test_lose_now();
    TURN_UNTIL(stage.engine, heard.lost);
    assert_string_equal(title(), "Game - recovering the graphics device...");
    unlost_surface_set_title(window, "Level 2");
    static bool passed;
    unlost_engine_add_timer(stage.engine, 1050, note_time, &passed, NULL);
    TURN_UNTIL(stage.engine, passed);
    assert_string_equal(title(), "Level 2 - recovering the graphics device...");
    test_no_faults();
    TURN_UNTIL(stage.engine, heard.recovered);
    assert_int_equal(test_occurrences(test_capture_end(), "is still being recovered"), 1);
    assert_string_equal(title(), "Level 2");
}

TEST(the_box_explains_and_trying_again_goes_on_with_nothing_lost)
{
    open_window((unlost_engine_desc){0}, (KeySym[]){XK_Return, XK_Return, NoSymbol});
    unlost_set_policy(stage.device,
                      &(unlost_policy){.attempts = 1, .no_fallback = true, .pumped = true});
    test_faults("refuse=2");
    test_stage_assert_survives(&stage);
    assert_int_equal(box.shown, 2);
    assert_contains(box.text,
                    "The graphics device (GPU) has stopped working. It has not come back");
    assert_contains(box.text, "Details: no new device could be had in 1 attempt");
    assert_string_equal(box.buttons, "Close|Try again");
    assert_int_equal(heard.failed, 0);
}

TEST(closing_the_box_fails_the_recovery_with_no_second_box)
{
    open_window((unlost_engine_desc){.start_over = count_restart}, (KeySym[]){XK_Escape, NoSymbol});
    test_faults("submit=1 stillborn=always");
    assert_int_equal(unlost_engine_run(stage.engine, NULL), UNLOST_ERROR_REPEATED_LOSS);
    assert_contains(box.text, "It stops again each time");
    assert_int_equal(box.shown, 1);
    assert_int_equal(heard.failed, 1);
    assert_int_equal(restarts, 0);
    assert_string_equal(title(), "Game - graphics have stopped");
}

static void fail_for_good(void)
{
    unlost_context_create(stage.engine, &(unlost_context_desc){.kind = UNLOST_KIND_MAP}, NULL);
    assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
}

TEST(a_final_failure_offers_to_start_over_if_the_program_can)
{
    open_window((unlost_engine_desc){.start_over = count_restart}, (KeySym[]){XK_Return, NoSymbol});
    fail_for_good();
    assert_string_equal(box.buttons, "Close|Start over");
    assert_int_equal(restarts, 1);
    close_window(NULL);

    open_window((unlost_engine_desc){0}, (KeySym[]){XK_Return, NoSymbol});
    fail_for_good();
    assert_string_equal(box.buttons, "Close|");
    assert_contains(box.text, "To try again, restart the program.");
}

TEST(no_message_box_means_none)
{
    open_window((unlost_engine_desc){.policy.attempts = 1, .no_message_box = true}, NULL);
    test_faults("refuse=always");
    assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
    assert_int_equal(box.shown, 0);
}

#define CASE(name) cmocka_unit_test_teardown(name, close_window)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_slow_recovery_shows_in_the_title_and_once_on_stderr),
        CASE(the_box_explains_and_trying_again_goes_on_with_nothing_lost),
        CASE(closing_the_box_fails_the_recovery_with_no_second_box),
        CASE(a_final_failure_offers_to_start_over_if_the_program_can),
        CASE(no_message_box_means_none),
    };
    if (!test_display_start())
        return TEST_SKIPPED;
    setenv("SDL_VIDEO_DRIVER", "x11", 1);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    SDL_Quit();
    test_display_stop();
    return failures;
}
