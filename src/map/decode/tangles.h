#pragma once

#include "map/decode/tessellate.h"

/* Repairing a polygon takes memory for each crossing of its edges, and a few kilobytes of tile can
 * hold millions. This bounds their number by that of the edges whose boxes overlap. */
bool ul_is_too_tangled(GEOSContextHandle_t geos, const ul_path *rings, uint32_t ring_count);
