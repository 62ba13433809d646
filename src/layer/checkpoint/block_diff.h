/* Saves only the changed blocks of a large storage buffer. A shader hashes each block, compares
 * that with the hash of the saved block, and packs those that differ into room whose size is a
 * guess from last time. If the room is too small, the checkpoint is void and the next guess is
 * larger. A buffer that changes too much for that is copied whole, and compared on the host. */
#pragma once

#include "layer/objects/buffer.h"
#include "layer/resources/readback.h"

typedef struct ul_diff ul_diff;

bool ul_diff_suits(const ul_resource *resource);
/* The bytes that a diff would read back, or 0 if the resource is better copied whole. */
uint64_t ul_diff_room(const ul_resource *resource);
/* In blocks; all of them, once a diff could not pay. `before` is NULL for zeros. May run on another
 * thread. */
size_t ul_diff_count_changes(const ul_blob *before, const ul_blob *after);
void ul_diff_expect(ul_resource *buffer, size_t changes);
/* Of the buffer's blocks, if it has none; see block_hash.h. */
bool ul_diff_make_record(ul_resource *buffer);
/* Releases the lock while it compiles. */
bool ul_diff_prepare_shaders(ul_device *device);
/* Whether that is done, and every saved block hashed. */
bool ul_diff_is_prepared(const ul_resource *buffer);

/* Adds its work to the readback, addressed to `item`. Failures land in the trap. */
ul_diff *ul_diff_begin(ul_readback *readback, ul_resource *buffer, size_t item);
/* Before anything is received, which may be on another thread. */
bool ul_diff_make_room(ul_diff *diff);
bool ul_diff_receive(ul_diff *diff, uint64_t offset, const void *bytes, size_t size);
/* Once all is received and proven: whether the room sufficed. */
bool ul_diff_is_whole(ul_diff *diff);
/* In three parts, as for ul_saved_patch. */
bool ul_diff_begin_commit(ul_diff *diff);
bool ul_diff_patch(const ul_diff *diff);
void ul_diff_end_commit(ul_diff *diff);
/* Accepts NULL. */
void ul_diff_free(ul_diff *diff);
