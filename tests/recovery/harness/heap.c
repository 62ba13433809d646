#include "harness/heap.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <search.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static heap_counters heap;
static void *blocks; /* A search tree of the live ones. */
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

static int by_address(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static void *remember(void *block)
{
    pthread_mutex_lock(&lock);
    if (block && tsearch(block, &blocks, by_address)) {
        heap.live_blocks++;
        heap.live_bytes += malloc_usable_size(block);
    }
    pthread_mutex_unlock(&lock);
    return block;
}

/* A block that libc allocated by itself was never counted. */
static void *forget(void *block)
{
    pthread_mutex_lock(&lock);
    if (block && tdelete(block, &blocks, by_address)) {
        heap.live_blocks--;
        heap.live_bytes -= malloc_usable_size(block);
    }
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
    return granted() ? remember(__real_malloc(size)) : NULL;
}

WRAP(void *, calloc, size_t items, size_t size)
{
    return granted() ? remember(__real_calloc(items, size)) : NULL;
}

WRAP(void *, realloc, void *block, size_t size)
{
    return granted() ? remember(__real_realloc(forget(block), size)) : NULL;
}

WRAP(char *, strdup, const char *text)
{
    return granted() ? remember(__real_strdup(text)) : NULL;
}

WRAP(char *, strndup, const char *text, size_t size)
{
    return granted() ? remember(__real_strndup(text, size)) : NULL;
}

WRAP(void, free, void *block)
{
    __real_free(forget(block));
}
/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */
