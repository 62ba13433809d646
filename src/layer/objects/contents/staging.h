/* A small pool of buffers to read back through, since host-visible memory is slow to allocate. */
#pragma once

#include "layer/objects/device.h"

typedef struct ul_staging {
    WGPUBuffer buffer;
    uint64_t size;
    uint64_t returned_at;
} ul_staging;

ul_staging ul_staging_take(ul_device *device, uint64_t size);
/* The buffer must be valid and unmapped. */
void ul_staging_give_back(ul_device *device, ul_staging staging);
/* Releases the buffers that have lain idle, or all of them. */
void ul_staging_trim(ul_device *device, bool all);
