/* The map against a real server. Requests are counted in the server's own log. */
#include <unistd.h>

#include "map/support/server.h"
#include "map/support/world.h"

enum {
    HOUR_MS = 3600000
};

#define RED 0xff0000ffU

static const unlost_map_desc transient = {.no_host_bytes = true, .refetch_jitter_ms = 1};

static void open_route(unlost_map_desc desc, const char *route, uint32_t level)
{
    server_reset();
    world_open(desc);
    add_level(server_template(route), level);
}

/* Shows the 16 tiles of level 2, and clears the log. */
static void show_route(unlost_map_desc desc, const char *route)
{
    open_route(desc, route, 2);
    assert_shows_level(settled(), 2);
    remember_frame();
    assert_int_equal(server_traffic().by_status[200], 16);
}

static void replace_tile(uint32_t z, uint32_t x, uint32_t y)
{
    const blob tile = png_tile(64, RED); /* Of another size, since nginx's ETag is time and size. */
    write_file(server_tile(z, x, y), tile.data, tile.size);
}

TEST(a_loss_costs_no_request_even_with_nothing_on_disk)
{
    show_route((unlost_map_desc){0}, "no-store");
    test_stage_lose(&stage);
    assert_frame_is_remembered(glance());
    assert_frame_is_remembered(settled());
    assert_int_equal(server_traffic().requests, 0);
}

TEST(the_fetch_queue_goes_on_through_a_loss_and_asks_for_each_tile_once)
{
    open_route((unlost_map_desc){.connections = 1}, "paced", 2);
    unlost_error error;
    assert_ok(unlost_engine_render(stage.engine, &error), error);
    assert_int_equal(stats().tiles_waiting, 16);
    test_stage_lose(&stage);
    assert_shows_level(settled(), 2);
    assert_int_equal(server_traffic().requests, 16);
}

TEST(a_refetch_reaches_the_origin_only_as_its_headers_demand)
{
    const struct {
        const char *route;
        unsigned requests, status;
    } cases[] = {{"immutable", 0, 200}, {"expires", 0, 200}, {"moved", 16, 302},
                 {"parked", 16, 304},   {"stale", 16, 304},  {"no-cache", 16, 304},
                 {"aged", 16, 304},     {"dated", 16, 304},  {"zipped", 16, 304},
                 {"no-store", 16, 200}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        print_message("%s\n", cases[i].route);
        show_route(transient, cases[i].route);
        assert_int_equal(stats().host_bytes, 0);
        test_stage_lose(&stage);
        assert_frame_is_remembered(settled());
        assert_int_equal(stats().loads, 32);
        assert_int_equal(stats().tiles_drawn - stats().stand_ins, 16);
        const traffic seen = server_traffic();
        assert_int_equal(seen.requests, cases[i].requests);
        assert_int_equal(seen.by_status[cases[i].status], cases[i].requests);
        world_close(NULL);
    }
}

TEST(a_stale_tile_that_has_changed_is_replaced)
{
    show_route(transient, "stale");
    replace_tile(2, 1, 1);
    test_stage_lose(&stage);
    assert_int_equal(color_of_place(settled(), 2, 1, 1), RED);
    const traffic seen = server_traffic();
    assert_int_equal(seen.by_status[200], 1);
    assert_int_equal(seen.by_status[304], 15);
}

TEST(recovery_ends_without_transient_tiles_and_the_last_frame_stays_up)
{
    show_route((unlost_map_desc){.no_host_bytes = true, .refetch_jitter_ms = 1000U * HOUR_MS},
               "no-store");
    for (int loss = 0; loss < 2; loss++) {
        test_stage_lose(&stage);
        assert_frame_is_remembered(glance());
        assert_int_equal(stats().tiles_waiting, 16);
    }
    unlost_map_pan(map, 0, 64); /* It stays where it belongs on the earth. */
    assert_int_equal(color_of_place(glance(), 2, 2, 0), tile_color(2, 2, 1));
    assert_int_equal(unlost_engine_settle(stage.engine, 100, NULL), UNLOST_PENDING);
    assert_int_equal(server_traffic().requests, 0);
}

static bool nothing_fails(void)
{
    return stats().tiles_failed == 0 && stats().tiles_waiting == 0;
}

TEST(tiles_fill_in_over_the_last_frame_as_they_arrive)
{
    show_route(
        (unlost_map_desc){.no_host_bytes = true, .refetch_jitter_ms = 1, .retry_delay_ms = 200},
        "no-store");
    replace_tile(2, 0, 0);
    write_file(server_tile(2, 3, 3), "junk", 4);
    test_stage_lose(&stage);
    assert_int_equal(color_of_place(settled(), 2, 0, 0), RED);
    assert_int_equal(color_of_place(glance(), 2, 3, 3), tile_color(2, 3, 3));
    replace_tile(2, 3, 3);
    run_until(nothing_fails);
    assert_int_equal(color_of_place(settled(), 2, 3, 3), RED);
}

TEST(a_refetch_is_limited_in_concurrency)
{
    show_route((unlost_map_desc){.no_host_bytes = true, .refetch_jitter_ms = 1, .connections = 2},
               "paced");
    test_stage_lose(&stage);
    assert_frame_is_remembered(settled());
    const traffic seen = server_traffic();
    assert_int_equal(seen.requests, 16);
    assert_uint_in_range(seen.connections, 1, 2);
}

TEST(the_disk_cache_outlives_the_map_and_spares_absent_tiles_too)
{
    open_route((unlost_map_desc){0}, "immutable", 2);
    unlink(server_tile(2, 3, 3));
    assert_int_equal(color_of_place(settled(), 2, 3, 3), tile_color(1, 1, 1));
    assert_int_equal(unlost_map_check(map, NULL), UNLOST_OK);
    remember_frame();
    assert_int_equal(server_traffic().by_status[404], 1);

    for (int without = 0; without <= 1; without++) {
        world_new_map((unlost_map_desc){.no_disk_cache = without});
        add_level(server_template("immutable"), 2);
        assert_frame_is_remembered(settled());
        assert_int_equal(server_traffic().requests, without ? 17 : 0);
    }
}

TEST(a_damaged_entry_on_disk_is_fetched_anew)
{
    server_reset();
    world_open((unlost_map_desc){.cache_folder = scratch("damaged")});
    add_level(server_template("immutable"), 2);
    remember_frame();
    server_traffic();
    sqlite3 *cache = NULL;
    sqlite3_open(scratch("damaged/tiles.sqlite"), &cache);
    assert_int_equal(sqlite3_exec(cache, "UPDATE responses_2 SET body = 'junk' WHERE rowid = 1",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    sqlite3_close(cache);
    world_new_map((unlost_map_desc){.cache_folder = scratch("damaged")});
    add_level(server_template("immutable"), 2);
    assert_frame_is_remembered(settled());
    assert_int_equal(server_traffic().requests, 1);
}

TEST(a_cache_folder_that_cannot_be_used_is_an_error)
{
    write_file(scratch("a-file"), "", 0);
    world_open((unlost_map_desc){.cache_folder = scratch("a-file")});
    unlost_error error;
    assert_null(unlost_map_add_layer(
        map, &(unlost_map_layer_desc){.source = server_template("immutable")}, &error));
    assert_contains(error.message, "a-file/tiles.sqlite: Not a directory");
}

TEST(no_content_is_an_empty_tile_and_no_reason_to_ask_for_its_parent)
{
    open_route((unlost_map_desc){0}, "empty", 1);
    assert_color(settled(), 100, 100, BACKGROUND, 0);
    assert_int_equal(unlost_map_check(map, NULL), UNLOST_OK);
    assert_int_equal(server_traffic().requests, 4);
}

/* The map settles on the one good tile, and names the cause. */
static void assert_parent_stands_in(const char *cause)
{
    assert_shows_level(settled(), 0);
    unlost_error error;
    assert_int_not_equal(unlost_map_check(map, &error), UNLOST_OK);
    assert_contains(error.message, "127.0.0.1, tile 1/");
    assert_contains(error.message, cause);
}

static bool has_tried_four_times(void)
{
    return stats().requests > 4 * 4;
}

TEST(server_errors_are_retried_ever_more_slowly_until_they_end)
{
    open_route((unlost_map_desc){.retry_delay_ms = 40}, "broken", 1);
    server_set_trouble(true);
    assert_parent_stands_in("503");
    run_until(has_tried_four_times);
    server_set_trouble(false);
    run_until(nothing_fails);
    assert_shows_level(settled(), 1);
    const traffic seen = server_traffic();
    assert_true(seen.last - seen.first >= 0.020 + 0.040 + 0.080);
    assert_uint_in_range(seen.requests, 17, 100);
}

TEST(retry_after_pauses_the_whole_source)
{
    open_route((unlost_map_desc){.connections = 1, .retry_delay_ms = 1}, "busy", 0);
    settled();
    server_traffic();
    server_set_trouble(true);
    add_level(server_template("busy"), 1);
    assert_parent_stands_in("the server");
    server_set_trouble(false);
    run_until(nothing_fails);
    assert_shows_level(settled(), 1);
    /* One refusal for each pause, however many tiles wait. */
    const traffic seen = server_traffic();
    assert_int_equal(seen.by_status[200], 4);
    assert_true(seen.by_status[429] >= 1 && seen.by_status[429] <= seen.last - seen.first + 0.01);
}

static bool has_given_way(void)
{
    return stats().tiles_failed == 4 && stats().stand_ins == 4;
}

TEST(a_request_that_times_out_gives_way_to_the_parent)
{
    open_route((unlost_map_desc){.timeout_ms = 300}, "slow", 1);
    server_set_trouble(true);
    run_until(has_given_way);
    assert_parent_stands_in("Timeout");
}

static bool shows_sixteen_tiles(void)
{
    return stats().tiles_drawn == 16;
}

TEST(a_source_that_hangs_holds_up_neither_another_nor_the_end_of_the_map)
{
    open_route((unlost_map_desc){.timeout_ms = HOUR_MS, .connections = 2}, "slow", 1);
    server_set_trouble(true);
    add_level(server_template("immutable"), 2);
    run_until(shows_sixteen_tiles);
    assert_shows_level(glance(), 2);
    assert_int_equal(stats().tiles_waiting, 4);
}

TEST(tiles_that_have_left_the_view_are_not_asked_for)
{
    open_route((unlost_map_desc){.connections = 1, .timeout_ms = 1000}, "slow", 0);
    server_set_trouble(true);
    unlost_map_layer *fine = add_level(server_template("slow"), 2);
    glance();
    unlost_map_layer_set_visible(fine, false);
    assert_shows_level(settled(), 0);
    assert_int_equal(stats().indexed_tiles, 1);
    assert_uint_in_range(stats().requests, 1, 4);
}

TEST(a_corrupt_tile_is_not_kept_on_disk)
{
    open_route((unlost_map_desc){.retry_delay_ms = 100}, "immutable", 1);
    for (uint32_t i = 0; i < 4; i++)
        write_file(server_tile(1, i % 2, i / 2), "\x89PNG and then junk", 18);
    assert_parent_stands_in("the image");
    server_reset();
    run_until(nothing_fails);
    assert_shows_level(settled(), 1);
}

TEST(a_stale_tile_stands_in_for_a_failing_server_unless_it_must_not_or_is_forbidden)
{
    const char *const routes[] = {"broken", "strict", "private"};
    for (size_t i = 0; i < TEST_COUNT(routes); i++) {
        show_route((unlost_map_desc){0}, routes[i]);
        server_set_trouble(true);
        world_new_map((unlost_map_desc){.retry_delay_ms = HOUR_MS});
        add_level(server_template(routes[i]), 2);
        assert_shows_level(settled(), i == 0 ? 2 : 0);
        assert_int_equal(unlost_map_check(map, NULL), i == 0 ? UNLOST_OK : UNLOST_ERROR_IO);
        world_close(NULL);
    }
}

TEST(a_redirect_that_may_not_be_stored_is_followed_anew)
{
    show_route((unlost_map_desc){0}, "latest");
    server_set_trouble(true);
    world_new_map((unlost_map_desc){0});
    add_level(server_template("latest"), 2);
    assert_int_equal(color_of_place(settled(), 2, 1, 1), tile_color(0, 0, 0));
    assert_int_equal(server_traffic().by_status[302], 16);
}

TEST(a_server_from_which_no_tile_has_come_is_an_error_even_beside_a_good_one)
{
    open_route((unlost_map_desc){0}, "immutable", 1);
    add_level(server_template("immutable/typo"), 1);
    assert_shows_level(settled(), 1);
    unlost_error error;
    assert_int_equal(unlost_map_check(map, &error), UNLOST_ERROR_IO);
    assert_contains(error.message, "no tile has come from 127.0.0.1");
}

TEST(the_cache_of_version_0_1_0_is_emptied_without_a_word)
{
    server_reset();
    write_file(scratch("old/tiles.sqlite"), "", 0);
    sqlite3 *cache = NULL;
    sqlite3_open(scratch("old/tiles.sqlite"), &cache);
    char *sql = sqlite3_mprintf(
        "PRAGMA journal_mode = WAL;"
        "CREATE TABLE responses (url TEXT PRIMARY KEY, used INTEGER, code INTEGER, etag TEXT,"
        " last_modified TEXT, born INTEGER, lifetime INTEGER, must_revalidate INTEGER, body BLOB);"
        "CREATE INDEX by_use ON responses (used);"
        "INSERT INTO responses VALUES (%Q, 0, 404, '', '', unixepoch(), 31536000, 0, NULL)",
        server_url("immutable/0/0/0.png"));
    assert_int_equal(sqlite3_exec(cache, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_free(sql);
    sqlite3_close(cache);
    world_open((unlost_map_desc){0});
    for (int run = 0; run < 2; run++) {
        world_new_map((unlost_map_desc){.cache_folder = scratch("old")});
        add_level(server_template("immutable"), 0);
        assert_shows_level(settled(), 0);
        assert_int_equal(server_traffic().requests, run == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_loss_costs_no_request_even_with_nothing_on_disk),
        WORLD_TEST(the_fetch_queue_goes_on_through_a_loss_and_asks_for_each_tile_once),
        WORLD_TEST(a_refetch_reaches_the_origin_only_as_its_headers_demand),
        WORLD_TEST(a_stale_tile_that_has_changed_is_replaced),
        WORLD_TEST(recovery_ends_without_transient_tiles_and_the_last_frame_stays_up),
        WORLD_TEST(tiles_fill_in_over_the_last_frame_as_they_arrive),
        WORLD_TEST(a_refetch_is_limited_in_concurrency),
        WORLD_TEST(the_disk_cache_outlives_the_map_and_spares_absent_tiles_too),
        WORLD_TEST(a_damaged_entry_on_disk_is_fetched_anew),
        WORLD_TEST(a_cache_folder_that_cannot_be_used_is_an_error),
        WORLD_TEST(no_content_is_an_empty_tile_and_no_reason_to_ask_for_its_parent),
        WORLD_TEST(server_errors_are_retried_ever_more_slowly_until_they_end),
        WORLD_TEST(retry_after_pauses_the_whole_source),
        WORLD_TEST(a_request_that_times_out_gives_way_to_the_parent),
        WORLD_TEST(a_source_that_hangs_holds_up_neither_another_nor_the_end_of_the_map),
        WORLD_TEST(tiles_that_have_left_the_view_are_not_asked_for),
        WORLD_TEST(a_corrupt_tile_is_not_kept_on_disk),
        WORLD_TEST(a_stale_tile_stands_in_for_a_failing_server_unless_it_must_not_or_is_forbidden),
        WORLD_TEST(a_redirect_that_may_not_be_stored_is_followed_anew),
        WORLD_TEST(a_server_from_which_no_tile_has_come_is_an_error_even_beside_a_good_one),
        WORLD_TEST(the_cache_of_version_0_1_0_is_emptied_without_a_word),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
