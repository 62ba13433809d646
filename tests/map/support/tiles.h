/* Tiles and tile sets that the tests make, in a folder that goes when the process ends. */
#pragma once

#include <sqlite3.h>

#include "support/test.h"

typedef struct blob {
    uint8_t data[1 << 15];
    size_t size;
} blob;

void append(blob *to, const void *bytes, size_t size);
/* As a varint. */
void put_number(blob *to, uint64_t value);

/* A path in the folder. The last few results stay valid. */
__attribute__((format(printf, 1, 2))) const char *scratch(const char *format, ...);
/* Makes the folders on the way. A server never sees the file half written. */
void write_file(const char *path, const void *bytes, size_t size);

/* Colours are 0xRRGGBBAA. No two tiles of the first four levels have the same one. */
uint32_t tile_color(uint32_t z, uint32_t x, uint32_t y);
#define MARK 0xffffffffU

/* In one colour, but for a MARK over the first quarter of its width and height. */
blob png_tile(uint32_t side, uint32_t color);
blob jpeg_tile(uint32_t side, uint32_t color);
blob webp_tile(uint32_t side, uint32_t color);
blob gzipped(const void *bytes, size_t size);

/* Vector tiles are written here byte by byte, so that they check the library's own schema. */
enum {
    MVT_POINTS = 1,
    MVT_LINES,
    MVT_POLYGONS,
    MVT_EXTENT = 256,
    MVT_END = INT32_MIN /* Ends a path. */
};
/* Appends a layer of one feature, from its x and y pairs. Properties follow the name, as in
 * "road class=street". */
void add_vector_layer(blob *tile, const char *name, int kind, const int32_t *paths, size_t count);
#define VECTOR_LAYER(tile, name, kind, ...)                                                        \
    add_vector_layer(tile, name, kind, (const int32_t[]){__VA_ARGS__},                             \
                     TEST_COUNT(((const int32_t[]){__VA_ARGS__})))
/* The same from command words as they are. */
void add_raw_layer(blob *tile, const char *name, int kind, const uint32_t *words, size_t count);

/* Replaces the file. `sql` runs after the tables are made. */
sqlite3 *mbtiles_begin(const char *path, const char *sql);
/* `y` counts from the north. */
void mbtiles_add(sqlite3 *file, uint32_t z, uint32_t x, uint32_t y, const blob *tile);
void mbtiles_end(sqlite3 *file);

/* These return the file's path: every PNG tile of the levels 0 to `max_zoom`, or one tile. */
const char *pyramid_file(const char *name, uint32_t max_zoom, uint32_t side);
const char *one_tile_file(const char *name, const blob *tile);
