/* A program that has read racing work is likely to do so again, and a checkpoint that is begun only
 * for its map costs a second round trip. So the next one is encoded *ahead*: it goes in the
 * submission that fills a readable buffer, behind the program's commands. */
#pragma once

#include "layer/checkpoint/state.h"

/* Returns commands for the caller to submit and release, or NULL. With those, it must then call
 * ul_checkpoint_note_submission, once the journal has the program's, and keep the lock till then.
 */
WGPUCommandBuffer ul_checkpoint_ahead(ul_device *device, size_t count,
                                      ul_finished *const *commands);
