#include "layer/support/hash.h"

#define XXH_INLINE_ALL /* So that the layer needs only libc. */
#define XXH_NO_STREAM
#include <xxhash.h>

uint64_t ul_hash(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}
