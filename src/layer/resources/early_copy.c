#include "layer/resources/early_copy.h"

#include "layer/resources/resources.h"

enum {
    WORTH_A_WORKER = 256 << 10 /* Bytes. */
};

void ul_early_copy_begin(ul_early_copy *copy, ul_resource *resource, const ul_box *box,
                         const ul_box_bytes *bytes, bool journaled)
{
    ul_device *device = resource->base.device;
    uint64_t size = ul_shape_bytes(box->shape);
    if (!UL_HAS_THREADS || size < WORTH_A_WORKER || bytes->spare || resource->source ||
        !ul_box_bytes_are_packed(bytes, box->shape) || !ul_device_is_protected(device) ||
        !ul_resource_is_kept(resource))
        return;
    bool replaces_all =
        resource->cell_count == 1 && ul_box_use(resource, box, UL_WRITES).access & UL_OVERWRITES;
    if (!journaled && !replaces_all)
        return;
    ul_blob *blob = ul_blob_new(&ul_resources_of(device)->store, size, UL_BLOB_UNFILLED);
    if (!blob || !blob->bytes) {
        ul_blob_free(blob);
        return;
    }
    copy->blob = blob;
    ul_bulk_copy_start(&copy->work, blob->bytes, bytes->memory, size);
}

void ul_early_copy_end(ul_early_copy *copy, ul_box_bytes *bytes)
{
    if (!copy->blob)
        return;
    ul_bulk_copy_finish(&copy->work);
    bytes->spare = &copy->blob;
}
