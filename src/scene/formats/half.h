/* 16-bit floats, for radiance: no sign, no infinity and no NaN. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define UL_MAX_RADIANCE 65504.0f

static inline float ul_clamp_radiance(float value)
{
    return value > 0 ? fminf(value, UL_MAX_RADIANCE) : 0;
}

/* Scaling by 2^112 moves the exponent's bias from 15 to 127, and is right for subnormals too. */
static inline float ul_radiance_of_half(uint16_t half)
{
    const uint32_t bits = half > 0x7c00 ? 0 : (uint32_t)half << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    return ul_clamp_radiance(value * 0x1p112f);
}

static inline uint16_t ul_half_of_radiance(float value)
{
    const float scaled = ul_clamp_radiance(value) * 0x1p-112f;
    uint32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    return (uint16_t)((bits + 0x1000) >> 13);
}
