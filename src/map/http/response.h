/* An HTTP response, and how long a private cache may use it (RFC 9111). Times are Unix seconds. */
#pragma once

#include <stdbool.h>

#include "map/support/bytes.h"

typedef struct ul_response {
    long code;           /* 0: there is none. */
    unlost_bytes body;   /* Of a redirect, the URL that it leads to. */
    uint64_t whole_size; /* Of the file that a 206 is a part of; 0 if unknown. */
    char etag[256], last_modified[64];

    int64_t date, expires;
    int64_t born; /* When its age was zero. */
    int64_t max_age;
    bool has_max_age, no_store;
    bool must_revalidate; /* It may not stand in, once stale, for a server that fails. */
    bool varies_by_agent;
} ul_response;

/* NULL for one that is absent. The lines of a list are joined by commas. */
typedef struct ul_headers {
    const char *cache_control, *vary, *age, *date, *expires, *etag, *last_modified;
} ul_headers;

/* Headers that are absent leave `response` as it is, which is what a 304 asks for. */
void ul_response_read_headers(ul_response *response, const ul_headers *headers, int64_t asked_at,
                              int64_t now);
/* False unless `value`, a Content-Range, says that the body starts at `offset` and is all there. */
bool ul_response_read_range(ul_response *response, const char *value, uint64_t offset);

bool ul_response_is_fresh(const ul_response *response, int64_t now);
bool ul_response_is_worth_storing(const ul_response *response);
bool ul_is_redirect(long code);
/* Equal for two parts of one file, and different once that has been replaced. */
uint64_t ul_response_version(const ul_response *response);
