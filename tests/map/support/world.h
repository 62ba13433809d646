/* One map on a square surface, which shows the whole world at zoom 0. */
#pragma once

#include <unlost/map.h>

#include "engine/support/stage.h"
#include "map/support/tiles.h"
#include "support/faults.h"

enum {
    SIDE = 256
};

#define BACKGROUND 0x000000ffU

extern test_stage stage;
extern unlost_map *map;

/* The map's kind is enabled, and its disk cache is in the scratch folder. */
void world_open(unlost_map_desc desc);
void world_open_with(unlost_map_desc desc, const unlost_engine_desc *engine);
/* Replaces the map by an empty one, on the same engine and disk cache. */
void world_new_map(unlost_map_desc desc);
/* A teardown. It also clears the faults and the disk cache. */
int world_close(void **state);
#define WORLD_TEST(name) cmocka_unit_test_teardown(name, world_close)

unlost_map_layer *add_layer(unlost_map_layer_desc desc);
/* A layer that shows the tiles of `level` at zoom 0. */
unlost_map_layer *add_level(const char *source, uint32_t level);
void look_at(double longitude, double latitude, double zoom);
unlost_map_stats stats(void);

/* The present frame, or the one after every tile has had an answer. Valid until the next. */
const unlost_image *glance(void);
const unlost_image *settled(void);
/* Turns the running engine until `condition` holds. Fails after a minute. */
void run_until(bool (*condition)(void));

/* The settled frame, kept to compare with later ones. */
void remember_frame(void);
void assert_frame_is_remembered(const unlost_image *frame);

void assert_color(const unlost_image *frame, uint32_t x, uint32_t y, uint32_t color, int tolerance);
/* The colour of a tile's place at zoom 0, clear of the marks of it and its parent. */
uint32_t color_of_place(const unlost_image *frame, uint32_t z, uint32_t x, uint32_t y);
/* Asserts that each tile of the level is in its place, the right way up. */
void assert_shows_level(const unlost_image *frame, uint32_t z);
