#include "map/http/response.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

static int64_t seconds(const char *text)
{
    const long long value = strtoll(text + (*text == '"'), NULL, 10);
    return MAX(0, MIN(value, INT32_MAX));
}

/* Returns what follows the name of the first such member of a list, or NULL. */
static const char *find_member(const char *list, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = list; *(at += strspn(at, ", \t"));) {
        if (strcspn(at, "=, \t") == length && strncasecmp(at, name, length) == 0)
            return at + length;
        for (bool quoted = false; *at && (quoted || *at != ','); at++)
            quoted ^= *at == '"';
    }
    return NULL;
}

static void read_cache_control(ul_response *response, const char *list)
{
    const char *max_age = find_member(list, "max-age");
    const bool no_cache = find_member(list, "no-cache");
    response->has_max_age = max_age || no_cache;
    response->max_age = max_age && *max_age == '=' && !no_cache ? seconds(max_age + 1) : 0;
    response->must_revalidate = no_cache || find_member(list, "must-revalidate");
    response->no_store = find_member(list, "no-store");
}

/* A validator that does not fit is dropped, since a part of it would match nothing. */
static void read_validator(const char *value, char *to, size_t size)
{
    if (value && !memccpy(to, value, '\0', size))
        to[0] = '\0';
}

void ul_response_read_headers(ul_response *response, const ul_headers *headers, int64_t asked_at,
                              int64_t now)
{
    const int64_t date = headers->date ? curl_getdate(headers->date, NULL) : -1;
    response->date = date < 0 ? now : date;
    /* It is as old as its date or its stated age says, whichever is more (section 4.2.3). */
    response->born = MIN(response->date, asked_at - (headers->age ? seconds(headers->age) : 0));
    if (headers->expires) {
        const int64_t expires = curl_getdate(headers->expires, NULL);
        response->expires = MAX(0, expires);
    }
    if (headers->cache_control)
        read_cache_control(response, headers->cache_control);
    /* Of the headers that the map sends, only the agent differs between programs. */
    if (headers->vary) {
        response->no_store |= find_member(headers->vary, "*") != NULL;
        response->varies_by_agent = find_member(headers->vary, "User-Agent");
    }
    read_validator(headers->etag, response->etag, sizeof response->etag);
    read_validator(headers->last_modified, response->last_modified, sizeof response->last_modified);
}

bool ul_response_read_range(ul_response *response, const char *value, uint64_t offset)
{
    if (!value || strncasecmp(value, "bytes ", 6) != 0)
        return false;
    char *at = NULL;
    if (strtoull(value + 6, &at, 10) != offset || *at != '-')
        return false;
    if (strtoull(at + 1, &at, 10) != offset + response->body.size - 1 || *at != '/')
        return false;
    response->whole_size = strtoull(at + 1, NULL, 10);
    return true;
}

static int64_t lifetime(const ul_response *response)
{
    return response->has_max_age ? response->max_age : response->expires - response->date;
}

bool ul_response_is_fresh(const ul_response *response, int64_t now)
{
    return response->code != 0 && response->born <= now && response->born >= 0 &&
           now - response->born < lifetime(response);
}

bool ul_response_is_worth_storing(const ul_response *response)
{
    const long code = response->code;
    if (response->no_store || code == 416)
        return false;
    /* A temporary redirect needs a stated lifetime. A permanent one serves while offline. */
    if (ul_is_redirect(code))
        return lifetime(response) > 0 || code == 301 || code == 308;
    return lifetime(response) > 0 || *response->etag || *response->last_modified;
}

bool ul_is_redirect(long code)
{
    return code == 301 || code == 302 || code == 303 || code == 307 || code == 308;
}

uint64_t ul_response_version(const ul_response *response)
{
    const bool strong = *response->etag && strncmp(response->etag, "W/", 2) != 0;
    const char *validator = strong ? response->etag : response->last_modified;
    return ((uint64_t)crc32_z(0, (const Bytef *)validator, strlen(validator)) << 32) ^
           response->whole_size;
}
