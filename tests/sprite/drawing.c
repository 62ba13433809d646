/* What sprites and their layers look like. */
#include <math.h>

#include "board.h"

#define QUARTER_TURN ((float)M_PI_2)

static test_board board;

static void assert_look(unlost_sprite_layer_desc desc, unlost_sprite sprite, const char *picture)
{
    unlost_sprite_layer *layer = board_layer(&board, desc, sprite);
    board_assert_shows(&board, picture);
    unlost_sprite_layer_destroy(layer);
}

TEST(a_sprite_is_placed_flipped_turned_and_tinted_about_its_anchor)
{
    assert_look(LAYER(0), SPRITE(.frame = FRAME_FOUR, .x = 1), ".rg/.bw");
    assert_look(LAYER(0), SPRITE(.frame = FRAME_FOUR, .x = 2, .scale_x = -1), "gr/wb");
    assert_look(LAYER(0), SPRITE(.frame = FRAME_FOUR, .y = 3, .anchor_y = 1), "../rg/bw");
    assert_look(LAYER(0),
                SPRITE(.frame = FRAME_FOUR, .x = 1, .y = 1, .anchor_x = 0.5f, .anchor_y = 0.5f,
                       .rotation = QUARTER_TURN),
                "br/wg");
    assert_look(LAYER(0), SPRITE(.frame = FRAME_FOUR, .color = GREEN), "kg/kg");
    assert_look(LAYER(0), SPRITE(.hidden = true), ".");
}

TEST(a_layer_transforms_all_its_sprites)
{
    assert_look(LAYER(.style = {.x = 1, .scale_x = 2, .scale_y = 0.5f}), SPRITE(.x = 1), "...rrrr");
    assert_look(LAYER(.style = {.x = 2, .rotation = QUARTER_TURN}),
                SPRITE(.frame = FRAME_FOUR, .x = 1), "../br/wg");
}

TEST(an_enlarged_frame_shows_nothing_of_its_neighbours)
{
    assert_look(LAYER(0), SPRITE(.frame = FRAME_GREEN, .scale_x = 4, .scale_y = 1.5f),
                "gggggggg/gggggggg/gggggggg");
}

TEST(a_transparent_texel_lends_no_colour_to_an_edge)
{
    unlost_sprite_atlas *atlas = board_atlas(board_texture(&board, "w."));
    unlost_sprite_layer *layer = board_layer(&board, LAYER(.atlas = atlas), SPRITE(.scale_x = 2));
    board_assert_pixel(&board, 1, 0, 0xbfbfbfff);
    board_assert_pixel(&board, 2, 0, 0x404040ff);
    unlost_sprite_layer_destroy(layer);
    unlost_sprite_atlas_release(atlas);
}

TEST(an_atlas_is_sampled_as_its_texture_says)
{
    unlost_texture *smooth = board_texture(&board, "r.g");
    const unlost_sampler_desc nearest = {.mag_filter = WGPUFilterMode_Nearest};
    unlost_sprite_atlas *atlas = board_atlas(unlost_texture_clone(smooth, &nearest, NULL));
    assert_look(LAYER(.atlas = atlas), SPRITE(.scale_x = 2), "rr..gg");
    unlost_sprite_atlas_release(atlas);
    unlost_texture_release(smooth);
}

TEST(each_blend_follows_its_formula)
{
    unlost_sprite_layer *below =
        board_layer(&board, LAYER(0), SPRITE(.frame = FRAME_WHITE, .color = 0x804020ff));
    unlost_sprite_layer *above =
        board_layer(&board, LAYER(0), SPRITE(.frame = FRAME_WHITE, .color = 0x40c0ff80));
    const uint32_t expected[] = {[UNLOST_BLEND_NORMAL] = 0x608090ff,
                                 [UNLOST_BLEND_ADD] = 0xa0a0a0ff,
                                 [UNLOST_BLEND_MULTIPLY] = 0x503820ff,
                                 [UNLOST_BLEND_SCREEN] = 0x908890ff,
                                 [UNLOST_BLEND_REPLACE] = 0x20608080};
    for (size_t blend = 0; blend < TEST_COUNT(expected); blend++) {
        unlost_sprite_layer_set_style(above, &STYLE(.blend = (unlost_blend)blend), NULL);
        board_assert_pixel(&board, 0, 0, expected[blend]);
    }
    unlost_sprite_layer_set_style(above, &STYLE(.transparency = 0.5f), NULL);
    board_assert_pixel(&board, 0, 0, 0x706058ff);
    unlost_sprite_layer_destroy(below);
    unlost_sprite_layer_destroy(above);
}

TEST(layers_stack_by_order_then_creation)
{
    unlost_sprite_layer *red = board_layer(&board, LAYER(.style.order = 1), SPRITE(0));
    unlost_sprite_layer *green = board_layer(&board, LAYER(0), SPRITE(.frame = 1, .x = 1));
    unlost_sprite_layer *blue = board_layer(&board, LAYER(0), SPRITE(.frame = 2, .x = 2));
    board_assert_shows(&board, "rrbb/rrbb");
    unlost_sprite_layer_set_style(red, NULL, NULL);
    board_assert_shows(&board, "rgbb/rgbb");
    unlost_sprite_layer_set_style(blue, &STYLE(.hidden = true), NULL);
    board_assert_shows(&board, "rgg/rgg");
    unlost_sprite_layer_destroy(red);
    unlost_sprite_layer_destroy(green);
    unlost_sprite_layer_destroy(blue);
}

TEST(sprites_are_added_replaced_and_removed_across_a_growing_buffer)
{
    unlost_sprite_layer *layer = board_layer(&board, LAYER(0), SPRITE(0));
    board_assert_shows(&board, "rr/rr");
    size_t count;
    for (int i = 0; i < 12; i++) {
        const unlost_sprite *own = unlost_sprite_layer_get(layer, &count);
        assert_int_equal(unlost_sprite_layer_add(layer, own, count, NULL), UNLOST_OK);
    }
    unlost_sprite_layer_set(layer, 1500, &SPRITE(.frame = FRAME_GREEN, .x = 1), 1, NULL);
    board_assert_shows(&board, "rrg/rrg");
    unlost_sprite_layer_set(layer, 4095, &SPRITE(.frame = FRAME_BLUE, .x = 3), 1, NULL);
    board_assert_shows(&board, "rrgbb/rrgbb");
    unlost_sprite_layer_remove(layer, 1501, 2594, NULL);
    board_assert_shows(&board, "rggbb/rggbb");
    unlost_sprite_layer_remove(layer, 0, 1502, NULL);
    board_assert_shows(&board, ".");
    unlost_sprite_layer_destroy(layer);
}

TEST(clips_play_by_the_clock)
{
    const uint32_t frames[] = {FRAME_RED, FRAME_GREEN, FRAME_BLUE};
    unlost_sprite_layer *layer = board_layer(&board, LAYER(0), SPRITE(.hidden = true));
    for (int playback = UNLOST_PLAY_LOOP; playback <= UNLOST_PLAY_PING_PONG; playback++) {
        const unlost_sprite_clip_desc clip = {frames, 3, 60, (unlost_sprite_playback)playback};
        const unlost_sprite sprite = {.x = (float)playback,
                                      .scale_x = 0.5f,
                                      .scale_y = 0.5f,
                                      .clip =
                                          unlost_sprite_atlas_add_clip(board.atlas, &clip, NULL),
                                      .start = 10 + 2.0 / 60};
        assert_int_equal(unlost_sprite_layer_add(layer, &sprite, 1, NULL), UNLOST_OK);
    }
    unlost_sprite_renderer_set_clock(board.renderer, (unlost_sprite_clock){.time = 10}, NULL);
    const char *pictures[] = {"rrr", "rrr", "ggg", "bbb", "rbg", "gbr", "bbg"};
    for (size_t i = 0; i < TEST_COUNT(pictures); i++)
        board_assert_shows(&board, pictures[i]);

    unlost_sprite_clock clock = unlost_sprite_renderer_get_clock(board.renderer);
    clock.speed = -2;
    unlost_sprite_renderer_set_clock(board.renderer, clock, NULL);
    board_assert_shows(&board, "rbg");
    clock.paused = true;
    unlost_sprite_renderer_set_clock(board.renderer, clock, NULL);
    board_assert_shows(&board, "bbg");
    unlost_sprite_layer_destroy(layer);
}

TEST(a_custom_shader_reads_its_textures_params_frame_and_clock)
{
    unlost_sprite_shader *shader = board_shader(
        &board, "fn shade(f: Fragment) -> vec4f {"
                "  let extra = textureSample(texture3, sampler3, f.uv).r;"
                "  let mirrored = frame_color(1 - f.uv).b * f32(f.frame) / 4;"
                "  return vec4f(extra * layer.params[3].y, layer.time, mirrored, 1); }");
    unlost_texture *extra = board_texture(&board, "rk");
    unlost_sprite_layer *layer = board_layer(
        &board, LAYER(.shader = shader, .textures[3] = extra, .style.params[3][1] = 0.2f),
        SPRITE(.frame = FRAME_FOUR));
    unlost_sprite_shader_release(shader);
    unlost_texture_release(extra);
    unlost_sprite_renderer_set_clock(board.renderer,
                                     (unlost_sprite_clock){.time = 0.4, .paused = true}, NULL);
    board_assert_pixel(&board, 0, 0, 0x3366ffff);
    board_assert_pixel(&board, 1, 1, 0x006600ff);
    unlost_sprite_layer_destroy(layer);
}

TEST(colour_is_the_same_through_a_target_of_any_format)
{
    const WGPUTextureFormat formats[] = {WGPUTextureFormat_RGBA8Unorm,
                                         WGPUTextureFormat_BGRA8UnormSrgb,
                                         WGPUTextureFormat_RGBA16Float};
    unlost_sprite_atlas *paint = board_atlas(unlost_texture_from_color(
        board.stage.engine, 0xc08040ff, &(unlost_texture_desc){.srgb = true}, NULL));
    for (size_t i = 0; i < TEST_COUNT(formats); i++) {
        unlost_texture *target =
            unlost_texture_create_target(board.stage.engine, 2, 1, formats[i], NULL, NULL);
        unlost_sprite_renderer *painter = board_renderer(
            (unlost_sprite_renderer_desc){.target = target, .clear = {1, 0.5, 0, 0.5}});
        board_layer_on(painter, LAYER(.atlas = paint), SPRITE(0));
        unlost_sprite_atlas *painting = board_atlas(target);
        unlost_sprite_layer *layer = board_layer(&board, LAYER(.atlas = painting), SPRITE(0));
        board_assert_pixel(&board, 0, 0, 0xc08040ff);
        board_assert_pixel(&board, 1, 0, 0x804000ff);
        unlost_sprite_layer_destroy(layer);
        unlost_sprite_atlas_release(painting);
        unlost_sprite_renderer_destroy(painter);
    }
    unlost_sprite_atlas_release(paint);
}

static int open_board(TEST_UNUSED void **state)
{
    board = board_open(8, 4);
    return 0;
}

static int close_board(TEST_UNUSED void **state)
{
    board_close(&board);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sprite_is_placed_flipped_turned_and_tinted_about_its_anchor),
        cmocka_unit_test(a_layer_transforms_all_its_sprites),
        cmocka_unit_test(an_enlarged_frame_shows_nothing_of_its_neighbours),
        cmocka_unit_test(a_transparent_texel_lends_no_colour_to_an_edge),
        cmocka_unit_test(an_atlas_is_sampled_as_its_texture_says),
        cmocka_unit_test(each_blend_follows_its_formula),
        cmocka_unit_test(layers_stack_by_order_then_creation),
        cmocka_unit_test(sprites_are_added_replaced_and_removed_across_a_growing_buffer),
        cmocka_unit_test(clips_play_by_the_clock),
        cmocka_unit_test(a_custom_shader_reads_its_textures_params_frame_and_clock),
        cmocka_unit_test(colour_is_the_same_through_a_target_of_any_format),
    };
    return cmocka_run_group_tests(tests, open_board, close_board);
}
