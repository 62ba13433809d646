#include "map/support/tiles.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <jpeglib.h>
#include <png.h>
#include <webp/encode.h>
#define ZLIB_CONST
#include <zlib.h>

static char folder[PATH_MAX];

static int remove_entry(const char *path, TEST_UNUSED const struct stat *facts,
                        TEST_UNUSED int type, TEST_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch(const char *format, ...)
{
    static char paths[16][PATH_MAX];
    static size_t turn;
    if (!*folder) {
        strcpy(folder, P_tmpdir "/unlost-map-XXXXXX");
        assert_non_null(mkdtemp(folder));
        assert_int_equal(atexit(remove_folder), 0);
    }
    char *path = paths[turn++ % TEST_COUNT(paths)];
    char *end = stpcpy(stpcpy(path, folder), "/");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(end, PATH_MAX - (size_t)(end - path), format, arguments);
    va_end(arguments);
    return path;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    char parent[PATH_MAX];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    char draft[PATH_MAX];
    (void)snprintf(draft, sizeof draft, "%s.draft", path);
    FILE *file = fopen(draft, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(rename(draft, path), 0);
}

/* ---- Raster tiles ---- */

uint32_t tile_color(uint32_t z, uint32_t x, uint32_t y)
{
    return ((40 + (z * 40)) << 24) | ((20 + (x % 8 * 25)) << 16) | ((20 + (y % 8 * 25)) << 8) | 255;
}

static uint8_t *paint(uint32_t side, uint32_t color)
{
    uint8_t *pixels = malloc((size_t)side * side * 4);
    assert_non_null(pixels);
    for (uint32_t i = 0; i < side * side * 4; i++) {
        const bool marked = i / 4 % side < side / 4 && i / 4 / side < side / 4;
        pixels[i] = (uint8_t)((marked ? MARK : color) >> (24 - (8 * (i % 4))));
    }
    return pixels;
}

void append(blob *to, const void *bytes, size_t size)
{
    assert_true(to->size + size <= sizeof to->data);
    memcpy(to->data + to->size, bytes, size);
    to->size += size;
}

blob png_tile(uint32_t side, uint32_t color)
{
    uint8_t *pixels = paint(side, color);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = side, .height = side, .format = PNG_FORMAT_RGBA};
    blob tile = {.size = sizeof tile.data};
    assert_true(png_image_write_to_memory(&image, tile.data, &tile.size, 0, pixels, 0, NULL));
    free(pixels);
    return tile;
}

blob jpeg_tile(uint32_t side, uint32_t color)
{
    uint8_t *pixels = paint(side, color), *bytes = NULL;
    unsigned long size = 0;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = jpeg.image_height = side;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 98, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    while (jpeg.next_scanline < side)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){pixels + (jpeg.next_scanline * side * 4)}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    blob tile = {0};
    append(&tile, bytes, size);
    free(bytes);
    free(pixels);
    return tile;
}

blob webp_tile(uint32_t side, uint32_t color)
{
    uint8_t *pixels = paint(side, color), *bytes = NULL;
    const size_t size = WebPEncodeLosslessRGBA(pixels, (int)side, (int)side, (int)side * 4, &bytes);
    blob tile = {0};
    append(&tile, bytes, size);
    WebPFree(bytes);
    free(pixels);
    return tile;
}

blob gzipped(const void *bytes, size_t size)
{
    blob zipped;
    z_stream stream = {.next_in = bytes,
                       .avail_in = (uInt)size,
                       .next_out = zipped.data,
                       .avail_out = sizeof zipped.data};
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    zipped.size = stream.total_out;
    deflateEnd(&stream);
    return zipped;
}

/* ---- Vector tiles ---- */

void put_number(blob *to, uint64_t value)
{
    do
        append(to, &(uint8_t){(value & 127) | (value > 127 ? 128 : 0)}, 1);
    while (value >>= 7);
}

static void put_scalar(blob *to, uint32_t field, uint64_t value)
{
    put_number(to, field << 3);
    put_number(to, value);
}

static void put_bytes(blob *to, uint32_t field, const void *bytes, size_t size)
{
    put_number(to, (field << 3) | 2);
    put_number(to, size);
    append(to, bytes, size);
}

void add_raw_layer(blob *tile, const char *name, int kind, const uint32_t *words, size_t count)
{
    blob geometry = {0}, feature = {0}, layer = {0};
    for (size_t i = 0; i < count; i++)
        put_number(&geometry, words[i]);
    char words_of_name[128], *rest = words_of_name;
    (void)snprintf(words_of_name, sizeof words_of_name, "%s", name);
    name = strsep(&rest, " ");
    put_scalar(&layer, 15, 2);
    put_bytes(&layer, 1, name, strlen(name));
    blob properties = {0};
    for (uint32_t index = 0; rest; index++) {
        const char *key = strsep(&rest, "="), *text = strsep(&rest, " ");
        blob value = {0};
        put_bytes(&value, 1, text, strlen(text));
        put_bytes(&layer, 3, key, strlen(key));
        put_bytes(&layer, 4, value.data, value.size);
        put_number(&properties, index);
        put_number(&properties, index);
    }
    put_scalar(&feature, 1, 7); /* An id, which the library has no use for. */
    put_bytes(&feature, 2, properties.data, properties.size);
    put_scalar(&feature, 3, (uint64_t)kind);
    put_bytes(&feature, 4, geometry.data, geometry.size);
    put_bytes(&layer, 2, feature.data, feature.size);
    put_scalar(&layer, 5, MVT_EXTENT);
    put_bytes(tile, 3, layer.data, layer.size);
}

void add_vector_layer(blob *tile, const char *name, int kind, const int32_t *paths, size_t count)
{
    static uint32_t words[sizeof tile->data];
    size_t used = 0;
    int32_t cursor[2] = {0, 0};
    for (size_t at = 0; at < count; at++) {
        size_t length = 0;
        while (at + length < count && paths[at + length] != MVT_END)
            length++;
        words[used++] = 1 | (kind == MVT_POINTS ? length / 2 : 1) << 3;
        for (size_t i = 0; i < length; i++, at++) {
            if (i == 2 && kind != MVT_POINTS)
                words[used++] = 2 | ((length / 2) - 1) << 3;
            const int32_t step = paths[at] - cursor[i % 2];
            words[used++] = step < 0 ? (-2 * step) - 1 : 2 * step;
            cursor[i % 2] = paths[at];
        }
        if (kind == MVT_POLYGONS)
            words[used++] = 7 | 1 << 3;
    }
    add_raw_layer(tile, name, kind, words, used);
}

/* ---- MBTiles ---- */

sqlite3 *mbtiles_begin(const char *path, const char *sql)
{
    sqlite3 *file = NULL;
    unlink(path);
    assert_int_equal(sqlite3_open(path, &file), SQLITE_OK);
    assert_int_equal(sqlite3_exec(file,
                                  "PRAGMA synchronous = OFF; BEGIN;"
                                  "CREATE TABLE metadata (name text, value text);"
                                  "CREATE TABLE tiles (zoom_level integer, tile_column integer,"
                                  " tile_row integer, tile_data blob,"
                                  " UNIQUE (zoom_level, tile_column, tile_row))",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_exec(file, sql, NULL, NULL, NULL), SQLITE_OK);
    return file;
}

void mbtiles_add(sqlite3 *file, uint32_t z, uint32_t x, uint32_t y, const blob *tile)
{
    sqlite3_stmt *insert = NULL;
    sqlite3_prepare_v2(file, "INSERT INTO tiles VALUES (?, ?, ?, ?)", -1, &insert, NULL);
    sqlite3_bind_int64(insert, 1, z);
    sqlite3_bind_int64(insert, 2, x);
    sqlite3_bind_int64(insert, 3, (1 << z) - 1 - y);
    sqlite3_bind_blob64(insert, 4, tile->data, tile->size, SQLITE_STATIC);
    assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
    sqlite3_finalize(insert);
}

void mbtiles_end(sqlite3 *file)
{
    assert_int_equal(sqlite3_exec(file, "COMMIT", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_close(file), SQLITE_OK);
}

const char *pyramid_file(const char *name, uint32_t max_zoom, uint32_t side)
{
    const char *path = scratch("%s.mbtiles", name);
    sqlite3 *file = mbtiles_begin(path, "");
    for (uint32_t z = 0; z <= max_zoom; z++) {
        for (uint32_t i = 0; i < 1U << (2 * z); i++) {
            const blob tile = png_tile(side, tile_color(z, i >> z, i % (1U << z)));
            mbtiles_add(file, z, i >> z, i % (1U << z), &tile);
        }
    }
    mbtiles_end(file);
    return path;
}

const char *one_tile_file(const char *name, const blob *tile)
{
    const char *path = scratch("%s.mbtiles", name);
    sqlite3 *file = mbtiles_begin(path, "");
    mbtiles_add(file, 0, 0, 0, tile);
    mbtiles_end(file);
    return path;
}
