/* Reads an MBTiles file. */
#pragma once

#include "map/source/tileset.h"
#include "map/support/bytes.h"

typedef struct ul_mbtiles ul_mbtiles;

/* Overwrites as much of `tileset` as the file says. Fails with UNLOST_ERROR_UNSUPPORTED if it is no
 * SQLite file at all. */
ul_mbtiles *ul_mbtiles_open(const char *path, ul_tileset *tileset, unlost_error *error);
void ul_mbtiles_close(ul_mbtiles *file);

/* Any thread. Leaves `bytes->data` NULL if there is no such tile. */
unlost_status ul_mbtiles_read(ul_mbtiles *file, ul_tile_id id, unlost_bytes *bytes,
                              unlost_error *error);
