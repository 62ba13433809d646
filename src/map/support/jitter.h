#pragma once

#include <stdint.h>
#include <sys/random.h>

/* From 0 to `most`. The kernel's randomness, because cloned machines would share any seed. */
static inline uint64_t ul_jitter(uint64_t most)
{
    uint64_t bits = 0;
    return getrandom(&bits, sizeof bits, 0) == sizeof bits ? bits % (most + 1) : most;
}
