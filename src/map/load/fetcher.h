/* The network's thread. It limits the requests to each source, and keeps to their times. */
#pragma once

#include "map/load/job.h"

typedef struct ul_fetcher ul_fetcher;

typedef struct ul_fetcher_desc {
    uint32_t connections, timeout_ms;
    const char *user_agent; /* Borrowed for the fetcher's life. */
    /* Gets every job back, on the fetcher's thread. */
    void (*finished)(ul_job *job, void *userdata);
    void *userdata;
} ul_fetcher_desc;

ul_fetcher *ul_fetcher_create(const ul_fetcher_desc *desc);
/* Abandons the transfers, and hands all jobs back. */
void ul_fetcher_destroy(ul_fetcher *fetcher);

/* Any thread. */
void ul_fetcher_add(ul_fetcher *fetcher, ul_job *job);
void ul_fetcher_notice_cancellations(ul_fetcher *fetcher);
uint64_t ul_fetcher_requests(const ul_fetcher *fetcher);
