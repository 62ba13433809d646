#include "map/load/load.h"

#include "map/decode/decode.h"
#include "map/support/fail.h"

enum {
    MAX_PARTS = 16 /* For one tile of an archive: its leaves, and all again if that is replaced. */
};

static ul_outcome decode(ul_job *job, unlost_bytes bytes, ul_compression stated)
{
    unlost_bytes plain = {0};
    /* The other compressions show in the bytes, which are right more often than a header is. */
    unlost_status status =
        stated == UL_BROTLI ? ul_decompress(stated, bytes, &plain, &job->error) : UNLOST_OK;
    if (status == UNLOST_OK)
        status =
            ul_decode_tile(plain.data ? plain : bytes, &job->cancelled, &job->decoded, &job->error);
    free(plain.data);
    return status == UNLOST_OK ? UL_LOADED : UL_FAILED;
}

/* ---- Files ---- */

static ul_outcome load_from_file(ul_job *job)
{
    const ul_source *source = job->source;
    unlost_bytes bytes;
    if ((source->kind == UL_SOURCE_MBTILES
             ? ul_mbtiles_read(source->mbtiles, job->id, &bytes, &job->error)
             : ul_folder_read(&source->folder, job->id, &bytes, &job->error)) != UNLOST_OK)
        return UL_FAILED;
    const ul_outcome outcome = bytes.data ? decode(job, bytes, UL_UNCOMPRESSED) : UL_ABSENT;
    free(bytes.data);
    return outcome;
}

/* ---- Servers ---- */

/* Ends with UL_LOADED once the request has its response. */
static ul_outcome await_response(ul_job *job, ul_disk_cache *disk)
{
    if (!ul_request_advance(&job->request, disk))
        return UL_NEEDS_TRANSFER;
    job->error = job->request.error;
    return job->error.status == UNLOST_OK ? UL_LOADED : UL_FAILED;
}

/* A body that failed is not kept, and if it was the disk's, the server may have a better one. */
static ul_outcome reject_if_failed(ul_job *job, ul_outcome outcome, ul_disk_cache *disk)
{
    return outcome == UL_FAILED && !atomic_load(&job->cancelled) &&
                   ul_request_reject(&job->request, disk)
               ? UL_NEEDS_TRANSFER
               : outcome;
}

static ul_outcome load_from_url(ul_job *job, ul_disk_cache *disk)
{
    if (!job->request.url) {
        char url[UL_MAX_URL];
        ul_template_expand(&job->source->pattern, job->id, url);
        job->request.url = strdup(url);
    }
    const ul_outcome outcome = await_response(job, disk);
    if (outcome != UL_LOADED)
        return outcome;
    /* A 204 has no body, and so is a tile with nothing on it. */
    const ul_response *response = &job->request.response;
    return response->code >= 400
               ? UL_ABSENT
               : reject_if_failed(job, decode(job, response->body, UL_UNCOMPRESSED), disk);
}

/* ---- Archives ---- */

static ul_outcome use_part(ul_job *job, unlost_bytes bytes)
{
    ul_pmtiles *archive = job->source->archive;
    const ul_response *response = &job->request.response;
    if (job->part.kind == UL_TILE_PART)
        return decode(job, bytes, job->part.compression);
    const unlost_status status =
        job->part.kind == UL_LEAF_PART
            ? ul_pmtiles_read_leaf(archive, &job->part, bytes, &job->error)
            : ul_pmtiles_read_head(archive, bytes, response->whole_size,
                                   ul_response_version(response), &job->error);
    return status == UNLOST_OK ? UL_LOADED : UL_FAILED;
}

static ul_outcome load_local_part(ul_job *job)
{
    unlost_bytes bytes;
    const bool read =
        ul_source_read_part(job->source, job->part.range, &bytes, &job->error) == UNLOST_OK;
    const ul_outcome outcome = read ? use_part(job, bytes) : UL_FAILED;
    free(bytes.data);
    return outcome;
}

/* The old index would pick the wrong bytes out of a new file, so then the head is read again. */
static ul_outcome load_remote_part(ul_job *job, ul_disk_cache *disk)
{
    ul_request *request = &job->request;
    const bool is_head = job->part.kind == UL_HEAD_PART;
    if (!request->url)
        *request = (ul_request){.url = strdup(job->source->archive_url),
                                .range = job->part.range,
                                .version = job->part.version,
                                .reload = is_head};
    const ul_outcome outcome = await_response(job, disk);
    if (outcome != UL_LOADED)
        return outcome;
    const ul_response *response = &request->response;
    if (!is_head &&
        (response->code == 416 ||
         (response->code == 206 && ul_response_version(response) != job->part.version))) {
        ul_request_reject(request, disk);
        ul_request_clear(request);
        job->part = UL_ARCHIVE_HEAD;
        return load_remote_part(job, disk);
    }
    const bool whole = ul_request_check_range(request, &job->error) == UNLOST_OK;
    return reject_if_failed(job, whole ? use_part(job, response->body) : UL_FAILED, disk);
}

static ul_outcome load_from_archive(ul_job *job, ul_disk_cache *disk)
{
    for (; job->parts_read < MAX_PARTS; job->parts_read++) {
        if (job->part.kind == UL_NO_PART &&
            ul_pmtiles_find(job->source->archive, job->id, &job->part, &job->error) != UNLOST_OK)
            return UL_FAILED;
        if (job->part.kind == UL_NO_PART)
            return UL_ABSENT;
        const ul_outcome outcome =
            ul_source_is_remote(job->source) ? load_remote_part(job, disk) : load_local_part(job);
        if (outcome != UL_LOADED || job->part.kind == UL_TILE_PART)
            return outcome;
        ul_request_clear(&job->request);
        job->part.kind = UL_NO_PART;
    }
    unlost_fail(&job->error, UNLOST_ERROR_IO, "the archive differs from one request to the next");
    return UL_FAILED;
}

ul_outcome ul_load(ul_job *job, ul_disk_cache *disk)
{
    if (atomic_load(&job->cancelled)) {
        /* Its answer is stored unchecked. If it is bad, the next use drops it. */
        if (job->request.trip == UL_ANSWERED)
            ul_request_advance(&job->request, disk);
        return UL_CANCELLED;
    }
    switch (job->source->kind) {
    case UL_SOURCE_GRATICULE:
        return ul_make_graticule(job->id, &job->decoded, &job->error) == UNLOST_OK ? UL_LOADED
                                                                                   : UL_FAILED;
    case UL_SOURCE_MBTILES:
    case UL_SOURCE_FOLDER:
        return load_from_file(job);
    case UL_SOURCE_URL:
        return load_from_url(job, disk);
    default:
        return load_from_archive(job, disk);
    }
}
