/* Where tiles come from: a file, a URL template, or the built-in graticule. */
#pragma once

#include <stdatomic.h>

#include "map/decode/roles.h"
#include "map/source/mbtiles.h"

enum {
    UL_MAX_URL = 4096
};

typedef enum ul_source_kind {
    UL_SOURCE_GRATICULE,
    UL_SOURCE_FILE,
    UL_SOURCE_URL
} ul_source_kind;

typedef struct ul_source {
    atomic_uint references;
    ul_source_kind kind;
    char *location; /* Empty for the graticule. */
    char name[256]; /* For messages. Of a URL only the host, since the rest may hold a key. */
    ul_tileset tileset;
    ul_mbtiles *file;

    /* The engine's thread alone uses this. */
    ul_role_set filled_roles; /* Of the polygons in all of its tiles so far. */

    /* The fetcher's thread alone uses these. */
    uint32_t transfers;
    uint64_t paused_until_ms;
} ul_source;

ul_source *ul_source_open(const char *location, unlost_error *error);
ul_source *ul_source_retain(ul_source *source);
void ul_source_release(ul_source *source);

void ul_source_url(const ul_source *source, ul_tile_id id, char url[UL_MAX_URL]);
