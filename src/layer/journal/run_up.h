/* A large checkpoint needs staging memory, and hashes of the saved blocks. Both are slow to come
 * by, so they are made bit by bit while it draws near. Whatever is still missing then, the
 * checkpoint makes for itself. */
#pragma once

#include "layer/objects/device.h"

/* Zero before it has begun. */
typedef struct ul_run_up {
    bool begun;
    bool hashing;
    uint64_t from; /* A work time. */
    uint64_t stage;
    uint64_t staging_bytes;
} ul_run_up;

/* Does its share of what must be ready by the work time `due`. */
void ul_run_up_advance(ul_run_up *run_up, ul_device *device, uint64_t due);
