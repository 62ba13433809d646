#pragma once

#include <unlost/image.h>

enum {
    UL_MAX_TILE_BYTES = 16 << 20 /* As stored or sent, and again when unzipped. */
};
