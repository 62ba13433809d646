/* Submitting to the backend's queue, and knowing how far it has got.
 *
 * The program's submissions have *serials*, which run on across a loss. The backend's *indices*
 * count our own submissions too, and restart with each connection. */
#pragma once

#include "layer/backend/backend.h"

enum {
    UL_MOST_IN_FLIGHT = 256
};

typedef struct ul_timeline {
    uint64_t submitted, completed;
    uint64_t last_index;
    uint64_t indices[UL_MOST_IN_FLIGHT]; /* By serial. */

    /* An estimate, in nanoseconds, of the time that the GPU has spent on the program's work. */
    uint64_t work_time;
    uint64_t work_stamp;
} ul_timeline;

struct ul_device;

void ul_timeline_restart(ul_timeline *timeline);

/* Does nothing on a troubled device. `own`: not a first submission by the program. */
void ul_timeline_submit(struct ul_device *device, size_t count, const WGPUCommandBuffer *commands,
                        bool own);
/* Finishes, submits and releases an encoder of ours, unless the trap has sprung. */
bool ul_timeline_submit_encoder(struct ul_device *device, WGPUCommandEncoder encoder);
/* Gives the latest submission the next serial. */
uint64_t ul_timeline_advance(struct ul_device *device);

uint64_t ul_timeline_index_of(const ul_timeline *timeline, uint64_t serial);

/* Lets the backend answer its tickets. Returns whether the program's work is all done. */
bool ul_timeline_poll(struct ul_device *device);
/* Without UL_MAY_BLOCK, it does nothing. */
void ul_timeline_wait(struct ul_device *device, uint64_t index);
/* The same, with the lock released meanwhile. */
void ul_timeline_wait_unlocked(struct ul_device *device, uint64_t index);
