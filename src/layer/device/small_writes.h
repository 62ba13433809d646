/* Where the backend allocates staging memory for every write, small ones are gathered instead, and
 * go ahead of the next submission as copies from one buffer. All of this needs the lock. */
#pragma once

#include "common/array.h"
#include "layer/backend/backend.h"

typedef struct ul_small_writes {
    ul_array writes, bytes;
    WGPUBuffer source; /* The bytes go through it. */
    uint64_t source_size;
    uint32_t batch; /* Counts the times that it was emptied. */
} ul_small_writes;

struct ul_device;

/* In place of the backend's QueueWriteBuffer. `*batch` is the buffer's own, and starts as 0.
 * `sure`: the backend would accept the write. */
void ul_write_twin(struct ul_device *device, WGPUBuffer twin, uint32_t *batch, bool sure,
                   uint64_t offset, const void *data, size_t size);

/* Gives them to the backend one by one, as before a twin is destroyed. */
void ul_small_writes_pass_on(struct ul_device *device);
/* Returns commands for the caller to submit and release, or NULL, having passed them on. */
WGPUCommandBuffer ul_small_writes_encode(struct ul_device *device);
/* Once those commands are submitted. */
void ul_small_writes_clear(ul_small_writes *gathered);
/* Before the connection is closed. */
void ul_small_writes_free(ul_small_writes *gathered);
