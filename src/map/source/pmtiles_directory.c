#include "map/source/pmtiles_directory.h"

#include <stdlib.h>

#include "map/support/fail.h"

typedef struct reader {
    const uint8_t *at, *end;
    bool damaged;
} reader;

static uint64_t take_number(reader *from, uint64_t most)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 63 && from->at < from->end; shift += 7) {
        const uint8_t byte = *from->at++;
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128 && value <= most)
            return value;
    }
    from->damaged = true;
    return 0;
}

/* Each field is a column of its own. No sum of two numbers below 2^63 overflows. */
static void read_entries(reader *from, ul_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t before = i > 0 ? entries[i - 1].first : 0;
        entries[i].first = before + take_number(from, INT64_MAX - before);
    }
    for (size_t i = 0; i < count; i++)
        entries[i].run = take_number(from, UINT32_MAX);
    for (size_t i = 0; i < count; i++)
        entries[i].length = take_number(from, UINT32_MAX);
    for (size_t i = 0; i < count; i++) {
        const uint64_t stated = take_number(from, INT64_MAX);
        from->damaged |= stated == 0 && i == 0;
        entries[i].offset =
            stated > 0 || i == 0 ? stated - 1 : entries[i - 1].offset + entries[i - 1].length;
    }
}

static unlost_status read_plain(ul_directory *directory, unlost_bytes bytes, unlost_error *error)
{
    reader from = {bytes.data, bytes.data + bytes.size, false};
    const uint64_t count = take_number(&from, bytes.size / 4);
    if (count > UL_MAX_ENTRIES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "a directory has more than %d entries",
                           UL_MAX_ENTRIES);
    ul_entry *entries = calloc(count + 1, sizeof *entries);
    if (!entries)
        return ul_map_no_memory(error);
    read_entries(&from, entries, count);
    if (from.damaged) {
        free(entries);
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "a directory is damaged");
    }
    *directory = (ul_directory){entries, count};
    return UNLOST_OK;
}

unlost_status ul_directory_read(ul_directory *directory, ul_compression compression,
                                unlost_bytes bytes, unlost_error *error)
{
    unlost_bytes plain;
    unlost_error why;
    if (ul_decompress(compression, bytes, &plain, &why) != UNLOST_OK)
        return unlost_fail(error, why.status, "a directory cannot be read: %s", why.message);
    const unlost_status status = read_plain(directory, plain, error);
    free(plain.data);
    return status;
}

const ul_entry *ul_directory_find(const ul_directory *directory, uint64_t number)
{
    size_t after = 0; /* Becomes the first entry that starts past the tile. */
    for (size_t end = directory->count; after < end;) {
        const size_t middle = (after + end) / 2;
        if (directory->entries[middle].first <= number)
            after = middle + 1;
        else
            end = middle;
    }
    const ul_entry *entry = after > 0 ? &directory->entries[after - 1] : NULL;
    return entry && (entry->run == 0 || number - entry->first < entry->run) ? entry : NULL;
}

/* The curve visits a square's quarters in the order north-west, south-west, south-east, north-east.
 * Within the first it is mirrored on one diagonal, and within the last on the other. */
static void mirror(uint32_t quarter, uint32_t side, uint32_t *x, uint32_t *y)
{
    const uint32_t old_x = *x;
    if (quarter == 0 || quarter == 3) {
        *x = quarter == 0 ? *y : side - 1 - *y;
        *y = quarter == 0 ? old_x : side - 1 - old_x;
    }
}

static uint64_t first_of_level(uint32_t z)
{
    return ((UINT64_C(1) << (2 * z)) - 1) / 3;
}

uint64_t ul_number_of_tile(ul_tile_id id)
{
    uint64_t along = 0;
    for (uint32_t side = (1U << id.z) / 2; side > 0; side /= 2) {
        const bool south = id.y >= side;
        const uint32_t quarter = id.x >= side ? 3 - south : south;
        along = (4 * along) + quarter;
        id.x %= side;
        id.y %= side;
        mirror(quarter, side, &id.x, &id.y);
    }
    return first_of_level(id.z) + along;
}

ul_tile_id ul_tile_of_number(uint64_t number)
{
    ul_tile_id id = {0};
    while (id.z <= UL_MAX_ZOOM && first_of_level(id.z + 1) <= number)
        id.z++;
    uint64_t along = number - first_of_level(id.z);
    for (uint32_t side = 1; side < 1U << id.z; side *= 2, along /= 4) {
        const uint32_t quarter = along % 4;
        mirror(quarter, side, &id.x, &id.y);
        id.x += quarter >= 2 ? side : 0;
        id.y += quarter == 1 || quarter == 2 ? side : 0;
    }
    return id;
}
