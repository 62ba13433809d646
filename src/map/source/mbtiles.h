/* Reads an MBTiles file. */
#pragma once

#include <stdbool.h>
#include <unlost/error.h>

#include "map/support/bytes.h"
#include "map/support/tile_id.h"

typedef struct ul_mbtiles ul_mbtiles;

typedef struct ul_tileset {
    uint32_t min_zoom, max_zoom;
    double bounds[4];      /* West, south, east, north. */
    char attribution[512]; /* Plain text; the tileset's name if it gives none. */
} ul_tileset;

/* Overwrites as much of `tileset` as the file says. */
ul_mbtiles *ul_mbtiles_open(const char *path, ul_tileset *tileset, unlost_error *error);
void ul_mbtiles_close(ul_mbtiles *file);

/* Any thread. Leaves `bytes->data` NULL if there is no such tile. */
unlost_status ul_mbtiles_read(ul_mbtiles *file, ul_tile_id id, unlost_bytes *bytes,
                              unlost_error *error);
