/* Where tiles come from. */
#pragma once

#include <stdatomic.h>

#include "map/decode/roles.h"
#include "map/http/client.h"
#include "map/source/folder.h"
#include "map/source/mbtiles.h"
#include "map/source/pmtiles.h"

typedef enum ul_source_kind {
    UL_SOURCE_GRATICULE,
    UL_SOURCE_MBTILES,
    UL_SOURCE_FOLDER,
    UL_SOURCE_PMTILES,
    UL_SOURCE_REMOTE_PMTILES,
    UL_SOURCE_URL
} ul_source_kind;

typedef struct ul_source {
    atomic_uint references;
    ul_source_kind kind;
    char *location; /* As it was given. Empty for the graticule. */
    char name[256]; /* For messages. Of a URL little but the host, since the rest may hold a key. */
    ul_tileset tileset;

    ul_mbtiles *mbtiles;
    ul_folder folder;
    ul_pmtiles *archive;
    int archive_file;
    const char *archive_url;
    ul_template pattern; /* Of the tiles' URLs. */

    /* The engine's thread alone uses these. */
    bool has_given_a_tile;
    ul_role_set filled_roles; /* Of the polygons in all of its tiles so far. */

    /* The fetcher's thread alone uses these. */
    uint32_t transfers;
    uint64_t paused_until_ms;
    ul_trip pause_cause;
} ul_source;

/* `doubled` asks for the tiles that {r} names "@2x". It waits for a description that is on a
 * server. */
ul_source *ul_source_open(const char *location, bool doubled, ul_http_client *http,
                          unlost_error *error);
/* Whether ul_source_open would give one like it. */
bool ul_source_is(const ul_source *source, const char *location, bool doubled);
ul_source *ul_source_retain(ul_source *source);
void ul_source_release(ul_source *source);

static inline bool ul_source_is_remote(const ul_source *source)
{
    return source->kind == UL_SOURCE_REMOTE_PMTILES || source->kind == UL_SOURCE_URL;
}

/* Reads a part of a PMTiles file. Any thread. The caller frees `bytes`, also after a failure. */
unlost_status ul_source_read_part(const ul_source *source, ul_byte_range range, unlost_bytes *bytes,
                                  unlost_error *error);
