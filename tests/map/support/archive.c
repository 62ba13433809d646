#include "map/support/archive.h"

#include <brotli/encode.h>
#include <zstd.h>

/* The first three levels in the order of the format's curve, written out so as to check the
 * library's arithmetic. */
static const uint8_t curve[][3] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {1, 1, 1}, {1, 1, 0}, {2, 0, 0},
                                   {2, 1, 0}, {2, 1, 1}, {2, 0, 1}, {2, 0, 2}, {2, 0, 3}, {2, 1, 3},
                                   {2, 1, 2}, {2, 2, 2}, {2, 2, 3}, {2, 3, 3}, {2, 3, 2}, {2, 3, 1},
                                   {2, 2, 1}, {2, 2, 0}, {2, 3, 0}};

typedef struct entry {
    size_t first, run, length, offset;
} entry;

blob packed(packing how, const void *bytes, size_t size)
{
    blob result = {0};
    if (how == GZIP) {
        result = gzipped(bytes, size);
    } else if (how == BROTLI) {
        result.size = sizeof result.data;
        assert_true(BrotliEncoderCompress(4, 22, BROTLI_MODE_GENERIC, size, bytes, &result.size,
                                          result.data));
    } else if (how == ZSTANDARD) {
        result.size = ZSTD_compress(result.data, sizeof result.data, bytes, size, 1);
        assert_false(ZSTD_isError(result.size));
    } else {
        append(&result, bytes, size);
    }
    return result;
}

static blob directory(packing how, const entry *entries, size_t count)
{
    blob plain = {0};
    put_number(&plain, count);
    for (size_t i = 0; i < count; i++)
        put_number(&plain, entries[i].first - (i ? entries[i - 1].first : 0));
    for (size_t i = 0; i < count; i++)
        put_number(&plain, entries[i].run);
    for (size_t i = 0; i < count; i++)
        put_number(&plain, entries[i].length);
    for (size_t i = 0; i < count; i++) /* All but the first follow the one before. */
        put_number(&plain, i ? 0 : entries[i].offset + 1);
    return packed(how, plain.data, plain.size);
}

static size_t list_tiles(archive_desc desc, entry *entries, blob *data)
{
    size_t count = 0;
    for (size_t number = 0; number < TEST_COUNT(curve); number++) {
        const uint32_t z = curve[number][0], x = curve[number][1], y = curve[number][2];
        blob tile = desc.make_tile ? desc.make_tile(z, x, y) : png_tile(16, tile_color(z, x, y));
        if (z < desc.min_zoom || z > desc.max_zoom || tile.size == 0)
            continue;
        tile = packed(desc.tiles, tile.data, tile.size);
        entry *last = count ? &entries[count - 1] : NULL;
        if (last && last->first + last->run == number && last->length == tile.size &&
            memcmp(data->data + last->offset, tile.data, tile.size) == 0) {
            last->run++;
            continue;
        }
        entries[count++] = (entry){number, 1, tile.size, data->size};
        append(data, tile.data, tile.size);
    }
    return count;
}

static void put_word(blob *to, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        append(to, &(uint8_t){value >> (8 * i)}, 1);
}

blob make_archive(archive_desc desc)
{
    desc.index = desc.index ? desc.index : PLAIN;
    desc.tiles = desc.tiles ? desc.tiles : PLAIN;
    entry tiles[TEST_COUNT(curve)], leaves[TEST_COUNT(curve)];
    blob root, metadata = {0}, leaf_data = {0}, tile_data = {0};
    const size_t count = list_tiles(desc, tiles, &tile_data), step = desc.tiles_in_a_leaf;
    size_t leaf_count = 0;
    for (size_t i = 0; step && i < count; i += step) {
        const blob leaf = directory(desc.index, tiles + i, count - i < step ? count - i : step);
        leaves[leaf_count++] = (entry){tiles[i].first, 0, leaf.size, leaf_data.size};
        append(&leaf_data, leaf.data, leaf.size);
    }
    root = step ? directory(desc.index, leaves, leaf_count) : directory(desc.index, tiles, count);
    if (desc.metadata)
        metadata = packed(desc.index, desc.metadata, strlen(desc.metadata));

    blob file = {"PMTiles\3", 8};
    const blob *const sections[] = {&root, &metadata, &leaf_data, &tile_data};
    for (size_t i = 0, offset = 127; i < 4; offset += sections[i++]->size) {
        put_word(&file, offset, 8);
        put_word(&file, sections[i]->size, 8);
    }
    file.size += 24; /* The counts are unknown. */
    append(&file, (uint8_t[]){1, desc.index, desc.tiles, 0, desc.min_zoom, desc.max_zoom}, 6);
    const int32_t world[] = {-1800000000, -850511288, 1800000000, 850511288};
    for (size_t i = 0; i < 4; i++)
        put_word(&file, (uint32_t)world[i], 4);
    file.size += 9; /* So is the centre. */
    for (size_t i = 0; i < 4; i++)
        append(&file, sections[i]->data, sections[i]->size);
    return file;
}

const char *archive_file(const char *name, archive_desc desc)
{
    const blob file = make_archive(desc);
    const char *path = scratch("%s", name);
    write_file(path, file.data, file.size);
    return path;
}
