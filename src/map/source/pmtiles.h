/* The index of a PMTiles archive, version 3. It reads no file: it says which part it needs next,
 * and is given the bytes. Any thread may call these. */
#pragma once

#include "map/decode/decompress.h"
#include "map/source/tileset.h"

typedef struct ul_pmtiles ul_pmtiles;

typedef struct ul_archive_part {
    enum {
        UL_NO_PART,
        UL_HEAD_PART, /* The header and the root directory. */
        UL_METADATA_PART,
        UL_LEAF_PART,
        UL_TILE_PART
    } kind;
    ul_byte_range range;
    ul_compression compression;
    uint64_t version; /* Of the file that the range holds for. */
} ul_archive_part;

#define UL_ARCHIVE_HEAD ((ul_archive_part){.kind = UL_HEAD_PART, .range = {0, 16384}})

/* Of any version. */
bool ul_is_pmtiles(unlost_bytes head);

ul_pmtiles *ul_pmtiles_create(void);
void ul_pmtiles_destroy(ul_pmtiles *archive);

/* Call it first, and again if the file is replaced. `file_size` is 0 if it is unknown. */
unlost_status ul_pmtiles_read_head(ul_pmtiles *archive, unlost_bytes head, uint64_t file_size,
                                   uint64_t version, unlost_error *error);
/* UL_NO_PART if there is none. */
ul_archive_part ul_pmtiles_metadata(ul_pmtiles *archive);
/* Adds what the head says. False if it has no tile of the levels that a map shows. */
bool ul_pmtiles_describe(ul_pmtiles *archive, ul_tileset *tileset);

/* Gives the tile's part, or UL_NO_PART; or else a leaf directory, to be read before asking again.
 */
unlost_status ul_pmtiles_find(ul_pmtiles *archive, ul_tile_id id, ul_archive_part *part,
                              unlost_error *error);
unlost_status ul_pmtiles_read_leaf(ul_pmtiles *archive, const ul_archive_part *part,
                                   unlost_bytes bytes, unlost_error *error);
