/* A large checkpoint needs staging memory, hashes of the saved blocks, and two shaders. All are
 * slow to come by, so the device's thread gets them first. What is missing, a checkpoint makes
 * itself. */
#pragma once

#include "layer/checkpoint/state.h"

/* Roughly the bytes that one would read back now. */
uint64_t ul_checkpoint_size(const ul_device *device);
bool ul_checkpoint_needs_preparation(const ul_device *device);
/* Releases the lock often. */
void ul_prepare_checkpoint(ul_device *device);
