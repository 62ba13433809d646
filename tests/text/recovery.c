/* Text through losses in the driver. */

#include "page.h"
#include "support/faults.h"

static void draw(test_page *page)
{
    assert_int_equal(unlost_engine_render(page->stage.engine, NULL), UNLOST_OK);
}

/* Enough new glyphs that the atlas needs a larger buffer. */
static unlost_text *outgrow_atlas(test_page *page)
{
    char string[2 * 96 + 1] = "";
    for (size_t i = 0; i < 96; i++) {
        string[2 * i] = (char)(0xd0 + i / 64);
        string[2 * i + 1] = (char)(0x80 + i % 64);
    }
    const size_t capacity = unlost_glyph_atlas_get_info(page->atlas).capacity;
    unlost_text *text = page_text(page, (unlost_text_desc){.string = string, .size = 11});
    assert_true(unlost_glyph_atlas_get_info(page->atlas).capacity > capacity);
    return text;
}

TEST(layers_come_back_with_their_state_on_every_surface)
{
    test_page page = page_open(160, 96);
    unlost_enable_text_recovery(page.stage.engine, NULL);
    unlost_text *text =
        page_text(&page, (unlost_text_desc){.string = "Kept\n\u05e9\u05dc\u05d5\u05dd",
                                            .size = 24,
                                            .align = UNLOST_ALIGN_RIGHT});
    const unlost_text_style styles[] = {
        {.x = 8, .y = 4, .color = 0xffcc00ff, .gamma = 1.8f, .order = 1},
        {.x = 30, .scale = 2, .rotation = 0.3f, .color = 0x3399ffff, .transparency = 0.4f},
        {.x = 90, .y = 30, .hidden = true}};
    unlost_text_layer *layers[TEST_COUNT(styles)];
    for (size_t i = 0; i < TEST_COUNT(styles); i++)
        layers[i] = page_show(&page, text, styles[i]);

    test_stage second = page.stage;
    second.surface = unlost_surface_create(second.engine,
                                           &(unlost_surface_desc){.width = 64, .height = 64}, NULL);
    unlost_text_renderer *other =
        unlost_text_renderer_create(&(unlost_text_renderer_desc){.surface = second.surface}, NULL);
    assert_non_null(unlost_text_layer_create(other, text, NULL, NULL));

    unlost_image before = test_stage_frame(&page.stage);
    test_keep_picture(&before, "text_layers");
    unlost_text_layer_set_style(layers[2], &(unlost_text_style){.x = 90, .y = 30}, NULL);
    unlost_image shown = test_stage_frame(&page.stage);
    assert_memory_not_equal(before.pixels, shown.pixels, (size_t)4 * 160 * 96);
    unlost_text_layer_set_style(layers[2], &styles[2], NULL);
    draw(&page);

    test_stage_assert_survives(&page.stage);
    test_stage_assert_survives(&second);

    /* The hidden layer has been idle through both losses. */
    unlost_text_style style = unlost_text_layer_get_style(layers[2]);
    assert_true(style.hidden);
    style.hidden = false;
    unlost_text_layer_set_style(layers[2], &style, NULL);
    unlost_image after = test_stage_frame(&page.stage);
    test_assert_same_image(&shown, &after);

    unlost_image_free(&before);
    unlost_image_free(&shown);
    unlost_image_free(&after);
    unlost_text_renderer_destroy(other);
    page_close(&page);
}

/* Grows the atlas and changes a string between frames, and returns the last one. */
static unlost_image edit(test_page *page, void (*between)(test_page *page))
{
    unlost_enable_text_recovery(page->stage.engine, NULL);
    unlost_text *counter = page_text(page, (unlost_text_desc){.string = "0"});
    page_show(page, counter, (unlost_text_style){0});
    page_show(page, page_text(page, (unlost_text_desc){.string = "still"}),
              (unlost_text_style){.x = 100});
    draw(page);
    between(page);
    page_show(page, outgrow_atlas(page), (unlost_text_style){.x = -500, .y = 24});
    assert_int_equal(unlost_text_set_string(counter, "1234", NULL), UNLOST_OK);
    draw(page);
    between(page);
    assert_int_equal(unlost_text_set_string(counter, "567", NULL), UNLOST_OK);
    return test_stage_frame(&page->stage);
}

static void stay(TEST_UNUSED test_page *page)
{
}

static void lose_and_recover(test_page *page)
{
    test_stage_lose(&page->stage);
}

static void lose_and_stay_away(test_page *page)
{
    unlost_set_policy(page->stage.device,
                      &(unlost_policy){.first_delay_ms = 30, .quiet = true, .pumped = true});
    test_lose_now();
    assert_int_equal(unlost_engine_turn(page->stage.engine), UNLOST_LOST);
}

TEST(edits_after_and_during_losses_give_the_same_picture)
{
    test_page page = page_open(160, 48);
    unlost_image expected = edit(&page, stay);
    test_keep_picture(&expected, "text_edits");
    assert_true(ink_of(&expected, 0, 22).area > 50 && ink_of(&expected, 22, 48).area > 50);
    page_close(&page);

    void (*const losses[])(test_page *) = {lose_and_recover, lose_and_stay_away};
    for (size_t i = 0; i < TEST_COUNT(losses); i++) {
        page = page_open(160, 48);
        unlost_image image = edit(&page, losses[i]);
        assert_int_equal(unlost_get_counters(page.stage.device).recoveries, 2);
        test_assert_same_image(&expected, &image);
        unlost_image_free(&image);
        page_close(&page);
    }
    unlost_image_free(&expected);
}

TEST(recovery_may_be_enabled_after_the_text_exists)
{
    test_page page = page_open(64, 32);
    page_show(&page, page_text(&page, (unlost_text_desc){.string = "late"}),
              (unlost_text_style){0});
    draw(&page);
    unlost_enable_text_recovery(page.stage.engine, NULL);
    test_stage_assert_survives(&page.stage);
    page_close(&page);
}

TEST(a_destroyed_renderer_leaves_its_texts_and_atlas_to_the_caller)
{
    test_page page = page_open(64, 32);
    unlost_enable_text_recovery(page.stage.engine, NULL);
    unlost_text *text = page_text(&page, (unlost_text_desc){.string = "mine"});
    page_show(&page, text, (unlost_text_style){0});
    unlost_image before = test_stage_frame(&page.stage);
    test_assert_not_blank(&before);

    unlost_text_renderer_destroy(page.renderer);
    test_stage_lose(&page.stage);
    page.renderer = unlost_text_renderer_create(
        &(unlost_text_renderer_desc){.surface = page.stage.surface}, NULL);
    page_show(&page, text, (unlost_text_style){0});
    unlost_image after = test_stage_frame(&page.stage);
    test_assert_same_image(&before, &after);
    unlost_image_free(&before);
    unlost_image_free(&after);
    page_close(&page);
}

TEST(another_kind_does_not_cover_a_text_renderer)
{
    test_page page = page_open(32, 32);
    unlost_enable_sprite_recovery(page.stage.engine, NULL);
    test_no_faults();
    assert_int_equal(test_stage_try_loss(&page.stage), UNLOST_FAILED);
    unlost_error error;
    assert_int_equal(unlost_engine_render(page.stage.engine, &error), UNLOST_ERROR_VETOED);
    assert_contains(error.message, "text");
    assert_int_equal(test_injector()->counters().device_requests, 0);
    page_close(&page);
}

TEST(text_that_was_not_kept_is_never_drawn)
{
    test_page page = page_open(32, 32);
    unlost_enable_sprite_recovery(page.stage.engine, NULL);
    page_show(&page, page_text(&page, (unlost_text_desc){.string = "gone"}),
              (unlost_text_style){0});
    draw(&page);
    unlost_context *context = unlost_text_renderer_context(page.renderer);
    unlost_context_unregister(context);
    test_stage_lose(&page.stage);
    assert_int_equal(unlost_context_register(context, NULL), UNLOST_ERROR_NOT_KEPT);
    page_close(&page);
}

TEST(text_goes_on_under_an_adapter_with_small_textures_and_bindings)
{
    test_page page = page_open(160, 32);
    unlost_enable_text_recovery(page.stage.engine, NULL);
    page_show(&page, page_text(&page, (unlost_text_desc){.string = "Hill"}),
              (unlost_text_style){0});
    draw(&page);
    outgrow_atlas(&page);
    draw(&page);
    test_faults("max_texture=256 max_storage=16384");
    test_stage_assert_survives(&page.stage);
    assert_int_equal(unlost_get_capabilities(page.stage.device).limits.maxStorageBufferBindingSize,
                     16384);
    page_close(&page);
    test_no_faults();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_come_back_with_their_state_on_every_surface),
        cmocka_unit_test(edits_after_and_during_losses_give_the_same_picture),
        cmocka_unit_test(recovery_may_be_enabled_after_the_text_exists),
        cmocka_unit_test(a_destroyed_renderer_leaves_its_texts_and_atlas_to_the_caller),
        cmocka_unit_test(text_goes_on_under_an_adapter_with_small_textures_and_bindings),
        cmocka_unit_test(another_kind_does_not_cover_a_text_renderer),
        cmocka_unit_test(text_that_was_not_kept_is_never_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
