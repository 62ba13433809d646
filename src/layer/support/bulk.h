/* Copying and hashing many bytes, on several threads if they are many enough. */
#pragma once

#include "layer/support/worker.h"

#include <stdint.h>

typedef struct ul_bulk_copy {
    ul_job job;
    char *to;
    const char *from;
    size_t size, piece;
} ul_bulk_copy;

/* Calls `run` for each index. `bytes` is what all the calls handle together. */
void ul_for_each_in_bulk(size_t count, uint64_t bytes, void (*run)(void *context, size_t index),
                         void *context);
void ul_copy_in_bulk(void *to, const void *from, size_t size);
/* The same, with the caller free to do other things in between. */
void ul_bulk_copy_start(ul_bulk_copy *copy, void *to, const void *from, size_t size);
void ul_bulk_copy_finish(ul_bulk_copy *copy);

enum {
    UL_HASHED_PIECE = 16 << 10
};

/* It is the sum of the hashes of its parts, wherever it is cut between two pieces. */
uint64_t ul_hash_in_bulk(const void *data, size_t size);
uint64_t ul_hash_part(const void *data, size_t size, uint64_t offset);
/* Faster than one after the other, since each piece is hashed while it is in the cache. */
uint64_t ul_copy_and_hash_part(void *to, const void *from, size_t size, uint64_t offset);
