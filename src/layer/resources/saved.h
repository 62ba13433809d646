/* The host's record of a resource's contents, as of the start of the journal. */
#pragma once

#include "layer/resources/resource.h"

/* Bytes to be written into a box: from a blob, tightly packed, or from the program's memory. With
 * neither, they were not kept. */
typedef struct ul_box_bytes {
    const ul_blob *blob;
    const unsigned char *memory;
    uint64_t row_pitch, image_pitch;
    uint64_t blob_offset; /* Only a checkpoint's patches have one. */
    /* If they are all of a blob that may be taken over, by setting this to NULL. */
    ul_blob **spare;
    ul_blob *shared; /* If `memory` lies in this one, tightly packed, and may be a slice of it. */
} ul_box_bytes;

/* A hash of each block of a large buffer's saved contents. Changing a block forgets it. */
enum {
    UL_BLOCK_BYTES = 64 * 1024
};

typedef struct ul_block_record {
    size_t expected_changes;
    struct ul_block {
        uint32_t hash[4];
        bool known;
    } blocks[];
} ul_block_record;

enum {
    UL_PATCH_SHARES = 4
};

ul_box_bytes ul_packed_bytes(const ul_blob *blob, const void *memory, ul_shape shape);
/* `memory` is at the layout's offset already. */
ul_box_bytes ul_laid_out_bytes(const void *memory, const WGPUTexelCopyBufferLayout *layout,
                               ul_shape shape);
bool ul_box_bytes_are_packed(const ul_box_bytes *bytes, ul_shape shape);
/* False if they cannot be read. */
bool ul_box_bytes_hash(const ul_box_bytes *bytes, ul_shape shape, uint64_t *hash);

/* Part of a cell cannot be changed when only its source has the rest. */
bool ul_saved_can_take(ul_resource *resource, const ul_box *box);
/* These two leave the device unprotected when they fail. */
void ul_saved_write(ul_resource *resource, const ul_box *box, const ul_box_bytes *bytes);
ul_blob *ul_pack(ul_device *device, ul_shape shape, const ul_box_bytes *bytes);

/* Changing a box within one cell, in three parts, of which the second needs no lock as long as
 * nobody else touches the saved contents. The first and second are false on failure. */
bool ul_saved_begin_patch(ul_resource *resource, ul_cell *cell);
/* Each share is other stripes of the cell's rows, so a thread can take one of every patch. */
bool ul_saved_patch(const ul_resource *resource, const ul_cell *cell, const ul_box *box,
                    const ul_blob *packed, uint64_t offset, size_t share);
void ul_saved_end_patch(ul_resource *resource, ul_cell *cell, const ul_box *box);

/* Takes over `blob`, which may be NULL. */
void ul_saved_replace(ul_resource *resource, ul_cell *cell, ul_blob *blob);
void ul_saved_forget(ul_resource *resource, ul_cell *cell);
/* Frees the bytes that the resource's retention does not call for, once a twin has them. */
void ul_saved_conform(ul_resource *resource);
/* Also lets its source go. */
void ul_saved_clear(ul_resource *resource);
/* For a resource that is no longer alive: clears it, unless the journal needs it. */
void ul_saved_abandon(ul_resource *resource);
