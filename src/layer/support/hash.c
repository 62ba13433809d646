#include "layer/support/hash.h"

#define XXH_INLINE_ALL /* So that the layer needs only libc. */
#define XXH_NO_STREAM
#include <xxhash.h>

uint64_t ul_hash(const void *data, size_t size, uint64_t seed)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return ul_wide_hash(data, size, seed);
#endif
    return XXH3_64bits_withSeed(data, size, seed);
}
