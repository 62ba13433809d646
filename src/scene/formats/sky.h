/* The three formats of environments. Faces come in the order +X, -X, +Y, -Y, +Z, -Z. */
#pragma once

#include "scene/formats/reader.h"

#define UL_MAX_PANORAMA_WIDTH 16384
#define UL_MAX_CUBE_LEVELS 12

typedef enum ul_sky_form {
    UL_SKY_PANORAMA,   /* `pixels` is one equirectangular image. */
    UL_SKY_CUBE,       /* `pixels` is six faces. */
    UL_SKY_PREFILTERED /* `faces` is six RGBD images a level, still encoded, bottom row first. */
} ul_sky_form;

typedef struct ul_sky {
    ul_sky_form form;
    uint32_t width, height;
    const float *pixels; /* Linear RGB, top row first. */

    unlost_bytes faces[UL_MAX_CUBE_LEVELS][6];
    uint32_t level_count;
    /* The level is `lod_scale` * log2(width * roughness^2); with 0, it is linear in roughness. */
    float lod_scale;
    bool left_handed;
} ul_sky;

/* Each fills a zeroed ul_sky. The first picks among the others by the file's signature. */
ul_parser ul_parse_sky, ul_parse_radiance, ul_parse_babylon_env, ul_parse_dds;

/* Refuses a size that is no power of two within the limit, and returns the most levels it has. */
uint32_t ul_check_cube_size(ul_reader *reader, uint32_t size);
