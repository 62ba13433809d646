#include "layer/objects/contents/staging.h"

#include "layer/objects/connection.h"
#include "layer/support/clock.h"
#include "layer/support/numbers.h"

enum {
    GRAIN = 4096,
    MOST_POOLED = 16
};

#define LONGEST_IDLE (3 * UL_SECOND)

static ul_staging remove_from(ul_array *pool, ul_staging *pooled)
{
    ul_staging removed = *pooled;
    *pooled = UL_ARRAY_AT(ul_staging, pool, --pool->count);
    return removed;
}

ul_staging ul_staging_take(ul_device *device, uint64_t size)
{
    size = ul_round_up(size, GRAIN);
    ul_array *pool = &device->gpu.staging;
    UL_ARRAY_EACH (ul_staging, pooled, pool)
        if (pooled->size >= size && pooled->size <= 2 * size)
            return remove_from(pool, pooled);

    /* A need that grows leaves behind buffers that will not fit again. */
    for (size_t i = pool->count; i-- > 0;) {
        ul_staging *pooled = &UL_ARRAY_AT(ul_staging, pool, i);
        if (pooled->size < size && pooled->size > UL_MIB)
            ul_gpu.BufferRelease(remove_from(pool, pooled).buffer);
    }
    WGPUBufferUsage usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;
    return (ul_staging){.buffer = ul_make_buffer(device, "unlost staging", usage, size),
                        .size = size};
}

void ul_staging_give_back(ul_device *device, ul_staging staging)
{
    ul_array *pool = &device->gpu.staging;
    ul_staging *pooled = pool->count < MOST_POOLED ? ul_array_push(pool, sizeof *pooled) : NULL;
    staging.returned_at = ul_now();
    if (pooled)
        *pooled = staging;
    else
        ul_gpu.BufferRelease(staging.buffer);
}

void ul_staging_trim(ul_device *device, bool all)
{
    ul_array *pool = &device->gpu.staging;
    uint64_t now = pool->count ? ul_now() : 0;
    for (size_t i = pool->count; i-- > 0;) {
        ul_staging *pooled = &UL_ARRAY_AT(ul_staging, pool, i);
        if (all || now - pooled->returned_at > LONGEST_IDLE)
            ul_gpu.BufferRelease(remove_from(pool, pooled).buffer);
    }
    if (all)
        ul_array_free(pool);
}
