#include "map/http/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "map/support/fail.h"

enum {
    MAX_REDIRECTS = 5
};

static bool is_https(const char *url)
{
    return strncasecmp(url, "https://", 8) == 0;
}

bool ul_is_http(const char *url)
{
    return is_https(url) || strncasecmp(url, "http://", 7) == 0;
}

bool ul_may_lead_to(const char *from, const char *to)
{
    return is_https(from) ? is_https(to) : ul_is_http(to);
}

/* The caller frees it. The cache takes NULL for a key that it does not hold. */
static char *make_key(const ul_request *request)
{
    char *key = NULL;
    return asprintf(&key, "%s %" PRIu64 " %" PRIu64 " %" PRIx64, request->url,
                    request->range.offset, request->range.length, request->version) < 0
               ? NULL
               : key;
}

static void forget_response(ul_request *request)
{
    free(request->response.body.data);
    request->response = (ul_response){0};
    request->trip = UL_NOT_ASKED;
}

/* Reads or updates the disk's response for the present step. False if that needs a transfer. */
static bool settle_step(ul_request *request, ul_disk_cache *disk, const char *key)
{
    ul_response *response = &request->response;
    if (request->trip == UL_NOT_ASKED) {
        if (request->reload)
            return false;
        ul_disk_cache_get(disk, key, response);
        return ul_response_is_fresh(response, time(NULL));
    }
    if (request->trip == UL_ANSWERED && ul_response_is_worth_storing(response))
        ul_disk_cache_put(disk, key, response);
    else if (request->trip == UL_ANSWERED || request->trip == UL_DENIED)
        ul_disk_cache_remove(disk, key);
    else if (request->trip == UL_OUTAGE && response->code != 0 && !response->must_revalidate)
        request->error.status = UNLOST_OK;
    return true;
}

static void follow_redirect(ul_request *request)
{
    char *target = (char *)request->response.body.data;
    if (++request->redirects > MAX_REDIRECTS) {
        unlost_fail(&request->error, UNLOST_ERROR_IO, "it is redirected more than %d times",
                    MAX_REDIRECTS);
    } else if (!ul_may_lead_to(request->url, target)) {
        unlost_fail(&request->error, UNLOST_ERROR_IO, "it is redirected to a URL that is not %s",
                    is_https(request->url) ? "https" : "http or https");
    } else {
        free(request->url);
        request->url = target;
        request->response.body.data = NULL;
        forget_response(request);
    }
}

bool ul_request_advance(ul_request *request, ul_disk_cache *disk)
{
    if (!request->url)
        ul_map_no_memory(&request->error);
    while (request->url) {
        char *key = make_key(request);
        const bool settled = settle_step(request, disk, key);
        free(key);
        if (!settled)
            return false;
        if (request->error.status != UNLOST_OK || !ul_is_redirect(request->response.code))
            break;
        follow_redirect(request);
        if (request->error.status != UNLOST_OK)
            break;
    }
    return true;
}

bool ul_request_reject(ul_request *request, ul_disk_cache *disk)
{
    char *key = make_key(request);
    ul_disk_cache_remove(disk, key);
    free(key);
    if (request->trip != UL_NOT_ASKED)
        return false;
    forget_response(request);
    return true;
}

unlost_status ul_request_check_range(const ul_request *request, unlost_error *error)
{
    const ul_response *response = &request->response;
    if (response->code == 200)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED, UL_NO_RANGES);
    if (response->code != 206)
        return unlost_fail(error, UNLOST_ERROR_IO, "the server answered %ld", response->code);
    const bool whole = request->range.offset == 0 && response->body.size < request->range.length;
    return whole || response->body.size == request->range.length
               ? UNLOST_OK
               : unlost_fail(error, UNLOST_ERROR_BAD_DATA, "the file on the server is cut short");
}

bool ul_requests_are_alike(const ul_request *a, const ul_request *b)
{
    return a->range.offset == b->range.offset && a->range.length == b->range.length &&
           strcmp(a->url, b->url) == 0 && strcmp(a->response.etag, b->response.etag) == 0 &&
           strcmp(a->response.last_modified, b->response.last_modified) == 0;
}

void ul_request_clear(ul_request *request)
{
    free(request->url);
    free(request->response.body.data);
    *request = (ul_request){0};
}
