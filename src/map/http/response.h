/* An HTTP response, and how long a private cache may use it (RFC 9111). */
#pragma once

#include <curl/curl.h>
#include <stdbool.h>

#include "map/support/bytes.h"

typedef struct ul_response {
    long code; /* 0: there is none. */
    unlost_bytes body;
    char etag[256], last_modified[64];
    int64_t born;     /* When its age was zero, in Unix time. */
    int64_t lifetime; /* In seconds. */
    bool no_store;
    bool must_revalidate; /* It may not stand in, once stale, for a server that fails. */
} ul_response;

/* Takes in the headers of a finished transfer. Those that it lacks leave `response` as it is,
 * which is what a 304 asks for. */
void ul_response_read_headers(ul_response *response, CURL *transfer);

bool ul_response_is_fresh(const ul_response *response);
