/* The device, contexts and the loop, through a loss and without one. */
#include "engine/painter.h"
#include "support/faults.h"
#include "support/gpu.h"

typedef struct rig {
    test_stage stage;
    painter painted;
    witness heard;
    unsigned draws_at_recovery;
} rig;

static void note_draws(witness *heard, TEST_UNUSED unlost_engine *engine)
{
    rig *self = heard->userdata;
    self->draws_at_recovery = self->painted.draws;
}

static unlost_engine *rig_open(rig *self, unlost_engine_desc desc)
{
    desc.policy.quiet = true;
    *self = (rig){.stage = test_stage_open(16, 16, &desc),
                  .heard = {.on_recovered = note_draws, .userdata = self}};
    witness_enable(&self->heard, self->stage.engine, UNLOST_KIND_SCENE);
    painter_open(&self->painted, self->stage.surface, UNLOST_KIND_SCENE, NULL);
    return self->stage.engine;
}

static void rig_close(rig *self)
{
    painter_close(&self->painted);
    test_stage_close(&self->stage);
    test_no_faults();
}

static uint32_t tick(void *count)
{
    ++*(unsigned *)count;
    return 1;
}

TEST(updates_pause_through_a_loss_while_timers_and_pumps_go_on)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){.fixed_step = 0.25});
    unsigned ticks = 0;
    unlost_engine_add_timer(engine, 0, tick, &ticks, NULL);
    unlost_engine_start(engine);
    TURN_UNTIL(engine, r.painted.updates == 4);

    test_faults("absent=always");
    test_lose_now();
    ticks = r.painted.pumps = 0;
    TURN_UNTIL(engine, ticks >= 5 && r.painted.pumps >= 5);
    assert_int_equal(unlost_engine_get_info(engine).state, UNLOST_LOST);
    assert_int_equal(r.painted.updates, 4);
    assert_true(unlost_engine_get_info(engine).time == 1);

    test_no_faults();
    TURN_UNTIL(engine, r.heard.recovered);
    assert_int_equal(r.draws_at_recovery, 5);
    assert_true(unlost_engine_get_info(engine).time == 1.25);
    assert_true(unlost_engine_get_info(engine).running);
    rig_close(&r);
}

TEST(the_wall_clock_does_not_count_the_time_away)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){0});
    unlost_engine_start(engine);
    TURN_UNTIL(engine, r.painted.updates == 3);
    const double before = unlost_engine_get_info(engine).time;
    assert_true(before > 0);
    test_lose_now();
    TURN_UNTIL(engine, r.heard.recovered);
    assert_int_equal(r.painted.updates, 4);
    assert_true(unlost_engine_get_info(engine).time == before);
    rig_close(&r);
}

static void halt(TEST_UNUSED witness *heard, unlost_engine *engine)
{
    unlost_engine_stop(engine);
}

TEST(a_stopped_engine_stays_stopped_and_hears_of_the_recovery_with_no_frame)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){0});
    test_stage_lose(&r.stage);
    assert_int_equal(r.heard.recovered, 1);

    r.heard.on_lost = halt;
    unlost_engine_start(engine);
    test_stage_lose(&r.stage);
    unlost_engine_turn(engine);
    assert_int_equal(r.heard.recovered, 2);
    assert_int_equal(r.painted.updates + r.painted.draws, 0);
    assert_false(unlost_engine_get_info(engine).running);
    rig_close(&r);
}

TEST(an_on_demand_engine_draws_when_asked_and_by_itself_after_a_loss)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){.on_demand = true});
    unlost_engine_start(engine);
    TURN_UNTIL(engine, r.painted.pumps == 5);
    assert_int_equal(r.painted.draws, 1);
    unlost_engine_request_frame(engine);
    TURN_UNTIL(engine, r.painted.pumps == 10);
    assert_int_equal(r.painted.draws, 2);
    unlost_image before = test_stage_read(&r.stage);

    test_lose_now();
    TURN_UNTIL(engine, r.heard.recovered);
    assert_int_equal(r.draws_at_recovery, 3);
    unlost_image after = test_stage_read(&r.stage);
    assert_int_equal(r.painted.draws, 3);
    assert_int_equal(r.painted.updates, 2);
    test_assert_not_blank(&after);
    test_assert_same_image(&before, &after);
    unlost_image_free(&before);
    unlost_image_free(&after);
    rig_close(&r);
}

static void tint_by_time(const unlost_frame *frame, void *userdata)
{
    const painter *painted = userdata;
    const float tint[] = {1, (float)frame->time, 1 - (float)frame->time, 0.5F};
    wgpuQueueWriteBuffer(unlost_engine_queue(frame->engine), painted->tint, 0, tint, sizeof tint);
}

/* Three frames that each blend over the last, in a target that only the GPU holds. */
static unlost_image accumulate(unsigned lose_at_call, bool *fired)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){.fixed_step = 0.25});
    unlost_texture *target = unlost_texture_create_target(engine, 8, 8, 0, NULL, NULL);
    r.painted.target = unlost_texture_get_info(target).view;
    unlost_context_create(engine,
                          &(unlost_context_desc){.kind = UNLOST_KIND_SCENE,
                                                 .update = tint_by_time,
                                                 .userdata = &r.painted},
                          NULL);
    if (lose_at_call)
        test_faults("submit=%u", lose_at_call);
    unlost_error error;
    for (int frame = 0; frame < 3; frame++)
        assert_ok(unlost_engine_render(engine, &error), error);
    unlost_image image;
    assert_ok(unlost_texture_read(target, &image, &error), error);
    assert_int_equal(r.painted.updates, 3);
    *fired = r.heard.lost;
    assert_int_equal(r.heard.recovered, r.heard.lost);
    unlost_texture_release(target);
    rig_close(&r);
    return image;
}

TEST(a_loss_at_any_submission_neither_drops_nor_repeats_a_frame)
{
    bool fired;
    unlost_image unbroken = accumulate(0, &fired);
    test_assert_not_blank(&unbroken);
    unsigned call = 0;
    do {
        unlost_image image = accumulate(++call, &fired);
        test_assert_same_image(&unbroken, &image);
        unlost_image_free(&image);
    } while (fired);
    assert_true(call > 4);
    unlost_image_free(&unbroken);
}

TEST(a_read_of_a_surface_that_a_loss_overtakes_is_made_again)
{
    rig r;
    rig_open(&r, (unlost_engine_desc){0});
    unlost_image before = test_stage_frame(&r.stage);
    test_assert_not_blank(&before);
    const char *const faults[] = {"submit=1", "submit=1 late=3"};
    for (unsigned i = 0; i < TEST_COUNT(faults); i++) {
        test_faults("%s", faults[i]);
        unlost_image after = test_stage_read(&r.stage);
        assert_int_equal(r.heard.recovered, i + 1);
        test_assert_same_image(&before, &after);
        unlost_image_free(&after);
    }
    unlost_image_free(&before);
    rig_close(&r);
}

TEST(a_destroyed_device_stays_down_and_tells_no_handle)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){0});
    test_no_faults();
    wgpuDeviceDestroy(r.stage.device);
    assert_int_equal(unlost_engine_run(engine, NULL), UNLOST_ERROR_DEVICE_LOST);
    assert_int_equal(unlost_engine_turn(engine), UNLOST_DESTROYED);
    assert_int_equal(r.heard.lost + r.heard.recovered + r.heard.failed + r.painted.draws, 0);
    assert_int_equal(test_injector()->counters().device_requests, 0);
    rig_close(&r);
}

TEST(run_returns_the_cause_of_a_failed_recovery)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){.policy.attempts = 1});
    test_faults("submit=3 refuse=always");
    assert_int_equal(unlost_engine_run(engine, NULL), UNLOST_ERROR_NO_DEVICE);
    assert_int_equal(r.heard.failed, 1);
    assert_int_equal(r.heard.failure.status, UNLOST_ERROR_NO_DEVICE);
    rig_close(&r);
}

TEST(an_engine_can_be_destroyed_while_its_device_is_away)
{
    rig r;
    unlost_engine *engine = rig_open(&r, (unlost_engine_desc){0});
    test_faults("submit=1 absent=always");
    unlost_engine_start(engine);
    TURN_UNTIL(engine, r.heard.lost);
    painter_close(&r.painted);
    painter_open(&r.painted, r.stage.surface, UNLOST_KIND_SCENE, NULL);
    rig_close(&r);
    assert_int_equal(r.heard.recovered + r.heard.failed, 0);
    assert_int_equal(test_injector()->counters().live_devices, 0);
}

TEST(required_features_and_limits_are_asked_for_again)
{
    const WGPUFeatureName feature = WGPUFeatureName_Depth32FloatStencil8;
    rig r;
    rig_open(&r, (unlost_engine_desc){.required_features = &feature,
                                      .required_feature_count = 1,
                                      .required_limits = &(WGPULimits){.maxBindGroups = 6,
                                                                       .maxBufferSize = 1 << 29}});
    test_stage_assert_survives(&r.stage);
    const WGPULimits limits = unlost_get_capabilities(r.stage.device).limits;
    assert_true(wgpuDeviceHasFeature(r.stage.device, feature));
    assert_int_equal(limits.maxBindGroups, 6);
    assert_int_equal(limits.maxBufferSize, 1 << 29);
    assert_true(limits.maxUniformBufferBindingSize >= 1 << 16);
    rig_close(&r);

    unlost_error error;
    assert_null(unlost_engine_create(
        &(unlost_engine_desc){.required_limits = &(WGPULimits){.maxBindGroups = 9999}}, &error));
    assert_int_equal(error.status, UNLOST_ERROR_UNSUPPORTED);
    assert_contains(error.message, "max_bind_groups");
}

TEST(the_fallback_at_the_start_is_announced_unless_it_is_forbidden)
{
    test_needs_software_adapter();
    for (int hardware = 0; hardware < 2; hardware++) {
        test_faults("%s", hardware ? "pose=Card" : "");
        test_capture_begin();
        test_stage stage = test_stage_open(4, 4, NULL);
        assert_int_equal(test_occurrences(test_capture_end(), "fallback adapter"), !hardware);
        assert_int_equal(unlost_engine_get_info(stage.engine).fallback, !hardware);
        test_stage_close(&stage);
    }
    test_no_faults();
    unlost_error error;
    assert_null(unlost_engine_create(&(unlost_engine_desc){.policy.no_fallback = true}, &error));
    assert_int_equal(error.status, UNLOST_ERROR_NO_DEVICE);
}

typedef struct scribe {
    char name;
    char *log;
    bool greedy;
    unlost_context *victim;
    unsigned work_left;
} scribe;

static void write_down(scribe *self, char event)
{
    char *end = self->log + strlen(self->log);
    end[0] = event;
    end[1] = self->name;
    end[2] = '\0';
}

static void log_update(const unlost_frame *frame, void *userdata)
{
    scribe *self = userdata;
    write_down(self, 'u');
    unlost_context_destroy(self->victim);
    self->victim = NULL;
    assert_int_equal(unlost_engine_render(frame->engine, NULL), UNLOST_ERROR_INVALID_ARGUMENT);
}

static void log_draw(const unlost_frame *frame, void *self)
{
    write_down(self, frame->target ? 'd' : 'o');
    unlost_engine_request_frame(frame->engine);
}

static void log_resize(uint32_t width, TEST_UNUSED uint32_t height, void *self)
{
    write_down(self, (char)('0' + width));
}

static bool log_input(TEST_UNUSED const unlost_input *input, void *self)
{
    write_down(self, 'i');
    return ((scribe *)self)->greedy;
}

static bool work(void *userdata)
{
    scribe *self = userdata;
    self->work_left -= self->work_left > 0;
    return self->work_left > 0;
}

static unlost_context *add_scribe(unlost_engine *engine, unlost_surface *surface, int order,
                                  scribe *self)
{
    const unlost_context_desc desc = {.kind = UNLOST_KIND_MAP,
                                      .surface = surface,
                                      .order = order,
                                      .update = log_update,
                                      .draw = log_draw,
                                      .resize = log_resize,
                                      .input = log_input,
                                      .pump = work,
                                      .userdata = self};
    return unlost_context_create(engine, &desc, NULL);
}

TEST(contexts_are_called_in_order_and_get_input_from_the_top)
{
    test_stage stage = test_stage_open(4, 4, NULL);
    char log[128] = "";
    scribe a = {.name = 'A', .log = log};
    scribe b = {.name = 'B', .log = log, .greedy = true};
    scribe c = {.name = 'C', .log = log};
    scribe z = {.name = 'Z', .log = log};
    unlost_context *middle = add_scribe(stage.engine, stage.surface, 1, &b);
    unlost_context *top = add_scribe(stage.engine, stage.surface, 1, &c);
    add_scribe(stage.engine, stage.surface, -1, &a);
    add_scribe(stage.engine, NULL, 9, &z);
    unlost_engine_render(stage.engine, NULL);
    assert_true(
        unlost_surface_send_input(stage.surface, &(unlost_input){.type = UNLOST_INPUT_WHEEL}));
    assert_string_equal(log, "4AuA4BuB4CuCuZoZdAdBdCiCiB");

    log[0] = '\0';
    a.victim = middle;
    assert_int_equal(unlost_surface_resize(stage.surface, 0, 4, NULL),
                     UNLOST_ERROR_INVALID_ARGUMENT);
    assert_int_equal(unlost_surface_resize(stage.surface, 1 << 20, 4, NULL),
                     UNLOST_ERROR_OVER_LIMIT);
    assert_int_equal(unlost_surface_resize(stage.surface, 7, 3, NULL), UNLOST_OK);
    unlost_image image = test_stage_frame(&stage);
    assert_string_equal(log, "7AuA7CuCuZoZdAdC");
    assert_int_equal(test_pixel(&image, 6, 2), 0x000000ff);

    log[0] = '\0';
    unlost_surface_destroy(stage.surface);
    unlost_engine_render(stage.engine, NULL);
    assert_string_equal(log, "uZoZ");
    assert_int_equal(unlost_context_register(top, NULL), UNLOST_ERROR_INVALID_ARGUMENT);
    unlost_image_free(&image);
    test_stage_close(&stage);
}

TEST(settling_waits_for_background_work_and_updates_nothing)
{
    test_stage stage = test_stage_open(4, 4, NULL);
    char log[128] = "";
    scribe a = {.name = 'A', .log = log, .work_left = 20};
    add_scribe(stage.engine, stage.surface, 0, &a);
    unlost_error error;
    assert_ok(unlost_engine_settle(stage.engine, 0, &error), error);
    assert_int_equal(a.work_left, 0);
    assert_string_equal(log, "4AdAdA");
    a.work_left = ~0U;
    assert_int_equal(unlost_engine_settle(stage.engine, 10, &error), UNLOST_PENDING);
    assert_contains(error.message, "outstanding");
    test_stage_close(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updates_pause_through_a_loss_while_timers_and_pumps_go_on),
        cmocka_unit_test(the_wall_clock_does_not_count_the_time_away),
        cmocka_unit_test(a_stopped_engine_stays_stopped_and_hears_of_the_recovery_with_no_frame),
        cmocka_unit_test(an_on_demand_engine_draws_when_asked_and_by_itself_after_a_loss),
        cmocka_unit_test(a_loss_at_any_submission_neither_drops_nor_repeats_a_frame),
        cmocka_unit_test(a_read_of_a_surface_that_a_loss_overtakes_is_made_again),
        cmocka_unit_test(a_destroyed_device_stays_down_and_tells_no_handle),
        cmocka_unit_test(run_returns_the_cause_of_a_failed_recovery),
        cmocka_unit_test(an_engine_can_be_destroyed_while_its_device_is_away),
        cmocka_unit_test(required_features_and_limits_are_asked_for_again),
        cmocka_unit_test(the_fallback_at_the_start_is_announced_unless_it_is_forbidden),
        cmocka_unit_test(contexts_are_called_in_order_and_get_input_from_the_top),
        cmocka_unit_test(settling_waits_for_background_work_and_updates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
