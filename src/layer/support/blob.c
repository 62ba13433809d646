#include "layer/support/blob.h"

#include "layer/support/numbers.h"
#include "layer/support/platform.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_SPILLED = 1024, /* Below this, the record of an extent saves little. */
    SMALLEST_PAGED = 128 << 10,
    COPY_SLICE = 1 << 20
};

static _Atomic uint64_t bytes_in_memory;

static bool disk_result(ul_store *store, bool succeeded)
{
    if (!succeeded)
        store->disk_error = errno;
    return succeeded;
}

void ul_store_close(ul_store *store)
{
    ul_pages_close(&store->pages);
    ul_spill_close(&store->spill);
}

static ul_blob *make(ul_store *store, uint64_t size, bool lasting)
{
    bool on_disk = size >= SMALLEST_SPILLED && bytes_in_memory + size > store->memory_budget;
    bool wants_pages = UL_HAS_PAGES && !on_disk && size >= SMALLEST_PAGED;
    void *paged = wants_pages ? ul_pages_take(&store->pages, size) : NULL;
    on_disk |= wants_pages && !paged; /* What address space is left is the program's. */
    uint64_t inline_size = on_disk || paged ? 0 : size;
    ul_blob *blob = inline_size <= PTRDIFF_MAX ? ul_stock_take_zeroed(lasting ? store->stock : NULL,
                                                                      sizeof *blob + inline_size)
                                               : NULL;
    if (!blob) {
        if (paged)
            ul_pages_give_back(&store->pages, paged, size);
        store->disk_error = 0;
        return NULL;
    }
    if (on_disk && !disk_result(store, ul_spill_take(&store->spill, size, &blob->disk_offset))) {
        free(blob);
        return NULL;
    }
    blob->store = store;
    blob->size = size;
    if (on_disk) {
        store->spilled_bytes += size;
    } else {
        blob->bytes = paged ? paged : blob->small;
        bytes_in_memory += size;
    }
    return blob;
}

ul_blob *ul_blob_new(ul_store *store, uint64_t size)
{
    return make(store, size, true);
}

ul_blob *ul_blob_new_brief(ul_store *store, uint64_t size)
{
    return make(store, size, false);
}

void ul_blob_free(ul_blob *blob)
{
    if (!blob)
        return;
    if (!blob->bytes) {
        ul_spill_give_back(&blob->store->spill, blob->disk_offset, blob->size);
        blob->store->spilled_bytes -= blob->size;
    } else {
        if (blob->bytes != blob->small)
            ul_pages_give_back(&blob->store->pages, blob->bytes, blob->size);
        bytes_in_memory -= blob->size;
    }
    free(blob);
}

bool ul_blob_write(ul_blob *blob, uint64_t offset, const void *data, size_t size)
{
    if (!blob->bytes)
        return disk_result(blob->store, ul_spill_write(&blob->store->spill,
                                                       blob->disk_offset + offset, data, size));
    memcpy(blob->bytes + offset, data, size);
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
