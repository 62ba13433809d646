#pragma once

#include "layer/backend/backend.h"

#include <stdlib.h>

/* Every list that the program gets is ours, since a device that has ended has no backend to ask. */
static inline WGPUSupportedFeatures ul_feature_list(const WGPUFeatureName *features, size_t count)
{
    WGPUFeatureName *copy = count ? malloc(count * sizeof *copy) : NULL;
    if (!copy)
        return (WGPUSupportedFeatures){0};
    return (WGPUSupportedFeatures){count, memcpy(copy, features, count * sizeof *copy)};
}
