#include "map/load/load.h"

#include <stdlib.h>

#include "map/decode/decode.h"

static ul_outcome decode(ul_job *job, unlost_bytes bytes)
{
    return ul_decode_tile(bytes, &job->cancelled, &job->decoded, &job->error) == UNLOST_OK
               ? UL_LOADED
               : UL_FAILED;
}

static ul_outcome load_from_file(ul_job *job)
{
    unlost_bytes bytes;
    if (ul_mbtiles_read(job->source->file, job->id, &bytes, &job->error) != UNLOST_OK)
        return UL_FAILED;
    const ul_outcome outcome = bytes.data ? decode(job, bytes) : UL_ABSENT;
    free(bytes.data);
    return outcome;
}

/* A 204 has no body, and so is a tile with nothing on it. */
static ul_outcome use_response(ul_job *job)
{
    return job->response.code >= 400 ? UL_ABSENT : decode(job, job->response.body);
}

static bool load_from_disk(ul_job *job, ul_disk_cache *disk, const char *url)
{
    ul_disk_cache_get(disk, url, &job->response);
    if (!ul_response_is_fresh(&job->response))
        return false;
    job->outcome = use_response(job);
    if (job->outcome != UL_FAILED || atomic_load(&job->cancelled))
        return true;
    ul_disk_cache_remove(disk, url);
    free(job->response.body.data);
    job->response = (ul_response){0};
    job->error.status = UNLOST_OK;
    return false;
}

static void load_from_server(ul_job *job, ul_disk_cache *disk, const char *url)
{
    const ul_response *response = &job->response;
    const bool stale_will_do = response->code != 0 && !response->must_revalidate;
    if (!atomic_load(&job->cancelled))
        job->outcome = job->changed || stale_will_do ? use_response(job) : UL_FAILED;
    if (!job->changed)
        return;
    /* A cancelled job's answer is stored unchecked. If it is bad, the next use drops it. */
    const bool corrupt = job->outcome == UL_FAILED && !atomic_load(&job->cancelled);
    const bool reusable = response->lifetime > 0 || *response->etag || *response->last_modified;
    if (reusable && !corrupt && !response->no_store)
        ul_disk_cache_put(disk, url, response);
    else
        ul_disk_cache_remove(disk, url);
}

bool ul_load(ul_job *job, ul_disk_cache *disk)
{
    if (atomic_load(&job->cancelled) && !job->changed)
        return true;
    if (job->source->kind == UL_SOURCE_GRATICULE) {
        const unlost_status status = ul_make_graticule(job->id, &job->decoded, &job->error);
        job->outcome = status == UNLOST_OK ? UL_LOADED : UL_FAILED;
        return true;
    }
    if (job->source->kind == UL_SOURCE_FILE) {
        job->outcome = load_from_file(job);
        return true;
    }
    char url[UL_MAX_URL];
    ul_source_url(job->source, job->id, url);
    if (!job->fetched)
        return load_from_disk(job, disk, url);
    load_from_server(job, disk, url);
    return true;
}
