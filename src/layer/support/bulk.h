/* Copying and hashing many bytes, on several threads if they are many enough. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Calls `run` for each index. `bytes` is what all the calls handle together. */
void ul_for_each_in_bulk(size_t count, uint64_t bytes, void (*run)(void *context, size_t index),
                         void *context);
void ul_copy_in_bulk(void *to, const void *from, size_t size);
uint64_t ul_hash_in_bulk(const void *data, size_t size);
