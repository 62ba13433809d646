/* Radiance pictures: a header of lines, then scanlines of RGBE, flat or run-length encoded. */
#include <stdlib.h>
#include <string.h>

#include "scene/formats/half.h"
#include "scene/formats/sky.h"

typedef struct cursor {
    ul_reader *reader;
    unlost_bytes file;
    size_t at;
} cursor;

static const uint8_t *next_bytes(cursor *in, size_t count)
{
    const uint8_t *bytes = ul_slice(in->reader, in->file, in->at, count, "the picture").data;
    in->at += count;
    return bytes;
}

static void next_line(cursor *in, char *line, size_t size)
{
    size_t length = 0;
    for (uint8_t byte; (byte = *next_bytes(in, 1)) != '\n';)
        if (byte != '\r' && length + 1 < size)
            line[length++] = (char)byte;
    line[length] = 0;
}

/* Reads the like of "-Y 512", and returns whether the sign is a plus. */
static bool read_axis(ul_reader *reader, char **text, char axis, uint32_t *size)
{
    const char *start = *text + strspn(*text, " ");
    if ((start[0] != '+' && start[0] != '-') || start[1] != axis)
        ul_refuse(reader, "the resolution is not of the form \"-Y height +X width\"");
    const long value = strtol(start + 2, text, 10);
    if (value <= 0)
        ul_refuse(reader, "the picture has no size along %c", axis);
    if (value > UL_MAX_PANORAMA_WIDTH)
        ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT,
                     "%ld pixels along %c are over the limit of %d", value, axis,
                     UL_MAX_PANORAMA_WIDTH);
    *size = (uint32_t)value;
    return start[0] == '+';
}

static void read_channel_runs(cursor *in, uint8_t (*row)[4], uint32_t width)
{
    for (int channel = 0; channel < 4; channel++) {
        for (uint32_t x = 0; x < width;) {
            const uint32_t code = *next_bytes(in, 1);
            const bool repeat = code > 128;
            const uint32_t count = repeat ? code - 128 : code;
            if (count == 0 || count > width - x)
                ul_refuse(in->reader, "a run of %u pixels does not fit its scanline", count);
            const uint8_t *values = next_bytes(in, repeat ? 1 : count);
            for (uint32_t i = 0; i < count; i++)
                row[x++][channel] = values[repeat ? 0 : i];
        }
    }
}

/* In the older encoding, (1, 1, 1, n) repeats the last pixel; each one in a row counts 256-fold. */
static void read_pixels(cursor *in, uint8_t (*row)[4], uint32_t width)
{
    unsigned shift = 0;
    for (uint32_t x = 0; x < width;) {
        const uint8_t *pixel = next_bytes(in, 4);
        if (memcmp(pixel, "\1\1\1", 3) != 0) {
            memcpy(row[x++], pixel, 4);
            shift = 0;
            continue;
        }
        if (x == 0 || shift > 16 || (uint32_t)pixel[3] << shift > width - x)
            ul_refuse(in->reader, "a repeat does not fit its scanline");
        for (uint32_t count = (uint32_t)pixel[3] << shift; count; count--, x++)
            memcpy(row[x], row[x - 1], 4);
        shift += 8;
    }
}

static void read_scanline(cursor *in, uint8_t (*row)[4], uint32_t width)
{
    const uint8_t *mark = next_bytes(in, 4);
    if (width < 8 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128) {
        in->at -= 4;
        read_pixels(in, row, width);
        return;
    }
    const uint32_t length = (uint32_t)mark[2] << 8 | mark[3];
    if (length != width)
        ul_refuse(in->reader, "a scanline has %u pixels, not %u", length, width);
    read_channel_runs(in, row, width);
}

void ul_parse_radiance(ul_reader *reader, unlost_bytes file, void *result)
{
    ul_sky *sky = result;
    cursor in = {reader, file, 0};
    char line[128] = "";

    /* EXPOSURE says what the radiances have been multiplied by. */
    float exposure = 1;
    for (next_line(&in, line, sizeof line); *line; next_line(&in, line, sizeof line)) {
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "32-bit_rle_rgbe"))
            ul_refuse_as(reader, UNLOST_ERROR_UNSUPPORTED, "only RGBE is supported, not %s", line);
        if (strncmp(line, "EXPOSURE=", 9) == 0)
            exposure *= strtof(line + 9, NULL);
    }
    if (!isnormal(exposure) || exposure < 0) /* Some writers put 0 for none. */
        exposure = 1;

    next_line(&in, line, sizeof line);
    char *text = line;
    const bool upwards = read_axis(reader, &text, 'Y', &sky->height);
    const bool rightwards = read_axis(reader, &text, 'X', &sky->width);

    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = ldexpf(1, exponent - 136) / exposure;

    float *pixels = ul_take(reader, (size_t)sky->width * sky->height, 3 * sizeof(float));
    uint8_t (*row)[4] = ul_take(reader, sky->width, 4);
    for (uint32_t y = 0; y < sky->height; y++) {
        read_scanline(&in, row, sky->width);
        float *out = pixels + (size_t)(upwards ? sky->height - 1 - y : y) * sky->width * 3;
        for (uint32_t x = 0; x < sky->width; x++) {
            const uint8_t *rgbe = row[rightwards ? x : sky->width - 1 - x];
            for (int c = 0; c < 3; c++)
                *out++ = ul_clamp_radiance((float)rgbe[c] * scales[rgbe[3]]);
        }
    }
    sky->form = UL_SKY_PANORAMA;
    sky->pixels = pixels;
}
