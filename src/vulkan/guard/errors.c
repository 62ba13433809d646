#include "vulkan/guard/errors.h"

#include <pthread.h>
#include <stdio.h>

#include "common/array.h"
#include "common/clock.h"

const char ul_guard_dummy = 0;
_Thread_local const char **ul_guard_refusal;

bool ul_guard_tries_again(VkResult result, unsigned attempts)
{
    static const uint64_t pauses_ms[] = {0, 1, 4, 16};
    if (result >= 0 || result == VK_ERROR_DEVICE_LOST || attempts > UL_COUNT(pauses_ms))
        return false;
    const struct timespec pause = ul_timespec(pauses_ms[attempts - 1] * UL_MILLISECOND);
    nanosleep(&pause, NULL);
    return true;
}

static const char *name_of(VkResult result)
{
#define NAMED(error)                                                                               \
    case VK_ERROR_##error:                                                                         \
        return "VK_ERROR_" #error
    switch (result) {
        NAMED(OUT_OF_HOST_MEMORY);
        NAMED(OUT_OF_DEVICE_MEMORY);
        NAMED(OUT_OF_POOL_MEMORY);
        NAMED(FRAGMENTED_POOL);
        NAMED(FRAGMENTATION);
        NAMED(INITIALIZATION_FAILED);
        NAMED(MEMORY_MAP_FAILED);
        NAMED(TOO_MANY_OBJECTS);
        NAMED(SURFACE_LOST_KHR);
        NAMED(NATIVE_WINDOW_IN_USE_KHR);
        NAMED(UNKNOWN);
    default:
        return NULL;
    }
}

const char *ul_guard_describe(const char *call, VkResult result)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static ul_array known;
    if (result == VK_ERROR_DEVICE_LOST)
        return call;
    char text[128];
    if (name_of(result))
        (void)snprintf(text, sizeof text, "%s returned %s", call, name_of(result));
    else
        (void)snprintf(text, sizeof text, "%s returned the error %d", call, result);

    const char *kept = NULL;
    pthread_mutex_lock(&lock);
    UL_ARRAY_EACH (const char *, one, &known)
        kept = strcmp(*one, text) == 0 ? *one : kept;
    if (!kept && ul_array_reserve(&known, known.count + 1, sizeof kept) && (kept = strdup(text)))
        UL_ARRAY_AT(const char *, &known, known.count++) = kept;
    pthread_mutex_unlock(&lock);
    return kept ? kept : call;
}
