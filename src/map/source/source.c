#include "map/source/source.h"

#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "map/support/fail.h"

enum {
    MAX_TEMPLATE = UL_MAX_URL / 3, /* A placeholder grows from 3 characters to 8 at most. */
    DEFAULT_URL_MAX_ZOOM = 19
};
enum {
    ZOOM,
    COLUMN,
    ROW,
    ROW_FROM_SOUTH,
    PLACEHOLDER_TOTAL
};

static const char *const placeholders[PLACEHOLDER_TOTAL] = {"{z}", "{x}", "{y}", "{-y}"};

/* PLACEHOLDER_TOTAL if `text` starts with none. */
static int placeholder_at(const char *text)
{
    int which = 0;
    while (which < PLACEHOLDER_TOTAL &&
           strncmp(text, placeholders[which], strlen(placeholders[which])) != 0)
        which++;
    return which;
}

void ul_source_url(const ul_source *source, ul_tile_id id, char url[UL_MAX_URL])
{
    const uint32_t values[PLACEHOLDER_TOTAL] = {id.z, id.x, id.y, ul_tile_row_from_south(id)};
    size_t used = 0;
    for (const char *at = source->location; *at;) {
        const int which = placeholder_at(at);
        if (which == PLACEHOLDER_TOTAL) {
            url[used++] = *at++;
            continue;
        }
        used += (size_t)snprintf(url + used, UL_MAX_URL - used, "%u", values[which]);
        at += strlen(placeholders[which]);
    }
    url[used] = '\0';
}

static unlost_status check_placeholders(const char *text, unlost_error *error)
{
    bool seen[PLACEHOLDER_TOTAL] = {false};
    for (const char *at = strpbrk(text, "{}"); at; at = strpbrk(at, "{}")) {
        const int which = placeholder_at(at);
        if (which == PLACEHOLDER_TOTAL) {
            const size_t length = strcspn(at, "}/");
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "the URL template has '%.*s'; use {z}, {x}, and {y} or {-y}",
                               (int)(length + (at[length] == '}')), at);
        }
        seen[which] = true;
        at += strlen(placeholders[which]);
    }
    seen[ROW] |= seen[ROW_FROM_SOUTH];
    for (int which = ZOOM; which <= ROW; which++) {
        if (!seen[which])
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "the URL template lacks %s, as in https://HOST/{z}/{x}/{y}.png",
                               placeholders[which]);
    }
    return UNLOST_OK;
}

static unlost_status open_template(ul_source *source, unlost_error *error)
{
    const char *text = source->location;
    if (strncasecmp(text, "http://", 7) != 0 && strncasecmp(text, "https://", 8) != 0)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "a URL template must start with http:// or https://");
    if (strlen(text) >= MAX_TEMPLATE)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "the URL template is longer than %d characters", MAX_TEMPLATE - 1);
    const unlost_status status = check_placeholders(text, error);
    if (status != UNLOST_OK)
        return status;

    char url[UL_MAX_URL];
    ul_source_url(source, (ul_tile_id){0}, url);
    CURLU *parts = curl_url();
    char *host = NULL;
    CURLUcode code = curl_url_set(parts, CURLUPART_URL, url, 0);
    if (code == CURLUE_OK)
        code = curl_url_get(parts, CURLUPART_HOST, &host, 0);
    curl_url_cleanup(parts);
    if (code != CURLUE_OK)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the URL template is no URL: %s",
                           curl_url_strerror(code));
    (void)snprintf(source->name, sizeof source->name, "%s", host);
    (void)snprintf(source->tileset.attribution, sizeof source->tileset.attribution, "%s", host);
    curl_free(host);
    source->kind = UL_SOURCE_URL;
    source->tileset.max_zoom = DEFAULT_URL_MAX_ZOOM;
    return UNLOST_OK;
}

static bool open_location(ul_source *source, unlost_error *error)
{
    const char *location = source->location;
    if (strstr(location, "://") || strstr(location, "{z}"))
        return open_template(source, error) == UNLOST_OK;
    (void)snprintf(source->name, sizeof source->name, "%s", *location ? location : "the graticule");
    if (!*location)
        return true;
    source->kind = UL_SOURCE_FILE;
    source->file = ul_mbtiles_open(location, &source->tileset, error);
    return source->file != NULL;
}

ul_source *ul_source_open(const char *location, unlost_error *error)
{
    ul_source *source = calloc(1, sizeof *source);
    if (!source || !(source->location = strdup(location))) {
        free(source);
        ul_map_no_memory(error);
        return NULL;
    }
    atomic_init(&source->references, 1);
    source->tileset = (ul_tileset){.max_zoom = UL_MAX_ZOOM, .bounds = {-180, -90, 180, 90}};
    if (open_location(source, error))
        return source;
    ul_source_release(source);
    return NULL;
}

ul_source *ul_source_retain(ul_source *source)
{
    atomic_fetch_add(&source->references, 1);
    return source;
}

void ul_source_release(ul_source *source)
{
    if (atomic_fetch_sub(&source->references, 1) > 1)
        return;
    ul_mbtiles_close(source->file);
    free(source->location);
    free(source);
}
