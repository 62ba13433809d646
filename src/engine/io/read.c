/* Whole files, from the disk or over HTTP. */
#include <ctype.h>
#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unlost/engine.h>

#include "common/array.h"
#include "engine/io/location.h"

enum {
    DEFAULT_MAX_BYTES = 1 << 30,
    DEFAULT_TIMEOUT_MS = 120000,
    CONNECT_TIMEOUT_MS = 15000,
    MOST_REDIRECTS = 5
};

bool ul_is_url(const char *location)
{
    const char *end = location;
    while (isalnum((unsigned char)*end) || *end == '+' || *end == '-' || *end == '.')
        end++;
    return isalpha((unsigned char)*location) && strncmp(end, "://", 3) == 0;
}

static bool starts_with(const char *location, const char *scheme)
{
    return strncasecmp(location, scheme, strlen(scheme)) == 0;
}

static size_t max_bytes(const unlost_read_desc *desc)
{
    return desc && desc->max_bytes ? desc->max_bytes : DEFAULT_MAX_BYTES;
}

static unlost_status refuse_size(const char *name, size_t limit, unlost_error *error)
{
    return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "%s: larger than the limit of %zu bytes",
                       name, limit);
}

static unlost_status fail_with_errno(const char *path, unlost_error *error)
{
    return unlost_fail(error, UNLOST_ERROR_IO, "%s: %s", path, strerror(errno));
}

static unlost_status read_open_file(int file, const char *path, size_t limit, unlost_bytes *bytes,
                                    unlost_error *error)
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return fail_with_errno(path, error);
    /* A pipe or a device may never end. */
    if (!S_ISREG(about.st_mode))
        return unlost_fail(error, UNLOST_ERROR_IO, "%s: %s", path,
                           S_ISDIR(about.st_mode) ? "is a directory" : "is not a regular file");
    const size_t size = (size_t)about.st_size;
    if (size > limit)
        return refuse_size(path, limit, error);
    bytes->data = malloc(size + 1);
    if (!bytes->data)
        return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", path);
    for (ssize_t got = 1; got && bytes->size < size;) {
        got = read(file, bytes->data + bytes->size, size - bytes->size);
        if (got < 0 && errno != EINTR)
            return fail_with_errno(path, error);
        bytes->size += got > 0 ? (size_t)got : 0;
    }
    bytes->data[bytes->size] = 0;
    return UNLOST_OK;
}

static unlost_status empty_on_failure(unlost_status status, unlost_bytes *bytes)
{
    if (status != UNLOST_OK) {
        free(bytes->data);
        *bytes = (unlost_bytes){0};
    }
    return status;
}

unlost_status unlost_read_file(const char *path, const unlost_read_desc *desc, unlost_bytes *bytes,
                               unlost_error *error)
{
    *bytes = (unlost_bytes){0};
    if (!path || !*path)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "no file is named");
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return fail_with_errno(path, error);
    const unlost_status status = read_open_file(file, path, max_bytes(desc), bytes, error);
    close(file);
    return empty_on_failure(status, bytes);
}

static unlost_status read_file_url(const char *url, const unlost_read_desc *desc,
                                   unlost_bytes *bytes, unlost_error *error)
{
    CURLU *parsed = curl_url();
    char *path = NULL;
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, url, CURLU_ALLOW_SPACE);
    if (code == CURLUE_OK)
        code = curl_url_get(parsed, CURLUPART_PATH, &path, CURLU_URLDECODE);
    const unlost_status status = code == CURLUE_OK
                                     ? unlost_read_file(path, desc, bytes, error)
                                     : unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "%s: %s",
                                                   url, curl_url_strerror(code));
    curl_free(path);
    curl_url_cleanup(parsed);
    return status;
}

typedef struct download {
    ul_array body; /* Bytes, with a zero after them. */
    size_t limit;
    bool too_large;
    unlost_read_progress *progress;
    void *userdata;
} download;

/* The limit is applied here too, since a server need not say the size, and may compress. */
static size_t append(char *data, size_t one, size_t size, void *userdata)
{
    (void)one;
    download *into = userdata;
    ul_array *body = &into->body;
    into->too_large = size > into->limit - body->count;
    if (into->too_large || !ul_array_reserve(body, body->count + size + 1, 1))
        return 0;
    memcpy((char *)body->items + body->count, data, size);
    body->count += size;
    UL_ARRAY_AT(char, body, body->count) = 0;
    return size;
}

static int report(void *userdata, curl_off_t total, curl_off_t done, curl_off_t upload_total,
                  curl_off_t upload_done)
{
    (void)upload_total, (void)upload_done;
    const download *into = userdata;
    return !into->progress((uint64_t)done, (uint64_t)total, into->userdata);
}

static void set_progress(CURL *curl, download *into)
{
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, into);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, (long)!into->progress);
}

static void set_url(CURL *curl, const char *url)
{
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
}

static void set_redirects(CURL *curl, const char *url)
{
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                     starts_with(url, "https:") ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
}

static void set_limits(CURL *curl, const unlost_read_desc *desc)
{
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)(max_bytes(desc) & INT64_MAX));
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                     (long)(desc && desc->timeout_ms ? desc->timeout_ms : DEFAULT_TIMEOUT_MS));
}

static void set_manners(CURL *curl)
{
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "unlost/" UL_VERSION);
}

static unlost_status read_http(const char *url, const unlost_read_desc *desc, download into,
                               unlost_bytes *bytes, unlost_error *error)
{
    bytes->data = calloc(1, 1);
    into.body = (ul_array){.items = bytes->data, .capacity = 1};
    CURL *curl = bytes->data ? curl_easy_init() : NULL;
    if (!curl)
        return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", url);
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &into);
    set_progress(curl, &into);
    set_url(curl, url);
    set_redirects(curl, url);
    set_limits(curl, desc);
    set_manners(curl);
    const CURLcode code = curl_easy_perform(curl);
    long response = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response);
    curl_easy_cleanup(curl);
    *bytes = (unlost_bytes){into.body.items, into.body.count};

    if (into.too_large || code == CURLE_FILESIZE_EXCEEDED)
        return refuse_size(url, into.limit, error);
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return unlost_fail(error, UNLOST_ERROR_VETOED, "%s: the download was stopped", url);
    if (code == CURLE_HTTP_RETURNED_ERROR || (code == CURLE_OK && response != 200))
        return unlost_fail(error, UNLOST_ERROR_IO, "%s: the server answered %ld", url, response);
    if (code != CURLE_OK)
        return unlost_fail(error, UNLOST_ERROR_IO, "%s: %s", url,
                           *detail ? detail : curl_easy_strerror(code));
    return UNLOST_OK;
}

unlost_status unlost_read_with_progress(const char *location, const unlost_read_desc *desc,
                                        unlost_read_progress *progress, void *userdata,
                                        unlost_bytes *bytes, unlost_error *error)
{
    const download into = {.limit = max_bytes(desc), .progress = progress, .userdata = userdata};
    *bytes = (unlost_bytes){0};
    if (!location || !ul_is_url(location))
        return unlost_read_file(location, desc, bytes, error);
    if (starts_with(location, "file:"))
        return read_file_url(location, desc, bytes, error);
    if (starts_with(location, "http:") || starts_with(location, "https:"))
        return empty_on_failure(read_http(location, desc, into, bytes, error), bytes);
    return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                       "%s: only http, https and file URLs can be read", location);
}

unlost_status unlost_read(const char *location, const unlost_read_desc *desc, unlost_bytes *bytes,
                          unlost_error *error)
{
    return unlost_read_with_progress(location, desc, NULL, NULL, bytes, error);
}
