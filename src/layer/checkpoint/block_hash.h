/* The hashes of a buffer's saved blocks, which block_diff.wgsl works out alike on the GPU. */
#pragma once

#include "layer/resources/saved.h"
#include "layer/support/numbers.h"

static inline size_t ul_block_count(uint64_t bytes)
{
    return ul_divide_up(bytes, UL_BLOCK_BYTES);
}

static inline uint32_t ul_block_bytes(uint64_t bytes, size_t block)
{
    return (uint32_t)ul_min(bytes - block * UL_BLOCK_BYTES, UL_BLOCK_BYTES);
}

/* Each fills in hashes that the buffer's record of blocks lacks, and is false on failure. */
bool ul_hash_all_blocks(const ul_resource *buffer);
/* A few from `*next` on, which it advances. It releases the lock meanwhile. */
bool ul_hash_next_blocks(ul_resource *buffer, size_t *next);
