#include "layer/support/blob.h"

#include "common/clock.h"
#include "layer/support/bulk.h"
#include "layer/support/numbers.h"
#include "layer/support/platform.h"

#include <assert.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_SPILLED = 1024, /* Below this, the record of an extent saves little. */
    SMALLEST_PAGED = 128 << 10,
    COPY_SLICE = 1 << 20,
    MOST_WARM_BYTES = 128 << 20,
    MOST_WARM_BLOCKS = 256
};

#define WARM_PATIENCE UL_SECOND

typedef struct warm_block {
    void *bytes;
    uint64_t size, freed_at;
} warm_block;

static _Atomic uint64_t bytes_in_memory;

static bool disk_result(ul_store *store, bool succeeded)
{
    if (!succeeded)
        store->disk_error = errno;
    return succeeded;
}

/* They stay in the order in which they were freed. */
static warm_block remove_warm(ul_store *store, size_t index)
{
    warm_block *block = &UL_ARRAY_AT(warm_block, &store->warm, index);
    warm_block removed = *block;
    memmove(block, block + 1, (--store->warm.count - index) * sizeof *block);
    store->warm_bytes -= removed.size;
    return removed;
}

static void give_back_oldest(ul_store *store)
{
    warm_block oldest = remove_warm(store, 0);
    ul_pages_give_back(&store->pages, oldest.bytes, oldest.size);
}

static void *take_warm(ul_store *store, uint64_t size)
{
    for (size_t i = store->warm.count; i-- > 0;)
        if (UL_ARRAY_AT(warm_block, &store->warm, i).size == size)
            return remove_warm(store, i).bytes;
    return NULL;
}

static bool keep_warm(ul_store *store, const ul_blob *blob)
{
    uint64_t in_use = bytes_in_memory;
    uint64_t most =
        ul_min(MOST_WARM_BYTES, store->memory_budget - ul_min(in_use, store->memory_budget));
    if (blob->sparse || blob->size > most)
        return false;
    while (store->warm_bytes + blob->size > most || store->warm.count == MOST_WARM_BLOCKS)
        give_back_oldest(store);
    warm_block *block = ul_array_push(&store->warm, sizeof *block);
    if (!block)
        return false;
    *block = (warm_block){blob->bytes, blob->size, ul_now()};
    store->warm_bytes += blob->size;
    return true;
}

uint64_t ul_store_trim(ul_store *store)
{
    if (store->warm.count &&
        UL_ARRAY_AT(warm_block, &store->warm, 0).freed_at + WARM_PATIENCE <= ul_now())
        give_back_oldest(store);
    return store->warm.count ? UL_ARRAY_AT(warm_block, &store->warm, 0).freed_at + WARM_PATIENCE
                             : UINT64_MAX;
}

void ul_store_close(ul_store *store)
{
    ul_array_free(&store->warm);
    ul_pages_close(&store->pages);
    ul_spill_close(&store->spill);
}

static void *take_pages(ul_store *store, uint64_t size, unsigned flags)
{
    void *warm = flags & UL_BLOB_SPARSE ? NULL : take_warm(store, size);
    if (warm)
        return flags & UL_BLOB_UNFILLED ? warm : memset(warm, 0, size);
    /* Memory grows only once what lies idle has gone. */
    for (uint64_t freed = 0; store->warm.count && freed < size; give_back_oldest(store))
        freed += UL_ARRAY_AT(warm_block, &store->warm, 0).size;
    void *fresh = ul_pages_take(&store->pages, size);
    if (fresh && flags & UL_BLOB_SPARSE)
        ul_pages_expect(fresh, size, false);
    return fresh;
}

static ul_blob *new_record(uint64_t inline_size, unsigned flags)
{
    if (inline_size > PTRDIFF_MAX - 2 * UL_MAPPING_ALIGNMENT)
        return NULL;
    size_t size =
        sizeof(ul_blob) + inline_size + (flags & UL_BLOB_MAPPABLE ? UL_MAPPING_ALIGNMENT : 0);
    return flags & UL_BLOB_UNFILLED ? malloc(size) : calloc(1, size);
}

ul_blob *ul_blob_new(ul_store *store, uint64_t size, unsigned flags)
{
    bool may_spill = !(flags & UL_BLOB_MAPPABLE) && size >= SMALLEST_SPILLED;
    bool on_disk = may_spill && bytes_in_memory + size > store->memory_budget;
    bool wants_pages = UL_HAS_PAGES && !on_disk && size >= SMALLEST_PAGED && size <= PTRDIFF_MAX;
    void *paged = wants_pages ? take_pages(store, size, flags) : NULL;
    on_disk |=
        may_spill && wants_pages && !paged; /* What address space is left is the program's. */
    ul_blob *blob = new_record(on_disk || paged ? 0 : size, flags);
    if (!blob) {
        if (paged)
            ul_pages_give_back(&store->pages, paged, size);
        store->disk_error = 0;
        return NULL;
    }
    *blob = (ul_blob){
        .store = store, .size = size, .paged = paged, .sparse = paged && flags & UL_BLOB_SPARSE};
    if (on_disk && !disk_result(store, ul_spill_take(&store->spill, size, &blob->disk_offset))) {
        free(blob);
        return NULL;
    }
    if (on_disk) {
        store->spilled_bytes += size;
    } else {
        size_t padding =
            flags & UL_BLOB_MAPPABLE ? -(uintptr_t)blob->small % UL_MAPPING_ALIGNMENT : 0;
        blob->bytes = paged ? paged : blob->small + padding;
        bytes_in_memory += size;
    }
    return blob;
}

ul_blob *ul_blob_slice(ul_blob *blob, uint64_t offset, uint64_t size)
{
    assert(offset <= blob->size && size <= blob->size - offset);
    ul_blob *slice = malloc(sizeof *slice);
    if (!slice)
        return NULL;
    *slice = (ul_blob){.store = blob->store,
                       .size = size,
                       .disk_offset = blob->disk_offset + offset,
                       .bytes = blob->bytes ? blob->bytes + offset : NULL,
                       .whole = blob->whole ? blob->whole : blob};
    slice->whole->slices++;
    return slice;
}

static void give_back(ul_blob *blob)
{
    ul_store *store = blob->store;
    if (!blob->bytes) {
        ul_spill_give_back(&store->spill, blob->disk_offset, blob->size);
        store->spilled_bytes -= blob->size;
    } else {
        bytes_in_memory -= blob->size;
        if (blob->sparse)
            ul_pages_expect(blob->bytes, blob->size, true);
        if (blob->paged && !keep_warm(store, blob))
            ul_pages_give_back(&store->pages, blob->bytes, blob->size);
    }
    free(blob);
}

void ul_blob_free(ul_blob *blob)
{
    if (!blob)
        return;
    ul_blob *whole = blob->whole;
    if (whole) {
        free(blob);
        if (--whole->slices == 0 && whole->freed) {
            whole->store->held_bytes -= whole->size;
            give_back(whole);
        }
    } else if (blob->slices) {
        blob->freed = true;
        blob->store->held_bytes += blob->size;
    } else {
        give_back(blob);
    }
}

bool ul_blob_may_be_adopted(const ul_blob *blob)
{
    return !blob->whole && bytes_in_memory <= blob->store->memory_budget;
}

bool ul_blob_write(ul_blob *blob, uint64_t offset, const void *data, size_t size)
{
    assert(!blob->whole && !blob->slices);
    if (!blob->bytes)
        return disk_result(blob->store, ul_spill_write(&blob->store->spill,
                                                       blob->disk_offset + offset, data, size));
    if (blob->sparse && size >= COPY_SLICE)
        ul_pages_expect(blob->bytes + offset, size, true);
    ul_copy_in_bulk(blob->bytes + offset, data, size);
    return true;
}

const void *ul_blob_view(const ul_blob *blob, uint64_t offset, size_t size, void **scratch)
{
    if (blob->bytes)
        return blob->bytes + offset;
    void *room = realloc(*scratch, size);
    if (!room) {
        blob->store->disk_error = 0;
        return NULL;
    }
    *scratch = room;
    bool read = ul_spill_read(&blob->store->spill, blob->disk_offset + offset, room, size);
    return disk_result(blob->store, read) ? room : NULL;
}

bool ul_blob_copy(ul_blob *to, uint64_t to_offset, const ul_blob *from, uint64_t from_offset,
                  uint64_t size)
{
    if (from->bytes)
        return ul_blob_write(to, to_offset, from->bytes + from_offset, size);
    void *scratch = NULL;
    bool copied = true;
    for (uint64_t done = 0; copied && done < size; done += COPY_SLICE) {
        size_t slice = ul_min(size - done, COPY_SLICE);
        const void *bytes = ul_blob_view(from, from_offset + done, slice, &scratch);
        copied = bytes && ul_blob_write(to, to_offset + done, bytes, slice);
    }
    free(scratch);
    return copied;
}
