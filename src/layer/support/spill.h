/* A private, unlinked file, handed out in extents. Failures set errno. */
#pragma once

#include "layer/support/extents.h"

typedef struct ul_spill {
    const char *folder; /* If it is empty, the first use chooses one that is on a disk. */
    char *chosen;       /* That one, once there is one. */
    bool open;
    bool has_stale_gaps; /* Their bytes could not be dropped, so they are zeroed when taken. */
    int file;
    long process; /* Only the one that opened the file touches it: a forked child shares it. */
    ul_extents extents;
} ul_spill;

/* The extent reads as zeros. */
bool ul_spill_take(ul_spill *spill, uint64_t size, uint64_t *offset);
void ul_spill_give_back(ul_spill *spill, uint64_t offset, uint64_t size);
bool ul_spill_write(const ul_spill *spill, uint64_t offset, const void *data, size_t size);
bool ul_spill_read(const ul_spill *spill, uint64_t offset, void *data, size_t size);
void ul_spill_close(ul_spill *spill);
