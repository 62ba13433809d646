/* A backend that loses its device as the specification says, which wgpu-native cannot be made to
 * do. It forwards to wgpu-native, outside the guard, and holds one device at a time. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define CONFORMING_EXPORT __attribute__((visibility("default")))
#define CONFORMING_AT_RELEASE UINT_MAX

/* Counts the calls that create, finish, write, submit, map or poll, from 1. */
typedef struct conforming_cue {
    unsigned calls[2];    /* Each loses the device. 0: none. */
    unsigned lateness;    /* Calls until the lost callback, or CONFORMING_AT_RELEASE. */
    bool validates_still; /* Errors stop with the callback, rather than with the loss. */
} conforming_cue;

typedef struct conforming_counters {
    unsigned calls, losses, dropped_submissions;
    unsigned unannounced_map_failures;
} conforming_counters;

/* Restarts the counters. */
CONFORMING_EXPORT void conforming_set_cue(conforming_cue cue);
/* Cues a loss at the next call. */
CONFORMING_EXPORT void conforming_lose(void);
CONFORMING_EXPORT conforming_counters conforming_get_counters(void);
CONFORMING_EXPORT bool conforming_holds_device(void);
