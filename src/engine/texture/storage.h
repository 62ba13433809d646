/* The GPU texture that a handle shares with its clones and watches. It follows the device's default
 * retention, so it takes part in a recovery only to be reloaded, or to fit another adapter. */
#pragma once

#include "engine/state.h"
#include "engine/texture/original.h"

typedef struct ul_storage {
    TAILQ_ENTRY(ul_storage) link;
    unlost_texture_info info; /* Without a sampler or references. */
    unsigned holders;
    bool mipmaps;
    bool replaced; /* Its watches have yet to hear of it. */
    ul_original original;
    TAILQ_HEAD(, unlost_texture_watch) watches;
    char label[];
} ul_storage;

struct unlost_texture {
    ul_storage *storage;
    unlost_sampler_desc sampler_desc;
    WGPUSampler sampler;
    uint32_t references;
};

/* `info` gives the engine, the size, whether it is a target, and perhaps the format. The result has
 * one holder. */
ul_storage *ul_storage_create(unlost_texture_info info, const unlost_texture_desc *desc,
                              unlost_error *error);
void ul_storage_release(ul_storage *storage);

size_t ul_storage_texel_bytes(const ul_storage *storage);

/* Writes all of the first level, from an image of the full size. */
unlost_status ul_storage_fill(ul_storage *storage, const unlost_image *image, unlost_error *error);
/* `region` lies inside the texture, and has its `bytes_per_row`. */
unlost_status ul_storage_update(ul_storage *storage, const unlost_texture_region *region,
                                const void *pixels, unlost_error *error);

/* Replaces the GPU texture with one made from the original. A failure changes nothing. */
unlost_status ul_storage_remake(ul_storage *storage, uint32_t halvings, unlost_error *error);
