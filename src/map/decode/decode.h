/* Encoded tiles to the bytes that the GPU takes. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <unlost/error.h>

#include "map/decode/content.h"
#include "map/support/tile_id.h"

/* PNG, JPEG, WebP or MVT, compressed or not, told apart by the bytes alone. */
unlost_status ul_decode_tile(unlost_bytes bytes, const atomic_bool *cancelled, ul_decoded *decoded,
                             unlost_error *error);
unlost_status ul_decode_vector_tile(unlost_bytes bytes, const atomic_bool *cancelled,
                                    ul_decoded *decoded, unlost_error *error);

/* Meridians and parallels, as the vector layers "minor" and "major". */
unlost_status ul_make_graticule(ul_tile_id id, ul_decoded *decoded, unlost_error *error);

/* Replaces a raster tile's content by one of half the width and height. */
bool ul_halve_raster(ul_decoded *decoded);
