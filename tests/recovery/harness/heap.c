#include "harness/heap.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static heap_counters heap;
static uint64_t first_failure, last_failure;

void heap_fail(uint64_t nth, bool for_good)
{
    pthread_mutex_lock(&lock);
    heap.requests = 0;
    heap.failures = 0;
    first_failure = nth;
    last_failure = nth && for_good ? UINT64_MAX : nth;
    pthread_mutex_unlock(&lock);
}

heap_counters heap_read(void)
{
    pthread_mutex_lock(&lock);
    const heap_counters copy = heap;
    pthread_mutex_unlock(&lock);
    return copy;
}

static bool granted(void)
{
    pthread_mutex_lock(&lock);
    heap.requests++;
    const bool fails = heap.requests >= first_failure && heap.requests <= last_failure;
    heap.failures += fails;
    pthread_mutex_unlock(&lock);
    if (fails)
        errno = ENOMEM;
    return !fails;
}

static void *count(void *block, int change)
{
    if (!block)
        return NULL;
    pthread_mutex_lock(&lock);
    heap.live_blocks += (uint64_t)change;
    heap.live_bytes += (uint64_t)change * malloc_usable_size(block);
    pthread_mutex_unlock(&lock);
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker's names. */
#define WRAP(result, name, ...)                                                                    \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return granted() ? count(__real_malloc(size), +1) : NULL;
}

WRAP(void *, calloc, size_t items, size_t size)
{
    return granted() ? count(__real_calloc(items, size), +1) : NULL;
}

WRAP(void *, realloc, void *block, size_t size)
{
    return granted() ? count(__real_realloc(count(block, -1), size), +1) : NULL;
}

WRAP(char *, strdup, const char *text)
{
    return granted() ? count(__real_strdup(text), +1) : NULL;
}

WRAP(char *, strndup, const char *text, size_t size)
{
    return granted() ? count(__real_strndup(text, size), +1) : NULL;
}

WRAP(void, free, void *block)
{
    __real_free(count(block, -1));
}
/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */
