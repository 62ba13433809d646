#include "layer/objects/contents/saved.h"

#include "layer/objects/device.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

ul_source ul_source_of_blob(const ul_blob *blob, ul_shape shape)
{
    return (ul_source){
        .blob = blob, .row_pitch = shape.row_bytes, .image_pitch = shape.row_bytes * shape.rows};
}

static bool copy_image(ul_blob *to, uint64_t offset, uint64_t pitch, const ul_source *source,
                       uint32_t image, ul_shape shape)
{
    bool contiguous = pitch == shape.row_bytes && source->row_pitch == shape.row_bytes;
    uint64_t run = contiguous ? shape.row_bytes * shape.rows : shape.row_bytes;
    for (uint32_t row = 0; row < (contiguous ? 1 : shape.rows); row++) {
        uint64_t from = image * source->image_pitch + row * source->row_pitch;
        uint64_t at = offset + row * pitch;
        if (!(source->blob ? ul_blob_copy(to, at, source->blob, from, run)
                           : ul_blob_write(to, at, source->memory + from, run)))
            return false;
    }
    return true;
}

ul_blob *ul_pack(ul_device *device, ul_shape shape, const ul_source *source)
{
    ul_blob *blob = ul_blob_new(&device->store, ul_shape_bytes(shape));
    bool packed = blob != NULL;
    for (uint32_t image = 0; packed && image < shape.depth; image++)
        packed = copy_image(blob, image * shape.row_bytes * shape.rows, shape.row_bytes, source,
                            image, shape);
    if (packed)
        return blob;
    ul_blob_free(blob);
    ul_device_unprotect_for_storage(device);
    return NULL;
}

static void forget_hashes(ul_resource *resource, uint64_t offset, uint64_t size)
{
    if (!resource->blocks)
        return;
    for (uint64_t i = offset / UL_BLOCK_BYTES; i < ul_divide_up(offset + size, UL_BLOCK_BYTES); i++)
        resource->blocks->blocks[i].known = false;
}

bool ul_saved_write(ul_resource *resource, const ul_box *box, const ul_source *source)
{
    ul_device *device = resource->base.device;
    ul_shape shape = ul_cell_shape(resource, box->plane, box->mip);
    bool volume = resource->depth > 1;
    forget_hashes(resource, box->x, box->shape.row_bytes);

    for (uint32_t image = 0; image < box->shape.depth; image++) {
        uint32_t z = box->z + image;
        ul_cell *cell = ul_cell_at(resource, box->plane, box->mip, volume ? 0 : z);
        if (!cell->saved)
            ul_saved_replace(resource, cell, ul_blob_new(&device->store, ul_shape_bytes(shape)));
        uint64_t offset =
            ((volume ? (uint64_t)z * shape.rows : 0) + box->y) * shape.row_bytes + box->x;
        if (!cell->saved ||
            !copy_image(cell->saved, offset, shape.row_bytes, source, image, box->shape)) {
            ul_device_unprotect_for_storage(device);
            return false;
        }
    }
    return true;
}

void ul_saved_replace(ul_resource *resource, ul_cell *cell, ul_blob *blob)
{
    ul_device *device = resource->base.device;
    uint64_t growth =
        (blob ? blob->size : 0) - (cell->saved ? cell->saved->size : 0); /* May wrap. */
    resource->saved_bytes += growth;
    device->counters.saved_bytes += growth;
    if (resource->orphaned)
        device->orphaned_bytes += growth;
    ul_blob_free(cell->saved);
    cell->saved = blob;
    forget_hashes(resource, 0, resource->width);
}

void ul_saved_clear(ul_resource *resource)
{
    free(resource->blocks);
    resource->blocks = NULL;
    for (size_t i = 0; resource->saved_bytes && i < resource->cell_count; i++)
        ul_saved_replace(resource, &resource->cells[i], NULL);
}

void ul_saved_abandon(ul_resource *resource)
{
    if (!ul_resource_is_pinned(resource)) {
        ul_saved_clear(resource);
    } else if (!resource->orphaned) {
        resource->orphaned = true;
        resource->base.device->orphaned_bytes += resource->saved_bytes;
    }
}
