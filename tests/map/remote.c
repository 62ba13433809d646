/* Archives and TileJSON on a real server. */
#include <stdio.h>

#include "map/support/archive.h"
#include "map/support/server.h"
#include "map/support/world.h"

#define RED 0xff0000ffU

static const archive_desc with_leaves = {
    .index = GZIP, .tiles_in_a_leaf = 8, .metadata = "{\"attribution\": \"Us\"}", .max_zoom = 2};

static void open_world(unlost_map_desc desc)
{
    server_reset();
    archive_file("server/tiles/a.pmtiles", with_leaves);
    world_open(desc);
}

static void publish(const char *name, const char *text)
{
    write_file(scratch("server/tiles/%s", name), text, strlen(text));
}

static void assert_refused(const char *path, const char *cause)
{
    unlost_error error;
    assert_null(
        unlost_map_add_layer(map, &(unlost_map_layer_desc){.source = server_url(path)}, &error));
    assert_contains(error.message, cause);
    assert_null(strstr(error.message, "secret"));
}

TEST(an_archive_is_read_by_ranges_which_the_disk_keeps)
{
    open_world((unlost_map_desc){.no_host_bytes = true, .refetch_jitter_ms = 1});
    const char *url = server_url("immutable/a.pmtiles");
    assert_string_equal(unlost_map_layer_attribution(add_level(url, 2)), "Us");
    assert_shows_level(settled(), 2);
    remember_frame();
    /* The head, the metadata, 3 leaves and the tiles. A tile that starts just as its leaf arrives
     * may ask for that again. */
    const traffic seen = server_traffic();
    assert_int_equal(seen.requests, seen.by_status[206]);
    assert_uint_in_range(seen.requests, 2 + 3 + 16, 2 + 15 + 16);

    test_stage_lose(&stage);
    assert_frame_is_remembered(settled());
    world_new_map((unlost_map_desc){0});
    add_level(url, 2);
    assert_frame_is_remembered(settled());
    assert_int_equal(server_traffic().requests, 0);
}

static blob all_red(TEST_UNUSED uint32_t z, TEST_UNUSED uint32_t x, TEST_UNUSED uint32_t y)
{
    return png_tile(16, RED);
}

static blob red_at_level_2(uint32_t z, uint32_t x, uint32_t y)
{
    return png_tile(16, z == 2 ? RED : tile_color(z, x, y));
}

TEST(an_archive_that_is_replaced_is_never_read_by_its_old_index)
{
    /* A file too short for the old ranges, and one in which they hold other tiles. */
    const archive_desc successors[] = {
        {.max_zoom = 2, .make_tile = all_red},
        {.max_zoom = 2, .tiles_in_a_leaf = 1, .make_tile = red_at_level_2}};
    for (size_t i = 0; i < TEST_COUNT(successors); i++) {
        open_world((unlost_map_desc){0});
        add_level(server_url("immutable/a.pmtiles"), 0);
        assert_shows_level(settled(), 0);
        blob file = make_archive(successors[i]);
        file.size += i * 8000;
        write_file(scratch("server/tiles/a.pmtiles"), file.data, file.size);
        add_level(server_url("immutable/a.pmtiles"), 2);
        const unlost_image *frame = settled();
        for (uint32_t place = 0; place < 16; place++)
            assert_int_equal(color_of_place(frame, 2, place % 4, place / 4), RED);
        assert_int_equal(unlost_map_check(map, NULL), UNLOST_OK);
        world_close(NULL);
    }
}

TEST(an_archive_is_revalidated_redirected_and_stands_in_for_a_failing_server)
{
    open_world((unlost_map_desc){0});
    char url[160];
    (void)snprintf(url, sizeof url, "pmtiles://%s", server_url("moved/a.pmtiles"));
    add_level(url, 2);
    assert_shows_level(settled(), 2);
    const int statuses[] = {206, 304, 503};
    for (int run = 0; run < 3; run++) {
        server_traffic();
        server_set_trouble(run == 2);
        world_new_map((unlost_map_desc){0});
        add_level(server_url("broken/a.pmtiles"), 2);
        assert_shows_level(settled(), 2);
        const traffic seen = server_traffic();
        assert_true(seen.by_status[statuses[run]] >= 2 + 3 + 16);
    }
}

TEST(a_tilejson_leads_to_its_tiles_from_where_it_was_found)
{
    open_world((unlost_map_desc){0});
    /* Longer than the first range that is asked for. */
    static char text[20000];
    (void)snprintf(text, sizeof text,
                   "{\"description\": \"%*s\", \"tiles\": [\"../{z}/{x}/{y}{r}.png\"],"
                   " \"maxzoom\": 1, \"center\": [10, 20, 5], \"attribution\": \"Us\"}",
                   17000, "");
    publish("meta/tiles.json", text);
    const char *const paths[] = {"moved/meta/tiles.json", "zipped/meta/tiles.json",
                                 "whole/meta/tiles.json"};
    for (size_t i = 0; i < TEST_COUNT(paths); i++) {
        world_new_map((unlost_map_desc){0});
        const unlost_map_layer *layer = add_level(server_url(paths[i]), 2);
        assert_string_equal(unlost_map_layer_attribution(layer), "Us");
        assert_double_equal(unlost_map_layer_overview(layer).latitude, 20, 1e-6);
        assert_double_equal(unlost_map_layer_overview(layer).zoom, 5, 1e-6);
        server_traffic();
        assert_shows_level(settled(), 1);
        assert_int_equal(server_traffic().requests, 4);
    }
}

TEST(nothing_outside_the_bounds_of_a_tilejson_is_asked_for)
{
    open_world((unlost_map_desc){0});
    publish("east.json", "{\"tiles\": [\"{z}/{x}/{y}.png\"], \"bounds\": [0, -85, 180, 85]}");
    add_level(server_url("immutable/east.json"), 1);
    assert_int_equal(color_of_place(settled(), 1, 1, 0), tile_color(1, 1, 0));
    assert_int_equal(color_of_place(glance(), 1, 0, 0), BACKGROUND);
    assert_int_equal(server_traffic().requests, 1 + 2);
}

TEST(what_a_url_holds_is_refused_by_its_name_and_the_cause)
{
    open_world((unlost_map_desc){0});
    assert_refused("immutable/b.pmtiles?key=secret",
                   "b.pmtiles on 127.0.0.1: the server answered 404");
    assert_refused("whole/a.pmtiles", "does not serve ranges");
    assert_refused("immutable/0/0/0.png", "needs {z}, {x} and {y}");
    assert_refused("loop/secret", "127.0.0.1: it is redirected more than 5 times");
    char text[256];
    (void)snprintf(text, sizeof text, "{\"tiles\": [\"file://%s/{z}/{x}/{y}.png\"]}",
                   scratch("server/tiles"));
    publish("local.json", text);
    assert_refused("immutable/local.json", "local.json on 127.0.0.1: its tiles are not at an http");

    /* A refusal is not kept, whatever its headers said. */
    archive_file("server/tiles/b.pmtiles", with_leaves);
    add_level(server_url("immutable/b.pmtiles?key=secret"), 1);
    assert_shows_level(settled(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(an_archive_is_read_by_ranges_which_the_disk_keeps),
        WORLD_TEST(an_archive_that_is_replaced_is_never_read_by_its_old_index),
        WORLD_TEST(an_archive_is_revalidated_redirected_and_stands_in_for_a_failing_server),
        WORLD_TEST(a_tilejson_leads_to_its_tiles_from_where_it_was_found),
        WORLD_TEST(nothing_outside_the_bounds_of_a_tilejson_is_asked_for),
        WORLD_TEST(what_a_url_holds_is_refused_by_its_name_and_the_cause),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
