#include "map/source/source.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "map/source/open.h"
#include "map/source/tilejson.h"
#include "map/support/fail.h"

unlost_status ul_name_source(const ul_source *source, unlost_status status, unlost_error *error)
{
    if (status == UNLOST_OK)
        return status;
    const unlost_error cause = *error;
    return unlost_fail(error, status, "%s: %s", source->name, cause.message);
}

/* The tiles can be shown without it. */
static void read_archive_metadata(ul_source *source, ul_part_reader *read, ul_http_client *http)
{
    const ul_archive_part part = ul_pmtiles_metadata(source->archive);
    if (part.kind == UL_NO_PART)
        return;
    unlost_bytes packed = {0}, json = {0};
    unlost_error why = {0};
    if (part.range.length > UL_MAX_TILE_BYTES)
        unlost_fail(&why, UNLOST_ERROR_OVER_LIMIT, "it is larger than %d MiB",
                    UL_MAX_TILE_BYTES >> 20);
    else if (read(source, &part, http, &packed, &why) == UNLOST_OK &&
             ul_decompress(part.compression, packed, &json, &why) == UNLOST_OK)
        ul_read_metadata(json, &source->tileset, &why);
    if (why.status != UNLOST_OK)
        (void)fprintf(stderr, "unlost: the metadata of %s is ignored: %s\n", source->name,
                      why.message);
    free(packed.data);
    free(json.data);
}

unlost_status ul_open_archive(ul_source *source, unlost_bytes head, uint64_t file_size,
                              uint64_t version, ul_part_reader *read, ul_http_client *http,
                              unlost_error *error)
{
    if (!(source->archive = ul_pmtiles_create()))
        return ul_map_no_memory(error);
    const unlost_status status =
        ul_pmtiles_read_head(source->archive, head, file_size, version, error);
    if (status != UNLOST_OK)
        return status;
    read_archive_metadata(source, read, http);
    return ul_pmtiles_describe(source->archive, &source->tileset)
               ? UNLOST_OK
               : unlost_fail(error, UNLOST_ERROR_BAD_DATA, "it holds no tiles");
}

unlost_status ul_source_read_part(const ul_source *source, ul_byte_range range, unlost_bytes *bytes,
                                  unlost_error *error)
{
    *bytes = (unlost_bytes){calloc(range.length + 1, 1), 0};
    if (!bytes->data)
        return ul_map_no_memory(error);
    while (bytes->size < range.length) {
        const ssize_t got = pread(source->archive_file, bytes->data + bytes->size,
                                  range.length - bytes->size, (off_t)(range.offset + bytes->size));
        if (got == 0 || (got < 0 && errno != EINTR))
            return unlost_fail(error, UNLOST_ERROR_IO, "%s",
                               got ? strerror(errno) : "the file is cut short");
        bytes->size += got > 0 ? (size_t)got : 0;
    }
    return UNLOST_OK;
}

static unlost_status open_location(ul_source *source, ul_http_client *http, unlost_error *error)
{
    /* MapLibre's styles put this before an archive's location. */
    static const char prefix[] = "pmtiles://";
    const char *location = source->location;
    if (!*location) {
        (void)snprintf(source->name, sizeof source->name, "the graticule");
        return UNLOST_OK;
    }
    if (strncmp(location, prefix, strlen(prefix)) == 0)
        location += strlen(prefix);
    return strstr(location, "://") ? ul_open_url(source, location, http, error)
                                   : ul_open_path(source, location, http, error);
}

ul_source *ul_source_open(const char *location, bool doubled, ul_http_client *http,
                          unlost_error *error)
{
    ul_source *source = calloc(1, sizeof *source);
    if (!source || !(source->location = strdup(location))) {
        free(source);
        ul_map_no_memory(error);
        return NULL;
    }
    atomic_init(&source->references, 1);
    source->tileset = UL_ANY_TILESET;
    source->archive_file = -1;
    source->pattern.doubled = doubled;
    unlost_error why;
    if (open_location(source, http, &why) == UNLOST_OK)
        return source;
    if (error)
        *error = why;
    ul_source_release(source);
    return NULL;
}

bool ul_source_is(const ul_source *source, const char *location, bool doubled)
{
    return strcmp(source->location, location) == 0 &&
           (!source->pattern.has_ratio || source->pattern.doubled == doubled);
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
    ul_mbtiles_close(source->mbtiles);
    ul_pmtiles_destroy(source->archive);
    if (source->archive_file >= 0)
        close(source->archive_file);
    free(source->location);
    free(source);
}
