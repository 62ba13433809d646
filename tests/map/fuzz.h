#pragma once

#include <stddef.h>
#include <stdint.h>

/* An input's first byte picks the parser for the rest. */
enum {
    FUZZ_TILE,
    FUZZ_ARCHIVE,
    FUZZ_TILEJSON,
    FUZZ_TEMPLATE, /* A template, a line break, and a file's name. */
    FUZZ_HEADERS,  /* A line for each of ul_headers, and one for Content-Range. */
    FUZZ_TOTAL
};

extern size_t test_fuzz_accepted[FUZZ_TOTAL];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
