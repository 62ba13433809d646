/* One exchange with a server, conditional if the request holds a stored response. */
#pragma once

#include <curl/curl.h>

#include "map/http/client.h"

typedef struct ul_transfer {
    CURL *handle;
    struct curl_slist *condition;
    int64_t asked_at;
    FILE *stream;
    char *body;
    size_t body_size;
} ul_transfer;

/* `transfer` must not move. Close it also after a failure, which is want of memory. */
bool ul_transfer_open(ul_transfer *transfer, ul_http_client *client, const ul_request *request);
/* Puts the response, or the failure and the time to retry, in a request like the first. */
void ul_transfer_conclude(ul_transfer *transfer, CURLcode result, ul_request *request);
void ul_transfer_close(ul_transfer *transfer);
