#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    UL_MAX_TILE_BYTES = 16 << 20 /* As stored or sent, and again when unzipped. */
};

/* `data` is from malloc. */
typedef struct ul_bytes {
    uint8_t *data;
    size_t size;
} ul_bytes;
