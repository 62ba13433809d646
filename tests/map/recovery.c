/* Losses at the driver's level, and the ways in which a map is known to come back wrong. */
#include "map/support/world.h"

static ul_injector_counters injected(void)
{
    return test_injector()->counters();
}

/* Raster tiles, with vector ones over them. */
static void add_both_kinds(void)
{
    unlost_map_layer_set_opacity(add_level(pyramid_file("pyramid", 2, 16), 2), 0.75F);
    add_layer((unlost_map_layer_desc){.tile_size = 128});
}

TEST(the_same_view_is_back_at_once_with_no_tile_loaded_again)
{
    world_open((unlost_map_desc){0});
    add_both_kinds();
    look_at(20, 10, 0.3);
    remember_frame();
    const unlost_map_stats before = stats();
    for (int loss = 0; loss < 2; loss++) {
        test_stage_lose(&stage);
        assert_frame_is_remembered(glance());
    }
    assert_int_equal(stats().loads, before.loads);
    assert_int_equal(stats().indexed_tiles, before.indexed_tiles);
    assert_int_equal(stats().host_bytes, before.host_bytes);
}

TEST(the_layer_holds_no_second_copy_of_the_tiles)
{
    world_open((unlost_map_desc){0});
    add_level(pyramid_file("large", 1, 256), 1);
    remember_frame();
    unlost_error error;
    assert_ok(unlost_checkpoint(stage.device, &error), error);
    const unlost_counters held = unlost_get_counters(stage.device);
    assert_int_equal(stats().host_bytes, 4 * 256 * 256 * 4);
    assert_uint_in_range(held.saved_bytes + held.journal_bytes, 0, stats().host_bytes / 16);
    test_stage_lose(&stage);
    assert_frame_is_remembered(glance());
}

TEST(a_loss_at_each_submission_of_loading_and_evicting_leaves_the_same_picture)
{
    const char *file = pyramid_file("pyramid", 2, 16);
    for (int transient = 0; transient <= 1; transient++) {
        for (unsigned submission = 1; submission <= 3; submission++) {
            world_open((unlost_map_desc){
                .host_bytes = 16 << 14, .gpu_bytes = 16 << 14, .no_host_bytes = transient});
            unlost_map_layer *first = add_level(file, 1);
            settled();
            test_faults("submit=%u", submission);
            look_at(0, 0, 1);
            settled();
            unlost_map_layer_set_visible(first, false);
            add_level(file, 2);
            look_at(0, 0, 0);
            assert_shows_level(settled(), 2);
            assert_int_equal(unlost_get_counters(stage.device).recoveries, 1);
            world_close(NULL);
        }
    }
}

static unsigned losses, recoveries;

static void count_loss(TEST_UNUSED unlost_engine *engine, TEST_UNUSED unlost_loss_reason reason,
                       TEST_UNUSED const char *message, TEST_UNUSED void *userdata)
{
    losses++;
}

static void count_recovery(TEST_UNUSED unlost_engine *engine, TEST_UNUSED void *userdata)
{
    recoveries++;
}

static void count_callbacks(void)
{
    losses = recoveries = 0;
    unlost_enable_map_recovery(
        stage.engine,
        &(unlost_recovery_callbacks){.on_lost = count_loss, .on_recovered = count_recovery});
}

static bool has_recovered(void)
{
    return recoveries > 0;
}

static bool is_lost(void)
{
    return losses > 0;
}

TEST(an_idle_map_returns_by_itself_with_one_line_in_the_log)
{
    world_open_with((unlost_map_desc){0}, &(unlost_engine_desc){.on_demand = true});
    add_both_kinds();
    remember_frame();
    count_callbacks();
    test_capture_begin();
    test_lose_now();
    run_until(has_recovered);
    const char *said = test_capture_end();
    assert_contains(said, "recovered");
    assert_int_equal(test_occurrences(said, "\n"), 1);
    assert_int_equal(unlost_get_counters(stage.device).recoveries, 1);
    assert_frame_is_remembered(glance());
}

TEST(two_maps_and_many_listeners_make_one_new_device)
{
    world_open((unlost_map_desc){0});
    add_level(pyramid_file("pyramid", 2, 16), 2);
    unlost_map *second = unlost_map_create(stage.surface, NULL, NULL);
    assert_non_null(unlost_map_add_layer(second, NULL, NULL));
    remember_frame();
    count_callbacks();
    count_callbacks();
    test_no_faults();
    test_stage_lose(&stage);
    assert_frame_is_remembered(settled());
    assert_int_equal(recoveries, 2);
    assert_int_equal(injected().device_requests, 1);
    assert_int_equal(injected().live_devices, 1);
    unlost_map_destroy(second);
}

TEST(a_destroyed_device_stays_destroyed)
{
    world_open((unlost_map_desc){.no_host_bytes = true});
    add_both_kinds();
    remember_frame();
    count_callbacks();
    test_no_faults();
    wgpuDeviceDestroy(stage.device);
    unlost_map_pan(map, 10, 0);
    unlost_engine_start(stage.engine);
    for (int turn = 0; turn < 20; turn++)
        assert_int_equal(unlost_engine_turn(stage.engine), UNLOST_DESTROYED);
    assert_int_equal(injected().device_requests, 0);
    assert_int_equal(losses + recoveries, 0);
}

TEST(no_layer_is_missing_not_even_one_hidden_at_the_loss_or_added_during_it)
{
    world_open((unlost_map_desc){0});
    const unlost_map_layer_desc lines = {.tile_size = 128};
    unlost_map_layer *hidden = add_level(pyramid_file("pyramid", 2, 16), 2);
    unlost_map_layer *late = add_layer(lines);
    remember_frame();
    unlost_map_remove_layer(late);
    unlost_map_layer_set_visible(hidden, false);
    settled();

    count_callbacks();
    test_faults("refuse=always");
    test_lose_now();
    run_until(is_lost);
    add_layer(lines);
    assert_int_equal(unlost_get_state(stage.device), UNLOST_LOST);
    test_no_faults();
    run_until(has_recovered);
    unlost_map_layer_set_visible(hidden, true);
    assert_frame_is_remembered(settled());
}

TEST(on_a_weaker_adapter_the_pool_shrinks_and_the_map_is_drawn_coarser)
{
    const char *file = pyramid_file("large", 2, 256);
    for (int transient = 0; transient <= 1; transient++) {
        world_open((unlost_map_desc){.no_host_bytes = transient});
        add_level(file, 2);
        assert_shows_level(settled(), 2);
        assert_int_equal(stats().gpu_bytes, 4 << 20);
        test_faults("max_texture=256");
        test_stage_lose(&stage);
        assert_int_equal(stats().gpu_capacity, 1 << 20);
        assert_uint_in_range(stats().gpu_bytes, 0, 1 << 20);
        assert_shows_level(settled(), 1);
        assert_int_equal(stats().levels_dropped, 1);
        assert_int_equal(stats().gpu_bytes, 1 << 20);
        world_close(NULL);
    }
}

TEST(a_tile_too_large_for_the_weaker_adapter_is_halved_and_not_loaded_again)
{
    world_open((unlost_map_desc){0});
    add_level(pyramid_file("huge", 0, 1024), 0);
    remember_frame();
    test_faults("max_texture=256");
    test_stage_lose(&stage);
    assert_frame_is_remembered(glance());
    assert_int_equal(stats().gpu_bytes, 256 * 256 * 4);
    assert_int_equal(stats().loads, 1);
    test_stage_lose(&stage);
    assert_frame_is_remembered(glance());
}

TEST(a_weaker_adapter_will_do_when_the_loss_is_met_in_a_frame)
{
    world_open((unlost_map_desc){0});
    add_level(pyramid_file("huge", 0, 1024), 0);
    remember_frame();
    test_faults("max_texture=256 submit=1");
    look_at(0, 0, 0);
    settled();
    assert_frame_is_remembered(settled());
    assert_int_equal(unlost_get_counters(stage.device).recoveries, 1);
    assert_int_equal(stats().gpu_bytes, 256 * 256 * 4);
}

TEST(with_the_hardware_gone_the_map_goes_on_in_software_and_says_so)
{
    world_open((unlost_map_desc){0}); /* The injector loads with the first instance. */
    test_faults("pose=Card");
    unlost_map_destroy(map);
    map = NULL;
    test_stage_close(&stage);
    world_open_with((unlost_map_desc){0},
                    &(unlost_engine_desc){.policy = {.attempts = 1, .retry_delay_ms = 1}});
    assert_false(unlost_engine_get_info(stage.engine).fallback);
    add_both_kinds();
    remember_frame();
    test_capture_begin();
    test_stage_lose(&stage);
    assert_int_equal(test_occurrences(test_capture_end(), "the fallback adapter"), 1);
    assert_true(unlost_engine_get_info(stage.engine).fallback);
    assert_frame_is_remembered(glance());
}

TEST(a_map_whose_kind_is_not_enabled_fails_the_recovery)
{
    stage = test_stage_open(SIDE, SIDE, NULL);
    unlost_enable_sprite_recovery(stage.engine, NULL);
    world_new_map((unlost_map_desc){0});
    test_capture_begin();
    assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
    assert_contains(test_capture_end(), "map");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_same_view_is_back_at_once_with_no_tile_loaded_again),
        WORLD_TEST(the_layer_holds_no_second_copy_of_the_tiles),
        WORLD_TEST(a_loss_at_each_submission_of_loading_and_evicting_leaves_the_same_picture),
        WORLD_TEST(an_idle_map_returns_by_itself_with_one_line_in_the_log),
        WORLD_TEST(two_maps_and_many_listeners_make_one_new_device),
        WORLD_TEST(a_destroyed_device_stays_destroyed),
        WORLD_TEST(no_layer_is_missing_not_even_one_hidden_at_the_loss_or_added_during_it),
        WORLD_TEST(on_a_weaker_adapter_the_pool_shrinks_and_the_map_is_drawn_coarser),
        WORLD_TEST(a_tile_too_large_for_the_weaker_adapter_is_halved_and_not_loaded_again),
        WORLD_TEST(a_weaker_adapter_will_do_when_the_loss_is_met_in_a_frame),
        WORLD_TEST(with_the_hardware_gone_the_map_goes_on_in_software_and_says_so),
        WORLD_TEST(a_map_whose_kind_is_not_enabled_fails_the_recovery),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
