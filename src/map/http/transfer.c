#include "map/http/transfer.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "common/clock.h"
#include "map/support/fail.h"

enum {
    MAX_REDIRECTS = 5,
    MAX_PAUSE_S = 3600
};

static bool add_condition(ul_transfer *transfer, const char *name, const char *value)
{
    if (!*value)
        return true;
    char line[320];
    (void)snprintf(line, sizeof line, "%s: %s", name, value);
    return (transfer->headers = curl_slist_append(NULL, line)) != NULL;
}

/* NOLINTBEGIN(readability-function-size): curl's type checks are 200 statements an option. */
static void set_destination(CURL *handle, const char *url)
{
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    if (strncasecmp(url, "https:", 6) == 0)
        curl_easy_setopt(handle, CURLOPT_REDIR_PROTOCOLS_STR, "https");
    curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(handle, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
}

ul_transfer *ul_transfer_create(ul_job *job, uint32_t timeout_ms, const char *user_agent)
{
    ul_transfer *transfer = calloc(1, sizeof *transfer);
    if (!transfer)
        return NULL;
    transfer->job = job;
    transfer->stream = open_memstream(&transfer->body, &transfer->body_size);
    CURL *handle = transfer->handle = curl_easy_init();
    const ul_response *stored = &job->response;
    char url[UL_MAX_URL];
    ul_source_url(job->source, job->id, url);
    if (!transfer->stream || !handle ||
        !(*stored->etag ? add_condition(transfer, "If-None-Match", stored->etag)
                        : add_condition(transfer, "If-Modified-Since", stored->last_modified))) {
        ul_transfer_destroy(transfer);
        return NULL;
    }
    set_destination(handle, url);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)timeout_ms);
    curl_easy_setopt(handle, CURLOPT_MAXFILESIZE, (long)UL_MAX_TILE_BYTES);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, user_agent);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer->stream);
    /* The decoder unzips, under its limit, and the disk keeps the smaller form. */
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    return transfer;
}
/* NOLINTEND(readability-function-size) */

static void take_response(ul_transfer *transfer, long code)
{
    ul_job *job = transfer->job;
    const bool closed = fclose(transfer->stream) == 0;
    transfer->stream = NULL;
    if (!closed) {
        ul_map_no_memory(&job->error);
        return;
    }
    free(job->response.body.data);
    job->response = (ul_response){.code = code};
    if (code == 200) {
        job->response.body = (unlost_bytes){(uint8_t *)transfer->body, transfer->body_size};
        transfer->body = NULL;
    }
}

void ul_transfer_conclude(ul_transfer *transfer, CURLcode result)
{
    ul_job *job = transfer->job;
    long code = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &code);
    if (result != CURLE_OK) {
        unlost_fail(&job->error, UNLOST_ERROR_IO, "%s", curl_easy_strerror(result));
    } else if (code == 200 || code == 204 || code == 404 || code == 410) {
        take_response(transfer, code);
    } else if (code != 304 || !transfer->headers) {
        curl_off_t pause_s = 0;
        curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &pause_s);
        if (pause_s > 0 || code == 429)
            job->retry_at_ms = ul_now_ms() + (1000 * (uint64_t)MAX(1, MIN(pause_s, MAX_PAUSE_S)));
        unlost_fail(&job->error, UNLOST_ERROR_IO, "the server answered %ld", code);
    }
    job->changed = job->error.status == UNLOST_OK;
    if (job->changed)
        ul_response_read_headers(&job->response, transfer->handle);
}

void ul_transfer_destroy(ul_transfer *transfer)
{
    curl_easy_cleanup(transfer->handle);
    curl_slist_free_all(transfer->headers);
    if (transfer->stream)
        (void)fclose(transfer->stream);
    free(transfer->body);
    free(transfer);
}
