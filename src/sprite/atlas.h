/* A texture with its frames and clips. Both only ever grow, so their numbers stay valid. */
#pragma once

#include <unlost/sprite.h>

#include "common/array.h"

/* A row that appended images fill from the left. */
typedef struct ul_shelf {
    uint32_t y, height, used;
} ul_shelf;

struct unlost_sprite_atlas {
    uint32_t references;
    unlost_texture *texture;
    unlost_texture_watch *watch; /* So that it may shrink while no layer shows it. */
    ul_array frames;             /* unlost_sprite_frame */
    void *names;                 /* A tsearch tree, which owns the frames' names. */
    ul_array shelves;            /* ul_shelf */
    uint32_t bottom;             /* No frame reaches below it. */
    ul_array clips;              /* unlost_sprite_clip_desc, each of which owns its frames. */
};

/* The frame that `sprite` shows at `time`. */
uint32_t ul_frame_at(const unlost_sprite_atlas *atlas, const unlost_sprite *sprite, double time);
