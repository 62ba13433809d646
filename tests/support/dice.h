/* Seeded random choices (SplitMix64). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct dice {
    uint64_t state;
} dice;

static inline uint32_t roll(dice *d)
{
    uint64_t z = d->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return (uint32_t)((z ^ (z >> 31)) >> 32);
}

/* From 0 to `count` - 1. */
static inline uint32_t below(dice *d, uint64_t count)
{
    return (uint32_t)((roll(d) * count) >> 32);
}

/* From `low` to `high`, both included. */
static inline uint32_t between(dice *d, uint32_t low, uint64_t high)
{
    return low + below(d, high - low + 1);
}

static inline bool chance(dice *d, uint32_t percent)
{
    return below(d, 100) < percent;
}

/* An index, chosen in proportion to its weight. Not all weights may be zero. */
static inline unsigned weighted(dice *d, const unsigned *weights, unsigned count)
{
    unsigned chosen = 0;
    for (unsigned i = 0, total = 0; i < count; i++) {
        total += weights[i];
        if (below(d, total) < weights[i])
            chosen = i;
    }
    return chosen;
}

/* Call once for each candidate: the last one that gets `true` is a fair choice among all. */
static inline bool prefer(dice *d, unsigned *seen)
{
    return below(d, ++*seen) == 0;
}

#define ONE_OF(d, array) ((array)[below(d, sizeof(array) / sizeof *(array))])
