/* Two reasons to give up a device that has not been lost. A checkpoint comes first, so that nothing
 * is replayed, and neither counts towards giving up. */
#pragma once

#include "layer/recovery/recovery.h"

/* Their causes. */
extern const char UL_NO_FRAMES[], UL_ORIGIN_IS_BACK[];

/* After each try for a frame. If they time out for long on an idle queue, a new device gets one
 * try. It may release the lock. */
void ul_note_acquire(ul_device *device, WGPUSurfaceGetCurrentTextureStatus status);

/* While a program works on the fallback adapter, asks its own now and then. Returns when it is next
 * due, or UL_NEVER. */
uint64_t ul_look_for_origin(ul_device *device);
/* Between two calls of the program's. It may release the lock. */
void ul_return_to_origin(ul_device *device);
