/* Descriptions of tiles in JSON. */
#pragma once

#include <unlost/image.h>

#include "map/source/template.h"
#include "map/source/tileset.h"

/* Whether `bytes` start as a JSON object does. */
bool ul_is_json(unlost_bytes bytes);

/* Takes the credit, the bounds and the centre from the metadata of an archive or a folder. */
unlost_status ul_read_metadata(unlost_bytes json, ul_tileset *tileset, unlost_error *error);
/* Takes those and the levels from a TileJSON, and its first template, which may be relative. */
unlost_status ul_read_tilejson(unlost_bytes json, ul_tileset *tileset, ul_template *pattern,
                               unlost_error *error);
