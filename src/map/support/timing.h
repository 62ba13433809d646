#pragma once

#include <stdint.h>
#include <sys/random.h>
#include <time.h>

static inline uint64_t ul_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * 1000) + ((uint64_t)now.tv_nsec / 1000000);
}

/* From 0 to `most`. The kernel's randomness, because cloned machines would share any seed. */
static inline uint64_t ul_jitter(uint64_t most)
{
    uint64_t bits = 0;
    return getrandom(&bits, sizeof bits, 0) == sizeof bits ? bits % (most + 1) : most;
}
