/* The viewers' shared command line, loop and keys, around the smallest renderer. */
#include <SDL3/SDL.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/viewer/captions.h"
#include "cli/viewer/viewer.h"
#include "engine/painter.h"
#include "support/faults.h"
#include "support/window.h"

#define OUTPUT "viewer.png"
#define WORDS(...) ((char *[]){"viewer", __VA_ARGS__, NULL})

static bool has_display;
static const char *note;
static const ul_viewer_desc desc = {
    .name = "test",
    .operands = "[THING]",
    .summary = "Shows a thing.",
    .options = &(ul_viewer_option){"note", "TEXT", "a caption", &note},
    .option_count = 1,
    .max_operands = 1,
};

typedef struct showing {
    ul_viewer *viewer;
    unlost_engine *engine;
    unlost_surface *surface;
    painter painted;
    witness heard;
    const char *keys;
} showing;

static ul_viewer *parse(char **words)
{
    int count = 0;
    while (words[count])
        count++;
    optind = 0;
    note = NULL;
    return ul_viewer_create(&desc, count, words);
}

static void animate(const unlost_frame *frame, void *userdata)
{
    const float tint[] = {1, (float)frame->time * 10, 0.5F, 1};
    wgpuQueueWriteBuffer(unlost_engine_queue(frame->engine), ((painter *)userdata)->tint, 0, tint,
                         sizeof tint);
}

static void showing_open(showing *self, char **words)
{
    *self = (showing){.viewer = parse(words)};
    self->surface = ul_viewer_open(self->viewer);
    self->engine = ul_viewer_engine(self->viewer);
    ul_viewer_set_note(self->viewer, note);
    witness_enable(&self->heard, self->engine, UNLOST_KIND_SCENE);
    painter_open(&self->painted, self->surface, UNLOST_KIND_SCENE, NULL);
    const unlost_context_desc clock = {
        .kind = UNLOST_KIND_SCENE, .update = animate, .userdata = &self->painted};
    unlost_context_create(self->engine, &clock, NULL);
}

static void showing_close(showing *self)
{
    painter_close(&self->painted);
    ul_viewer_destroy(self->viewer);
}

static unlost_image render(char **words, unsigned frames, unsigned losses)
{
    showing run;
    showing_open(&run, words);
    assert_int_equal(ul_viewer_run(run.viewer), EXIT_SUCCESS);
    assert_int_equal(run.painted.updates, frames);
    assert_int_equal(run.heard.recovered, losses);
    showing_close(&run);
    unlost_image image;
    assert_int_equal(unlost_image_load(OUTPUT, &image, NULL), UNLOST_OK);
    unlink(OUTPUT);
    test_assert_not_blank(&image);
    return image;
}

TEST(a_file_shows_the_note_and_no_trace_of_a_loss)
{
    unlost_image plain = render(WORDS("--output", OUTPUT, "--size=160x48", "--frames=4"), 4, 0);
    unlost_image noted =
        render(WORDS("--output", OUTPUT, "--size=160x48", "--frames=4", "--note=© Someone"), 4, 0);
    const size_t half = (size_t)160 * 20 * 4;
    assert_memory_equal(plain.pixels, noted.pixels, half);
    assert_memory_not_equal(plain.pixels + half, noted.pixels + half, half);
    test_keep_picture(&noted, "viewer-note");
#ifndef UNLOST_NO_DEBUG_LOSS
    unlost_image broken = render(WORDS("thing", "--output", OUTPUT, "--size=160x48", "--frames=4",
                                       "--note=© Someone", "--lose-at=4,1"),
                                 4, 2);
    test_assert_same_image(&noted, &broken);
    unlost_image_free(&broken);
#endif
    unlost_image_free(&plain);
    unlost_image_free(&noted);
}

TEST(no_file_is_written_when_the_recovery_fails)
{
    showing run;
    showing_open(&run, WORDS("--output", OUTPUT, "--size=8x8"));
    test_faults("submit=1 stillborn=always");
    test_capture_begin();
    assert_int_equal(ul_viewer_run(run.viewer), EXIT_FAILURE);
    assert_int_equal(test_occurrences(test_capture_end(), "unlost: "), 1);
    test_no_faults();
    assert_int_equal(access(OUTPUT, F_OK), -1);
    showing_close(&run);
}

static void assert_exits(int expected, const char *message, char **words)
{
    test_capture_begin();
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        parse(words);
        _exit(99);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_contains(test_capture_end(), message);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), expected);
}

TEST(a_bad_command_line_names_its_mistake)
{
    assert_exits(0, "Usage: unlost test [OPTION]... [THING]", WORDS("-h"));
    assert_exits(0, "--note TEXT", WORDS("--help"));
    assert_exits(2, "--sparkle", WORDS("--sparkle"));
    assert_exits(2, "unexpected argument 'b'", WORDS("a", "b"));
    assert_exits(2, "--frames must be", WORDS("--frames=0"));
    assert_exits(2, "--output needs", WORDS("--output="));
    char *const sizes[] = {"640", "0x4", "4x", "-4x4", "4x4x4", "99999x1"};
    for (size_t i = 0; i < TEST_COUNT(sizes); i++)
        assert_exits(2, "--size must be like", WORDS("--size", sizes[i]));
#ifndef UNLOST_NO_DEBUG_LOSS
    assert_exits(2, "--lose-at must be", WORDS("--lose-at=1,,2"));
    assert_exits(2, "past the last frame, 1", WORDS("--output=x.png", "--lose-at=2"));
#endif
}

/* One key at a time, each once the last has had its effect. */
static uint32_t type_next_key(void *userdata)
{
    showing *self = userdata;
    if (!self->painted.draws || self->heard.lost != self->heard.recovered)
        return 1;
    unlost_surface_send_input(self->surface, &(unlost_input){.type = UNLOST_INPUT_KEY_DOWN,
                                                             .key = (uint32_t)*self->keys++});
    return *self->keys != '\0';
}

TEST(keys_lose_the_device_destroy_it_and_quit)
{
    if (!has_display)
        skip();
    showing run;
    showing_open(&run, WORDS("--size=64x64"));
    run.keys = "llxlq";
    unlost_engine_add_timer(run.engine, 0, type_next_key, &run, NULL);
    assert_int_equal(ul_viewer_run(run.viewer), EXIT_SUCCESS);
#ifdef UNLOST_NO_DEBUG_LOSS
    assert_int_equal(run.heard.lost, 0);
    assert_int_equal(unlost_engine_get_info(run.engine).state, UNLOST_RUNNING);
#else
    assert_int_equal(run.heard.recovered, 2);
    assert_int_equal(unlost_engine_get_info(run.engine).state, UNLOST_DESTROYED);
#endif
    showing_close(&run);
}

static size_t count_pixels(const test_window *window, uint32_t color)
{
    static uint32_t pixels[320 * 200];
    test_window_read(window, pixels);
    size_t count = 0;
    for (size_t i = 0; i < TEST_COUNT(pixels); i++)
        count += pixels[i] == color;
    return count;
}

TEST(a_load_shows_a_bar_on_a_window_that_is_not_black_and_can_be_quit)
{
    if (!has_display)
        skip();
    ul_viewer *viewer = parse(WORDS("--size=320x200"));
    unlost_surface *surface = ul_viewer_open(viewer);
    SDL_Window **windows = SDL_GetWindows(NULL);
    const Window id = (Window)SDL_GetNumberProperty(SDL_GetWindowProperties(windows[0]),
                                                    SDL_PROP_WINDOW_X11_WINDOW_NUMBER, 0);
    SDL_free((void *)windows);
    const test_window seen = {XOpenDisplay(NULL), id, 320, 200};

    /* The bar is 160 x 3 pixels. A few of the keys' own pixels have its colour. */
    for (size_t quarters = 1; quarters <= 3; quarters += 2) {
        for (int tries = 0; count_pixels(&seen, 0xffd166) / 120 != quarters; tries++) {
            assert_true(tries < 10000);
            assert_true(ul_viewer_show_progress(viewer, "Loading", (double)quarters / 4));
            SDL_Delay(5);
        }
        assert_int_equal(count_pixels(&seen, 0), 0);
    }
    assert_int_equal(unlost_engine_get_info(ul_viewer_engine(viewer)).frames, 0);
    unlost_surface_send_input(surface, &(unlost_input){.type = UNLOST_INPUT_KEY_DOWN, .key = 'q'});
    assert_false(ul_viewer_show_progress(viewer, "Loading", 1));
    XCloseDisplay(seen.display);
    ul_viewer_destroy(viewer);
}

TEST(the_captions_name_l_first_then_all_keys_on_request_and_the_last_recovery)
{
    test_stage stage = test_stage_open(4, 4, NULL);
    unlost_enable_text_recovery(stage.engine, NULL);
    const char *controls = "  drag, arrows  turn  slowly\n  N   next";
    ul_captions captions;
    ul_captions_write(&captions, stage.engine, controls, false);
#ifndef UNLOST_NO_DEBUG_LOSS
    assert_string_equal(captions.keys, "L\nH");
    assert_string_equal(captions.actions, "lose the GPU device\nshow all keys");
#endif
    assert_null(strstr(captions.status, "Recovered"));
    test_stage_lose(&stage);
    ul_captions_write(&captions, stage.engine, controls, true);
    assert_contains(captions.keys, "Q, Escape\ndrag, arrows\nN");
    assert_contains(captions.actions, "quit\nturn  slowly\nnext");
    assert_contains(captions.status, "Recovered from 1 loss in ");
    assert_contains(captions.status, unlost_get_capabilities(stage.device).adapter);
    test_stage_close(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* First, since it forks, and no driver thread exists yet. */
        cmocka_unit_test(a_bad_command_line_names_its_mistake),
        cmocka_unit_test(a_file_shows_the_note_and_no_trace_of_a_loss),
        cmocka_unit_test(no_file_is_written_when_the_recovery_fails),
        cmocka_unit_test(keys_lose_the_device_destroy_it_and_quit),
        cmocka_unit_test(a_load_shows_a_bar_on_a_window_that_is_not_black_and_can_be_quit),
        cmocka_unit_test(the_captions_name_l_first_then_all_keys_on_request_and_the_last_recovery),
    };
    has_display = test_display_start();
    setenv("SDL_VIDEO_DRIVER", "x11", 1);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    SDL_Quit();
    if (has_display)
        test_display_stop();
    return failures;
}
