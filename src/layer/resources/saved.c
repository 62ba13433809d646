#include "layer/resources/saved.h"

#include "layer/resources/resources.h"
#include "layer/resources/source.h"
#include "layer/support/hash.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

ul_box_bytes ul_packed_bytes(const ul_blob *blob, const void *memory, ul_shape shape)
{
    return (ul_box_bytes){.blob = blob,
                          .memory = memory,
                          .row_pitch = shape.row_bytes,
                          .image_pitch = shape.row_bytes * shape.rows};
}

ul_box_bytes ul_laid_out_bytes(const void *memory, const WGPUTexelCopyBufferLayout *layout,
                               ul_shape shape)
{
    uint64_t row_pitch =
        layout->bytesPerRow == WGPU_COPY_STRIDE_UNDEFINED ? shape.row_bytes : layout->bytesPerRow;
    uint32_t rows =
        layout->rowsPerImage == WGPU_COPY_STRIDE_UNDEFINED ? shape.rows : layout->rowsPerImage;
    return (ul_box_bytes){
        .memory = memory, .row_pitch = row_pitch, .image_pitch = row_pitch * rows};
}

bool ul_box_bytes_are_packed(const ul_box_bytes *bytes, ul_shape shape)
{
    return bytes->row_pitch == shape.row_bytes &&
           (shape.depth == 1 || bytes->image_pitch == shape.row_bytes * shape.rows);
}

static bool hash_images(const ul_box_bytes *bytes, uint32_t first, ul_shape shape, uint64_t *hash)
{
    void *scratch = NULL;
    const void *row = bytes;
    *hash = 0;
    for (uint64_t i = 0; row && i < (uint64_t)shape.rows * shape.depth; i++) {
        uint64_t offset =
            (first + i / shape.rows) * bytes->image_pitch + i % shape.rows * bytes->row_pitch;
        row = bytes->blob ? ul_blob_view(bytes->blob, offset, shape.row_bytes, &scratch)
                          : bytes->memory + offset;
        if (row)
            *hash = ul_hash(row, shape.row_bytes, *hash);
    }
    bool read = row != NULL;
    free(scratch);
    return read;
}

bool ul_box_bytes_hash(const ul_box_bytes *bytes, ul_shape shape, uint64_t *hash)
{
    return hash_images(bytes, 0, shape, hash);
}

static bool copy_image(ul_blob *to, uint64_t offset, uint64_t pitch, const ul_box_bytes *bytes,
                       uint32_t image, ul_shape shape)
{
    bool contiguous = pitch == shape.row_bytes && bytes->row_pitch == shape.row_bytes;
    uint64_t run = contiguous ? shape.row_bytes * shape.rows : shape.row_bytes;
    for (uint32_t row = 0; row < (contiguous ? 1 : shape.rows); row++) {
        uint64_t from = image * bytes->image_pitch + row * bytes->row_pitch;
        uint64_t at = offset + row * pitch;
        if (!(bytes->blob ? ul_blob_copy(to, at, bytes->blob, bytes->blob_offset + from, run)
                          : ul_blob_write(to, at, bytes->memory + from, run)))
            return false;
    }
    return true;
}

/* NULL if the bytes have to be copied. */
static ul_blob *take_over(const ul_box_bytes *bytes)
{
    ul_blob *blob = bytes->spare && ul_blob_may_be_adopted(*bytes->spare) ? *bytes->spare : NULL;
    if (blob)
        *bytes->spare = NULL;
    return blob;
}

ul_blob *ul_pack(ul_device *device, ul_shape shape, const ul_box_bytes *bytes)
{
    ul_blob *taken = bytes->shared
                         ? ul_blob_slice(bytes->shared, bytes->memory - bytes->shared->bytes,
                                         ul_shape_bytes(shape))
                         : take_over(bytes);
    if (taken)
        return taken;
    ul_blob *blob =
        ul_blob_new(&ul_resources_of(device)->store, ul_shape_bytes(shape), UL_BLOB_UNFILLED);
    bool packed = blob != NULL;
    for (uint32_t image = 0; packed && image < shape.depth; image++)
        packed = copy_image(blob, image * shape.row_bytes * shape.rows, shape.row_bytes, bytes,
                            image, shape);
    if (packed)
        return blob;
    ul_blob_free(blob);
    ul_unprotect_for_storage(device);
    return NULL;
}

static void forget_hashes(ul_resource *resource, uint64_t offset, uint64_t size)
{
    resource->saved_version++;
    if (!resource->blocks)
        return;
    for (uint64_t i = offset / UL_BLOCK_BYTES; i < ul_divide_up(offset + size, UL_BLOCK_BYTES); i++)
        resource->blocks->blocks[i].known = false;
}

bool ul_saved_can_take(ul_resource *resource, const ul_box *box)
{
    if (!resource->source)
        return true;
    ul_use use = ul_box_use(resource, box, UL_WRITES);
    UL_EACH_CELL (cell, &use)
        if (cell->record == UL_SOURCED && !(use.access & UL_OVERWRITES))
            return false;
    return true;
}

static bool leave_to_source(ul_resource *resource, ul_cell *cell, const ul_box_bytes *bytes,
                            uint32_t first_image)
{
    ul_cell_place place = ul_cell_place_of(resource, cell);
    if (!resource->source || place.plane ||
        !hash_images(bytes, first_image, ul_cell_shape(resource, 0, place.mip), &cell->hash))
        return false;
    ul_saved_replace(resource, cell, NULL);
    cell->record = UL_SOURCED;
    return true;
}

/* So that the cell has bytes of its own to change. */
static bool make_room(ul_resource *resource, ul_cell *cell, bool for_all_of_it)
{
    if (cell->saved && !cell->saved->slices)
        return true;
    ul_cell_place place = ul_cell_place_of(resource, cell);
    uint64_t size = ul_shape_bytes(ul_cell_shape(resource, place.plane, place.mip));
    ul_blob *room = ul_blob_new(&ul_resources_of(resource->base.device)->store, size,
                                for_all_of_it || cell->saved ? UL_BLOB_UNFILLED : UL_BLOB_SPARSE);
    if (!room || (cell->saved && !for_all_of_it && !ul_blob_copy(room, 0, cell->saved, 0, size))) {
        ul_blob_free(room);
        return false;
    }
    ul_saved_replace(resource, cell, room);
    return true;
}

bool ul_saved_begin_patch(ul_resource *resource, ul_cell *cell)
{
    return make_room(resource, cell, false);
}

/* Writes the box's images from `first` on: one, or all those of a 3D texture. */
static bool write_cell(const ul_resource *resource, const ul_cell *cell, const ul_box *box,
                       const ul_box_bytes *bytes, uint32_t first)
{
    ul_shape shape = ul_cell_shape(resource, box->plane, box->mip);
    bool volume = resource->depth > 1;
    for (uint32_t image = 0; image < (volume ? box->shape.depth : 1); image++) {
        uint64_t row = (volume ? (uint64_t)(box->z + image) * shape.rows : 0) + box->y;
        if (!copy_image(cell->saved, row * shape.row_bytes + box->x, shape.row_bytes, bytes,
                        first + image, box->shape))
            return false;
    }
    return true;
}

bool ul_saved_patch(const ul_resource *resource, const ul_cell *cell, const ul_box *box,
                    const ul_blob *packed, uint64_t offset, size_t share)
{
    const uint32_t STRIPE = 32, end = box->y + box->shape.rows;
    ul_box_bytes bytes = ul_packed_bytes(packed, NULL, box->shape);
    for (ul_box part = *box; part.y < end; part.y += part.shape.rows) {
        part.shape.rows = (uint32_t)ul_min(STRIPE - part.y % STRIPE, end - part.y);
        bytes.blob_offset = offset + (part.y - box->y) * bytes.row_pitch;
        if (part.y / STRIPE % UL_PATCH_SHARES == share &&
            !write_cell(resource, cell, &part, &bytes, 0))
            return false;
    }
    return true;
}

void ul_saved_end_patch(ul_resource *resource, ul_cell *cell, const ul_box *box)
{
    forget_hashes(resource, box->x, box->shape.row_bytes);
    cell->record = UL_SAVED;
}

void ul_saved_write(ul_resource *resource, const ul_box *box, const ul_box_bytes *bytes)
{
    ul_use use = ul_box_use(resource, box, UL_WRITES);
    bool whole = use.access & UL_OVERWRITES;
    bool kept = ul_resource_is_kept(resource) && (bytes->blob || bytes->memory);
    forget_hashes(resource, box->x, box->shape.row_bytes);

    uint32_t image = 0;
    UL_EACH_CELL (cell, &use) {
        if (!kept || (!whole && cell->record == UL_UNSAVED)) {
            ul_saved_forget(resource, cell);
        } else if (!whole || !leave_to_source(resource, cell, bytes, image)) {
            ul_blob *taken = whole && resource->cell_count == 1 ? take_over(bytes) : NULL;
            if (taken)
                ul_saved_replace(resource, cell, taken);
            else if (!make_room(resource, cell, whole) ||
                     !write_cell(resource, cell, box, bytes, image))
                ul_unprotect_for_storage(resource->base.device);
            cell->record = whole ? UL_SAVED_AS_WRITTEN : UL_SAVED;
        }
        image++;
    }
}

void ul_saved_replace(ul_resource *resource, ul_cell *cell, ul_blob *blob)
{
    ul_device *device = resource->base.device;
    uint64_t growth =
        (blob ? blob->size : 0) - (cell->saved ? cell->saved->size : 0); /* May wrap. */
    resource->saved_bytes += growth;
    device->counters.saved_bytes += growth;
    if (resource->orphaned)
        ul_resources_of(device)->orphaned_bytes += growth;
    ul_blob_free(cell->saved);
    cell->saved = blob;
    cell->record = UL_SAVED;
    forget_hashes(resource, 0, resource->width);
}

void ul_saved_forget(ul_resource *resource, ul_cell *cell)
{
    ul_saved_replace(resource, cell, NULL);
    cell->record = UL_UNSAVED;
}

void ul_saved_conform(ul_resource *resource)
{
    bool kept = ul_resource_is_kept(resource);
    for (size_t i = 0; i < resource->cell_count; i++) {
        ul_cell *cell = &resource->cells[i];
        bool droppable = cell->saved && resource->base.twin;
        if ((droppable && !kept) || (cell->record == UL_SOURCED && !resource->source)) {
            ul_saved_forget(resource, cell);
        } else if (droppable && cell->record == UL_SAVED_AS_WRITTEN) {
            ul_cell_place place = ul_cell_place_of(resource, cell);
            ul_box_bytes bytes =
                ul_packed_bytes(cell->saved, NULL, ul_cell_shape(resource, place.plane, place.mip));
            leave_to_source(resource, cell, &bytes, 0);
        }
    }
}

void ul_saved_clear(ul_resource *resource)
{
    free(resource->blocks);
    resource->blocks = NULL;
    ul_source_drop(resource->source);
    resource->source = NULL;
    for (size_t i = 0; i < resource->cell_count; i++)
        ul_saved_replace(resource, &resource->cells[i], NULL);
}

void ul_saved_abandon(ul_resource *resource)
{
    if (!resource->history ||
        !ul_resources_of(resource->base.device)->history->outlives(resource)) {
        ul_saved_clear(resource);
    } else if (!resource->orphaned) {
        resource->orphaned = true;
        ul_resources_of(resource->base.device)->orphaned_bytes += resource->saved_bytes;
    }
}
