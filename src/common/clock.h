/* The one clock of all the libraries. */
#pragma once

#include <stdint.h>
#include <time.h>

#define UL_MILLISECOND UINT64_C(1000000)
#define UL_SECOND (1000 * UL_MILLISECOND)

/* Nanoseconds, not counting time asleep: a deadline must not run out while the lid is shut. */
static inline uint64_t ul_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * UL_SECOND + (uint64_t)now.tv_nsec;
}

/* The same, counting time asleep. */
static inline uint64_t ul_now_with_sleep(void)
{
#ifdef __EMSCRIPTEN__
    return ul_now();
#else
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * UL_SECOND + (uint64_t)now.tv_nsec;
#endif
}

static inline uint64_t ul_now_ms(void)
{
    return ul_now() / UL_MILLISECOND;
}

static inline struct timespec ul_timespec(uint64_t nanoseconds)
{
    return (struct timespec){.tv_sec = (time_t)(nanoseconds / UL_SECOND),
                             .tv_nsec = (long)(nanoseconds % UL_SECOND)};
}
