/* Submitting to the backend's queue, and knowing how far it has got.
 *
 * The program's submissions have *serials*, which run on across a loss. The backend's *indices*
 * count our own submissions too, and restart with each connection.
 *
 * A driver may kill a shader that runs for too long, and go on. Only a later submit hears of that,
 * and one that was already queued behind the shader can hide it for good. Hence two rules, for a
 * device whose driver we see:
 *  - Nothing of ours is queued behind the program's unfinished work, unless the program is about to
 *    queue more itself.
 *  - After work that took as long as a driver allows, no byte is believed until another submit has
 *    succeeded. */
#pragma once

#include "layer/backend/backend.h"

#include <stdatomic.h>

enum {
    UL_MOST_IN_FLIGHT = 256
};

typedef struct ul_timeline {
    uint64_t submitted, completed;       /* Serials. */
    uint64_t last_index, reached;        /* Indices. */
    uint64_t indices[UL_MOST_IN_FLIGHT]; /* By serial. */
    uint64_t last_submit_time;           /* The program's. */
    _Atomic uint64_t busy_since;         /* The last known progress; 0 while the queue is idle. */

    bool about_to_submit;           /* The program is. */
    bool unconfirmed;               /* By the second rule. */
    uint64_t first_slow, last_slow; /* The serials that were in flight when that last applied. */

    /* An estimate, in nanoseconds, of the time that the GPU has spent on the program's work. */
    uint64_t work_time;
    uint64_t work_stamp;
} ul_timeline;

struct ul_device;

/* For a connection that is given up. */
void ul_timeline_restart(ul_timeline *timeline);

/* Does nothing on a troubled device. `own`: not a first submission by the program. */
void ul_timeline_submit(struct ul_device *device, size_t count, const WGPUCommandBuffer *commands,
                        bool own);
/* Finishes, submits and releases an encoder of ours, unless the trap has sprung. */
bool ul_timeline_submit_encoder(struct ul_device *device, WGPUCommandEncoder encoder);
/* Gives the latest submission the next serial. */
uint64_t ul_timeline_advance(struct ul_device *device);

uint64_t ul_timeline_index_of(const ul_timeline *timeline, uint64_t serial);

/* Whether the program's work is known to be all done. */
static inline bool ul_timeline_is_idle(const ul_timeline *timeline)
{
    return timeline->completed == timeline->submitted;
}

/* By the first rule. */
bool ul_timeline_may_send(const struct ul_device *device);

/* Lets the backend answer its tickets. */
void ul_timeline_poll(struct ul_device *device);
/* The same, if there is unfinished work and nobody has looked lately. */
void ul_timeline_poll_if_stale(struct ul_device *device);
void ul_timeline_note_progress(struct ul_device *device, uint64_t index);
/* For the time since the last call. `busy`: the GPU is known to have worked through it. */
void ul_timeline_count_work(struct ul_device *device, bool busy);
