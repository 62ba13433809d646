#include "map/support/world.h"

#include <stdlib.h>
#include <time.h>

test_stage stage;
unlost_map *map;

static unlost_image latest, remembered;
static unsigned worlds;

void world_new_map(unlost_map_desc desc)
{
    unlost_map_destroy(map);
    desc.cache_folder = desc.cache_folder ? desc.cache_folder : scratch("cache-%u", worlds);
    unlost_error error;
    if (!(map = unlost_map_create(stage.surface, &desc, &error)))
        fail_msg("%s", error.message);
}

void world_open_with(unlost_map_desc desc, const unlost_engine_desc *engine)
{
    stage = test_stage_open(SIDE, SIDE, engine);
    unlost_enable_map_recovery(stage.engine, NULL);
    world_new_map(desc);
}

void world_open(unlost_map_desc desc)
{
    world_open_with(desc, &(unlost_engine_desc){.on_demand = true, .policy = {.quiet = true}});
}

int world_close(TEST_UNUSED void **state)
{
    worlds++;
    unlost_image_free(&latest);
    unlost_image_free(&remembered);
    unlost_map_destroy(map);
    map = NULL;
    if (stage.engine) {
        test_no_faults();
        test_stage_close(&stage);
    }
    stage = (test_stage){0};
    return 0;
}

unlost_map_layer *add_layer(unlost_map_layer_desc desc)
{
    unlost_error error;
    unlost_map_layer *layer = unlost_map_add_layer(map, &desc, &error);
    if (!layer)
        fail_msg("%s", error.message);
    return layer;
}

unlost_map_layer *add_level(const char *source, uint32_t level)
{
    return add_layer((unlost_map_layer_desc){.source = source, .tile_size = SIDE >> level});
}

void look_at(double longitude, double latitude, double zoom)
{
    unlost_error error;
    assert_ok(unlost_map_set_view(map, (unlost_map_view){longitude, latitude, zoom}, &error),
              error);
}

unlost_map_stats stats(void)
{
    return unlost_map_get_stats(map);
}

const unlost_image *glance(void)
{
    unlost_image_free(&latest);
    latest = test_stage_frame(&stage);
    return &latest;
}

const unlost_image *settled(void)
{
    unlost_error error;
    assert_ok(unlost_engine_settle(stage.engine, 0, &error), error);
    return glance();
}

void run_until(bool (*condition)(void))
{
    unlost_engine_start(stage.engine);
    for (const time_t deadline = time(NULL) + 60; !condition();) {
        assert_true(time(NULL) < deadline);
        assert_int_not_equal(unlost_engine_turn(stage.engine), UNLOST_FAILED);
    }
    unlost_engine_stop(stage.engine);
}

void remember_frame(void)
{
    test_assert_not_blank(settled());
    unlost_image_free(&remembered);
    remembered = latest;
    latest = (unlost_image){0};
}

void assert_frame_is_remembered(const unlost_image *frame)
{
    test_assert_same_image(frame, &remembered);
}

void assert_color(const unlost_image *frame, uint32_t x, uint32_t y, uint32_t color, int tolerance)
{
    const uint32_t found = test_pixel(frame, x, y);
    for (int shift = 0; shift < 32; shift += 8) {
        if (abs((int)(found >> shift & 255) - (int)(color >> shift & 255)) > tolerance)
            fail_msg("the pixel at %u, %u is %08x, not %08x", x, y, found, color);
    }
}

uint32_t color_of_place(const unlost_image *frame, uint32_t z, uint32_t x, uint32_t y)
{
    const uint32_t side = SIDE >> z;
    return test_pixel(frame, ((x + 1) * side) - 1, ((y + 1) * side) - 1);
}

void assert_shows_level(const unlost_image *frame, uint32_t z)
{
    for (uint32_t y = 0; y < 1U << z; y++) {
        for (uint32_t x = 0; x < 1U << z; x++) {
            assert_int_equal(color_of_place(frame, z, x, y), tile_color(z, x, y));
            assert_color(frame, x * (SIDE >> z), y * (SIDE >> z), MARK, 0);
        }
    }
}
