/* A GET through the disk cache. Each step of a redirect is a response of its own, with its own
 * lifetime. A request belongs to one thread at a time:
 *
 *     while (!ul_request_advance(request, disk))
 *         ...make and conclude a transfer...
 */
#pragma once

#include "map/http/disk_cache.h"

/* What came of asking the server for the present step. */
typedef enum ul_trip {
    UL_NOT_ASKED,
    UL_ANSWERED,
    UL_OUTAGE, /* No answer, or a 5xx: a stale response may stand in. */
    UL_DENIED, /* An answer that overrules the stored one. */
    UL_UNANSWERED
} ul_trip;

typedef struct ul_request {
    char *url;           /* Of the present step; from malloc. */
    ul_byte_range range; /* No length: all. */
    uint64_t version;    /* Keeps the stored parts of different files at one URL apart. */
    bool reload;         /* What is stored is known to be out of date. */
    uint32_t redirects;

    ul_trip trip;
    ul_response response; /* The disk's, until the server gives a better one. */
    uint64_t retry_at_ms; /* As the server asked, or 0. */
    unlost_error error;
} ul_request;

/* Returns false if it needs a transfer. Otherwise `error` is set, or `response` is the last one. */
bool ul_request_advance(ul_request *request, ul_disk_cache *disk);
/* The body was no good, so the disk drops it. If it came from there, this returns true, and the
 * request needs a transfer. */
bool ul_request_reject(ul_request *request, ul_disk_cache *disk);
/* For one that is over: fails unless the body is the range that it asked for, or all of a shorter
 * file. */
unlost_status ul_request_check_range(const ul_request *request, unlost_error *error);
/* One transfer would do for both. */
bool ul_requests_are_alike(const ul_request *a, const ul_request *b);
void ul_request_clear(ul_request *request);

bool ul_is_http(const char *url);
/* Whether what came from `from` may send the map on to `to`. */
bool ul_may_lead_to(const char *from, const char *to);

#define UL_NO_RANGES "the server does not serve ranges of bytes, which PMTiles needs"
