#pragma once

#include <stdlib.h>
#include <string.h>

/* calloc for small blocks on hot paths: glibc's own skips the thread's cache. The compiler would
 * turn a plain memset back into calloc. */
static inline void *ul_zeroed(size_t size)
{
    void *volatile block = malloc(size);
    return block ? memset(block, 0, size) : NULL;
}
