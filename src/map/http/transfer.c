#include "map/http/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/clock.h"
#include "map/support/fail.h"

enum {
    MAX_PAUSE_S = 3600,
    MAX_HEADER = 2048
};

static bool add_condition(ul_transfer *transfer, const char *name, const char *value)
{
    if (!*value)
        return true;
    char line[320];
    (void)snprintf(line, sizeof line, "%s: %s", name, value);
    return (transfer->condition = curl_slist_append(NULL, line)) != NULL;
}

/* NOLINTBEGIN(readability-function-size): curl's type checks are 200 statements an option. */
static void set_wish(CURL *handle, const ul_request *request)
{
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    /* The decoder decompresses, under its limit, and the disk keeps the smaller form. */
    curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    const ul_byte_range range = request->range;
    if (range.length == 0) {
        curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "gzip");
        return;
    }
    char text[48];
    (void)snprintf(text, sizeof text, "%" PRIu64 "-%" PRIu64, range.offset,
                   range.offset + range.length - 1);
    curl_easy_setopt(handle, CURLOPT_RANGE, text);
}

bool ul_transfer_open(ul_transfer *transfer, ul_http_client *client, const ul_request *request)
{
    *transfer = (ul_transfer){.handle = curl_easy_init(), .asked_at = time(NULL)};
    transfer->stream = open_memstream(&transfer->body, &transfer->body_size);
    CURL *handle = transfer->handle;
    const ul_response *stored = &request->response;
    if (!transfer->stream || !handle ||
        !(*stored->etag ? add_condition(transfer, "If-None-Match", stored->etag)
                        : add_condition(transfer, "If-Modified-Since", stored->last_modified)))
        return false;
    set_wish(handle, request);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)client->timeout_ms);
    curl_easy_setopt(handle, CURLOPT_MAXFILESIZE, (long)UL_MAX_TILE_BYTES);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, client->user_agent);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->condition);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer->stream);
    atomic_fetch_add(&client->transfers, 1);
    return true;
}
/* NOLINTEND(readability-function-size) */

/* Returns the header's lines, joined in `room`, or NULL. Only a list has more than its first. */
static const char *header(CURL *handle, const char *name, bool is_list, char room[MAX_HEADER])
{
    size_t count = 0, used = 0;
    for (struct curl_header *line = NULL;
         used < MAX_HEADER && (is_list || count == 0) &&
         curl_easy_header(handle, name, count, CURLH_HEADER, -1, &line) == CURLHE_OK;
         count++)
        used +=
            (size_t)snprintf(room + used, MAX_HEADER - used, "%s%s", count ? "," : "", line->value);
    return count ? room : NULL;
}

static void read_headers(const ul_transfer *transfer, ul_response *response)
{
    CURL *handle = transfer->handle;
    char room[7][MAX_HEADER];
    const ul_headers headers = {
        header(handle, "Cache-Control", true, room[0]), header(handle, "Vary", true, room[1]),
        header(handle, "Age", false, room[2]),          header(handle, "Date", false, room[3]),
        header(handle, "Expires", false, room[4]),      header(handle, "ETag", false, room[5]),
        header(handle, "Last-Modified", false, room[6])};
    ul_response_read_headers(response, &headers, transfer->asked_at, time(NULL));
}

static unlost_status take_response(ul_transfer *transfer, long code, ul_request *request)
{
    if (fflush(transfer->stream) != 0)
        return ul_map_no_memory(&request->error);
    char *body = transfer->body;
    size_t size = code < 300 ? transfer->body_size : 0;
    if (ul_is_redirect(code)) {
        curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &body);
        if (!body)
            return unlost_fail(&request->error, UNLOST_ERROR_IO, "a redirect names no URL");
        size = strlen(body);
    }
    ul_response response = {.code = code == 203 ? 200 : code, .body = {calloc(size + 1, 1), size}};
    if (!response.body.data)
        return ul_map_no_memory(&request->error);
    memcpy(response.body.data, body, size);
    free(request->response.body.data);
    request->response = response;

    char room[MAX_HEADER];
    if (code == 206 &&
        !ul_response_read_range(&request->response,
                                header(transfer->handle, "Content-Range", false, room),
                                request->range.offset))
        return unlost_fail(&request->error, UNLOST_ERROR_IO,
                           "the server sent other bytes than it was asked for");
    return UNLOST_OK;
}

static ul_trip note_refusal(const ul_transfer *transfer, long code, ul_request *request)
{
    curl_off_t pause_s = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &pause_s);
    if (pause_s > 0 || code == 429)
        request->retry_at_ms = ul_now_ms() + (1000 * (uint64_t)MAX(1, MIN(pause_s, MAX_PAUSE_S)));
    unlost_fail(&request->error, UNLOST_ERROR_IO, "the server answered %ld", code);
    if (code >= 500)
        return UL_OUTAGE;
    return code == 408 || code == 429 ? UL_UNANSWERED : UL_DENIED;
}

static ul_trip conclude(ul_transfer *transfer, CURLcode result, ul_request *request)
{
    long code = 0;
    if (transfer->handle)
        curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &code);
    const bool ranged = request->range.length > 0;
    if (result == CURLE_FILESIZE_EXCEEDED) {
        unlost_fail(&request->error, UNLOST_ERROR_OVER_LIMIT, "it is larger than %d MiB%s",
                    UL_MAX_TILE_BYTES >> 20, ranged && code == 200 ? ", and " UL_NO_RANGES : "");
        return UL_DENIED;
    }
    if (result != CURLE_OK) {
        unlost_fail(&request->error, UNLOST_ERROR_IO, "%s", curl_easy_strerror(result));
        return UL_OUTAGE;
    }
    if (code == 200 || code == 203 || code == 204 || code == 404 || code == 410 ||
        ul_is_redirect(code) || (ranged && (code == 206 || code == 416))) {
        if (take_response(transfer, code, request) != UNLOST_OK)
            return UL_DENIED;
    } else if (code != 304 || !transfer->condition) {
        return note_refusal(transfer, code, request);
    }
    read_headers(transfer, &request->response);
    return UL_ANSWERED;
}

void ul_transfer_conclude(ul_transfer *transfer, CURLcode result, ul_request *request)
{
    request->trip = conclude(transfer, result, request);
}

void ul_transfer_close(ul_transfer *transfer)
{
    curl_easy_cleanup(transfer->handle);
    curl_slist_free_all(transfer->condition);
    if (transfer->stream)
        (void)fclose(transfer->stream);
    free(transfer->body);
}
