/* The loading of one tile. It belongs to one thread at a time, and moves through queues. */
#pragma once

#include <sys/queue.h>

#include "map/decode/content.h"
#include "map/source/source.h"

typedef enum ul_outcome {
    UL_CANCELLED,
    UL_LOADED,
    UL_ABSENT,
    UL_FAILED,
    UL_NEEDS_TRANSFER /* Not an end: its request goes to the fetcher, and then it goes on. */
} ul_outcome;

typedef struct ul_job {
    TAILQ_ENTRY(ul_job) link;
    ul_source *source;
    ul_tile_id id;
    uint64_t not_before_ms; /* For the network only: the disk is read at once. */
    bool is_retry;
    atomic_bool cancelled; /* The one field that its requester may touch meanwhile. */

    ul_request request;
    ul_archive_part part; /* That of an archive which it is reading. */
    uint32_t parts_read;

    ul_outcome outcome;
    ul_decoded decoded;
    unlost_error error;
} ul_job;

typedef TAILQ_HEAD(ul_jobs, ul_job) ul_jobs;

/* NULL if there is none. */
static inline ul_job *ul_jobs_pop(ul_jobs *jobs)
{
    ul_job *job = TAILQ_FIRST(jobs);
    if (job)
        TAILQ_REMOVE(jobs, job, link);
    return job;
}
