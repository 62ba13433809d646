/* Sprites through losses in the driver. */
#include "board.h"
#include "support/faults.h"

/* Uses all that a renderer has. `trails` paints into a target that only the GPU holds, with a
 * custom shader that reads the clock and an extra texture. */
typedef struct game {
    test_board board;
    unlost_texture *target, *extra;
    unlost_sprite_renderer *painter;
    unlost_sprite_layer *trails, *walker, *idle;
} game;

enum {
    STEPS = 4
};

static game game_open(void)
{
    game g = {.board = board_open(32, 24)};
    unlost_engine *engine = g.board.stage.engine;
    unlost_enable_sprite_recovery(engine, NULL);
    g.target = unlost_texture_create_target(engine, 32, 8, 0, NULL, NULL);
    g.extra = board_texture(&g.board, "wr/gw");
    g.painter =
        board_renderer((unlost_sprite_renderer_desc){.target = g.target, .accumulate = true});
    unlost_sprite_shader *shader =
        board_shader(&g.board, "fn shade(f: Fragment) -> vec4f {"
                               "  return textureSample(texture0, sampler0, f.uv) * f.color *"
                               "         vec4f(1, 1 - layer.time * 8, layer.params[0].x, 0.6); }");
    g.trails = board_layer_on(g.painter,
                              LAYER(.atlas = g.board.atlas, .shader = shader, .textures = {g.extra},
                                    .style.params = {{1}}),
                              SPRITE(.frame = FRAME_WHITE, .scale_x = 5, .scale_y = 4));
    unlost_sprite_shader_release(shader);

    unlost_sprite_atlas *painting = board_atlas(unlost_texture_acquire(g.target));
    board_layer(&g.board, LAYER(.atlas = painting, .style.order = -1), SPRITE(0));
    unlost_sprite_atlas_release(painting);

    const unlost_sprite_clip_desc walk = {(uint32_t[]){0, 1, 2, 3, 4}, 5, 60, UNLOST_PLAY_LOOP};
    g.walker =
        board_layer(&g.board,
                    LAYER(.style = {.x = 2,
                                    .y = 5,
                                    .scale_x = 3,
                                    .scale_y = 3,
                                    .rotation = 0.2f,
                                    .transparency = 0.2f,
                                    .blend = UNLOST_BLEND_ADD}),
                    SPRITE(.clip = unlost_sprite_atlas_add_clip(g.board.atlas, &walk, NULL)));

    unlost_sprite_atlas *unseen = board_atlas(board_texture(&g.board, "bwb/wgw"));
    g.idle = board_layer(&g.board, LAYER(.atlas = unseen, .style.hidden = true),
                         SPRITE(.x = 20, .y = 18, .scale_x = 3, .scale_y = 3));
    unlost_sprite_atlas_release(unseen);
    return g;
}

static void game_step(game *g, int step)
{
    unlost_error error;
    unlost_sprite_style style = unlost_sprite_layer_get_style(g->trails);
    style.x = (float)step * 7;
    assert_ok(unlost_sprite_layer_set_style(g->trails, &style, &error), error);

    unlost_image image = board_image(step % 2 ? "wb/bw" : "gr/rg");
    unlost_sprite appended = {.x = 2 + (float)step * 2, .y = 2};
    assert_ok(unlost_sprite_atlas_append(g->board.atlas, NULL, &image, &appended.frame, &error),
              error);
    unlost_image_free(&image);
    for (int i = 0; i < 6; i++) /* Outgrows the first buffer. */
        assert_ok(unlost_sprite_layer_add(g->walker, &appended, 1, &error), error);

    if (step == STEPS - 1)
        unlost_sprite_layer_set_style(g->idle, NULL, NULL);
    assert_ok(unlost_engine_render(g->board.stage.engine, &error), error);
}

static void game_close(game *g)
{
    unlost_sprite_renderer_destroy(g->painter);
    unlost_texture_release(g->target);
    unlost_texture_release(g->extra);
    board_close(&g->board);
}

/* Calls `between` before every step but the first, and compares the last frame with that of a run
 * with no loss. Returns the number of recoveries. */
static uint64_t play(void (*between)(game *g), const char *faults)
{
    static uint8_t pixels[32 * 24 * 4];
    static unlost_image expected;
    game g = game_open();
    test_faults("%s", faults);
    for (int step = 0; step < STEPS; step++) {
        if (step > 0 && between)
            between(&g);
        game_step(&g, step);
    }
    unlost_image image = test_stage_read(&g.board.stage);
    const uint64_t recoveries = unlost_get_counters(g.board.stage.device).recoveries;
    test_no_faults();
    if (!expected.pixels) {
        assert_int_equal(recoveries, 0);
        expected = (unlost_image){32, 24, memcpy(pixels, image.pixels, sizeof pixels)};
        test_keep_picture(&image, "sprite_game");
    }
    /* The first stroke, the last appended frame and the idle layer are all there. */
    assert_int_not_equal(test_pixel(&image, 0, 0), BLACK);
    assert_int_not_equal(test_pixel(&image, 27, 17), BLACK);
    assert_int_equal(test_pixel(&image, 24, 22), GREEN);
    test_assert_same_image(&expected, &image);
    assert_double_equal(unlost_sprite_renderer_get_clock(g.painter).time, STEPS / 60.0, 1e-9);
    unlost_image_free(&image);
    game_close(&g);
    return recoveries;
}

static int play_with_no_loss(TEST_UNUSED void **state)
{
    return (int)play(NULL, "");
}

static void lose_and_compare(game *g)
{
    const uint32_t references = unlost_texture_get_info(g->extra).references;
    test_stage_assert_survives(&g->board.stage);
    assert_int_equal(unlost_texture_get_info(g->extra).references, references);
}

TEST(every_frame_is_the_same_after_a_loss_and_the_game_goes_on)
{
    assert_int_equal(play(lose_and_compare, ""), STEPS - 1);
}

static void lose_and_stay_away(game *g)
{
    unlost_set_policy(g->board.stage.device,
                      &(unlost_policy){.first_delay_ms = 30, .quiet = true, .pumped = true});
    test_lose_now();
    assert_int_equal(unlost_engine_turn(g->board.stage.engine), UNLOST_LOST);
}

TEST(changes_made_while_the_device_is_away_take_effect)
{
    assert_int_equal(play(lose_and_stay_away, ""), STEPS - 1);
}

TEST(a_loss_inside_any_frame_changes_nothing)
{
    char faults[] = "submit=0";
    for (int submit = 1; submit <= STEPS + 1; submit += (int)test_stride()) {
        faults[7] = (char)('0' + submit);
        assert_int_equal(play(NULL, faults), 1);
    }
}

TEST(a_shader_made_at_a_loss_is_still_checked)
{
    test_board board = board_open(2, 2);
    unlost_enable_sprite_recovery(board.stage.engine, NULL);
    unlost_error error;
    test_lose_now();
    assert_null(unlost_sprite_shader_create(board.stage.engine, NULL, "nonsense", &error));
    assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
    test_lose_now();
    unlost_sprite_shader *shader =
        board_shader(&board, "fn shade(f: Fragment) -> vec4f { return f.color.gbra; }");
    board_layer(&board, LAYER(.shader = shader), SPRITE(0));
    unlost_sprite_shader_release(shader);
    board_assert_shows(&board, "bb/bb");
    assert_int_equal(unlost_get_counters(board.stage.device).recoveries, 2);
    board_close(&board);
}

TEST(recovery_may_be_enabled_after_the_sprites_exist)
{
    test_board board = board_open(4, 2);
    board_layer(&board, LAYER(0), SPRITE(.frame = FRAME_FOUR));
    board_assert_shows(&board, "rg/bw");
    unlost_enable_sprite_recovery(board.stage.engine, NULL);
    test_stage_lose(&board.stage);
    board_assert_shows(&board, "rg/bw");
    board_close(&board);
}

TEST(a_destroyed_renderer_leaves_its_atlas_and_target_to_the_caller)
{
    test_board board = board_open(4, 2);
    unlost_enable_sprite_recovery(board.stage.engine, NULL);
    unlost_texture *target = unlost_texture_create_target(board.stage.engine, 2, 2, 0, NULL, NULL);
    unlost_sprite_renderer *painter =
        board_renderer((unlost_sprite_renderer_desc){.target = target, .clear = {0, 1, 0, 1}});
    board_layer_on(painter, LAYER(.atlas = board.atlas), SPRITE(.frame = FRAME_FOUR, .x = 1));
    board_assert_shows(&board, ".");
    unlost_sprite_renderer_destroy(painter);
    assert_int_equal(unlost_texture_get_info(target).references, 1);

    test_stage_lose(&board.stage);
    unlost_sprite_atlas *painting = board_atlas(target);
    board_layer(&board, LAYER(.atlas = painting), SPRITE(0));
    board_layer(&board, LAYER(0), SPRITE(.frame = FRAME_FOUR, .x = 2));
    unlost_sprite_atlas_release(painting);
    board_assert_shows(&board, "grrg/gbbw");
    board_close(&board);
}

TEST(another_kind_does_not_cover_a_sprite_renderer)
{
    test_board board = board_open(2, 2);
    unlost_enable_text_recovery(board.stage.engine, NULL);
    unlost_context *context = unlost_sprite_renderer_context(board.renderer);
    unlost_context_unregister(context);
    test_stage_lose(&board.stage);
    assert_int_equal(unlost_context_register(context, NULL), UNLOST_OK);

    test_no_faults();
    assert_int_equal(test_stage_try_loss(&board.stage), UNLOST_FAILED);
    unlost_error error;
    assert_int_equal(unlost_engine_render(board.stage.engine, &error), UNLOST_ERROR_VETOED);
    assert_contains(error.message, "sprite");
    assert_int_equal(test_injector()->counters().device_requests, 0);
    board_close(&board);
}

/* Unpadded frames of odd sizes, so that a shrunk atlas has texels that two of them share. */
static unlost_sprite_atlas *wide_atlas(test_board *board)
{
    enum {
        CELL = 205,
        CELLS = 5,
        HEIGHT = 9
    };
    static uint8_t pixels[HEIGHT][CELLS][CELL][4];
    for (size_t i = 0; i < (size_t)HEIGHT * CELLS * CELL; i++) {
        uint8_t *pixel = pixels[i / CELL / CELLS][i / CELL % CELLS][i % CELL];
        pixel[i / CELL % CELLS % 3] = pixel[3] = 255;
    }
    const unlost_sprite_atlas_desc grid = {
        .texture = unlost_texture_from_pixels(board->stage.engine, pixels, CELLS * CELL, HEIGHT,
                                              NULL, NULL),
        .cell_width = CELL};
    unlost_sprite_atlas *atlas = unlost_sprite_atlas_create(&grid, NULL);
    unlost_texture_release(grid.texture);
    return atlas;
}

TEST(on_a_weaker_adapter_atlases_shrink_and_sprites_keep_their_size_and_colour)
{
    const char *const losses[] = {"submit=1", "submit=1 late=3", "wait=1", ""};
    for (size_t i = 0; i < TEST_COUNT(losses); i++) {
        test_board board = board_open(208, 20);
        unlost_enable_sprite_recovery(board.stage.engine, NULL);
        unlost_sprite_atlas *shown = wide_atlas(&board), *unused = wide_atlas(&board);
        board_layer(&board, LAYER(.atlas = shown), SPRITE(.frame = 1, .x = 1));
        board_layer(&board, LAYER(.atlas = shown), SPRITE(.frame = 3, .y = 10));
        board_layer(&board, LAYER(.atlas = shown, .style.hidden = true), SPRITE(0));
        unlost_image before = test_stage_frame(&board.stage);
        assert_int_equal(test_pixel(&before, 205, 8), GREEN);

        test_faults("max_texture=256 %s", losses[i]);
        if (!*losses[i])
            test_lose_now();
        unlost_image after = test_stage_frame(&board.stage);
        assert_int_equal(unlost_get_counters(board.stage.device).recoveries, 1);
        test_assert_same_image(&before, &after);
        unlost_texture *texture = unlost_sprite_atlas_get_info(unused).texture;
        assert_int_equal(unlost_texture_get_info(texture).halvings, 2);

        unlost_image_free(&before);
        unlost_image_free(&after);
        unlost_sprite_atlas_release(shown);
        unlost_sprite_atlas_release(unused);
        board_close(&board);
        test_no_faults();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_is_the_same_after_a_loss_and_the_game_goes_on),
        cmocka_unit_test(changes_made_while_the_device_is_away_take_effect),
        cmocka_unit_test(a_loss_inside_any_frame_changes_nothing),
        cmocka_unit_test(a_shader_made_at_a_loss_is_still_checked),
        cmocka_unit_test(recovery_may_be_enabled_after_the_sprites_exist),
        cmocka_unit_test(a_destroyed_renderer_leaves_its_atlas_and_target_to_the_caller),
        cmocka_unit_test(on_a_weaker_adapter_atlases_shrink_and_sprites_keep_their_size_and_colour),
        cmocka_unit_test(another_kind_does_not_cover_a_sprite_renderer),
    };
    return cmocka_run_group_tests(tests, play_with_no_loss, NULL);
}
