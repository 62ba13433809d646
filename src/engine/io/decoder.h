/* What the decoders of the three image formats share. */
#pragma once

#include <unlost/engine.h>

typedef struct ul_decoding {
    const uint8_t *bytes;
    size_t size;
    const char *name, *format;
    uint32_t max_side;
    unlost_image *image; /* The caller frees it on a failure. */
    unlost_error outcome;
} ul_decoding;

/* Allocates the pixels, or sets the outcome and returns false. */
bool ul_decoding_allocate(ul_decoding *job, uint32_t width, uint32_t height);
void ul_decoding_fail(ul_decoding *job, const char *cause);

void ul_decode_png(ul_decoding *job);
void ul_decode_jpeg(ul_decoding *job);
