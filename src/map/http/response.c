#include "map/http/response.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* The `index`th header of that name in the last response, or NULL. Valid until the next call. */
static const char *header(CURL *transfer, const char *name, size_t index)
{
    struct curl_header *found = NULL;
    return curl_easy_header(transfer, name, index, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : NULL;
}

static int64_t seconds(const char *text)
{
    const long long value = strtoll(text + (*text == '"'), NULL, 10);
    return MAX(0, MIN(value, INT32_MAX));
}

static bool is_directive(const char *text, const char *name)
{
    const size_t length = strlen(name);
    return strcspn(text, "=, \t") == length && strncasecmp(text, name, length) == 0;
}

/* True if the directives settle the lifetime. */
static bool read_cache_control(ul_response *response, CURL *transfer)
{
    bool has_max_age = false, no_cache = false;
    const char *line = NULL;
    for (size_t i = 0; (line = header(transfer, "Cache-Control", i)); i++) {
        if (i == 0)
            response->must_revalidate = false;
        for (const char *at = line; *(at += strspn(at, ", \t")); at += strcspn(at, ",")) {
            no_cache |= is_directive(at, "no-cache");
            response->no_store |= is_directive(at, "no-store");
            response->must_revalidate |= is_directive(at, "must-revalidate");
            if (!has_max_age && strncasecmp(at, "max-age=", 8) == 0) {
                has_max_age = true;
                response->lifetime = seconds(at + 8);
            }
        }
    }
    if (no_cache) {
        response->lifetime = 0;
        response->must_revalidate = true;
    }
    return has_max_age || no_cache;
}

/* A validator that does not fit is dropped, since a part of it would match nothing. */
static void read_validator(CURL *transfer, const char *name, char *to, size_t size)
{
    const char *value = header(transfer, name, 0);
    if (value && !memccpy(to, value, '\0', size))
        to[0] = '\0';
}

void ul_response_read_headers(ul_response *response, CURL *transfer)
{
    const int64_t now = time(NULL);
    const char *value = header(transfer, "Age", 0);
    response->born = now - (value ? seconds(value) : 0);

    if (!read_cache_control(response, transfer) && (value = header(transfer, "Expires", 0))) {
        const int64_t expires = curl_getdate(value, NULL);
        value = header(transfer, "Date", 0);
        const int64_t sent = value ? curl_getdate(value, NULL) : -1;
        response->lifetime = MAX(0, expires - (sent < 0 ? now : sent));
    }
    value = header(transfer, "Vary", 0);
    response->no_store |= value && strchr(value, '*');
    read_validator(transfer, "ETag", response->etag, sizeof response->etag);
    read_validator(transfer, "Last-Modified", response->last_modified,
                   sizeof response->last_modified);
}

bool ul_response_is_fresh(const ul_response *response)
{
    const int64_t now = time(NULL);
    return response->code != 0 && response->born <= now && response->born >= 0 &&
           now - response->born < response->lifetime;
}
