/* Sources of every format, good and bad, with no GPU and no server. */
#include <stdio.h>
#include <sys/stat.h>

#include "engine/support/stage.h"
#include "map/fuzz.h"
#include "map/source/html.h"
#include "map/source/pmtiles_directory.h"
#include "map/source/source.h"
#include "map/support/archive.h"

static ul_http_client http;

static ul_source *open_source(const char *location)
{
    unlost_error error;
    ul_source *source = ul_source_open(location, false, &http, &error);
    if (!source)
        fail_msg("%s", error.message);
    return source;
}

static void assert_refused(const char *location, unlost_status status, const char *cause)
{
    unlost_error error;
    assert_null(ul_source_open(location, false, &http, &error));
    assert_contains(error.message, cause);
    assert_int_equal(error.status, status);
}

static const char *text_file(const char *name, const char *text)
{
    const char *path = scratch("%s", name);
    write_file(path, text, strlen(text));
    return path;
}

TEST(what_is_no_source_is_refused_by_its_name_and_the_cause)
{
    assert_refused(scratch("none"), UNLOST_ERROR_IO, "none: No such file");
    assert_refused(scratch("none/{z}/{x}/{y}.png"), UNLOST_ERROR_IO, "none/: No such file");
    assert_int_equal(mkfifo(scratch("pipe"), 0600), 0);
    assert_refused(scratch("pipe"), UNLOST_ERROR_IO, "not a file");
    assert_refused(text_file("empty", ""), UNLOST_ERROR_BAD_DATA, "it is empty");
    assert_refused(text_file("a.png", "\x89PNG"), UNLOST_ERROR_BAD_DATA,
                   "a.png is not an MBTiles file");
    mbtiles_end(mbtiles_begin(scratch("other.db"), "DROP TABLE tiles"));
    assert_refused(scratch("other.db"), UNLOST_ERROR_BAD_DATA, "no such table: tiles");
    mbtiles_end(mbtiles_begin(scratch("bare.db"), ""));
    assert_refused(scratch("bare.db"), UNLOST_ERROR_BAD_DATA, "bare.db holds no tiles");
    text_file("photos/3/2/1.png", "");
    assert_refused(scratch("photos/3"), UNLOST_ERROR_BAD_DATA, "photos/3 holds no tile named");
    assert_refused(scratch("photos/{z}/{x}/{y}.jpg"), UNLOST_ERROR_BAD_DATA, "{z}/{x}/{y}.jpg");
}

/* ---- Templates ---- */

TEST(a_bad_template_is_refused_by_its_cause)
{
    const char *const cases[][2] = {{"http://127.0.0.1/{z}/{x}.png", "lacks {y}"},
                                    {"http://127.0.0.1/{Z}/{X}/{Y}", "'{Z}'"},
                                    {"http://{s}.invalid/{z}/{x}/{y}", "'{s}'"},
                                    {"http://127.0.0.1/{z}/{x/{y}", "'{x'"},
                                    {"file:///{z}/{x}/{y}", "http://"},
                                    {"tiles/{z}/{x}.png", "lacks {y}"},
                                    {"http://127.0.0.1:port/{z}/{x}/{y}", "is no URL"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_refused(cases[i][0], UNLOST_ERROR_INVALID_ARGUMENT, cases[i][1]);
    char long_one[UL_MAX_URL] = "http://127.0.0.1/{z}/{x}/{y}";
    memset(strchr(long_one, '\0'), 'a', 2000);
    assert_refused(long_one, UNLOST_ERROR_OVER_LIMIT, "longer than");
}

TEST(a_template_fills_in_each_placeholder_and_keeps_its_key_out_of_its_name)
{
    ul_source *source = open_source("http://me:pw@127.0.0.1/{z}/%7bx%7D/{y}/{-y}{r}?key=%41");
    char url[UL_MAX_URL];
    ul_template_expand(&source->pattern, (ul_tile_id){3, 5, 1}, url);
    assert_string_equal(url, "http://me:pw@127.0.0.1/3/5/1/6?key=%41");
    source->pattern.doubled = true;
    ul_template_expand(&source->pattern, (ul_tile_id){3, 5, 1}, url);
    assert_string_equal(url, "http://me:pw@127.0.0.1/3/5/1/6@2x?key=%41");
    assert_string_equal(source->name, "127.0.0.1");
    ul_source_release(source);
}

TEST(an_attribution_becomes_one_line_of_text)
{
    char text[64];
    ul_html_to_text(" <a href='x'>&copy; A &amp; B</a>\n\x1b 1 < 2 &odd; ", text, sizeof text);
    assert_string_equal(text, "© A & B 1 < 2 &odd;");
    ul_html_to_text("ééé", text, 6);
    assert_string_equal(text, "éé");
}

/* ---- TileJSON ---- */

static const char tilejson[] =
    "\xef\xbb\xbf {\"tilejson\": \"3.0.0\", \"tiles\": [\"http://127.0.0.1/{z}/{x}/{y}\"],"
    " \"scheme\": \"tms\", \"minzoom\": 2, \"maxzoom\": 30, \"bounds\": [0, -90, 90, 0],"
    " \"center\": [45, 0, 3], \"name\": \"N\", \"attribution\": \"<b>&copy; Us</b>\"}";

TEST(a_tilejson_gives_its_levels_bounds_rows_and_credit)
{
    ul_source *source = open_source(text_file("tiles.json", tilejson));
    const ul_tileset *tileset = &source->tileset;
    assert_int_equal(tileset->min_zoom, 2);
    assert_int_equal(tileset->max_zoom, UL_MAX_ZOOM);
    assert_memory_equal(&tileset->bounds, (&(ul_rect){0.5, 0.5, 0.75, 1}), sizeof(ul_rect));
    assert_string_equal(tileset->attribution, "© Us");
    char url[UL_MAX_URL];
    ul_template_expand(&source->pattern, (ul_tile_id){3, 5, 1}, url);
    assert_string_equal(url, "http://127.0.0.1/3/5/6");
    ul_source_release(source);
}

TEST(a_bad_tilejson_is_refused_by_its_name_and_the_cause)
{
#define TILES "\"tiles\": [\"http://127.0.0.1/{z}/{x}/{y}\"]"
    const struct {
        const char *text, *cause;
        unlost_status status;
    } cases[] = {
        {"{\n\"tiles\": [,]}", "bad.json: bad JSON at line 2", UNLOST_ERROR_BAD_DATA},
        {"{\"tiles\": []}", "bad.json: it is JSON, but has no \"tiles\"", UNLOST_ERROR_BAD_DATA},
        {"{\"sources\": {}}", "bad.json: it is a style", UNLOST_ERROR_UNSUPPORTED},
        {"{\"tiles\": [\"http://a/{quadkey}\"]}", "has '{quadkey}'", UNLOST_ERROR_BAD_DATA},
        {"{" TILES ", \"scheme\": \"wms\"}", "neither xyz nor tms", UNLOST_ERROR_UNSUPPORTED},
        {"{" TILES ", \"crs\": \"EPSG:4326\"}", "not Web Mercator", UNLOST_ERROR_UNSUPPORTED}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_refused(text_file("bad.json", cases[i].text), cases[i].status, cases[i].cause);
}

/* ---- PMTiles ---- */

TEST(tile_numbers_are_those_of_the_specification_and_follow_one_curve)
{
    assert_int_equal(ul_number_of_tile((ul_tile_id){12, 3423, 1763}), 19078479);
    assert_int_equal(ul_number_of_tile((ul_tile_id){2, 0, 0}), 5);
    uint64_t numbers[500];
    test_fill(numbers, sizeof numbers, 1);
    for (size_t i = 0; i < TEST_COUNT(numbers); i++) {
        const uint64_t number = numbers[i] >> (16 + (i % 45));
        const ul_tile_id id = ul_tile_of_number(number), next = ul_tile_of_number(number + 1);
        assert_int_equal(ul_number_of_tile(id), number);
        if (next.z == id.z)
            assert_int_equal(abs((int)next.x - (int)id.x) + abs((int)next.y - (int)id.y), 1);
    }
}

TEST(a_bad_archive_is_refused_by_its_name_and_the_cause)
{
    const struct {
        size_t at;
        uint8_t value;
        unlost_status status;
        const char *cause;
    } cases[] = {{7, 4, UNLOST_ERROR_UNSUPPORTED, "bad.pmtiles: it is PMTiles version 4"},
                 {2, 2, UNLOST_ERROR_UNSUPPORTED, "version 2"},
                 {97, 9, UNLOST_ERROR_UNSUPPORTED, "its compression"},
                 {97, GZIP, UNLOST_ERROR_BAD_DATA, "a directory cannot be read"},
                 {99, 5, UNLOST_ERROR_UNSUPPORTED, "AVIF"},
                 {99, 6, UNLOST_ERROR_UNSUPPORTED, "MapLibre Tiles"},
                 {66, 1, UNLOST_ERROR_BAD_DATA, "cut short"},
                 {127, 99, UNLOST_ERROR_BAD_DATA, "a directory is damaged"},
                 {127, 0, UNLOST_ERROR_BAD_DATA, "holds no tiles"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        blob file = make_archive((archive_desc){.max_zoom = 1});
        file.data[cases[i].at] = cases[i].value;
        write_file(scratch("bad.pmtiles"), file.data, file.size);
        assert_refused(scratch("bad.pmtiles"), cases[i].status, cases[i].cause);
    }
}

TEST(an_archive_with_bad_metadata_opens_and_says_so)
{
    const char *path = archive_file("odd.pmtiles", (archive_desc){.metadata = "{oops"});
    test_capture_begin();
    ul_source_release(open_source(path));
    assert_contains(test_capture_end(), "odd.pmtiles is ignored: bad JSON");
}

TEST(a_leaf_that_lists_itself_is_refused)
{
    blob file = make_archive((archive_desc){.tiles_in_a_leaf = 1});
    const uint8_t loop[] = {1, 0, 0, 5, 1}; /* One entry: a leaf of 5 bytes, at offset 0. */
    memcpy(file.data + 127, loop, sizeof loop);
    ul_pmtiles *archive = ul_pmtiles_create();
    unlost_error error;
    assert_ok(ul_pmtiles_read_head(archive, (unlost_bytes){file.data, file.size}, 0, 0, &error),
              error);
    ul_archive_part part;
    assert_ok(ul_pmtiles_find(archive, (ul_tile_id){0}, &part, &error), error);
    assert_ok(
        ul_pmtiles_read_leaf(archive, &part, (unlost_bytes){file.data + 127, sizeof loop}, &error),
        error);
    assert_int_equal(ul_pmtiles_find(archive, (ul_tile_id){0}, &part, &error),
                     UNLOST_ERROR_OVER_LIMIT);
    assert_contains(error.message, "nest more than 3 deep");
    ul_pmtiles_destroy(archive);
}

TEST(a_directory_past_the_limit_is_refused)
{
    const size_t size = 5 * UL_MAX_ENTRIES;
    uint8_t *plain = calloc(size, 1);
    memcpy(plain, (uint8_t[]){0x81, 0x80, 0x40}, 3); /* 2^20 + 1 */
    ul_directory directory;
    unlost_error error;
    ul_directory_read(&directory, UL_UNCOMPRESSED, (unlost_bytes){plain, size}, &error);
    free(plain);
    assert_contains(error.message, "more than 1048576 entries");
}

/* ---- Fuzzing ---- */

/* With UNLOST_TEST_CORPUS, the seeds are also left in that folder. */
static void mutate(int parser, const void *bytes, size_t size)
{
    static unsigned seeds;
    blob seed = {{parser}, 1};
    append(&seed, bytes, size);
    if (getenv("UNLOST_TEST_CORPUS")) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%u", getenv("UNLOST_TEST_CORPUS"), seeds);
        write_file(path, seed.data, seed.size);
    }
    const size_t before = test_fuzz_accepted[parser];
    LLVMFuzzerTestOneInput(seed.data, seed.size);
    assert_int_equal(test_fuzz_accepted[parser], before + 1);

    static uint32_t dice[1000][8];
    test_fill(dice, sizeof dice, ++seeds);
    for (size_t round = 0; round < TEST_COUNT(dice); round++) {
        blob input = seed;
        for (size_t i = 0; i <= round % 3; i++) {
            const uint32_t roll = dice[round][i];
            uint8_t *byte = &input.data[1 + (dice[round][4 + i] % size)];
            *byte = roll & 256 ? roll : seed.data[1 + ((roll >> 9) % size)];
        }
        LLVMFuzzerTestOneInput(input.data, round % 8 ? input.size : 1 + (dice[round][7] % size));
    }
    assert_uint_in_range(test_fuzz_accepted[parser] - before, 1, TEST_COUNT(dice));
}

static blob short_tile(uint32_t z, uint32_t x, uint32_t y)
{
    return (blob){{z, x / 2, y / 2}, 3};
}

TEST(damaged_input_is_read_or_refused)
{
    blob tile = {0};
    VECTOR_LAYER(&tile, "landuse class=park", MVT_POLYGONS, 0, 0, 99, 0, 99, 99, MVT_END, 50, 9, 60,
                 30, 70, 9);
    VECTOR_LAYER(&tile, "osm highway=path", MVT_LINES, 0, 0, 50, 60, 70, 10);
    for (packing how = PLAIN; how <= ZSTANDARD; how++) {
        const blob sent = packed(how, tile.data, tile.size);
        if (how != BROTLI)
            mutate(FUZZ_TILE, sent.data, sent.size);
        const blob file = make_archive((archive_desc){.index = how,
                                                      .tiles_in_a_leaf = how % 2 ? 4 : 0,
                                                      .metadata = "{\"center\": \"1,2,3\"}",
                                                      .max_zoom = 2,
                                                      .make_tile = short_tile});
        mutate(FUZZ_ARCHIVE, file.data, file.size);
    }
    mutate(FUZZ_TILEJSON, tilejson, strlen(tilejson));
    const char names[] = "{z}-%7Bx%7D-{-y}{r}.png\n3-5-1@2x.png";
    mutate(FUZZ_TEMPLATE, names, strlen(names));
    const char headers[] = "a=\"b,c\", max-age=60\nUser-Agent\n5\nSun, 09 Sep 2001 01:46:40 GMT\n"
                           "Sun, 09 Sep 2001 02:00:00 GMT\n\"tag\"\nthen\nbytes 0-9/20";
    mutate(FUZZ_HEADERS, headers, strlen(headers));
}

static int open_client(TEST_UNUSED void **state)
{
    return !ul_http_open(&http, &(unlost_map_desc){.user_agent = "test", .no_disk_cache = true});
}

static int close_client(TEST_UNUSED void **state)
{
    ul_http_close(&http);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_no_source_is_refused_by_its_name_and_the_cause),
        cmocka_unit_test(a_bad_template_is_refused_by_its_cause),
        cmocka_unit_test(a_template_fills_in_each_placeholder_and_keeps_its_key_out_of_its_name),
        cmocka_unit_test(an_attribution_becomes_one_line_of_text),
        cmocka_unit_test(a_tilejson_gives_its_levels_bounds_rows_and_credit),
        cmocka_unit_test(a_bad_tilejson_is_refused_by_its_name_and_the_cause),
        cmocka_unit_test(tile_numbers_are_those_of_the_specification_and_follow_one_curve),
        cmocka_unit_test(a_bad_archive_is_refused_by_its_name_and_the_cause),
        cmocka_unit_test(an_archive_with_bad_metadata_opens_and_says_so),
        cmocka_unit_test(a_leaf_that_lists_itself_is_refused),
        cmocka_unit_test(a_directory_past_the_limit_is_refused),
        cmocka_unit_test(damaged_input_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, open_client, close_client);
}
