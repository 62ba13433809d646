/* Tiles, good and bad, with no GPU. */
#include <math.h>
#include <stdlib.h>
#include <zlib.h>

#include "engine/support/stage.h"
#include "map/decode/decode.h"
#include "map/support/archive.h"

static const atomic_bool never;

static unlost_status try_decoding(const blob *tile, ul_decoded *decoded, unlost_error *error)
{
    /* On the heap, at its exact size, where a sanitizer sees a read past it. */
    const unlost_bytes bytes = {memcpy(malloc(tile->size + !tile->size), tile->data, tile->size),
                                tile->size};
    const unlost_status status = ul_decode_tile(bytes, &never, decoded, error);
    free(bytes.data);
    return status;
}

static ul_decoded decode(const blob *tile)
{
    ul_decoded decoded;
    unlost_error error;
    assert_ok(try_decoding(tile, &decoded, &error), error);
    return decoded;
}

static void assert_refused(const blob *tile, unlost_status status, const char *cause)
{
    ul_decoded decoded;
    unlost_error error;
    assert_int_equal(try_decoding(tile, &decoded, &error), status);
    assert_contains(error.message, cause);
    assert_null(decoded.content);
}

/* Of all triangles, in the tile's units. Overlaps would count twice. */
static long filled_area(const blob *tile)
{
    ul_decoded decoded = decode(tile);
    double area = 0;
    for (uint32_t batch = 0; batch < decoded.form.batch_count; batch++) {
        const ul_range fills = decoded.form.batches[batch].shapes[UL_FILLS];
        const ul_vertex *v = (const ul_vertex *)decoded.content->bytes.data + fills.first;
        for (uint32_t i = 0; i < fills.count; i += 3, v += 3)
            area += fabsf(((v[1].x - v[0].x) * (v[2].y - v[0].y)) -
                          ((v[2].x - v[0].x) * (v[1].y - v[0].y))) /
                    2;
    }
    ul_decoded_clear(&decoded);
    return lround(area * MVT_EXTENT * MVT_EXTENT);
}

#define POLYGON_AREA(area, ...)                                                                    \
    do {                                                                                           \
        blob tile = {0};                                                                           \
        VECTOR_LAYER(&tile, "land", MVT_POLYGONS, __VA_ARGS__);                                    \
        assert_int_equal(filled_area(&tile), area);                                                \
    } while (0)
#define SQUARE(x, y, side)                                                                         \
    x, y, (x) + (side), y, (x) + (side), (y) + (side), x, (y) + (side), MVT_END
#define HOLE(x, y, side) x, y, x, (y) + (side), (x) + (side), (y) + (side), (x) + (side), y, MVT_END

TEST(holes_belong_to_the_exterior_ring_before_them)
{
    POLYGON_AREA(10000 - 100 - 400 + 2500 - 25, SQUARE(0, 0, 100), HOLE(10, 10, 10),
                 HOLE(50, 50, 20), SQUARE(150, 0, 50), HOLE(160, 10, 5));
}

TEST(a_reversed_winding_is_read_by_its_first_ring)
{
    POLYGON_AREA(10000 - 100, HOLE(0, 0, 100), SQUARE(10, 10, 10));
}

TEST(invalid_polygons_are_repaired)
{
    POLYGON_AREA(5000, 0, 0, 100, 100, 100, 0, 0, 100);             /* A bow tie. */
    POLYGON_AREA(10000 - 100, SQUARE(0, 0, 100), HOLE(90, 90, 20)); /* A hole astray. */
    POLYGON_AREA(10000 - 700, SQUARE(0, 0, 100), HOLE(10, 10, 20), HOLE(20, 20, 20));
    POLYGON_AREA(10000, 0, 0, 100, 0, 200, 0, 100, 0, 100, 100, 0, 100); /* A spike. */
    POLYGON_AREA(10000 - 100, SQUARE(0, 0, 100), 5, 5, 6, 6, 7, 7, MVT_END, HOLE(10, 10, 10));
    POLYGON_AREA(0, 0, 0, 9, 9, MVT_END, 1, 1, 1, 1, 1, 1);
}

TEST(tangled_polygons_always_tessellate)
{
    for (uint32_t seed = 1; seed <= 200; seed++) {
        uint8_t bytes[40];
        test_fill(bytes, sizeof bytes, seed);
        int32_t paths[41];
        for (size_t i = 0; i < 40; i++)
            paths[i + (i >= 24)] = bytes[i] % 16; /* Few places, so that much coincides. */
        paths[24] = MVT_END;
        blob tile = {0};
        add_vector_layer(&tile, "land", MVT_POLYGONS, paths, TEST_COUNT(paths));
        assert_uint_in_range(filled_area(&tile), 1, 2 * 15 * 15);
    }
}

TEST(a_tile_decodes_alike_zipped_or_not)
{
    blob tile = {0};
    VECTOR_LAYER(&tile, "land", MVT_POLYGONS, SQUARE(0, 0, 10));
    blob zlib = {.size = sizeof zlib.data};
    assert_int_equal(compress(zlib.data, &zlib.size, tile.data, tile.size), Z_OK);
    assert_int_equal(filled_area(&zlib), 100);
    const blob zstandard = packed(ZSTANDARD, tile.data, tile.size);
    assert_int_equal(filled_area(&zstandard), 100);
    blob twice = gzipped(tile.data, tile.size);
    append(&twice, twice.data, twice.size);
    assert_int_equal(filled_area(&twice), 200);
    for (int depth = 0; depth <= 2; depth++, tile = gzipped(tile.data, tile.size))
        assert_int_equal(filled_area(&tile), 100);
}

TEST(an_empty_tile_has_nothing_to_draw)
{
    assert_null(decode(&(blob){0}).content);
}

TEST(bad_geometry_is_refused_by_its_cause)
{
    const struct {
        uint32_t words[3];
        const char *cause;
    } cases[] = {{{3 | 1 << 3, 0, 0}, "unknown command"},
                 {{1 | ~7U, 0, 0}, "runs past"},
                 {{2 | 1 << 3, 2, 2}, "no start"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        blob tile = {0};
        add_raw_layer(&tile, "roads", MVT_LINES, cases[i].words, 3);
        assert_refused(&tile, UNLOST_ERROR_BAD_DATA, cases[i].cause);
    }
}

TEST(what_is_no_tile_is_refused)
{
    assert_refused(&(blob){"<html>Sign in</html>", 20}, UNLOST_ERROR_BAD_DATA, "neither PNG");
    blob tile = png_tile(16, MARK);
    blob zipped = gzipped(tile.data, tile.size);
    zipped.data[zipped.size - 5] ^= 1;
    assert_refused(&zipped, UNLOST_ERROR_BAD_DATA, "gzip");
    tile.size /= 2;
    assert_refused(&tile, UNLOST_ERROR_BAD_DATA, "the image");
}

TEST(tiles_past_the_limits_are_refused)
{
    uint8_t *zeros = calloc(UL_MAX_TILE_BYTES + 1, 1);
    blob tile = gzipped(zeros, UL_MAX_TILE_BYTES + 1);
    const blob other = packed(ZSTANDARD, zeros, UL_MAX_TILE_BYTES + 1);
    free(zeros);
    assert_refused(&tile, UNLOST_ERROR_OVER_LIMIT, "more than 16 MiB");
    assert_refused(&other, UNLOST_ERROR_OVER_LIMIT, "more than 16 MiB");

    tile.size = 0;
    for (int i = 0; i < 257; i++)
        VECTOR_LAYER(&tile, "cities", MVT_POINTS, 1, 1);
    assert_refused(&tile, UNLOST_ERROR_OVER_LIMIT, "256 layers");

    uint8_t noise[8000];
    int32_t scribble[sizeof noise];
    test_fill(noise, sizeof noise, 1);
    for (size_t i = 0; i < sizeof noise; i++)
        scribble[i] = noise[i];
    tile.size = 0;
    add_vector_layer(&tile, "land", MVT_POLYGONS, scribble, TEST_COUNT(scribble));
    assert_refused(&tile, UNLOST_ERROR_OVER_LIMIT, "crosses itself too often");
}

TEST(damaged_vector_tiles_are_decoded_or_refused)
{
    blob whole = {0};
    VECTOR_LAYER(&whole, "a", MVT_POLYGONS, SQUARE(0, 0, 100), HOLE(10, 10, 10));
    VECTOR_LAYER(&whole, "road class=street", MVT_LINES, 0, 0, 50, 60, 70, 10, MVT_END, 5, 5, 9, 9);
    VECTOR_LAYER(&whole, "c", MVT_POINTS, 1, 2, 3, 4);
    unsigned refused = 0;
    for (size_t bit = 0; bit < whole.size * 8; bit++) {
        blob tile = whole;
        tile.data[bit / 8] ^= 1 << (bit % 8);
        ul_decoded decoded;
        const unlost_status status = try_decoding(&tile, &decoded, NULL);
        assert_true(status == UNLOST_OK || status == UNLOST_ERROR_BAD_DATA);
        refused += status != UNLOST_OK;
        ul_decoded_clear(&decoded);
    }
    assert_uint_in_range(refused, 1, (whole.size * 8) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holes_belong_to_the_exterior_ring_before_them),
        cmocka_unit_test(a_reversed_winding_is_read_by_its_first_ring),
        cmocka_unit_test(invalid_polygons_are_repaired),
        cmocka_unit_test(tangled_polygons_always_tessellate),
        cmocka_unit_test(a_tile_decodes_alike_zipped_or_not),
        cmocka_unit_test(an_empty_tile_has_nothing_to_draw),
        cmocka_unit_test(bad_geometry_is_refused_by_its_cause),
        cmocka_unit_test(what_is_no_tile_is_refused),
        cmocka_unit_test(tiles_past_the_limits_are_refused),
        cmocka_unit_test(damaged_vector_tiles_are_decoded_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
