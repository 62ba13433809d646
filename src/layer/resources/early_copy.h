/* A large write is copied twice: by the backend, and for the layer to keep. Workers make the second
 * copy while the backend makes the first. */
#pragma once

#include "layer/resources/saved.h"
#include "layer/support/bulk.h"

typedef struct ul_early_copy {
    ul_blob *blob;
    ul_bulk_copy work;
} ul_early_copy;

/* The box must lie inside the resource, and the bytes be all there. Does nothing, and so leaves
 * `copy` zeroed, unless the copy could be kept as it is. `journaled`: it will be a journal entry.
 */
void ul_early_copy_begin(ul_early_copy *copy, ul_resource *resource, const ul_box *box,
                         const ul_box_bytes *bytes, bool journaled);
/* Waits for it, and offers it as the `spare` of `bytes`. The caller frees what is left in `blob`.
 */
void ul_early_copy_end(ul_early_copy *copy, ul_box_bytes *bytes);
