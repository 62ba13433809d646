/* The steps of ul_source_open. `error` is not optional. */
#pragma once

#include "map/source/source.h"

enum {
    UL_DEFAULT_URL_MAX_ZOOM = 19
};

/* A file, a folder or a template of paths, told apart by what is there. */
unlost_status ul_open_path(ul_source *source, const char *path, ul_http_client *http,
                           unlost_error *error);
/* A template, or the URL of a TileJSON or of an archive. */
unlost_status ul_open_url(ul_source *source, const char *url, ul_http_client *http,
                          unlost_error *error);
/* Makes the source's `pattern` ready for requests. */
unlost_status ul_open_tile_urls(ul_source *source, ul_http_client *http, unlost_error *error);

/* Gives the bytes of a part of the archive, which the caller frees also after a failure. */
typedef unlost_status ul_part_reader(const ul_source *source, const ul_archive_part *part,
                                     ul_http_client *http, unlost_bytes *bytes,
                                     unlost_error *error);
/* Makes the source's `archive`. */
unlost_status ul_open_archive(ul_source *source, unlost_bytes head, uint64_t file_size,
                              uint64_t version, ul_part_reader *read, ul_http_client *http,
                              unlost_error *error);

/* Puts the source's name before the message, unless `status` is UNLOST_OK. Returns `status`. */
unlost_status ul_name_source(const ul_source *source, unlost_status status, unlost_error *error);
