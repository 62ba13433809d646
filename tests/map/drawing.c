/* What the map shows, and how it is steered. */
#include <math.h>

#include "map/support/world.h"

#define RED 0xff0000ffU
#define BLUE 0x0000ffffU

static const WGPUColor red = {1, 0, 0, 1};

static unlost_map_layer *add_flat_layer(const char *name, uint32_t color)
{
    const blob tile = png_tile(16, color);
    return add_level(one_tile_file(name, &tile), 0);
}

TEST(raster_tiles_are_in_their_places_at_each_level)
{
    world_open((unlost_map_desc){0});
    const char *file = pyramid_file("pyramid", 3, 16);
    for (uint32_t level = 0; level <= 3; level++) {
        unlost_map_layer *layer = add_level(file, level);
        assert_shows_level(settled(), level);
        assert_int_equal(stats().tiles_drawn, 1 << (2 * level));
        unlost_map_remove_layer(layer);
        assert_int_equal(stats().indexed_tiles + stats().host_bytes + stats().gpu_bytes, 0);
    }
}

TEST(one_source_may_mix_png_jpeg_and_webp)
{
    blob (*const encoders[])(uint32_t, uint32_t) = {png_tile, jpeg_tile, webp_tile, png_tile};
    sqlite3 *file = mbtiles_begin(scratch("mixed"), "");
    for (uint32_t i = 0; i < 4; i++) {
        const blob tile = encoders[i](64, i < 3 ? tile_color(1, i % 2, i / 2) : 0xff000080);
        mbtiles_add(file, 1, i % 2, i / 2, &tile);
    }
    mbtiles_end(file);
    world_open((unlost_map_desc){0});
    add_level(scratch("mixed"), 1);
    const unlost_image *frame = settled();
    assert_color(frame, 100, 100, tile_color(1, 0, 0), 0);
    assert_color(frame, 228, 100, tile_color(1, 1, 0), 3);
    assert_color(frame, 100, 228, tile_color(1, 0, 1), 0);
    assert_color(frame, 228, 228, 0x800000ff, 1);
}

TEST(a_known_place_lies_on_its_known_tile)
{
    /* Berlin is on 10/550/335, at 0.131 of its width and 0.828 of its height. */
    sqlite3 *file = mbtiles_begin(scratch("berlin"), "");
    const blob tile = png_tile(16, RED);
    mbtiles_add(file, 10, 550, 335, &tile);
    mbtiles_end(file);
    world_open((unlost_map_desc){0});
    add_level(scratch("berlin"), 0);
    look_at(13.405, 52.52, 10);
    const unlost_image *frame = settled();
    assert_color(frame, 96, 170, RED, 0);
    assert_color(frame, 93, 170, BACKGROUND, 0);
    assert_color(frame, 96, 174, BACKGROUND, 0);
}

TEST(a_parent_stands_in_for_a_tile_that_is_absent_or_corrupt)
{
    sqlite3 *file = mbtiles_begin(scratch("sparse"), "");
    const blob parent = png_tile(16, RED), child = png_tile(16, BLUE);
    mbtiles_add(file, 0, 0, 0, &parent);
    mbtiles_add(file, 2, 3, 3, &child);
    mbtiles_add(file, 2, 2, 3, &(blob){"junk", 4});
    mbtiles_end(file);
    world_open((unlost_map_desc){0});
    add_level(scratch("sparse"), 2);
    const unlost_image *frame = settled();
    assert_int_equal(color_of_place(frame, 2, 3, 3), BLUE);
    assert_int_equal(color_of_place(frame, 2, 2, 3), RED);
    assert_color(frame, 50, 50, MARK, 0); /* The parent's own quarter, and only there. */
    assert_color(frame, 130, 2, RED, 0);
    assert_int_equal(stats().stand_ins, 15);
    assert_int_equal(stats().tiles_failed, 1);
    unlost_error error;
    assert_int_equal(unlost_map_check(map, &error), UNLOST_ERROR_BAD_DATA);
    assert_contains(error.message, "sparse, tile 2/2/3: ");
}

TEST(parents_and_children_stand_in_while_a_level_loads)
{
    world_open((unlost_map_desc){0});
    add_level(pyramid_file("pyramid", 3, 16), 1);
    look_at(0, 0, 1);
    settled();
    unlost_error error;
    for (int zoom = 2; zoom >= 0; zoom -= 2) {
        look_at(0, 0, zoom);
        assert_ok(unlost_engine_render(stage.engine, &error), error);
        assert_int_equal(stats().tiles_waiting, 4);
        assert_int_equal(stats().stand_ins, 4);
    }
    assert_shows_level(settled(), 1);
    assert_int_equal(stats().stand_ins, 0);
}

TEST(layers_have_an_order_an_opacity_and_a_visibility)
{
    world_open((unlost_map_desc){0});
    unlost_map_layer *bottom = add_flat_layer("red", RED), *top = add_flat_layer("blue", BLUE);
    assert_color(settled(), 200, 200, BLUE, 0);
    unlost_map_layer_set_opacity(top, 0.25F);
    assert_color(settled(), 200, 200, 0xbf0040ff, 1);
    unlost_map_layer_set_position(top, 0);
    assert_color(settled(), 200, 200, RED, 0);
    unlost_map_layer_set_visible(bottom, false);
    assert_color(settled(), 200, 200, 0x000040ff, 1);
    unlost_map_remove_layer(top);
    assert_color(settled(), 200, 200, BACKGROUND, 0);
}

static const char *vector_file(void)
{
    blob tile = {0};
    VECTOR_LAYER(&tile, "land", MVT_POLYGONS, 0, 20, 120, 20, 120, 120, 0, 120, MVT_END, 40, 40, 40,
                 80, 80, 80, 80, 40);
    VECTOR_LAYER(&tile, "roads", MVT_LINES, 100, 100, 200, 100, 200, 200);
    VECTOR_LAYER(&tile, "cities", MVT_POINTS, 50, 200, 100, 200);
    tile = gzipped(tile.data, tile.size);
    return one_tile_file("vector", &tile);
}

TEST(vector_tiles_are_fills_with_holes_lines_and_points)
{
    world_open((unlost_map_desc){0});
    add_layer((unlost_map_layer_desc){
        .source = vector_file(), .color = red, .line_width = 8, .point_radius = 10});
    const unlost_image *frame = settled();
    test_keep_picture(frame, "map-vector");
    const uint32_t inside[][2] = {{30, 30}, {0, 70}, {150, 96}, {203, 150}, {58, 200}, {100, 191}};
    const uint32_t outside[][2] = {{60, 60},   {125, 50}, {150, 95},  {204, 150},
                                   {150, 150}, {75, 200}, {108, 208}, {203, 203}};
    for (size_t i = 0; i < TEST_COUNT(inside); i++)
        assert_color(frame, inside[i][0], inside[i][1], RED, 0);
    for (size_t i = 0; i < TEST_COUNT(outside); i++)
        assert_color(frame, outside[i][0], outside[i][1], BACKGROUND, 0);
    assert_color(frame, 60, 20, 0xcc0000ff, 2); /* Half fill and half its darker outline. */
}

TEST(a_translucent_vector_layer_is_even_where_its_shapes_overlap)
{
    world_open((unlost_map_desc){0});
    unlost_map_layer_set_opacity(
        add_layer((unlost_map_layer_desc){.source = vector_file(), .color = red, .line_width = 8}),
        0.5F);
    const unlost_image *frame = settled();
    assert_color(frame, 30, 30, 0x800000ff, 1);
    assert_color(frame, 110, 100, 0x800000ff, 1);
    assert_color(frame, 200, 100, 0x800000ff, 1);
}

TEST(vector_layers_get_their_own_colours_and_share_their_source)
{
    world_open((unlost_map_desc){0});
    const char *file = vector_file();
    add_level(file, 0);
    const uint32_t land = test_pixel(settled(), 30, 30), city = test_pixel(glance(), 50, 200);
    assert_true(land != city && land != BACKGROUND && city != BACKGROUND);
    add_layer((unlost_map_layer_desc){.source = file, .vector_layer = "cities", .color = red});
    assert_color(settled(), 50, 200, RED, 0);
    assert_color(glance(), 30, 30, land, 0);
    assert_int_equal(stats().loads, 1);
}

TEST(fills_meet_with_no_seam_and_a_point_crosses_into_the_next_tile)
{
    blob tile = {0};
    VECTOR_LAYER(&tile, "sea", MVT_POLYGONS, 0, 0, 256, 0, 256, 256, 0, 256);
    VECTOR_LAYER(&tile, "buoys", MVT_POINTS, 255, 128);
    world_open((unlost_map_desc){0});
    const char *file = one_tile_file("sea", &tile);
    add_layer((unlost_map_layer_desc){.source = file, .vector_layer = "sea", .color = red});
    look_at(179.3, 3.3, 0.37);
    const unlost_image *frame = settled();
    for (uint32_t x = 0; x < SIDE; x++)
        assert_color(frame, x, 60, RED, 0);

    add_layer((unlost_map_layer_desc){.source = file, .point_radius = 10});
    look_at(180, 0, 0);
    frame = settled();
    assert_color(frame, 134, 128, test_pixel(frame, 122, 128), 0);
    assert_int_not_equal(test_pixel(frame, 134, 128), test_pixel(frame, 150, 128));
}

TEST(the_graticule_has_the_equator_and_the_prime_meridian_at_every_zoom)
{
    world_open((unlost_map_desc){0});
    add_layer((unlost_map_layer_desc){.vector_layer = "major", .color = red, .line_width = 2});
    for (int zoom = 0; zoom <= 24; zoom += 6) {
        look_at(0, 0, zoom);
        const unlost_image *frame = settled();
        assert_color(frame, 127, 120, RED, 0);
        assert_color(frame, 136, 128, RED, 0);
        assert_color(frame, 136, 120, BACKGROUND, 0);
    }
}

static void assert_view(double longitude, double latitude, double zoom)
{
    const unlost_map_view view = unlost_map_get_view(map);
    assert_double_equal(view.longitude, longitude, 1e-4);
    assert_double_equal(view.latitude, latitude, 1e-4);
    assert_double_equal(view.zoom, zoom, 1e-4);
}

static bool deliver(unlost_input input)
{
    return unlost_surface_send_input(stage.surface, &input);
}

TEST(input_pans_and_zooms_around_the_pointer)
{
    world_open((unlost_map_desc){0});
    deliver((unlost_input){UNLOST_INPUT_POINTER_MOVE, .dx = 64, .dy = 64, .buttons = 1});
    assert_view(-90, 66.5133, 0);
    deliver((unlost_input){UNLOST_INPUT_WHEEL, .x = 192, .y = 128, .dy = 4});
    assert_view(-45, 66.5133, 1);
    deliver((unlost_input){UNLOST_INPUT_KEY_DOWN, .key = '-'});
    deliver((unlost_input){UNLOST_INPUT_KEY_DOWN, .key = UNLOST_KEY_RIGHT});
    assert_view(90, 66.5133, 0);
    assert_false(deliver((unlost_input){UNLOST_INPUT_POINTER_MOVE, .dx = 64}));
    assert_false(deliver((unlost_input){UNLOST_INPUT_KEY_DOWN, .key = 'a'}));
    unlost_map_pan(map, 128, -1e9);
    assert_view(-90, 85.0511, 0);
}

TEST(bad_views_and_layers_are_refused_and_change_nothing)
{
    world_open((unlost_map_desc){0});
    look_at(10, 20, 3);
    unlost_error error;
    const unlost_map_view views[] = {{181, 0, 0}, {0, NAN, 0}, {0, 0, 25}};
    const char *const causes[] = {"longitude 181", "latitude", "zoom 25"};
    for (size_t i = 0; i < TEST_COUNT(views); i++) {
        assert_int_equal(unlost_map_set_view(map, views[i], &error), UNLOST_ERROR_INVALID_ARGUMENT);
        assert_contains(error.message, causes[i]);
    }
    unlost_map_pan(map, INFINITY, 0);
    unlost_map_zoom(map, NAN, 0, 0);
    assert_view(10, 20, 3);

    assert_null(unlost_map_add_layer(map, &(unlost_map_layer_desc){.tile_size = 300}, &error));
    assert_contains(error.message, "tile_size");
    for (int i = 0; i < 256; i++)
        add_layer((unlost_map_layer_desc){0});
    assert_null(unlost_map_add_layer(map, NULL, &error));
    assert_int_equal(error.status, UNLOST_ERROR_OVER_LIMIT);
}

TEST(a_file_gives_its_attribution_and_an_overview_even_of_deep_tiles)
{
    sqlite3 *file =
        mbtiles_begin(scratch("region"), "INSERT INTO metadata VALUES ('name', 'Region'),"
                                         " ('attribution', '<b>&copy; Us</b>'),"
                                         " ('bounds', '0,-2.811371,2.8125,0')");
    const blob tile = png_tile(16, RED);
    for (uint32_t i = 0; i < 64; i++)
        mbtiles_add(file, 10, 512 + (i % 8), 512 + (i / 8), &tile);
    mbtiles_end(file);
    world_open((unlost_map_desc){0});
    const unlost_map_layer *layer = add_level(scratch("region"), 0);
    assert_string_equal(unlost_map_layer_attribution(layer), "© Us");
    unlost_map_set_view(map, unlost_map_layer_overview(layer), NULL);
    assert_view(1.40625, -1.4061, 7);
    assert_color(settled(), 255, 255, RED, 0);
    look_at(0, 0, 3);
    assert_int_not_equal(test_pixel(settled(), 135, 135), BACKGROUND);
    assert_int_equal(stats().loads, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(raster_tiles_are_in_their_places_at_each_level),
        WORLD_TEST(one_source_may_mix_png_jpeg_and_webp),
        WORLD_TEST(a_known_place_lies_on_its_known_tile),
        WORLD_TEST(a_parent_stands_in_for_a_tile_that_is_absent_or_corrupt),
        WORLD_TEST(parents_and_children_stand_in_while_a_level_loads),
        WORLD_TEST(layers_have_an_order_an_opacity_and_a_visibility),
        WORLD_TEST(vector_tiles_are_fills_with_holes_lines_and_points),
        WORLD_TEST(a_translucent_vector_layer_is_even_where_its_shapes_overlap),
        WORLD_TEST(vector_layers_get_their_own_colours_and_share_their_source),
        WORLD_TEST(fills_meet_with_no_seam_and_a_point_crosses_into_the_next_tile),
        WORLD_TEST(the_graticule_has_the_equator_and_the_prime_meridian_at_every_zoom),
        WORLD_TEST(input_pans_and_zooms_around_the_pointer),
        WORLD_TEST(bad_views_and_layers_are_refused_and_change_nothing),
        WORLD_TEST(a_file_gives_its_attribution_and_an_overview_even_of_deep_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
