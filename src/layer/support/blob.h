/* Bytes kept for a recovery: in memory up to a budget for the whole process, then on disk. */
#pragma once

#include "layer/support/pages.h"
#include "layer/support/spill.h"

enum {
    UL_MAPPING_ALIGNMENT = 256
};

/* Each device has its own. Another thread may only read and write its blobs. */
typedef struct ul_store {
    uint64_t memory_budget;
    ul_pages pages;
    ul_array warm; /* Pages that were freed lately: touching fresh ones costs more than a copy. */
    uint64_t warm_bytes;
    ul_spill spill;
    uint64_t spilled_bytes;
    uint64_t held_bytes;    /* Of blobs that have been freed, but whose slices have not. */
    _Atomic int disk_error; /* The errno of the last failure; 0 if that was for want of memory. */
} ul_store;

typedef struct ul_blob {
    ul_store *store;
    uint64_t size;
    uint64_t disk_offset;
    unsigned char *bytes;  /* NULL if on disk. */
    struct ul_blob *whole; /* Of a slice. */
    uint32_t slices;
    bool paged, sparse, freed;
    _Alignas(8) unsigned char small[];
} ul_blob;

/* All its blobs must have been freed. */
void ul_store_close(ul_store *store);
/* Gives back one block of warm pages, if it has lain idle. Returns when to call again, or
 * UINT64_MAX. */
uint64_t ul_store_trim(ul_store *store);

enum {
    UL_BLOB_UNFILLED = 1, /* The caller writes all of it, so it need not be zeros. */
    UL_BLOB_SPARSE = 2,   /* Much of it may never be written. */
    UL_BLOB_MAPPABLE = 4  /* In memory whatever the budget, and aligned as a driver would. */
};

/* Zero-filled. NULL on failure. */
ul_blob *ul_blob_new(ul_store *store, uint64_t size, unsigned flags);
/* Shares the bytes, which must not change while it lasts. NULL on failure. */
ul_blob *ul_blob_slice(ul_blob *blob, uint64_t offset, uint64_t size);
void ul_blob_free(ul_blob *blob);
/* Whether it may be kept for good: it is no slice, and fits in the budget. */
bool ul_blob_may_be_adopted(const ul_blob *blob);

bool ul_blob_write(ul_blob *blob, uint64_t offset, const void *data, size_t size);
bool ul_blob_copy(ul_blob *to, uint64_t to_offset, const ul_blob *from, uint64_t from_offset,
                  uint64_t size);

/* Lends the bytes, reading them into `*scratch` if they are on disk. `*scratch` starts as NULL, can
 * serve again, and is the caller's to free. NULL on failure. */
const void *ul_blob_view(const ul_blob *blob, uint64_t offset, size_t size, void **scratch);
