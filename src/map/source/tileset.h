/* What a source says of its tiles, corrected by what it turns out to hold. */
#pragma once

#include <unlost/error.h>

#include "common/array.h"
#include "map/support/rect.h"

typedef struct ul_tileset {
    uint32_t min_zoom, max_zoom;
    ul_rect bounds;      /* What an overview shows. */
    ul_rect reach;       /* No tile of the coarsest level lies outside it. */
    bool keeps_to_reach; /* Nothing outside is asked for, at any level. */

    struct {
        double x, y, zoom;
    } center; /* Where to look if the bounds are no help. */
    bool has_center, opens_at_center;

    char attribution[512]; /* Plain text; the tileset's name if it gives none. */
} ul_tileset;

#define UL_ANY_TILESET                                                                             \
    ((ul_tileset){                                                                                 \
        .max_zoom = UL_MAX_ZOOM, .bounds = UL_WORLD, .reach = UL_WORLD, .center = {0.5, 0.5, 0}})

/* In degrees: west, south, east and north; or longitude, latitude and a zoom. The text has commas
 * between them. Values that make no sense are ignored. */
void ul_tileset_set_bounds(ul_tileset *tileset, const double bounds[4]);
void ul_tileset_set_center(ul_tileset *tileset, const double center[3]);
void ul_tileset_read_bounds(ul_tileset *tileset, const char *text);
void ul_tileset_read_center(ul_tileset *tileset, const char *text);

enum {
    UL_SURVEY_SIZE = 16384
};

/* A source's first tiles, level by level from the coarsest. Zero is empty. */
typedef struct ul_survey {
    ul_array tiles; /* Of ul_tile_id. */
    bool cut_short; /* There are more. */
} ul_survey;

/* Ignores numbers that are no tile's. Returns false once the survey is full. */
bool ul_survey_add(ul_survey *survey, int64_t z, int64_t x, int64_t y);
/* Fits the tileset to the tiles, and frees the survey. False if there are none. */
bool ul_survey_finish(ul_survey *survey, ul_tileset *tileset);
