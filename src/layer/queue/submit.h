/* The program's submissions and writes: to the backend first, and if it accepts, to the journal.
 * Each returns whether it took effect. If not, there is an error in the trap, or the device is in
 * trouble and the call can be repeated after the recovery. */
#pragma once

#include "layer/journal/journal.h"
#include "layer/objects/texture.h"

/* `again`: the same call has already met a loss. It may release the lock first. */
bool ul_queue_submit(ul_device *device, size_t count, ul_finished *const *commands, bool again);
bool ul_queue_write_buffer(ul_device *device, ul_buffer *buffer, uint64_t offset, const void *data,
                           size_t size);
/* Whether the backend is sure to accept that, so that it needs no check. */
bool ul_queue_write_is_sure(const ul_buffer *buffer, uint64_t offset, size_t size);
/* As a write, with no regard for usage or map state, as at the end of a mapping. `spare` is
 * as in ul_box_bytes. */
bool ul_queue_store(ul_buffer *buffer, uint64_t offset, const void *data, size_t size,
                    ul_blob **spare);
bool ul_queue_write_texture(ul_device *device, const WGPUTexelCopyTextureInfo *place,
                            const void *data, size_t size, const WGPUTexelCopyBufferLayout *layout,
                            const WGPUExtent3D *extent);

/* Keeps the work in flight, and with it the backend's memory, bounded. May release the lock. */
void ul_queue_throttle(ul_device *device);
