#include "engine/support/stage.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/faults.h"

test_stage test_stage_open(uint32_t width, uint32_t height, const unlost_engine_desc *desc)
{
    static const unlost_engine_desc usual = {.policy.quiet = true, .fixed_step = 1.0 / 60};
    unlost_error error;
    test_stage stage = {.engine = unlost_engine_create(desc ? desc : &usual, &error)};
    if (stage.engine)
        stage.surface = unlost_surface_create(
            stage.engine, &(unlost_surface_desc){.width = width, .height = height}, &error);
    if (!stage.surface)
        fail_msg("%s", error.message);
    stage.device = unlost_engine_device(stage.engine);
    return stage;
}

void test_stage_close(test_stage *stage)
{
    const uint64_t webgpu_errors = unlost_engine_get_info(stage->engine).webgpu_errors;
    unlost_engine_destroy(stage->engine);
    *stage = (test_stage){0};
    assert_int_equal(webgpu_errors, 0);
}

unlost_image test_stage_frame(test_stage *stage)
{
    unlost_error error;
    assert_ok(unlost_engine_render(stage->engine, &error), error);
    return test_stage_read(stage);
}

unlost_image test_stage_read(test_stage *stage)
{
    unlost_error error;
    unlost_image image;
    assert_ok(unlost_surface_read(stage->surface, &image, &error), error);
    return image;
}

unlost_state test_stage_try_loss(test_stage *stage)
{
    const uint64_t losses = unlost_get_counters(stage->device).losses;
    test_lose_now();
    unlost_state state = unlost_engine_turn(stage->engine);
    while (state == UNLOST_LOST)
        state = unlost_engine_turn(stage->engine);
    assert_true(unlost_get_counters(stage->device).losses > losses);
    return state;
}

void test_stage_lose(test_stage *stage)
{
    const uint64_t generation = unlost_get_capabilities(stage->device).generation;
    assert_int_equal(test_stage_try_loss(stage), UNLOST_RUNNING);
    assert_true(unlost_get_capabilities(stage->device).generation > generation);
}

void test_stage_assert_survives(test_stage *stage)
{
    unlost_image before = test_stage_read(stage);
    test_assert_not_blank(&before);
    test_stage_lose(stage);
    unlost_image after = test_stage_read(stage);
    test_assert_same_image(&before, &after);
    unlost_image_free(&before);
    unlost_image_free(&after);
}

uint32_t test_pixel(const unlost_image *image, uint32_t x, uint32_t y)
{
    assert_true(x < image->width && y < image->height);
    const uint8_t *pixel = image->pixels + ((size_t)y * image->width + x) * 4;
    return (uint32_t)pixel[0] << 24 | pixel[1] << 16 | pixel[2] << 8 | pixel[3];
}

void test_assert_same_image(const unlost_image *a, const unlost_image *b)
{
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    for (uint32_t y = 0; y < a->height; y++) {
        for (uint32_t x = 0; x < a->width; x++) {
            if (test_pixel(a, x, y) != test_pixel(b, x, y))
                fail_msg("the images differ at %u, %u: %08x and %08x", x, y, test_pixel(a, x, y),
                         test_pixel(b, x, y));
        }
    }
}

void test_assert_not_blank(const unlost_image *image)
{
    if (test_is_blank(image->pixels, (size_t)image->width * image->height * 4))
        fail_msg("the image is all %08x", test_pixel(image, 0, 0));
}

void test_keep_picture(const unlost_image *image, const char *name)
{
    const char *folder = getenv("UNLOST_TEST_PICTURES");
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.png", folder, name);
    unlost_error error;
    assert_ok(unlost_image_write_png(image, path, &error), error);
}
