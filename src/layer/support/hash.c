#include "layer/support/hash.h"

#include <string.h>

enum {
    LANES = 4 /* Independent, so that their multiplications overlap. */
};

uint64_t ul_scramble(uint64_t value)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    value = (value ^ value >> 32) * golden_ratio;
    value = (value ^ value >> 29) * golden_ratio;
    return value ^ value >> 32;
}

static void absorb(uint64_t lanes[LANES], const uint64_t words[LANES])
{
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = ul_scramble(lanes[lane] + words[lane]);
}

uint64_t ul_hash(const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t lanes[LANES] = {1, 2, 3, 4};
    uint64_t words[LANES];
    uint64_t hash = size;
    const size_t block = sizeof words;
    for (; size >= block; size -= block, bytes += block) {
        memcpy(words, bytes, block);
        absorb(lanes, words);
    }
    memset(words, 0, sizeof words);
    memcpy(words, bytes, size);
    absorb(lanes, words);
    for (int lane = 0; lane < LANES; lane++)
        hash = ul_scramble(hash + lanes[lane]);
    return hash;
}
