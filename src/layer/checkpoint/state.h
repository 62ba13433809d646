/* What the checkpoints of one device share. */
#pragma once

#include "layer/journal/journal.h"

/* See preparation.h. */
typedef enum ul_preparation {
    UL_UNPREPARED,
    UL_PREPARATION_WANTED,
    UL_PREPARED
} ul_preparation;

typedef struct ul_checkpoints {
    ul_journal journal;
    struct ul_checkpoint *in_flight;
    ul_preparation preparation;
    bool wants_to_send; /* One is due, but the queue is busy; see device/timeline.h. */
    bool stopped;       /* Nothing is kept any more. */

    uint64_t generation;      /* Of the connection that the last one was taken on. */
    uint64_t cost, last_cost; /* Of the program's own thread. */
    uint64_t bytes;           /* That the last one read back. */
    uint64_t hashed_bytes;    /* By the last one, on the GPU. */
    uint64_t settled_before;  /* `settled` as the last one began; UINT64_MAX if it was in part. */
    uint64_t not_before;      /* A work time. */
    uint64_t put_off_since;   /* A serial, plus one; 0 if not put off. */
    uint64_t retry_after;     /* A sequence. */
    uint64_t dropped_at;      /* The journal's weight at the last drop of covered entries, or 0. */
    bool interrupted;         /* By a loss. */
    char failure[256];
} ul_checkpoints;

static inline ul_checkpoints *ul_checkpoints_of(const ul_device *device)
{
    return (ul_checkpoints *)device;
}
