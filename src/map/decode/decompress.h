#pragma once

#include "map/support/bytes.h"

typedef enum ul_compression {
    UL_UNCOMPRESSED,
    UL_DEFLATE, /* As gzip or as zlib. */
    UL_BROTLI,
    UL_ZSTD
} ul_compression;

/* By the first bytes. Brotli has no such mark, so a container has to state it. */
ul_compression ul_compression_of(unlost_bytes bytes);
/* The caller frees `plain`, which is empty after a failure. */
unlost_status ul_decompress(ul_compression compression, unlost_bytes packed, unlost_bytes *plain,
                            unlost_error *error);
