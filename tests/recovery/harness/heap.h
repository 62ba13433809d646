/* Counts and fails the allocations of the layer's code, linked in with --wrap. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct heap_counters {
    uint64_t requests, failures; /* Since `heap_fail`. */
    uint64_t live_blocks, live_bytes;
} heap_counters;

/* Fails the `nth` allocation from now, or none if 0, and if `for_good` all those after it. */
void heap_fail(uint64_t nth, bool for_good);
heap_counters heap_read(void);
