/* Textures of every origin, their clones and their references, through a loss. */
#include <stdlib.h>
#include <unistd.h>

#include "engine/painter.h"
#include "engine/server.h"
#include "support/faults.h"

#define PICTURE "textures picture.png"

static test_stage open_stage(void)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    unlost_enable_sprite_recovery(stage.engine, NULL);
    return stage;
}

static void assert_holds(const unlost_texture *texture, const unlost_image *expected)
{
    unlost_error error;
    unlost_image image;
    assert_ok(unlost_texture_read(texture, &image, &error), error);
    test_assert_same_image(expected, &image);
    unlost_image_free(&image);
}

/* The pattern, also as the file PICTURE and as that file's bytes. */
typedef struct picture {
    unlost_image image;
    unlost_bytes file;
} picture;

static picture picture_make(uint32_t seed)
{
    picture made = {.image = pattern_image(8, 8, seed)};
    unlost_error error;
    assert_ok(unlost_image_write_png(&made.image, PICTURE, &error), error);
    assert_ok(unlost_read(PICTURE, NULL, &made.file, &error), error);
    return made;
}

static void picture_free(picture *made)
{
    unlost_image_free(&made->image);
    free(made->file.data);
    unlink(PICTURE);
}

enum {
    ORIGINS = 7 /* The last is a colour; the rest hold the picture. */
};

static void make_one_of_each(test_stage *stage, const picture *source, unlost_texture **textures)
{
    unlost_engine *engine = stage->engine;
    test_server server = {
        .head = "200 OK", .body = source->file.data, .body_size = source->file.size};
    test_server_start(&server);
    textures[0] = unlost_texture_load(engine, PICTURE, NULL, NULL);
    textures[1] =
        unlost_texture_load(engine, server.url, &(unlost_texture_desc){.srgb = true}, NULL);
    test_server_stop(&server);
    textures[2] = unlost_texture_decode(engine, source->file.data, source->file.size,
                                        &(unlost_texture_desc){.mipmaps = true}, NULL);
    textures[3] = unlost_texture_from_pixels(engine, source->image.pixels, 8, 8, NULL, NULL);
    textures[4] = unlost_texture_create_dynamic(engine, 8, 8, NULL, NULL);
    assert_int_equal(unlost_texture_update(textures[4], NULL, source->image.pixels, 256, NULL),
                     UNLOST_OK);

    /* Painted once, by a context that then goes. */
    textures[5] = unlost_texture_create_target(engine, 16, 16, 0, NULL, NULL);
    painter once;
    painter_open(&once, stage->surface, UNLOST_KIND_SPRITE, textures[3]);
    once.target = unlost_texture_get_info(textures[5]).view;
    assert_int_equal(unlost_engine_render(engine, NULL), UNLOST_OK);
    painter_close(&once);

    textures[6] = unlost_texture_from_color(engine, 0x12345678, NULL, NULL);
    for (int i = 0; i < ORIGINS; i++)
        assert_non_null(textures[i]);
}

static void assert_idle_textures_come_back(bool enable_late)
{
    test_stage stage = enable_late ? test_stage_open(16, 16, NULL) : open_stage();
    picture source = picture_make(1);
    unlost_texture *textures[ORIGINS];
    make_one_of_each(&stage, &source, textures);
    unlink(PICTURE);
    if (enable_late)
        unlost_enable_text_recovery(stage.engine, NULL);
    test_stage_lose(&stage);
    test_stage_lose(&stage);

    for (int i = 0; i < 5; i++)
        assert_holds(textures[i], &source.image);
    unlost_image painted;
    assert_int_equal(unlost_texture_read(textures[5], &painted, NULL), UNLOST_OK);
    for (uint32_t i = 0; i < 64; i++)
        assert_int_equal(test_pixel(&painted, i % 8, i / 8),
                         test_pixel(&source.image, i % 8, i / 8));
    assert_holds(textures[6], &(unlost_image){1, 1, (uint8_t[]){0x12, 0x34, 0x56, 0x78}});
    for (int i = 0; i < ORIGINS; i++)
        unlost_texture_release(textures[i]);
    unlost_image_free(&painted);
    picture_free(&source);
    test_stage_close(&stage);
}

TEST(idle_textures_of_every_origin_come_back_with_their_file_and_server_gone)
{
    assert_idle_textures_come_back(false);
}

TEST(they_also_do_when_recovery_was_enabled_after_they_were_made)
{
    assert_idle_textures_come_back(true);
}

TEST(references_are_the_same_after_a_loss_and_the_last_still_frees)
{
    test_stage stage = open_stage();
    picture source = picture_make(2);
    unlost_texture *textures[ORIGINS];
    make_one_of_each(&stage, &source, textures);
    painter bound;
    painter_open(&bound, stage.surface, UNLOST_KIND_SPRITE, textures[4]);
    assert_int_equal(unlost_engine_render(stage.engine, NULL), UNLOST_OK);
    const unlost_texture_info before = unlost_texture_get_info(textures[4]);
    test_stage_assert_survives(&stage);
    const unlost_texture_info after = unlost_texture_get_info(textures[4]);
    assert_int_equal(after.references, 2);
    assert_true(after.texture == before.texture && after.view == before.view &&
                after.sampler == before.sampler);
    painter_close(&bound);

    for (int i = 0; i < ORIGINS; i++) {
        unlost_texture_release(unlost_texture_acquire(textures[i]));
        assert_int_equal(unlost_texture_get_info(textures[i]).references, 1);
        assert_int_equal(unlost_engine_get_info(stage.engine).textures, ORIGINS - i);
        if (i < 5)
            assert_holds(textures[i], &source.image);
        unlost_texture_release(textures[i]);
    }
    assert_int_equal(unlost_engine_get_info(stage.engine).textures, 0);
    picture_free(&source);
    test_stage_close(&stage);
}

TEST(released_textures_and_families_are_neither_kept_nor_revived)
{
    test_stage stage = open_stage();
    picture source = picture_make(3);
    unlost_texture *textures[2 * ORIGINS];
    make_one_of_each(&stage, &source, textures);
    make_one_of_each(&stage, &source, textures + ORIGINS);
    assert_int_equal(unlost_checkpoint(stage.device, NULL), UNLOST_OK);
    assert_true(unlost_get_counters(stage.device).saved_bytes > 0);
    unlost_texture *reloaded =
        unlost_texture_load(stage.engine, PICTURE, &(unlost_texture_desc){.reload = true}, NULL);
    unlost_texture_release(reloaded);
    unlink(PICTURE);
    for (int i = 0; i < 2 * ORIGINS; i++) {
        unlost_texture *clone = i < ORIGINS ? unlost_texture_clone(textures[i], NULL, NULL) : NULL;
        unlost_texture_release(textures[i]);
        unlost_texture_release(clone);
    }
    test_stage_lose(&stage);
    const unlost_counters counters = unlost_get_counters(stage.device);
    assert_int_equal(counters.saved_bytes, 0);
    assert_int_equal(counters.restored_bytes, 0);
    assert_int_equal(unlost_engine_get_info(stage.engine).textures, 0);
    picture_free(&source);
    test_stage_close(&stage);
}

TEST(a_clone_outlives_its_base_and_keeps_its_own_sampler)
{
    test_stage stage = open_stage();
    unlost_texture *base = pattern_texture(stage.engine, 8, 4, NULL);
    const unlost_sampler_desc repeat = {.address_u = WGPUAddressMode_Repeat};
    unlost_texture *clones[] = {unlost_texture_clone(base, NULL, NULL),
                                unlost_texture_clone(base, &repeat, NULL)};
    assert_null(unlost_texture_clone(base, &(unlost_sampler_desc){.address_u = 99}, NULL));
    unlost_texture_release(base);
    test_stage_lose(&stage);
    assert_ptr_equal(unlost_texture_get_info(clones[0]).view,
                     unlost_texture_get_info(clones[1]).view);

    unlost_image pattern = pattern_image(8, 8, 4);
    for (int i = 0; i < 2; i++) {
        painter painted;
        painter_open(&painted, stage.surface, UNLOST_KIND_SPRITE, clones[i]);
        unlost_image frame = test_stage_frame(&stage);
        assert_int_equal(test_pixel(&frame, 10, 12), test_pixel(&pattern, i ? 2 : 7, 7));
        unlost_image_free(&frame);
        painter_close(&painted);
        unlost_texture_release(clones[i]);
    }
    unlost_image_free(&pattern);
    test_stage_close(&stage);
}

TEST(a_url_to_reload_is_fetched_once_a_loss_whatever_its_clones_and_not_kept)
{
    test_stage stage = open_stage();
    picture source = picture_make(5);
    test_server server = {
        .head = "200 OK", .body = source.file.data, .body_size = source.file.size};
    test_server_start(&server);
    unlost_texture *family[3] = {unlost_texture_load(stage.engine, server.url,
                                                     &(unlost_texture_desc){.reload = true}, NULL)};
    family[1] = unlost_texture_clone(family[0], NULL, NULL);
    family[2] = unlost_texture_clone(family[1], NULL, NULL);
    assert_int_equal(unlost_texture_update(family[2], NULL, source.image.pixels, 256, NULL),
                     UNLOST_ERROR_INVALID_ARGUMENT);
    for (unsigned loss = 1; loss <= 2; loss++) {
        assert_int_equal(unlost_get_counters(stage.device).saved_bytes, 0);
        test_stage_lose(&stage);
        for (int i = 0; i < 3; i++)
            assert_holds(family[i], &source.image);
        assert_int_equal(server.requests, 1 + loss);
    }
    test_server_stop(&server);
    for (int i = 0; i < 3; i++)
        unlost_texture_release(family[i]);
    picture_free(&source);
    test_stage_close(&stage);
}

TEST(a_file_to_reload_that_has_changed_or_gone_fails_the_recovery_by_name)
{
    for (int gone = 0; gone < 2; gone++) {
        test_stage stage = test_stage_open(4, 4, NULL);
        witness heard = {0};
        witness_enable(&heard, stage.engine, UNLOST_KIND_SPRITE);
        picture source = picture_make(6);
        unlost_texture *texture = unlost_texture_load(
            stage.engine, PICTURE, &(unlost_texture_desc){.reload = true, .mipmaps = true}, NULL);
        test_stage_lose(&stage);
        assert_holds(texture, &source.image);
        picture_free(&source);
        if (!gone)
            source = picture_make(7);
        assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
        assert_int_equal(heard.failure.status, UNLOST_ERROR_SOURCE);
        assert_contains(heard.failure.message, PICTURE);
        if (!gone)
            picture_free(&source);
        unlost_texture_release(texture);
        test_stage_close(&stage);
    }
}

TEST(region_updates_come_back_as_they_were_when_they_were_made)
{
    test_stage stage = open_stage();
    unlost_image expected = pattern_image(8, 8, 8);
    unlost_texture *texture = pattern_texture(stage.engine, 8, 8, NULL);
    const unlost_texture_region regions[] = {{1, 2, 3, 4, 0}, {2, 0, 6, 3, 41}, {7, 7, 1, 1, 256}};
    for (uint32_t i = 0; i < TEST_COUNT(regions); i++) {
        const unlost_texture_region *box = &regions[i];
        const size_t row = box->width * 4UL;
        const size_t stride = box->bytes_per_row ? box->bytes_per_row : row;
        const size_t size = stride * (box->height - 1) + row;
        uint8_t *block = malloc(i + size); /* At an offset, and with nothing behind it. */
        test_fill(block + i, size, 20 + i);
        for (size_t y = 0; y < box->height; y++)
            memcpy(expected.pixels + ((box->y + y) * 8 + box->x) * 4, block + i + y * stride, row);
        if (i == 1) /* This one is made while the device is away. */
            test_lose_now();
        assert_int_equal(unlost_texture_update(texture, box, block + i, size, NULL), UNLOST_OK);

        memset(block, 0xee, i + size);
        assert_int_equal(unlost_texture_update(texture, box, block + i, size - 1, NULL),
                         UNLOST_ERROR_INVALID_ARGUMENT);
        free(block);
        assert_holds(texture, &expected);
    }
    const unlost_texture_region bad[] = {{6, 0, 3, 1, 0}, {0, ~0U, 1, 2, 0}, {0, 0, 4, 2, 15}};
    for (size_t i = 0; i < TEST_COUNT(bad); i++)
        assert_int_equal(unlost_texture_update(texture, &bad[i], (uint8_t[256]){0}, 256, NULL),
                         UNLOST_ERROR_INVALID_ARGUMENT);
    test_stage_lose(&stage);
    assert_holds(texture, &expected);
    unlost_image_free(&expected);
    unlost_texture_release(texture);
    test_stage_close(&stage);
}

TEST(mipmaps_average_light_and_follow_an_update)
{
    test_stage stage = open_stage();
    assert_int_equal(unlost_surface_resize(stage.surface, 2, 2, NULL), UNLOST_OK);
    uint32_t lit_on_the_left[8 * 8];
    for (int i = 0; i < 64; i++)
        lit_on_the_left[i] = i % 8 < 2 ? 0xffffffff : 0xff000000;
    for (int srgb = 0; srgb < 2; srgb++) {
        unlost_texture *texture = pattern_texture(
            stage.engine, 8, 1, &(unlost_texture_desc){.srgb = srgb, .mipmaps = true});
        assert_int_equal(unlost_texture_get_info(texture).mip_levels, 4);
        unlost_texture_update(texture, NULL, lit_on_the_left, sizeof lit_on_the_left, NULL);
        test_stage_lose(&stage);
        painter painted;
        painter_open(&painted, stage.surface, UNLOST_KIND_SPRITE, texture);
        unlost_image frame = test_stage_frame(&stage);
        /* A quarter of the light. Averaging sRGB's codes instead would give 13. */
        assert_uint_in_range(frame.pixels[0], 62, 66);
        unlost_image_free(&frame);
        painter_close(&painted);
        unlost_texture_release(texture);
    }
    test_stage_close(&stage);
}

TEST(a_bgra_target_is_read_as_rgba)
{
    test_stage stage = open_stage();
    unlost_texture *target =
        unlost_texture_create_target(stage.engine, 1, 1, WGPUTextureFormat_BGRA8Unorm, NULL, NULL);
    unlost_texture_update(target, NULL, (uint8_t[]){1, 2, 3, 4}, 4, NULL);
    assert_holds(target, &(unlost_image){1, 1, (uint8_t[]){3, 2, 1, 4}});
    unlost_texture_release(target);
    test_stage_close(&stage);
}

TEST(a_texture_that_cannot_be_made_is_named_and_changes_nothing)
{
    test_stage stage = open_stage();
    unlost_error error;
    assert_null(unlost_texture_load(stage.engine, "no such.png", NULL, &error));
    assert_string_equal(error.message, "no such.png: No such file or directory");
    assert_null(unlost_texture_decode(stage.engine, "GIF89a", 6,
                                      &(unlost_texture_desc){.label = "hero"}, &error));
    assert_string_equal(error.message, "hero: not a PNG, JPEG or WebP image");
    assert_null(unlost_texture_create_dynamic(stage.engine, 1 << 20, 1, NULL, &error));
    assert_int_equal(error.status, UNLOST_ERROR_OVER_LIMIT);
    assert_null(
        unlost_texture_create_target(stage.engine, 1, 1, WGPUTextureFormat_Stencil8, NULL, &error));
    assert_int_equal(error.status, UNLOST_ERROR_INVALID_ARGUMENT);
    test_faults("oom_above=1000000");
    assert_null(unlost_texture_create_dynamic(stage.engine, 8192, 8192, NULL, &error));
    test_no_faults();
    assert_int_equal(error.status, UNLOST_ERROR_OUT_OF_MEMORY);
    assert_int_equal(unlost_engine_get_info(stage.engine).textures, 0);
    test_stage_lose(&stage);
    test_stage_close(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_textures_of_every_origin_come_back_with_their_file_and_server_gone),
        cmocka_unit_test(they_also_do_when_recovery_was_enabled_after_they_were_made),
        cmocka_unit_test(references_are_the_same_after_a_loss_and_the_last_still_frees),
        cmocka_unit_test(released_textures_and_families_are_neither_kept_nor_revived),
        cmocka_unit_test(a_clone_outlives_its_base_and_keeps_its_own_sampler),
        cmocka_unit_test(a_url_to_reload_is_fetched_once_a_loss_whatever_its_clones_and_not_kept),
        cmocka_unit_test(a_file_to_reload_that_has_changed_or_gone_fails_the_recovery_by_name),
        cmocka_unit_test(region_updates_come_back_as_they_were_when_they_were_made),
        cmocka_unit_test(mipmaps_average_light_and_follow_an_update),
        cmocka_unit_test(a_bgra_target_is_read_as_rgba),
        cmocka_unit_test(a_texture_that_cannot_be_made_is_named_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
