/* The host's copy of a resource's contents, as of the start of the journal. */
#pragma once

#include "layer/objects/resource.h"

/* Bytes to be written into a box: from a blob, tightly packed, or from the program's memory. */
typedef struct ul_source {
    const ul_blob *blob;
    const unsigned char *memory;
    uint64_t row_pitch, image_pitch;
} ul_source;

/* A hash of each block of a large buffer's saved contents. Here, it only goes stale. */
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

ul_source ul_source_of_blob(const ul_blob *blob, ul_shape shape);

/* These two leave the device unprotected when they fail. */
bool ul_saved_write(ul_resource *resource, const ul_box *box, const ul_source *source);
ul_blob *ul_pack(ul_device *device, ul_shape shape, const ul_source *source);

/* Takes over `blob`, which may be NULL. */
void ul_saved_replace(ul_resource *resource, ul_cell *cell, ul_blob *blob);
void ul_saved_clear(ul_resource *resource);
/* For a resource that is no longer alive: frees the contents, unless the journal needs them. */
void ul_saved_abandon(ul_resource *resource);
