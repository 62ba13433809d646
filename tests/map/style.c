/* The default style of vector tiles. */
#include <stdlib.h>

#include "map/support/world.h"

#define BOX(left, top, right, bottom) left, top, right, top, right, bottom, left, bottom
#define ALL BOX(0, 0, 256, 256)

static int red(uint32_t color)
{
    return (int)(color >> 24);
}

static int green(uint32_t color)
{
    return (int)(color >> 16 & 255);
}

static int blue(uint32_t color)
{
    return (int)(color >> 8 & 255);
}

static int difference(uint32_t a, uint32_t b)
{
    return abs(red(a) - red(b)) + abs(green(a) - green(b)) + abs(blue(a) - blue(b));
}

/* Lines get their street-level widths, and the tile fills the surface. */
static const unlost_image *show(const blob *tile, unlost_map_layer_desc desc)
{
    sqlite3 *file = mbtiles_begin(scratch("style"), "");
    mbtiles_add(file, 16, 1 << 15, 1 << 15, tile);
    mbtiles_end(file);
    world_new_map((unlost_map_desc){0});
    desc.source = scratch("style");
    add_layer(desc);
    look_at(0, 0, 16);
    unlost_map_pan(map, SIDE / 2.0, SIDE / 2.0);
    return settled();
}

static const unlost_map_layer_desc by_default;

typedef struct schema {
    const char *land, *water, *park, *building, *street, *highway, *label;
} schema;

TEST(water_land_parks_roads_and_buildings_differ_and_look_alike_in_every_schema)
{
    const schema schemas[] = {
        {NULL, "water class=lake", "landcover class=grass subclass=park", "building",
         "transportation class=minor", "transportation class=motorway", "poi class=shop"},
        {NULL, "water", "landuse class=park", "building", "road class=street",
         "road class=motorway", "poi_label"},
        {"earth kind=earth", "water kind=lake", "landuse kind=park", "buildings kind=building",
         "roads kind=minor_road", "roads kind=highway", "pois kind=cafe"},
        {"earth", "water pmap:kind=lake", "landuse pmap:kind=park", "buildings",
         "roads pmap:kind=minor_road", "roads pmap:kind=highway", "places pmap:kind=locality"},
        {NULL, "osm natural=water", "osm leisure=park", "osm building=yes landuse=grass",
         "osm highway=residential", "osm highway=motorway", "osm shop=bakery"}};
    world_open((unlost_map_desc){0});
    for (size_t i = 0; i < TEST_COUNT(schemas); i++) {
        /* In the worst order: each would hide the one before. */
        blob tile = {0};
        VECTOR_LAYER(&tile, schemas[i].highway, MVT_LINES, 0, 60, 256, 60);
        VECTOR_LAYER(&tile, schemas[i].street, MVT_LINES, 150, 0, 150, 256);
        VECTOR_LAYER(&tile, schemas[i].building, MVT_POLYGONS, BOX(120, 120, 180, 160));
        VECTOR_LAYER(&tile, schemas[i].water, MVT_POLYGONS, BOX(20, 20, 80, 180));
        VECTOR_LAYER(&tile, schemas[i].park, MVT_POLYGONS, BOX(10, 10, 200, 200));
        VECTOR_LAYER(&tile, schemas[i].label, MVT_POINTS, 230, 230);
        if (schemas[i].land)
            VECTOR_LAYER(&tile, schemas[i].land, MVT_POLYGONS, ALL);
        const unlost_image *frame = show(&tile, by_default);
        if (i > 0) {
            assert_frame_is_remembered(frame);
            continue;
        }
        const uint32_t water = test_pixel(frame, 50, 100), park = test_pixel(frame, 100, 100);
        const uint32_t highway = test_pixel(frame, 50, 60), street = test_pixel(frame, 150, 140);
        const uint32_t land = test_pixel(frame, 230, 100), building = test_pixel(frame, 130, 140);
        const uint32_t all[] = {water, park, highway, street, land, building, BACKGROUND};
        for (size_t a = 0; a < TEST_COUNT(all); a++) {
            for (size_t b = 0; b < a; b++)
                assert_true(difference(all[a], all[b]) >= 40);
        }
        assert_true(blue(water) > green(water) && green(water) > red(water));
        assert_true(green(park) > red(park) && green(park) > blue(park));
        assert_color(frame, 150, 60, highway, 0);
        assert_color(frame, 230, 230, land, 0);
        remember_frame();
    }
    test_stage_lose(&stage);
    assert_frame_is_remembered(glance());
}

TEST(no_fill_hides_a_line_or_a_point_whatever_its_name)
{
    const char *const fills[] = {"mine", "landcover", "hillshade", "contour", "water", "building"};
    world_open((unlost_map_desc){0});
    blob tile = {0};
    VECTOR_LAYER(&tile, "pipes", MVT_LINES, 0, 60, 256, 60);
    VECTOR_LAYER(&tile, "wells", MVT_POINTS, 100, 100);
    const unlost_map_layer_desc wide = {.line_width = 4};
    const uint32_t line = test_pixel(show(&tile, wide), 50, 60);
    const uint32_t point = test_pixel(glance(), 100, 100);
    assert_true(line != BACKGROUND && point != BACKGROUND);
    for (size_t i = 0; i < TEST_COUNT(fills); i++) {
        blob covered = tile;
        VECTOR_LAYER(&covered, fills[i], MVT_POLYGONS, ALL);
        const unlost_image *frame = show(&covered, wide);
        assert_color(frame, 50, 60, line, 0);
        assert_color(frame, 100, 100, point, 0);
    }
}

TEST(hillshade_darkens_the_terrain_alone_and_contours_fill_nothing)
{
    world_open((unlost_map_desc){0});
    blob tile = {0};
    VECTOR_LAYER(&tile, "water", MVT_POLYGONS, BOX(0, 0, 256, 50));
    VECTOR_LAYER(&tile, "building", MVT_POLYGONS, BOX(0, 200, 256, 256));
    VECTOR_LAYER(&tile, "landcover class=wood", MVT_POLYGONS, ALL);
    const uint32_t water = test_pixel(show(&tile, by_default), 50, 20);
    const uint32_t wood = test_pixel(glance(), 50, 100), building = test_pixel(glance(), 50, 230);
    VECTOR_LAYER(&tile, "hillshade class=shadow", MVT_POLYGONS, BOX(0, 0, 200, 256));
    VECTOR_LAYER(&tile, "hillshade class=shadow", MVT_POLYGONS, BOX(0, 0, 100, 256));
    VECTOR_LAYER(&tile, "contour", MVT_POLYGONS, ALL);
    const unlost_image *frame = show(&tile, by_default);
    assert_color(frame, 50, 20, water, 0);
    assert_color(frame, 50, 230, building, 0);
    assert_color(frame, 230, 100, wood, 0);
    const uint32_t once = test_pixel(frame, 150, 100), twice = test_pixel(frame, 50, 100);
    assert_true(green(twice) < green(once) && green(once) < green(wood));
    assert_true(difference(twice, wood) < 60);
}

TEST(a_base_map_above_another_layer_lets_it_show)
{
    world_open((unlost_map_desc){0});
    blob tile = {0};
    VECTOR_LAYER(&tile, "water", MVT_POLYGONS, BOX(0, 0, 50, 50));
    assert_int_not_equal(test_pixel(show(&tile, by_default), 200, 200), BACKGROUND);
    unlost_map_layer_set_position(add_level(pyramid_file("photo", 0, 16), 0), 0);
    assert_color(settled(), 200, 200, tile_color(0, 0, 0), 0);
}

TEST(data_that_only_shares_a_name_with_a_schema_is_drawn)
{
    const char *const names[] = {"places", "pois", "buildings", "poi class=shop", "housenumber"};
    world_open((unlost_map_desc){0});
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        blob tile = {0};
        VECTOR_LAYER(&tile, names[i], MVT_POINTS, 100, 100);
        if (i < 3) /* With no class, even in a base map. */
            VECTOR_LAYER(&tile, "water", MVT_POLYGONS, ALL);
        const unlost_image *frame = show(&tile, by_default);
        assert_true(difference(test_pixel(frame, 100, 100), test_pixel(frame, 200, 200)) > 100);
    }
}

TEST(a_label_layer_is_drawn_when_it_is_asked_for)
{
    world_open((unlost_map_desc){0});
    blob tile = {0};
    VECTOR_LAYER(&tile, "poi_label", MVT_POINTS, 100, 100);
    VECTOR_LAYER(&tile, "water", MVT_POLYGONS, ALL);
    const unlost_image *frame = show(&tile, (unlost_map_layer_desc){.vector_layer = "poi_label"});
    assert_int_not_equal(test_pixel(frame, 100, 100), BACKGROUND);
    assert_color(frame, 200, 200, BACKGROUND, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(water_land_parks_roads_and_buildings_differ_and_look_alike_in_every_schema),
        WORLD_TEST(no_fill_hides_a_line_or_a_point_whatever_its_name),
        WORLD_TEST(hillshade_darkens_the_terrain_alone_and_contours_fill_nothing),
        WORLD_TEST(a_base_map_above_another_layer_lets_it_show),
        WORLD_TEST(data_that_only_shares_a_name_with_a_schema_is_drawn),
        WORLD_TEST(a_label_layer_is_drawn_when_it_is_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
