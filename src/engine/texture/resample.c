#include "engine/texture/resample.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* Pixel `at` of a row of `to` stands for those from edge(at) up to edge(at + 1) of `from`. */
static uint32_t edge(uint32_t at, uint32_t from, uint32_t to)
{
    return (uint32_t)((uint64_t)at * from / to);
}

/* The inverse of `edge`. */
static uint32_t owner(uint32_t at, uint32_t from, uint32_t to)
{
    return (uint32_t)((((uint64_t)at + 1) * to - 1) / from);
}

unlost_texture_region ul_resampled_region(const unlost_image *image, uint32_t width,
                                          uint32_t height, const unlost_texture_region *region)
{
    unlost_texture_region part = {.x = owner(region->x, image->width, width),
                                  .y = owner(region->y, image->height, height)};
    part.width = owner(region->x + region->width - 1, image->width, width) + 1 - part.x;
    part.height = owner(region->y + region->height - 1, image->height, height) + 1 - part.y;
    part.bytes_per_row = (size_t)part.width * 4;
    return part;
}

static float decode(float value, bool srgb)
{
    if (!srgb)
        return value;
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static uint8_t encode(float value, bool srgb)
{
    if (srgb)
        value = value <= 0.0031308F ? value * 12.92F : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
    return (uint8_t)lrintf(value * 255);
}

static void average(const unlost_image *image, const unlost_texture_region *box,
                    const float decoded[256], bool srgb, uint8_t out[4])
{
    float color[3] = {0}, weights = 0, alpha = 0;
    for (size_t y = box->y; y < box->y + box->height; y++) {
        const uint8_t *pixel = image->pixels + (y * image->width + box->x) * 4;
        for (uint32_t x = 0; x < box->width; x++, pixel += 4) {
            /* The colour of a transparent pixel counts only where all are so. */
            const float weight = (float)pixel[3] + 1.0F / 1024;
            for (int i = 0; i < 3; i++)
                color[i] += decoded[pixel[i]] * weight;
            weights += weight;
            alpha += (float)pixel[3];
        }
    }
    for (int i = 0; i < 3; i++)
        out[i] = encode(color[i] / weights, srgb);
    out[3] = (uint8_t)lrintf(alpha / (float)(box->width * box->height));
}

uint8_t *ul_resample(const unlost_image *image, uint32_t width, uint32_t height,
                     const unlost_texture_region *part, bool srgb)
{
    assert(width <= image->width && height <= image->height);
    float decoded[256];
    for (int i = 0; i < 256; i++)
        decoded[i] = decode((float)i / 255, srgb);
    uint8_t *pixels = malloc((size_t)part->width * part->height * 4), *out = pixels;
    for (uint32_t y = part->y; pixels && y < part->y + part->height; y++) {
        unlost_texture_region box = {.y = edge(y, image->height, height)};
        box.height = edge(y + 1, image->height, height) - box.y;
        for (uint32_t x = part->x; x < part->x + part->width; x++, out += 4) {
            box.x = edge(x, image->width, width);
            box.width = edge(x + 1, image->width, width) - box.x;
            average(image, &box, decoded, srgb, out);
        }
    }
    return pixels;
}
