/* Textures on an adapter that is too weak for them, and back on a better one. */
#include <stdlib.h>
#include <unistd.h>

#include "engine/painter.h"
#include "support/faults.h"

#define PICTURE "shrinking.png"

enum {
    WIDTH = 1024,
    HEIGHT = 8,
    WEAK_SIDE = 256
};

static test_stage stage;
static witness heard;
static unlost_error error;

static int open_stage(TEST_UNUSED void **state)
{
    const unlost_policy policy = {.quiet = true, .attempts = 2, .retry_delay_ms = 20};
    stage = test_stage_open(4, 4, &(unlost_engine_desc){.policy = policy});
    heard = (witness){0};
    witness_enable(&heard, stage.engine, UNLOST_KIND_SPRITE);
    return 0;
}

static int close_stage(TEST_UNUSED void **state)
{
    test_stage_close(&stage);
    test_no_faults();
    unlink(PICTURE);
    return 0;
}

static void weaken(void)
{
    test_faults("max_texture=%d", WEAK_SIDE);
}

static void count(void *calls)
{
    ++*(unsigned *)calls;
}

/* Each pixel of `small` four times each way. */
static unlost_image enlarge(const unlost_image *small)
{
    const unlost_image large = {WIDTH, HEIGHT, malloc((size_t)WIDTH * HEIGHT * 4)};
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++)
        memcpy(large.pixels + 4 * i,
               small->pixels + 4 * (i / WIDTH / 4 * small->width + i % WIDTH / 4), 4);
    return large;
}

static void assert_holds(const unlost_texture *texture, const unlost_image *expected)
{
    unlost_image image;
    assert_ok(unlost_texture_read(texture, &image, &error), error);
    test_assert_same_image(&image, expected);
    unlost_image_free(&image);
}

TEST(a_watched_texture_of_any_origin_shrinks_and_grows_back_whole)
{
    unlost_image small = pattern_image(WIDTH / 4, HEIGHT / 4, 1), large = enlarge(&small);
    assert_ok(unlost_image_write_png(&large, PICTURE, &error), error);
    unlost_texture *textures[] = {
        unlost_texture_from_pixels(stage.engine, large.pixels, WIDTH, HEIGHT, NULL, NULL),
        unlost_texture_load(stage.engine, PICTURE,
                            &(unlost_texture_desc){.srgb = true, .mipmaps = true}, NULL),
        unlost_texture_load(stage.engine, PICTURE, &(unlost_texture_desc){.reload = true}, NULL)};
    unlost_texture_watch *watches[TEST_COUNT(textures)];
    unsigned replaced = 0;
    for (size_t i = 0; i < TEST_COUNT(textures); i++)
        watches[i] = unlost_texture_watch_create(textures[i], count, &replaced, NULL);
    test_stage_lose(&stage);
    assert_int_equal(replaced, 0);

    weaken();
    for (int loss = 0; loss < 2; loss++) {
        test_stage_lose(&stage);
        assert_int_equal(replaced, TEST_COUNT(textures));
        for (size_t i = 0; i < TEST_COUNT(textures); i++)
            assert_holds(textures[i], &small);
    }
    const unlost_texture_info info = unlost_texture_get_info(textures[1]);
    assert_int_equal(info.width, WIDTH);
    assert_int_equal(info.halvings, 2);
    assert_int_equal(info.mip_levels, 9);

    test_no_faults();
    test_stage_lose(&stage);
    assert_int_equal(replaced, 2 * TEST_COUNT(textures));
    for (size_t i = 0; i < TEST_COUNT(textures); i++) {
        assert_holds(textures[i], &large);
        unlost_texture_release(textures[i]);
        unlost_texture_watch_destroy(watches[i]);
    }
    assert_int_equal(unlost_engine_get_info(stage.engine).textures, 0);
    unlost_image_free(&small);
    unlost_image_free(&large);
}

static void paint(unlost_texture *texture, unlost_image *mirror, unlost_texture_region region)
{
    unlost_image patch = pattern_image(region.width, region.height, region.x);
    assert_ok(unlost_texture_update(texture, &region, patch.pixels,
                                    (size_t)region.width * region.height * 4, &error),
              error);
    for (size_t row = 0; row < region.height; row++)
        memcpy(mirror->pixels + ((region.y + row) * mirror->width + region.x) * 4,
               patch.pixels + row * region.width * 4, (size_t)region.width * 4);
    unlost_image_free(&patch);
}

TEST(updates_before_during_and_after_the_move_all_show_at_either_size)
{
    unlost_image mirror = pattern_image(601, 7, 2);
    assert_ok(unlost_image_write_png(&mirror, PICTURE, &error), error);
    unlost_texture *texture =
        unlost_texture_load(stage.engine, PICTURE, &(unlost_texture_desc){.mipmaps = true}, NULL);
    unlost_texture_watch *watch = unlost_texture_watch_create(texture, NULL, NULL, NULL);
    paint(texture, &mirror, (unlost_texture_region){3, 1, 50, 4, 0});

    weaken();
    test_lose_now();
    paint(texture, &mirror, (unlost_texture_region){100, 0, 9, 7, 0});
    assert_int_equal(unlost_get_state(stage.device), UNLOST_LOST);
    paint(texture, &mirror, (unlost_texture_region){104, 3, 20, 2, 0});
    TURN_UNTIL(stage.engine, heard.recovered + heard.failed);
    assert_string_equal(heard.failure.message, "");
    paint(texture, &mirror, (unlost_texture_region){299, 2, 302, 3, 0});
    unlost_image patched;
    assert_ok(unlost_texture_read(texture, &patched, &error), error);
    assert_int_equal(patched.width, 150);

    test_no_faults();
    test_stage_lose(&stage);
    assert_holds(texture, &mirror);
    weaken();
    test_stage_lose(&stage);
    assert_holds(texture, &patched);
    unlost_texture_watch_destroy(watch);
    unlost_texture_release(texture);
    unlost_image_free(&patched);
    unlost_image_free(&mirror);
}

TEST(shrinking_averages_light_and_ignores_the_colour_of_transparent_pixels)
{
    static const uint8_t start[] = {255, 255, 255, 255, 0, 0, 0, 255, 255, 0, 0, 255, 0, 255, 0, 0};
    uint8_t pixels[2 * WEAK_SIDE * 4] = {0};
    memcpy(pixels, start, sizeof start);
    unlost_texture *texture = unlost_texture_from_pixels(
        stage.engine, pixels, 2 * WEAK_SIDE, 1, &(unlost_texture_desc){.srgb = true}, NULL);
    unlost_texture_watch *watch = unlost_texture_watch_create(texture, NULL, NULL, NULL);
    weaken();
    test_stage_lose(&stage);
    unlost_image image;
    assert_ok(unlost_texture_read(texture, &image, &error), error);
    assert_int_equal(test_pixel(&image, 0, 0), 0xbcbcbcff); /* Half the light is 0.735 in sRGB. */
    assert_int_equal(test_pixel(&image, 1, 0), 0xff000080);
    unlost_image_free(&image);
    unlost_texture_watch_destroy(watch);
    unlost_texture_release(texture);
}

static void assert_refused(unlost_texture *texture, bool watched, const char *name)
{
    unlost_texture_watch *watch =
        watched ? unlost_texture_watch_create(texture, NULL, NULL, NULL) : NULL;
    weaken();
    assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
    assert_int_equal(heard.failure.status, UNLOST_ERROR_DOES_NOT_FIT);
    assert_contains(heard.failure.message, name);
    unlost_texture_watch_destroy(watch);
    unlost_texture_release(texture);
}

TEST(an_unwatched_texture_keeps_its_handles_and_is_refused_by_name)
{
    const unlost_texture_desc desc = {.label = "mine"};
    assert_refused(pattern_texture(stage.engine, WEAK_SIDE + 1, 3, &desc), false, "mine");
}

TEST(a_target_is_refused_by_name)
{
    const unlost_texture_desc desc = {.label = "canvas"};
    assert_refused(unlost_texture_create_target(stage.engine, WIDTH, HEIGHT, 0, &desc, NULL), true,
                   "canvas");
}

TEST(a_file_to_reload_that_has_changed_is_refused_by_name)
{
    unlost_texture *texture = NULL;
    for (uint32_t seed = 0; seed < 2; seed++) {
        unlost_image image = pattern_image(WIDTH, HEIGHT, seed);
        assert_ok(unlost_image_write_png(&image, PICTURE, &error), error);
        unlost_image_free(&image);
        if (!texture)
            texture = unlost_texture_load(stage.engine, PICTURE,
                                          &(unlost_texture_desc){.reload = true}, NULL);
    }
    test_capture_begin();
    assert_refused(texture, true, PICTURE);
    assert_contains(test_capture_end(), "has changed since it was loaded");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, open_stage, close_stage)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_watched_texture_of_any_origin_shrinks_and_grows_back_whole),
        CASE(updates_before_during_and_after_the_move_all_show_at_either_size),
        CASE(shrinking_averages_light_and_ignores_the_colour_of_transparent_pixels),
        CASE(an_unwatched_texture_keeps_its_handles_and_is_refused_by_name),
        CASE(a_target_is_refused_by_name),
        CASE(a_file_to_reload_that_has_changed_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
