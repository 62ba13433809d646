#include "layer/resources/staging.h"

#include "common/clock.h"
#include "layer/device/connection.h"
#include "layer/support/numbers.h"

enum {
    GRAIN = 4096,
    MOST_POOLED = 32 /* Besides chunks. */
};

/* The pool stays in the order of return. */
static ul_staging remove_from(ul_array *pool, size_t index)
{
    ul_staging *pooled = &UL_ARRAY_AT(ul_staging, pool, index);
    ul_staging removed = *pooled;
    memmove(pooled, pooled + 1, (--pool->count - index) * sizeof *pooled);
    return removed;
}

static size_t count_chunks(const ul_array *pool)
{
    size_t count = 0;
    UL_ARRAY_EACH (ul_staging, pooled, pool)
        count += pooled->size == UL_STAGING_CHUNK;
    return count;
}

static ul_staging make(ul_device *device, uint64_t size)
{
    WGPUBufferUsage usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;
    return (ul_staging){.buffer = ul_make_buffer(device, "unlost staging", usage, size),
                        .size = size};
}

ul_staging ul_staging_take(ul_device *device, uint64_t size)
{
    size = ul_round_up(size, GRAIN);
    ul_array *pool = &ul_resources_of(device)->staging;
    for (size_t i = pool->count; i-- > 0;) {
        uint64_t pooled = UL_ARRAY_AT(ul_staging, pool, i).size;
        if (pooled >= size && pooled <= 2 * size)
            return remove_from(pool, i);
    }

    /* A need that grows leaves behind buffers that will not fit again. */
    for (size_t i = pool->count; i-- > 0;) {
        uint64_t pooled = UL_ARRAY_AT(ul_staging, pool, i).size;
        if (pooled < size && pooled > UL_MIB && pooled != UL_STAGING_CHUNK)
            ul_gpu.BufferRelease(remove_from(pool, i).buffer);
    }
    return make(device, size);
}

void ul_staging_give_back(ul_device *device, ul_staging staging)
{
    ul_array *pool = &ul_resources_of(device)->staging;
    bool wanted =
        staging.size == UL_STAGING_CHUNK || pool->count - count_chunks(pool) < MOST_POOLED;
    ul_staging *pooled = wanted ? ul_array_push(pool, sizeof *pooled) : NULL;
    staging.returned_at = ul_now();
    if (pooled)
        *pooled = staging;
    else
        ul_gpu.BufferRelease(staging.buffer);
}

size_t ul_staging_chunks(const ul_device *device)
{
    return count_chunks(&ul_resources_of(device)->staging);
}

bool ul_staging_add_chunk(ul_device *device)
{
    ul_trap trap;
    ul_trap_open(&trap);
    ul_device_step_out(device);
    ul_staging chunk = make(device, UL_STAGING_CHUNK);
    ul_device_step_in(device);
    if (ul_trap_sprung())
        ul_gpu.BufferRelease(chunk.buffer);
    else
        ul_staging_give_back(device, chunk);
    return !ul_trap_close(&trap);
}

uint64_t ul_staging_trim(ul_device *device, uint64_t patience)
{
    ul_array *pool = &ul_resources_of(device)->staging;
    while (pool->count && !ul_device_is_troubled(device)) {
        uint64_t expiry = UL_ARRAY_AT(ul_staging, pool, 0).returned_at + patience;
        if (ul_now() < expiry)
            return expiry;
        WGPUBuffer idle = remove_from(pool, 0).buffer;
        ul_device_step_out(device);
        ul_gpu.BufferRelease(idle);
        ul_device_step_in(device);
    }
    return UL_NEVER;
}

void ul_staging_clear(ul_device *device)
{
    UL_ARRAY_EACH (ul_staging, pooled, &ul_resources_of(device)->staging)
        ul_gpu.BufferRelease(pooled->buffer);
    ul_array_free(&ul_resources_of(device)->staging);
}
