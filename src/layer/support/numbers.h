#pragma once

#include <stdint.h>

#define UL_KIB UINT64_C(1024)
#define UL_MIB (1024 * UL_KIB)

static inline uint64_t ul_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t ul_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t ul_divide_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline uint64_t ul_round_up(uint64_t value, uint64_t unit)
{
    return ul_divide_up(value, unit) * unit;
}
