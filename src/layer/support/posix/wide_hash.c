/* The same hash, for which the build turns AVX2 on. That is twice as fast on bytes in the cache. */
#include "layer/support/hash.h"

#define XXH_INLINE_ALL
#define XXH_NO_STREAM
#include <xxhash.h>

uint64_t ul_wide_hash(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}
