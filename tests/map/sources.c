/* Each kind of local source on the screen, and the view that it opens at. */
#include <math.h>
#include <stdio.h>

#include "map/support/archive.h"
#include "map/support/world.h"

#define RED 0xff0000ffU

static void assert_shows_levels(const char *source)
{
    for (uint32_t level = 0; level <= 2; level++) {
        unlost_map_layer *layer = add_level(source, level);
        assert_shows_level(settled(), level);
        assert_int_equal(unlost_map_check(map, NULL), UNLOST_OK);
        unlost_map_remove_layer(layer);
    }
}

static void assert_survives_a_loss(const char *source)
{
    world_new_map((unlost_map_desc){.no_host_bytes = true});
    add_level(source, 2);
    remember_frame();
    test_stage_lose(&stage);
    assert_frame_is_remembered(settled());
    assert_int_equal(stats().loads, 32);
}

TEST(an_archive_is_read_in_each_compression_with_and_without_leaves)
{
    world_open((unlost_map_desc){0});
    for (packing how = PLAIN; how <= ZSTANDARD; how++) {
        assert_shows_levels(archive_file("a.pmtiles", (archive_desc){.index = how,
                                                                     .tiles = 5 - how,
                                                                     .tiles_in_a_leaf = how - 1,
                                                                     .max_zoom = 2}));
    }
    assert_survives_a_loss(scratch("a.pmtiles"));
}

static blob red_west_with_a_gap(uint32_t z, uint32_t x, uint32_t y)
{
    if (z == 2 && x == 2 && y == 2)
        return (blob){0};
    return png_tile(16, z == 2 && x < 2 ? RED : tile_color(z, x, y));
}

TEST(an_archive_has_runs_gaps_and_a_credit)
{
    world_open((unlost_map_desc){0});
    const archive_desc desc = {.index = GZIP,
                               .metadata = "{\"attribution\": \"<a>Us</a>\"}",
                               .min_zoom = 1,
                               .max_zoom = 2,
                               .make_tile = red_west_with_a_gap};
    const unlost_map_layer *layer = add_level(archive_file("no extension", desc), 2);
    assert_string_equal(unlost_map_layer_attribution(layer), "Us");
    const unlost_image *frame = settled();
    for (uint32_t i = 0; i < 8; i++)
        assert_int_equal(color_of_place(frame, 2, i % 2, i / 2), RED);
    assert_int_equal(color_of_place(frame, 2, 2, 2), tile_color(1, 1, 1));
    assert_int_equal(color_of_place(frame, 2, 2, 3), tile_color(2, 2, 3));
}

/* `form` takes the level, the column and the row. */
#define WRITE_TILES(form, from_south)                                                              \
    for (uint32_t z = 0; z <= 2; z++) {                                                            \
        for (uint32_t i = 0; i < 1U << (2 * z); i++) {                                             \
            const uint32_t x = i >> z, y = i % (1U << z);                                          \
            const blob tile = png_tile(16, tile_color(z, x, y));                                   \
            write_file(scratch(form, z, x, (from_south) ? (1U << z) - 1 - y : y), tile.data,       \
                       tile.size);                                                                 \
        }                                                                                          \
    }

static void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

TEST(a_folder_is_read_by_itself_by_a_template_and_by_a_tilejson)
{
    world_open((unlost_map_desc){0});
    WRITE_TILES("my {tiles}/%u/%u/%u.png", false);
    assert_int_equal(rename(scratch("my {tiles}/2/1/1.png"), scratch("my {tiles}/2/1/1.jpg")), 0);
    write_text(scratch("my {tiles}/2/.DS_Store"), "");
    write_text(scratch("my {tiles}/metadata.json"), "{\"attribution\": \"Us\"}");
    assert_shows_levels(scratch("my {tiles}"));
    assert_string_equal(unlost_map_layer_attribution(add_level(scratch("my {tiles}/"), 0)), "Us");
    assert_survives_a_loss(scratch("my {tiles}"));

    world_new_map((unlost_map_desc){0});
    WRITE_TILES("flat/%u-%u-%u.tile", true);
    assert_shows_levels(scratch("flat/{z}-{x}-{-y}.tile"));
    write_text(scratch("flat.json"),
               "{\"tiles\": [\"flat/{z}-{x}-{y}.tile\"], \"scheme\": \"tms\"}");
    assert_shows_levels(scratch("flat.json"));

    WRITE_TILES("gdal/%u/%u/%u.png", true);
    write_text(scratch("gdal/tilemapresource.xml"), "");
    assert_shows_levels(scratch("gdal"));
}

TEST(r_picks_the_doubled_tiles_for_a_layer_that_draws_them_large)
{
    const blob plain = png_tile(16, tile_color(0, 0, 0)), doubled = png_tile(32, RED);
    write_file(scratch("r/0/0/0.png"), plain.data, plain.size);
    write_file(scratch("r/0/0/0@2x.png"), doubled.data, doubled.size);
    world_open((unlost_map_desc){0});
    add_level(scratch("r/{z}/{x}/{y}{r}.png"), 0);
    assert_color(settled(), 200, 200, tile_color(0, 0, 0), 0);
    add_layer((unlost_map_layer_desc){.source = scratch("r/{z}/{x}/{y}{r}.png"), .tile_size = 512});
    assert_color(settled(), 200, 200, RED, 0);
}

/* ---- The overview ---- */

/* A square of 13/4400/2686 and its neighbours, in Berlin, with their ancestors from `coarsest`. */
static sqlite3 *begin_city(const char *sql, uint32_t coarsest)
{
    sqlite3 *file = mbtiles_begin(scratch("city"), sql);
    const blob tile = png_tile(16, RED);
    for (uint32_t i = 0; i < 4; i++)
        mbtiles_add(file, 13, 4400 + (i % 2), 2686 + (i / 2), &tile);
    for (uint32_t z = coarsest; z < 13; z++)
        mbtiles_add(file, z, 4400 >> (13 - z), 2686 >> (13 - z), &tile);
    return file;
}

static unlost_map_view open_at_overview(const char *source)
{
    world_new_map((unlost_map_desc){0});
    unlost_map_set_view(map, unlost_map_layer_overview(add_level(source, 0)), NULL);
    settled();
    unlost_error error;
    assert_ok(unlost_map_check(map, &error), error);
    return unlost_map_get_view(map);
}

#define METADATA(name, value) "INSERT INTO metadata VALUES ('" name "', '" value "')"

TEST(a_city_opens_on_its_tiles_whatever_its_metadata_says)
{
    const char *const cases[] = {"",
                                 "DROP TABLE metadata",
                                 METADATA("center", "13.40,52.52,13"),
                                 METADATA("center", "0,0,0"),
                                 METADATA("bounds", "-180,-85.0511,180,85.0511"),
                                 METADATA("bounds", "52.4,13.3,52.6,13.5"),
                                 METADATA("bounds", "0,0,0,0")};
    world_open((unlost_map_desc){0});
    for (size_t i = 0; i < 2 * TEST_COUNT(cases); i++) {
        mbtiles_end(begin_city(cases[i / 2], i % 2 ? 0 : 13));
        const unlost_map_view view = open_at_overview(scratch("city"));
        assert_double_equal(view.longitude, (4401 * 360.0 / 8192) - 180, 1e-6);
        assert_double_equal(view.zoom, 12, 1e-6);
        assert_color(glance(), SIDE - 1, SIDE - 1, RED, 0);
    }
}

TEST(a_world_with_one_city_in_detail_opens_on_the_world)
{
    sqlite3 *file = begin_city("", 4);
    const blob tile = png_tile(16, RED);
    for (uint32_t i = 0; i < 64; i++)
        mbtiles_add(file, 3, i % 8, i / 8, &tile);
    mbtiles_end(file);
    world_open((unlost_map_desc){0});
    assert_double_equal(open_at_overview(scratch("city")).zoom, 0, 1e-6);
}

TEST(tiles_too_far_apart_for_one_view_open_on_those_at_the_centre)
{
    world_open((unlost_map_desc){0});
    for (int stated = 0; stated <= 1; stated++) {
        sqlite3 *file = begin_city(stated ? METADATA("center", "13.40,52.52,2") : "", 13);
        const blob tile = png_tile(16, RED);
        mbtiles_add(file, 13, 2000, 3000, &tile);
        mbtiles_end(file);
        const unlost_map_view view = open_at_overview(scratch("city"));
        assert_color(glance(), SIDE / 2, SIDE / 2, RED, 0);
        assert_true(!stated || fabs(view.longitude - 13.4) < 1e-6);
    }
    look_at(0, 0, 0);
    settled();
    unlost_error error;
    assert_int_equal(unlost_map_check(map, &error), UNLOST_ERROR_OVER_LIMIT);
    assert_contains(error.message, "city is not drawn");
}

TEST(a_file_with_more_tiles_than_are_surveyed_still_opens_on_them)
{
    sqlite3 *file = begin_city("", 13);
    assert_int_equal(
        sqlite3_exec(file,
                     "WITH RECURSIVE n (i) AS (SELECT 0 UNION SELECT i + 1 FROM n LIMIT 16900)"
                     " INSERT INTO tiles SELECT 12, 900 + i / 130, 2000 + i % 130, tile_data"
                     " FROM n, (SELECT tile_data FROM tiles LIMIT 1)",
                     NULL, NULL, NULL),
        SQLITE_OK);
    mbtiles_end(file);
    world_open((unlost_map_desc){0});
    assert_double_equal(open_at_overview(scratch("city")).zoom, 12, 1e-6);
    assert_color(glance(), SIDE - 1, SIDE - 1, RED, 0);
    look_at(13.40, 52.52, 13);
    assert_int_not_equal(test_pixel(settled(), SIDE / 2, SIDE / 2), BACKGROUND);
}

TEST(a_file_with_no_tile_in_view_is_an_error_only_if_the_picture_is_blank)
{
    mbtiles_end(begin_city("", 13));
    world_open((unlost_map_desc){0});
    add_level(scratch("city"), 0);
    unlost_error error;
    for (int zoom = 10; zoom <= 14; zoom += 4) {
        look_at(2.35, 48.86, zoom);
        settled();
        assert_int_equal(unlost_map_check(map, &error), UNLOST_ERROR_IO);
        assert_contains(error.message, "no tile has come from");
    }
    add_level(pyramid_file("world", 0, 16), 0);
    settled();
    assert_ok(unlost_map_check(map, &error), error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(an_archive_is_read_in_each_compression_with_and_without_leaves),
        WORLD_TEST(an_archive_has_runs_gaps_and_a_credit),
        WORLD_TEST(a_folder_is_read_by_itself_by_a_template_and_by_a_tilejson),
        WORLD_TEST(r_picks_the_doubled_tiles_for_a_layer_that_draws_them_large),
        WORLD_TEST(a_city_opens_on_its_tiles_whatever_its_metadata_says),
        WORLD_TEST(a_world_with_one_city_in_detail_opens_on_the_world),
        WORLD_TEST(tiles_too_far_apart_for_one_view_open_on_those_at_the_centre),
        WORLD_TEST(a_file_with_more_tiles_than_are_surveyed_still_opens_on_them),
        WORLD_TEST(a_file_with_no_tile_in_view_is_an_error_only_if_the_picture_is_blank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
