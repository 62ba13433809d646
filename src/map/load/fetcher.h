/* The network's thread. It limits the requests to each source, and keeps to their times. */
#pragma once

#include "map/load/job.h"

typedef struct ul_fetcher ul_fetcher;

typedef struct ul_fetcher_desc {
    ul_http_client *http; /* Started, and borrowed for the fetcher's life. */
    uint32_t connections;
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
