#include "map/decode/decompress.h"

#include <assert.h>
#include <brotli/decode.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "map/support/fail.h"

typedef enum result {
    WHOLE,
    NO_ROOM,
    DAMAGED
} result;

static bool is_gzip(unlost_bytes bytes)
{
    return bytes.size >= 2 && bytes.data[0] == 0x1f && bytes.data[1] == 0x8b;
}

ul_compression ul_compression_of(unlost_bytes bytes)
{
    if (bytes.size < 4)
        return UL_UNCOMPRESSED;
    const uint8_t *at = bytes.data;
    const bool is_zlib = (at[0] & 0x8f) == Z_DEFLATED && ((at[0] << 8) | at[1]) % 31 == 0;
    if (is_gzip(bytes) || is_zlib)
        return UL_DEFLATE;
    return memcmp(at, "\x28\xb5\x2f\xfd", 4) == 0 ? UL_ZSTD : UL_UNCOMPRESSED;
}

/* Each of these is given the room in `plain->size`, and leaves there how much it has used. */

static result from_deflate(unlost_bytes packed, unlost_bytes *plain)
{
    z_stream stream = {.next_in = packed.data,
                       .avail_in = (uInt)packed.size,
                       .next_out = plain->data,
                       .avail_out = (uInt)plain->size};
    const int either_header = 32;
    int code = inflateInit2(&stream, MAX_WBITS + either_header);
    if (code == Z_OK)
        code = inflate(&stream, Z_FINISH);
    /* A gzip file may be several, end to end. */
    while (code == Z_STREAM_END && is_gzip((unlost_bytes){stream.next_in, stream.avail_in}) &&
           inflateReset(&stream) == Z_OK)
        code = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    plain->size -= stream.avail_out;
    if (code == Z_STREAM_END)
        return WHOLE;
    return code == Z_BUF_ERROR && stream.avail_out == 0 ? NO_ROOM : DAMAGED;
}

static result from_brotli(unlost_bytes packed, unlost_bytes *plain)
{
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!state)
        return DAMAGED;
    const uint8_t *in = packed.data;
    uint8_t *out = plain->data;
    size_t room = plain->size;
    const BrotliDecoderResult code =
        BrotliDecoderDecompressStream(state, &packed.size, &in, &room, &out, NULL);
    BrotliDecoderDestroyInstance(state);
    plain->size -= room;
    if (code == BROTLI_DECODER_RESULT_SUCCESS)
        return WHOLE;
    return code == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT ? NO_ROOM : DAMAGED;
}

static result from_zstd(unlost_bytes packed, unlost_bytes *plain)
{
    plain->size = ZSTD_decompress(plain->data, plain->size, packed.data, packed.size);
    if (!ZSTD_isError(plain->size))
        return WHOLE;
    return ZSTD_getErrorCode(plain->size) == ZSTD_error_dstSize_tooSmall ? NO_ROOM : DAMAGED;
}

static result from_plain(unlost_bytes packed, unlost_bytes *plain)
{
    assert(packed.size <= plain->size);
    plain->size = packed.size;
    if (packed.size > 0)
        memcpy(plain->data, packed.data, packed.size);
    return WHOLE;
}

unlost_status ul_decompress(ul_compression compression, unlost_bytes packed, unlost_bytes *plain,
                            unlost_error *error)
{
    static const struct {
        const char *name;
        result (*run)(unlost_bytes packed, unlost_bytes *plain);
    } methods[] = {[UL_UNCOMPRESSED] = {"", from_plain},
                   [UL_DEFLATE] = {"gzip or zlib", from_deflate},
                   [UL_BROTLI] = {"Brotli", from_brotli},
                   [UL_ZSTD] = {"Zstandard", from_zstd}};
    *plain = (unlost_bytes){0};
    /* Few streams state their size, so one that outgrows its room starts over in more. */
    result outcome = NO_ROOM;
    for (size_t room = packed.size + 256; outcome == NO_ROOM;) {
        room = MIN(8 * room, UL_MAX_TILE_BYTES);
        unlost_bytes attempt = {malloc(room + 1), room};
        if (!attempt.data)
            return ul_map_no_memory(error);
        if ((outcome = methods[compression].run(packed, &attempt)) == WHOLE) {
            attempt.data[attempt.size] = '\0';
            *plain = attempt;
            return UNLOST_OK;
        }
        free(attempt.data);
        if (outcome == NO_ROOM && room == UL_MAX_TILE_BYTES)
            return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                               "its %s stream holds more than %d MiB", methods[compression].name,
                               UL_MAX_TILE_BYTES >> 20);
    }
    return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "its %s stream is damaged",
                       methods[compression].name);
}
