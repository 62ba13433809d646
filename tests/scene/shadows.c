/* What each kind of shadow, and each of its options, does to the picture. */
#include "scene/wall.h"

static test_wall wall;

static void build(unlost_shadow_desc desc)
{
    unlost_node_destroy(wall.sun);
    unlost_node_destroy(wall.caster);
    unlost_node_destroy(wall.wall);
    wall = test_wall_in(scene, desc, UNLOST_SHADING_PBR);
    test_draw();
}

static int forget_wall(void **state)
{
    wall = (test_wall){0};
    return test_close_scene(state);
}

static int soft_pixels(uint32_t map_size, uint32_t kernel, float scale)
{
    build((unlost_shadow_desc){.type = UNLOST_SHADOW_ESM,
                               .map_size = map_size,
                               .blur_kernel = kernel,
                               .blur_scale = scale});
    unlost_node_set_flags(wall.wall, UNLOST_NODE_CASTS_NO_SHADOW);
    test_draw();
    int count = 0;
    for (int i = 0; i < 24; i++)
        count += test_lit(0, i / 16.25) > 0.05 && test_lit(0, i / 16.25) < 0.92;
    return count;
}

static uint64_t redraws_in_a_frame(void)
{
    const uint64_t before = unlost_shadow_get_info(wall.shadow).redraws;
    test_draw();
    return unlost_shadow_get_info(wall.shadow).redraws - before;
}

TEST(every_type_casts_where_the_light_says_and_nowhere_else)
{
    for (unlost_shadow_type type = 0; type <= UNLOST_SHADOW_CSM; type++) {
        build((unlost_shadow_desc){.type = type, .darkness = 0.25f, .map_size = 256});
        assert_true(test_at(1.5, -1.5).r > 0.5);
        assert_double_equal(test_lit(0, 0), 0.25, 0.02);
        assert_double_equal(test_lit(-0.1, -0.15), 0.25, 0.02);
        for (int i = 0; i < 12; i++) {
            assert_double_equal(test_lit(0.7 + i * 0.1, 0), 1, 0.03);
            assert_double_equal(test_lit(0, 0.7 + i * 0.1), 1, 0.03);
        }

        assert_int_equal(redraws_in_a_frame(), 0);
        test_move_caster(&wall, 1);
        assert_int_equal(redraws_in_a_frame(), 1);
        assert_true(test_lit(0, 0) > 0.95 && test_lit(0, 1) < 0.3);
    }
}

TEST(flags_and_the_switch_take_a_shadow_away)
{
    build((unlost_shadow_desc){0});
    unlost_node_set_flags(wall.caster, UNLOST_NODE_CASTS_NO_SHADOW);
    test_draw();
    assert_true(test_lit(0, 0) > 0.95);
    unlost_node_set_flags(wall.caster, 0);
    unlost_node_set_flags(wall.wall, UNLOST_NODE_RECEIVES_NO_SHADOW);
    test_draw();
    assert_true(test_lit(0, 0) > 0.95);
    unlost_node_set_flags(wall.wall, 0);
    unlost_shadow_set_enabled(wall.shadow, false);
    test_draw();
    assert_true(test_lit(0, 0) > 0.95);
    unlost_shadow_set_enabled(wall.shadow, true);
    test_draw();
    assert_true(test_lit(0, 0) < 0.02);
}

TEST(each_option_of_esm_has_its_effect)
{
    const unlost_shadow_type esm = UNLOST_SHADOW_ESM;
    const int sharp = soft_pixels(32, 1, 1), blurred = soft_pixels(32, 9, 1);
    assert_true(sharp <= 2 && blurred > sharp + 1);
    assert_true(soft_pixels(32, 9, 1.7f) > blurred);
    assert_true(soft_pixels(4, 1, 1) > sharp);

    /* The wall is sqrt(2) behind the caster, and a hair nearer for being lifted off itself. */
    unlost_shadow_desc desc = {.type = esm,
                               .ortho_min_z = -5,
                               .ortho_max_z = 5,
                               .depth_scale = 8,
                               .blur_kernel = 1,
                               .blur_scale = 1,
                               .map_size = 512};
    build(desc);
    assert_double_equal(test_lit(0, 0), exp(-8 * M_SQRT2 / 10), 0.025);
    desc.bias = 0.1f;
    build(desc);
    assert_double_equal(test_lit(0, 0), exp(-8 * (M_SQRT2 / 10 - 0.1)), 0.04);
    build((unlost_shadow_desc){.type = esm, .ortho_min_z = -0.9f, .ortho_max_z = 5});
    assert_true(test_lit(0, 0) > 0.95);

    build((unlost_shadow_desc){.type = esm, .edge_falloff = 1, .blur_kernel = 1});
    test_move_caster(&wall, 1.2f);
    test_draw();
    assert_true(test_lit(0, 1.2) > 0.3 && test_lit(0, 1.2) < 0.7);

    build((unlost_shadow_desc){.type = esm, .refresh_every_frame = true});
    assert_int_equal(redraws_in_a_frame(), 1);
}

TEST(a_shadow_only_receiver_shows_nothing_but_shadow)
{
    unlost_scene_set_background(
        scene, &(unlost_background){.sky = UNLOST_SKY_SOLID, .color = {0.8f, 0.4f, 0}}, NULL);
    wall = test_wall_in(scene, (unlost_shadow_desc){.type = UNLOST_SHADOW_ESM, .darkness = 0.5f},
                        UNLOST_SHADING_SHADOW_ONLY);
    test_draw();
    assert_color(test_at(1, 1), 1, 0.8, 0.4, 0);
    assert_color(test_at(0, 0), 1, 0.4, 0.2, 0);
}

TEST(a_masked_caster_lets_light_through_its_holes)
{
    build((unlost_shadow_desc){0});
    uint8_t pixels[2][4] = {{255, 255, 255, 0}, {255, 255, 255, 255}};
    unlost_texture *mask = unlost_texture_from_pixels(stage.engine, pixels, 1, 2, NULL, NULL);
    unlost_material *material = unlost_material_create(
        stage.engine,
        &(unlost_material_desc){.alpha_mode = UNLOST_ALPHA_MASK, .maps[0].texture = mask}, NULL);
    unlost_node_set_material(wall.caster, material, NULL);
    test_draw();
    assert_true(test_lit(0, 0.2) > 0.95 && test_lit(0, -0.2) < 0.02);

    pixels[0][3] = 255;
    assert_int_equal(unlost_texture_update(mask, NULL, pixels, sizeof pixels, NULL), UNLOST_OK);
    test_draw();
    assert_true(test_lit(0, 0.2) < 0.02);
    unlost_material_release(material);
    unlost_texture_release(mask);
}

TEST(each_light_is_dimmed_by_its_own_shadow)
{
    build((unlost_shadow_desc){0});
    const unlost_light blue = {UNLOST_LIGHT_DIRECTIONAL, {0, 0, 1}, 2, .direction = {1, 1, -1}};
    unlost_node_set_light(
        wall.sun, &(unlost_light){UNLOST_LIGHT_DIRECTIONAL, {1, 0, 0}, 3, .direction = {1, 0, -1}});
    unlost_node *second = unlost_node_create(scene, &(unlost_node_desc){.light = blue}, NULL);
    assert_non_null(unlost_shadow_create(second, &(unlost_shadow_desc){.map_size = 128}, NULL));
    test_draw();
    assert_true(test_at(0, 0).r == 0 && test_at(0, 0).b > 0.3);
    assert_true(test_at(0, 1).r > 0.3 && test_at(0, 1).b == 0);
}

TEST(near_cascades_are_finer_and_the_last_ends_at_max_distance)
{
    build((unlost_shadow_desc){.type = UNLOST_SHADOW_CSM, .cascades = 3, .max_distance = 60});
    test_square(scene, 0, 0, -50, 40, (unlost_material_desc){0});
    test_draw();
    const unlost_shadow_info info = unlost_shadow_get_info(wall.shadow);
    assert_int_equal(wgpuTextureGetDepthOrArrayLayers(info.texture), 3);
    assert_true(info.splits[0] < info.splits[1] && info.splits[1] < info.splits[2]);
    assert_float_equal(info.splits[2], 60, 1e-3);
    assert_true(info.matrices[0][5] > 2 * info.matrices[2][5]);
    assert_true(test_lit(0, 0) < 0.1);

    build((unlost_shadow_desc){.type = UNLOST_SHADOW_CSM, .max_distance = 3.5f});
    assert_true(test_lit(0, 0) > 0.95);
}

TEST(the_static_cache_is_drawn_only_when_its_casters_change)
{
    build((unlost_shadow_desc){.type = UNLOST_SHADOW_CSM, .static_cache = true});
    unlost_node *fixed = test_square(scene, -1, -1, 1, 0.3f, (unlost_material_desc){0});
    unlost_node_set_flags(fixed, UNLOST_NODE_STATIC);
    test_draw();
    const uint64_t cached = unlost_shadow_get_info(wall.shadow).cache_redraws;
    test_move_caster(&wall, 1);
    assert_int_equal(redraws_in_a_frame(), 1);
    assert_int_equal(unlost_shadow_get_info(wall.shadow).cache_redraws, cached);
    assert_true(test_lit(0, -1) < 0.02 && test_lit(0, 0) > 0.95 && test_lit(0, 1) < 0.02);

    unlost_node_destroy(fixed);
    test_draw();
    assert_int_equal(unlost_shadow_get_info(wall.shadow).cache_redraws, cached + 1);
    assert_true(test_lit(0, -1) > 0.95);
}

#define WALL_TEST(name) cmocka_unit_test_setup_teardown(name, test_open_scene, forget_wall)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WALL_TEST(every_type_casts_where_the_light_says_and_nowhere_else),
        WALL_TEST(flags_and_the_switch_take_a_shadow_away),
        WALL_TEST(each_option_of_esm_has_its_effect),
        WALL_TEST(a_shadow_only_receiver_shows_nothing_but_shadow),
        WALL_TEST(a_masked_caster_lets_light_through_its_holes),
        WALL_TEST(each_light_is_dimmed_by_its_own_shadow),
        WALL_TEST(near_cascades_are_finer_and_the_last_ends_at_max_distance),
        WALL_TEST(the_static_cache_is_drawn_only_when_its_casters_change),
    };
    return RUN_SCENE_TESTS(tests);
}
