/* A device's queue. */
#pragma once

#include "layer/checkpoint/state.h"
#include "layer/resources/readback.h"

typedef struct ul_queue {
    ul_checkpoints checkpoints;
    ul_link requests;
    ul_link fetches;   /* See fetch.h. */
    ul_readback proof; /* See proofs.h. */
    uint64_t proof_time;
    uint64_t window; /* How many submissions may be in flight; 0 at first. */
} ul_queue;

static inline ul_queue *ul_queue_of(const ul_device *device)
{
    return (ul_queue *)device;
}
