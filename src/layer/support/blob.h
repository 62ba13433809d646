/* Bytes kept for a recovery: in memory up to a budget for the whole process, then on disk. */
#pragma once

#include "layer/support/pages.h"
#include "layer/support/spill.h"
#include "layer/support/stock.h"

/* Each device has its own. Another thread may only read and write its blobs. */
typedef struct ul_store {
    uint64_t memory_budget;
    ul_stock *stock;
    ul_pages pages;
    ul_spill spill;
    uint64_t spilled_bytes;
    _Atomic int
        disk_error; /* The errno of the last failure, or 0 if that was for want of memory. */
} ul_store;

typedef struct ul_blob {
    ul_store *store;
    uint64_t size;
    uint64_t disk_offset;
    unsigned char *bytes; /* NULL if on disk. */
    _Alignas(8) unsigned char small[];
} ul_blob;

/* All its blobs must have been freed. */
void ul_store_close(ul_store *store);

/* Zero-filled. NULL on failure. */
ul_blob *ul_blob_new(ul_store *store, uint64_t size);
/* The same, for one that will soon be freed. */
ul_blob *ul_blob_new_brief(ul_store *store, uint64_t size);
void ul_blob_free(ul_blob *blob);

bool ul_blob_write(ul_blob *blob, uint64_t offset, const void *data, size_t size);
bool ul_blob_copy(ul_blob *to, uint64_t to_offset, const ul_blob *from, uint64_t from_offset,
                  uint64_t size);

/* Lends the bytes, reading them into `*scratch` if they are on disk. `*scratch` starts as NULL, can
 * serve again, and is the caller's to free. NULL on failure. */
const void *ul_blob_view(const ul_blob *blob, uint64_t offset, size_t size, void **scratch);
