/* One HTTP request for a job, conditional if the job holds a stored response. */
#pragma once

#include "map/load/job.h"

typedef struct ul_transfer {
    TAILQ_ENTRY(ul_transfer) link;
    ul_job *job;
    CURL *handle; /* Its private pointer is the transfer. */
    struct curl_slist *headers;
    FILE *stream;
    char *body;
    size_t body_size;
} ul_transfer;

ul_transfer *ul_transfer_create(ul_job *job, uint32_t timeout_ms, const char *user_agent);
/* Puts the response, or the failure and the time to retry, in the job. */
void ul_transfer_conclude(ul_transfer *transfer, CURLcode result);
void ul_transfer_destroy(ul_transfer *transfer);
