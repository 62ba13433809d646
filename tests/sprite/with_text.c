/* Sprites and text on one surface, each with its own kind of recovery. */
#include <unlost/text.h>

#include "board.h"

TEST(both_kinds_come_back_together_and_neither_covers_the_other)
{
    test_board board = board_open(48, 24);
    unlost_engine *engine = board.stage.engine;
    const unlost_recovery_handle sprites = unlost_enable_sprite_recovery(engine, NULL);
    unlost_enable_text_recovery(engine, NULL);
    board_layer(&board, LAYER(0), SPRITE(.frame = FRAME_BLUE, .scale_x = 24, .scale_y = 12));

    unlost_font *font = unlost_font_find(&(unlost_font_query){.family = "DejaVu Sans"}, NULL);
    unlost_glyph_atlas *glyphs = unlost_glyph_atlas_create(engine, NULL);
    unlost_text *text =
        unlost_text_create(glyphs, &(unlost_text_desc){.string = "\u2588 up", .font = font}, NULL);
    unlost_text_renderer *overlay = unlost_text_renderer_create(
        &(unlost_text_renderer_desc){.surface = board.stage.surface}, NULL);
    assert_non_null(unlost_text_layer_create(overlay, text, NULL, NULL));
    board_assert_pixel(&board, 5, 10, WHITE);
    board_assert_pixel(&board, 47, 0, BLUE);
    test_stage_assert_survives(&board.stage);

    unlost_disable_recovery(engine, sprites);
    assert_int_equal(test_stage_try_loss(&board.stage), UNLOST_FAILED);
    unlost_error error;
    assert_int_equal(unlost_engine_render(engine, &error), UNLOST_ERROR_VETOED);
    assert_contains(error.message, "sprite");

    unlost_text_renderer_destroy(overlay);
    unlost_text_release(text);
    unlost_glyph_atlas_release(glyphs);
    unlost_font_release(font);
    board_close(&board);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_come_back_together_and_neither_covers_the_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
