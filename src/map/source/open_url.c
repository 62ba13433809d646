#include <curl/curl.h>
#include <stdio.h>

#include "map/source/open.h"
#include "map/source/tilejson.h"
#include "map/support/fail.h"

static bool ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text);
    return length >= strlen(end) && strcasecmp(text + length - strlen(end), end) == 0;
}

/* Checks a URL. Its host names and credits a source that has nothing better. */
static unlost_status take_host(ul_source *source, const char *url, unlost_error *error)
{
    if (!ul_is_http(url))
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "a URL must start with http:// or https://");
    CURLU *parts = curl_url();
    char *host = NULL, *path = NULL;
    CURLUcode code = curl_url_set(parts, CURLUPART_URL, url, 0);
    if (code == CURLUE_OK)
        code = curl_url_get(parts, CURLUPART_HOST, &host, 0);
    if (code == CURLUE_OK)
        code = curl_url_get(parts, CURLUPART_PATH, &path, 0);
    if (code == CURLUE_OK && !*source->name) {
        const bool is_file = ends_with(path, ".pmtiles") || ends_with(path, ".json");
        (void)snprintf(source->name, sizeof source->name, "%s%s%s", is_file ? basename(path) : "",
                       is_file ? " on " : "", host);
    }
    if (code == CURLUE_OK && !*source->tileset.attribution)
        (void)snprintf(source->tileset.attribution, sizeof source->tileset.attribution, "%s", host);
    curl_free(path);
    curl_free(host);
    curl_url_cleanup(parts);
    return code == CURLUE_OK ? UNLOST_OK
                             : unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                                           "the source is no URL: %s", curl_url_strerror(code));
}

unlost_status ul_open_tile_urls(ul_source *source, ul_http_client *http, unlost_error *error)
{
    char url[UL_MAX_URL];
    ul_template_expand(&source->pattern, (ul_tile_id){0}, url);
    source->kind = UL_SOURCE_URL;
    const unlost_status status = take_host(source, url, error);
    return status == UNLOST_OK ? ul_http_start(http, error) : status;
}

/* Makes a template absolute, if it is not. */
static unlost_status resolve(ul_template *pattern, const char *base, unlost_error *error)
{
    if (ul_is_http(pattern->text))
        return UNLOST_OK;
    CURLU *parts = curl_url();
    char *text = NULL;
    const bool fine = curl_url_set(parts, CURLUPART_URL, base, 0) == CURLUE_OK &&
                      curl_url_set(parts, CURLUPART_URL, pattern->text, 0) == CURLUE_OK &&
                      curl_url_get(parts, CURLUPART_URL, &text, 0) == CURLUE_OK;
    const unlost_status status = fine ? ul_template_set(pattern, text, error)
                                      : unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                                                    "its tiles are not at an http or https URL");
    curl_free(text);
    curl_url_cleanup(parts);
    return status;
}

static unlost_status open_tilejson(ul_source *source, const ul_request *request,
                                   ul_http_client *http, unlost_error *error)
{
    const unlost_bytes body = request->response.body;
    unlost_bytes json;
    unlost_status status = ul_decompress(ul_compression_of(body), body, &json, error);
    if (status == UNLOST_OK && !ul_is_json(json))
        status = unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                             "it is neither a TileJSON nor a PMTiles archive; a URL of tiles needs "
                             "{z}, {x} and {y}");
    if (status == UNLOST_OK)
        status = ul_read_tilejson(json, &source->tileset, &source->pattern, error);
    free(json.data);
    if (status == UNLOST_OK)
        status = resolve(&source->pattern, request->url, error);
    if (status != UNLOST_OK)
        return status;
    if (!ul_may_lead_to(request->url, source->pattern.text))
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "its tiles are not at an %s URL",
                           ul_is_http(source->pattern.text) ? "https" : "http or https");
    return ul_open_tile_urls(source, http, error);
}

/* Replaces `request`. It fails unless there is a body. */
static unlost_status get(ul_http_client *http, const char *url, const ul_archive_part *part,
                         ul_request *request, unlost_error *error)
{
    ul_request_clear(request);
    *request = (ul_request){.url = strdup(url), .range = part->range, .version = part->version};
    ul_http_get(http, request);
    if (request->error.status != UNLOST_OK)
        return unlost_fail(error, request->error.status, "%s", request->error.message);
    const long code = request->response.code;
    return code == 200 || code == 206
               ? UNLOST_OK
               : unlost_fail(error, UNLOST_ERROR_IO, "the server answered %ld", code);
}

static unlost_status read_part(const ul_source *source, const ul_archive_part *part,
                               ul_http_client *http, unlost_bytes *bytes, unlost_error *error)
{
    ul_request request = {0};
    unlost_status status = get(http, source->archive_url, part, &request, error);
    if (status == UNLOST_OK)
        status = ul_request_check_range(&request, error);
    if (status == UNLOST_OK && ul_response_version(&request.response) != part->version) {
        ul_request_reject(&request, http->disk);
        status = unlost_fail(error, UNLOST_ERROR_IO, "the archive has just been replaced");
    }
    *bytes = request.response.body;
    request.response.body.data = NULL;
    ul_request_clear(&request);
    return status;
}

/* The first bytes tell an archive from a TileJSON, and are often all of that. */
static unlost_status open_document(ul_source *source, const char *url, ul_http_client *http,
                                   ul_request *request, unlost_error *error)
{
    const ul_response *response = &request->response;
    unlost_status status = get(http, url, &UL_ARCHIVE_HEAD, request, error);
    if (status == UNLOST_OK && ul_is_pmtiles(response->body)) {
        source->kind = UL_SOURCE_REMOTE_PMTILES;
        source->archive_url = url;
        status = ul_request_check_range(request, error);
        return status != UNLOST_OK
                   ? status
                   : ul_open_archive(source, response->body, response->whole_size,
                                     ul_response_version(response), read_part, http, error);
    }
    if (status == UNLOST_OK && response->code == 206 && response->body.size != response->whole_size)
        status = get(http, url, &(ul_archive_part){0}, request, error);
    return status == UNLOST_OK ? open_tilejson(source, request, http, error) : status;
}

unlost_status ul_open_url(ul_source *source, const char *url, ul_http_client *http,
                          unlost_error *error)
{
    source->tileset.max_zoom = UL_DEFAULT_URL_MAX_ZOOM;
    if (ul_find_placeholder(url) || strpbrk(url, "{}")) {
        const unlost_status status = ul_template_set(&source->pattern, url, error);
        return status == UNLOST_OK ? ul_open_tile_urls(source, http, error) : status;
    }
    unlost_status status = take_host(source, url, error);
    if (status != UNLOST_OK || (status = ul_http_start(http, error)) != UNLOST_OK)
        return status;
    ul_request request = {0};
    status = open_document(source, url, http, &request, error);
    /* Next time the server may have it right. */
    if (status != UNLOST_OK && request.error.status == UNLOST_OK)
        ul_request_reject(&request, http->disk);
    ul_request_clear(&request);
    return ul_name_source(source, status, error);
}
