/* A layer's sprites: as the program gave them, as instances, and in a vertex buffer. */
#pragma once

#include "sprite/atlas.h"

/* As sprite.wgsl reads it. */
typedef struct ul_sprite_instance {
    float x, y, rotation;
    float left, top, width, height; /* Of the quad, from the anchor, scaled. */
    uint16_t region[4];
    uint32_t color;
    uint32_t frame; /* With UL_ROTATED_FRAME. */
} ul_sprite_instance;

enum {
    UL_ROTATED_FRAME = 1 << 30,
    UL_CHUNK_SPRITES = 1024 /* Changes are uploaded in units of this many. */
};

typedef struct ul_batch {
    unlost_engine *engine;
    unlost_sprite_atlas *atlas; /* Borrowed. */
    unlost_sprite *sprites;
    ul_sprite_instance *instances;
    size_t count, capacity;
    WGPUBuffer buffer; /* Of `capacity` instances. */
    struct {
        bool changed, animated;
    } chunks[UNLOST_MAX_SPRITES / UL_CHUNK_SPRITES];
} ul_batch;

/* Each is the unlost_sprite_layer function of its name. */
unlost_status ul_batch_add(ul_batch *batch, const unlost_sprite *sprites, size_t count,
                           unlost_error *error);
unlost_status ul_batch_set(ul_batch *batch, size_t first, const unlost_sprite *sprites,
                           size_t count, unlost_error *error);
unlost_status ul_batch_remove(ul_batch *batch, size_t first, size_t count, unlost_error *error);

/* Makes the buffer show the sprites as they are at `time`. */
void ul_batch_upload(ul_batch *batch, double time);
void ul_batch_free(ul_batch *batch);
