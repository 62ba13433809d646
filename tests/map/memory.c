/* Memory follows the budgets, never the distance travelled. */
#include <malloc.h>
#include <sys/param.h>

#include "map/support/world.h"

enum {
    TILE = 16, /* On the surface, so that a view holds 256 tiles. */
    BUDGET = 8 << 20
};

/* Only a sanitizer defines it, and then mallinfo2 gives zeros. */
size_t sanitizer_heap(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

typedef struct usage {
    uint64_t heap, gpu, objects;
} usage;

static usage measure(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (usage){sanitizer_heap ? sanitizer_heap() : heap.uordblks + heap.hblkhd,
                   test_injector()->counters().live_bytes,
                   unlost_get_counters(stage.device).backend_objects};
}

/* A level of 1,024 by 1,024 tiles that are all the same, of 16 KiB when decoded. */
static const char *endless_file(void)
{
    sqlite3 *file = mbtiles_begin(scratch("endless"), "");
    const blob tile = png_tile(64, tile_color(0, 0, 0));
    mbtiles_add(file, 0, 0, 0, &tile);
    const char *sql = "ALTER TABLE tiles RENAME TO image;"
                      "CREATE TABLE numbers (n INTEGER PRIMARY KEY);"
                      "WITH r(n) AS (SELECT 0 UNION SELECT n + 1 FROM r WHERE n < 1023)"
                      " INSERT INTO numbers SELECT n FROM r;"
                      "CREATE VIEW tiles AS SELECT 10 AS zoom_level, x.n AS tile_column,"
                      " y.n AS tile_row, tile_data FROM numbers x, numbers y, image";
    assert_int_equal(sqlite3_exec(file, sql, NULL, NULL, NULL), SQLITE_OK);
    mbtiles_end(file);
    return scratch("endless");
}

/* Returns the peaks, since the heap rises and falls with the frames in flight. */
static usage pan_until(uint64_t loads)
{
    usage peak = {0};
    while (stats().loads < loads) {
        unlost_map_pan(map, SIDE, 0);
        assert_color(settled(), SIDE - 1, SIDE - 1, tile_color(0, 0, 0), 0);
        assert_int_equal(stats().tiles_drawn, 256);
        assert_uint_in_range(stats().host_bytes, 0, BUDGET);
        assert_uint_in_range(stats().gpu_bytes, 1, BUDGET * 3 / 4);
        const usage now = measure();
        peak = (usage){MAX(peak.heap, now.heap), MAX(peak.gpu, now.gpu),
                       MAX(peak.objects, now.objects)};
    }
    return peak;
}

TEST(memory_stays_flat_across_ten_thousand_tiles)
{
    world_open((unlost_map_desc){.host_bytes = BUDGET, .gpu_bytes = BUDGET * 3 / 4});
    add_layer((unlost_map_layer_desc){.source = endless_file(), .tile_size = TILE});
    look_at(0, 0, 6);
    const usage early = pan_until(4000), late = pan_until(10000);
    print_message("heap %zu to %zu KiB, GPU %zu to %zu KiB, objects %zu to %zu\n", early.heap >> 10,
                  late.heap >> 10, early.gpu >> 10, late.gpu >> 10, early.objects, late.objects);
    /* The tiles of the later stretch are 96 MiB. */
    assert_uint_in_range(late.heap, 1, early.heap + (2 * BUDGET));
    assert_uint_in_range(late.gpu, 1, early.gpu + (BUDGET / 2));
    assert_uint_in_range(late.objects, 1, early.objects + 512);
    assert_int_equal(stats().indexed_tiles, BUDGET / (16 << 10));

    remember_frame();
    const uint64_t loads = stats().loads;
    test_stage_lose(&stage);
    assert_frame_is_remembered(glance());
    assert_int_equal(stats().loads, loads);
}

TEST(the_index_of_absent_tiles_is_bounded_too)
{
    sqlite3 *file = mbtiles_begin(scratch("bare"), "");
    mbtiles_add(file, 10, 0, 0, &(blob){0});
    mbtiles_end(file);
    world_open((unlost_map_desc){0});
    add_layer((unlost_map_layer_desc){.source = scratch("bare"), .tile_size = TILE});
    look_at(0, 0, 6);
    while (stats().loads < 10000) {
        unlost_map_pan(map, SIDE, 0);
        settled();
    }
    assert_int_equal(stats().indexed_tiles, 8192);
}

TEST(a_view_too_large_for_the_budget_is_drawn_coarser_and_then_rests)
{
    const char *file = pyramid_file("large", 2, 256);
    for (int transient = 0; transient <= 1; transient++) {
        world_open((unlost_map_desc){
            .host_bytes = 1 << 20, .gpu_bytes = transient << 20, .no_host_bytes = transient});
        add_level(file, 2);
        assert_shows_level(settled(), 1);
        const unlost_map_stats before = stats();
        assert_uint_in_range(before.host_bytes, 0, 1 << 20);
        unlost_map_pan(map, 1, 0);
        settled();
        assert_int_equal(stats().loads, before.loads);
        world_close(NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(memory_stays_flat_across_ten_thousand_tiles),
        WORLD_TEST(the_index_of_absent_tiles_is_bounded_too),
        WORLD_TEST(a_view_too_large_for_the_budget_is_drawn_coarser_and_then_rests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
