/* A pool of buffers to read back through, since host-visible memory is slow to allocate. */
#pragma once

#include "layer/resources/resources.h"

/* The size that large readbacks are cut to. While the backend allocates, every other call that
 * needs memory waits, and this takes about as long as its smallest allocation. */
enum {
    UL_STAGING_CHUNK = 4 << 20
};

typedef struct ul_staging {
    WGPUBuffer buffer;
    uint64_t size;
    uint64_t returned_at;
    uint32_t uses; /* By readbacks, so far. */
} ul_staging;

ul_staging ul_staging_take(ul_device *device, uint64_t size);
/* The buffer must be valid and unmapped. */
void ul_staging_give_back(ul_device *device, ul_staging staging);
size_t ul_staging_chunks(const ul_device *device);
/* These two release the lock while the backend allocates or frees. The first is false if it fails,
 * which is no error. */
bool ul_staging_add_chunk(ul_device *device);
/* Releases what has lain idle for longer than `patience`. Returns when more will have, or UL_NEVER.
 */
uint64_t ul_staging_trim(ul_device *device, uint64_t patience);
void ul_staging_clear(ul_device *device);
