/* A large checkpoint needs staging memory, and hashes of the saved blocks. Both are slow to come
 * by, so they are made bit by bit while it draws near. Whatever is still missing then, the
 * checkpoint makes for itself. */
#pragma once

#include "layer/checkpoint/state.h"

/* Does its share of what must be ready by the work time `due`. */
void ul_preparation_advance(ul_preparation *preparation, ul_device *device, uint64_t due);
