/* Reads tiles from files of their own. */
#pragma once

#include <limits.h>
#include <unlost/image.h>

#include "map/source/template.h"
#include "map/source/tileset.h"

typedef struct ul_folder {
    char root[PATH_MAX];
    ul_template names;           /* Relative to the root. */
    const char *const *suffixes; /* One of them follows each name. NULL ends them. */
} ul_folder;

/* With `names` NULL, the tiles are {z}/{x}/{y} with any usual extension. */
unlost_status ul_folder_open(ul_folder *folder, const char *root, const ul_template *names,
                             ul_tileset *tileset, unlost_error *error);
/* Any thread. Leaves `bytes->data` NULL if there is no such tile. */
unlost_status ul_folder_read(const ul_folder *folder, ul_tile_id id, unlost_bytes *bytes,
                             unlost_error *error);
