/* Which kinds are recovered, what is kept for them, and who hears of it. */
#include <dlfcn.h>
#include <stdlib.h>

#include "engine/painter.h"
#include "support/faults.h"

enum {
    MIB = 1 << 20
};

static void assert_heard(const witness *self, unsigned lost, unsigned recovered, unsigned failed)
{
    assert_int_equal(self->lost, lost);
    assert_int_equal(self->recovered, recovered);
    assert_int_equal(self->failed, failed);
}

static uint64_t held_mib(const test_stage *stage)
{
    unlost_error error;
    assert_ok(unlost_checkpoint(stage->device, &error), error);
    const unlost_counters counters = unlost_get_counters(stage->device);
    return (counters.saved_bytes + counters.journal_bytes) / MIB;
}

static WGPUBuffer filled_buffer(const test_stage *stage, unlost_kind kind, size_t size,
                                const unlost_retention_desc *retention)
{
    const WGPUBufferDescriptor desc = {.usage = WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst,
                                       .size = size};
    WGPUBuffer buffer = unlost_kind_create_buffer(stage->engine, kind, &desc, retention, NULL);
    void *bytes = malloc(size);
    test_fill(bytes, size, kind);
    wgpuQueueWriteBuffer(unlost_engine_queue(stage->engine), buffer, 0, bytes, size);
    free(bytes);
    return buffer;
}

TEST(every_kind_is_covered_on_every_surface_whenever_it_was_registered)
{
    test_stage stages[4] = {test_stage_open(16, 16, NULL)};
    painter painters[4];
    witness witnesses[4] = {0};
    unlost_image before[4];
    for (int i = 0; i < 4; i++) {
        const unlost_kind kind = UNLOST_KIND_SPRITE + i;
        stages[i] = stages[0];
        if (i)
            stages[i].surface = unlost_surface_create(
                stages[0].engine, &(unlost_surface_desc){.width = 16 + i, .height = 9}, NULL);
        if (i % 2)
            witness_enable(&witnesses[i], stages[0].engine, kind);
        painter_open(&painters[i], stages[i].surface, kind, NULL);
        if (!(i % 2))
            witness_enable(&witnesses[i], stages[0].engine, kind);
        before[i] = test_stage_frame(&stages[i]);
        test_assert_not_blank(&before[i]);
    }
    test_stage_lose(&stages[0]);
    for (int i = 0; i < 4; i++) {
        unlost_image after = test_stage_read(&stages[i]);
        test_assert_same_image(&before[i], &after);
        assert_heard(&witnesses[i], 1, 1, 0);
        assert_int_equal(witnesses[i].reason, UNLOST_LOSS_INJECTED);
        unlost_image_free(&before[i]);
        unlost_image_free(&after);
        painter_close(&painters[i]);
    }
    test_stage_close(&stages[0]);
}

TEST(a_kind_stays_enabled_until_its_last_handle_goes)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    witness first = {0};
    witness second = {0};
    witness other = {0};
    const unlost_recovery_handle one = witness_enable(&first, stage.engine, UNLOST_KIND_SPRITE);
    const unlost_recovery_handle two = witness_enable(&second, stage.engine, UNLOST_KIND_SPRITE);
    witness_enable(&other, stage.engine, UNLOST_KIND_TEXT);
    painter sprites;
    painter_open(&sprites, stage.surface, UNLOST_KIND_SPRITE, NULL);
    test_stage_assert_survives(&stage);

    unlost_disable_recovery(stage.engine, one);
    unlost_disable_recovery(stage.engine, one);
    unlost_disable_recovery(stage.engine, (unlost_recovery_handle){0});
    test_stage_assert_survives(&stage);

    unlost_disable_recovery(stage.engine, two);
    unlost_image still_drawn = test_stage_frame(&stage);
    test_assert_not_blank(&still_drawn);
    assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
    assert_heard(&first, 1, 1, 0);
    assert_heard(&second, 2, 2, 0);
    assert_heard(&other, 3, 2, 1);
    unlost_image_free(&still_drawn);
    painter_close(&sprites);
    test_stage_close(&stage);
}

typedef struct meddling {
    unlost_recovery_handle to_disable[2];
    witness latecomer;
} meddling;

static void meddle(witness *self, unlost_engine *engine)
{
    meddling *plan = self->userdata;
    unlost_disable_recovery(engine, plan->to_disable[0]);
    unlost_disable_recovery(engine, plan->to_disable[1]);
    witness_enable(&plan->latecomer, engine, UNLOST_KIND_SCENE);
}

TEST(the_handles_of_a_loss_are_those_enabled_when_it_came)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    meddling plan = {0};
    witness first = {.on_lost = meddle, .userdata = &plan};
    witness second = {0};
    plan.to_disable[0] = witness_enable(&first, stage.engine, UNLOST_KIND_SCENE);
    plan.to_disable[1] = witness_enable(&second, stage.engine, UNLOST_KIND_SCENE);
    painter scene;
    painter_open(&scene, stage.surface, UNLOST_KIND_SCENE, NULL);
    test_stage_assert_survives(&stage);
    assert_heard(&plan.latecomer, 0, 0, 0);
    test_stage_assert_survives(&stage);
    assert_heard(&first, 1, 1, 0);
    assert_heard(&second, 1, 1, 0);
    assert_heard(&plan.latecomer, 1, 1, 0);
    painter_close(&scene);
    test_stage_close(&stage);
}

static void lose_again(witness *self, unlost_engine *engine)
{
    self->on_recovered = NULL;
    test_lose_now();
    unlost_pump(unlost_engine_device(engine));
}

TEST(a_loss_inside_on_recovered_leaves_each_handle_one_outcome_for_each_on_lost)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    witness first = {.on_recovered = lose_again};
    witness second = {0};
    witness_enable(&first, stage.engine, UNLOST_KIND_MAP);
    witness_enable(&second, stage.engine, UNLOST_KIND_MAP);
    test_stage_lose(&stage);
    TURN_UNTIL(stage.engine, second.recovered);
    assert_heard(&first, 2, 2, 0);
    assert_heard(&second, 1, 1, 0);
    test_stage_close(&stage);
}

TEST(textures_are_kept_while_any_kind_is_and_meshes_only_with_theirs)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    unlost_texture *texture = pattern_texture(stage.engine, 512, 1, NULL);
    filled_buffer(&stage, UNLOST_KIND_SCENE, 4 * MIB, NULL);
    filled_buffer(&stage, UNLOST_KIND_SPRITE, 2 * MIB,
                  &(unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT});
    assert_int_equal(held_mib(&stage), 0);

    const unlost_recovery_handle sprite = unlost_enable_sprite_recovery(stage.engine, NULL);
    assert_int_equal(held_mib(&stage), 1);
    const unlost_recovery_handle scene = unlost_enable_scene_recovery(stage.engine, NULL);
    assert_int_equal(held_mib(&stage), 5);
    unlost_disable_recovery(stage.engine, sprite);
    assert_int_equal(held_mib(&stage), 5);
    const unlost_recovery_handle again = unlost_enable_sprite_recovery(stage.engine, NULL);
    unlost_disable_recovery(stage.engine, scene);
    assert_int_equal(held_mib(&stage), 1);
    unlost_disable_recovery(stage.engine, again);
    assert_int_equal(held_mib(&stage), 0);
    unlost_texture_release(texture);
    test_stage_close(&stage);
}

TEST(contexts_of_kinds_not_enabled_fail_the_recovery_at_once_by_name)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    witness text = {0};
    witness_enable(&text, stage.engine, UNLOST_KIND_TEXT);
    const unlost_kind kinds[] = {UNLOST_KIND_SCENE, UNLOST_KIND_SPRITE, UNLOST_KIND_TEXT,
                                 UNLOST_KIND_SCENE, UNLOST_KIND_SPRITE};
    painter painters[TEST_COUNT(kinds)];
    for (size_t i = 0; i < TEST_COUNT(kinds); i++)
        painter_open(&painters[i], stage.surface, kinds[i], NULL);
    unlost_context_create(
        stage.engine, &(unlost_context_desc){.kind = UNLOST_KIND_MAP, .unregistered = true}, NULL);
    const uint64_t objects = unlost_get_counters(stage.device).backend_objects;

    test_no_faults();
    test_capture_begin();
    assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
    assert_contains(test_capture_end(), "registered context: sprite, scene");
    assert_heard(&text, 1, 0, 1);
    assert_int_equal(text.failure.status, UNLOST_ERROR_VETOED);
    assert_contains(text.failure.message, "registered context: sprite, scene");
    assert_null(strstr(text.failure.message, "scene,"));
    assert_int_equal(text.objects_at_failure, objects);
    assert_int_equal(test_injector()->counters().device_requests, 0);

    unlost_error error;
    unlost_image image;
    assert_int_equal(unlost_engine_render(stage.engine, &error), UNLOST_ERROR_VETOED);
    assert_string_equal(error.message, text.failure.message);
    assert_int_equal(unlost_surface_read(stage.surface, &image, NULL), UNLOST_ERROR_VETOED);
    assert_null(image.pixels);
    for (size_t i = 0; i < TEST_COUNT(kinds); i++)
        painter_close(&painters[i]);
    test_stage_close(&stage);
}

TEST(with_nothing_enabled_a_loss_is_an_error_and_not_blank_textures)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    unlost_texture *texture = pattern_texture(stage.engine, 8, 1, NULL);
    assert_int_equal(test_stage_try_loss(&stage), UNLOST_FAILED);
    unlost_error error;
    unlost_image image;
    assert_int_equal(unlost_texture_read(texture, &image, &error), UNLOST_ERROR_VETOED);
    assert_contains(error.message, "not enabled for any kind");
    test_stage_close(&stage);
    unlost_texture_release(texture);
}

TEST(a_context_that_sat_out_a_loss_unkept_cannot_come_back_blank)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    unlost_enable_sprite_recovery(stage.engine, NULL);
    painter sprites;
    painter scene;
    painter_open(&sprites, stage.surface, UNLOST_KIND_SPRITE, NULL);
    painter_open(&scene, stage.surface, UNLOST_KIND_SCENE, NULL);
    unlost_image both = test_stage_frame(&stage);
    unlost_context_unregister(sprites.context);
    unlost_context_unregister(scene.context);
    test_stage_lose(&stage);

    unlost_error error;
    unlost_enable_scene_recovery(stage.engine, NULL);
    assert_ok(unlost_context_register(sprites.context, &error), error);
    assert_int_equal(unlost_context_register(scene.context, &error), UNLOST_ERROR_NOT_KEPT);
    assert_contains(error.message, "scene recovery was not enabled");
    assert_null(unlost_context_create(stage.engine,
                                      &(unlost_context_desc){.kind = UNLOST_KIND_SCENE}, NULL));

    painter_close(&scene);
    painter_open(&scene, stage.surface, UNLOST_KIND_SCENE, NULL);
    unlost_image anew = test_stage_frame(&stage);
    test_assert_same_image(&both, &anew);
    test_stage_assert_survives(&stage);
    unlost_image_free(&both);
    unlost_image_free(&anew);
    painter_close(&scene);
    painter_close(&sprites);
    test_stage_close(&stage);
}

typedef struct step {
    char letter;
    char *log;
    bool parks;
    uint64_t token;
} step;

static unlost_status take_step(const unlost_rebuild *rebuild, void *userdata)
{
    step *self = userdata;
    self->log[strlen(self->log)] = self->letter;
    self->token = rebuild->token;
    return self->parks ? UNLOST_PENDING : UNLOST_OK;
}

static unlost_recovery_handle add_step(const test_stage *stage, unlost_kind kind, step *self)
{
    return unlost_kind_add_rebuilder(
        stage->engine, kind, &(unlost_rebuilder_desc){.rebuild = take_step, .userdata = self},
        NULL);
}

TEST(rebuilders_run_by_kind_then_by_registration)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    unlost_enable_scene_recovery(stage.engine, NULL);
    char log[16] = "";
    const unlost_kind kinds[] = {UNLOST_KIND_SCENE, UNLOST_KIND_MAP,    UNLOST_KIND_TEXT,
                                 UNLOST_KIND_MAP,   UNLOST_KIND_SPRITE, UNLOST_KIND_TEXT};
    step steps[TEST_COUNT(kinds)];
    unlost_recovery_handle last = {0};
    for (size_t i = 0; i < TEST_COUNT(kinds); i++) {
        steps[i] = (step){.letter = "ecbdax"[i], .log = log};
        last = add_step(&stage, kinds[i], &steps[i]);
    }
    unlost_disable_recovery(stage.engine, last);
    test_stage_lose(&stage);
    assert_string_equal(log, "abcde");
    test_stage_close(&stage);
}

TEST(a_loss_during_the_rebuilders_waits_for_them_and_is_recovered_too)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    witness scene = {0};
    witness_enable(&scene, stage.engine, UNLOST_KIND_SCENE);
    painter painted;
    painter_open(&painted, stage.surface, UNLOST_KIND_SCENE, NULL);
    unlost_image before = test_stage_frame(&stage);
    char log[16] = "";
    step parked = {.letter = 'p', .log = log, .parks = true};
    add_step(&stage, UNLOST_KIND_SCENE, &parked);

    test_no_faults();
    test_lose_now();
    TURN_UNTIL(stage.engine, parked.token);
    unlost_enable_text_recovery(stage.engine, NULL);
    painter text;
    painter_open(&text, stage.surface, UNLOST_KIND_TEXT, painted.texture);
    test_lose_now();
    for (int turn = 0; turn < 20; turn++)
        assert_int_equal(unlost_engine_turn(stage.engine), UNLOST_LOST);
    assert_int_equal(test_injector()->counters().device_requests, 1);

    parked.parks = false;
    unlost_finish_rebuild(stage.device, parked.token, NULL);
    unlost_image after = test_stage_read(&stage);
    test_assert_same_image(&before, &after);
    assert_string_equal(log, "pp");
    assert_int_equal(unlost_get_capabilities(stage.device).generation, 3);
    assert_heard(&scene, 1, 1, 0);
    painter_close(&painted);
    test_stage_assert_survives(&stage);
    unlost_image_free(&before);
    unlost_image_free(&after);
    painter_close(&text);
    test_stage_close(&stage);
}

TEST(two_engines_recover_each_in_its_own_time)
{
    test_stage stages[2];
    painter painters[2];
    witness witnesses[2] = {0};
    unlost_image before[2];
    for (int i = 0; i < 2; i++) {
        stages[i] = test_stage_open(16, 16, NULL);
        witness_enable(&witnesses[i], stages[i].engine, UNLOST_KIND_SPRITE + i);
        painter_open(&painters[i], stages[i].surface, UNLOST_KIND_SPRITE + i, NULL);
        before[i] = test_stage_frame(&stages[i]);
        test_assert_not_blank(&before[i]);
    }
    char log[16] = "";
    step parked = {.letter = 'p', .log = log, .parks = true};
    add_step(&stages[1], UNLOST_KIND_TEXT, &parked);
    test_lose_now();
    TURN_UNTIL(stages[1].engine, parked.token);

    for (int i = 0; i < 2; i++) {
        assert_heard(&witnesses[1], 1, 0, 0);
        if (i == 1)
            unlost_finish_rebuild(stages[1].device, parked.token, NULL);
        unlost_image after = test_stage_read(&stages[i]);
        test_assert_same_image(&before[i], &after);
        assert_heard(&witnesses[i], 1, 1, 0);
        assert_int_equal(unlost_texture_get_info(painters[i].texture).references, 1);
        unlost_image_free(&before[i]);
        unlost_image_free(&after);
        painter_close(&painters[i]);
        test_stage_close(&stages[i]);
    }
}

TEST(a_kinds_resource_past_a_limit_or_invalid_is_refused_by_name)
{
    test_stage stage = test_stage_open(16, 16, NULL);
    unlost_error error;
    WGPUBufferDescriptor buffer = {
        .label = UNLOST_STRING("hull"), .usage = WGPUBufferUsage_Vertex, .size = 1ULL << 50};
    assert_null(unlost_kind_create_buffer(stage.engine, UNLOST_KIND_SCENE, &buffer, NULL, &error));
    assert_int_equal(error.status, UNLOST_ERROR_OVER_LIMIT);
    assert_contains(error.message, "scene buffer 'hull'");
    const WGPUTextureDescriptor texture = {.usage = WGPUTextureUsage_TextureBinding,
                                           .dimension = WGPUTextureDimension_2D,
                                           .size = {4, 4, 1},
                                           .format = WGPUTextureFormat_RGBA8Unorm,
                                           .mipLevelCount = 9,
                                           .sampleCount = 1};
    assert_null(unlost_kind_create_texture(stage.engine, UNLOST_KIND_MAP, &texture, NULL, &error));
    assert_int_equal(error.status, UNLOST_ERROR_INVALID_ARGUMENT);
    assert_null(unlost_engine_create_shader(stage.engine, "glow", "fn f() { oops(); }", &error));
    assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
    assert_contains(error.message, "glow");
    assert_contains(error.message, "oops");
    unlost_enable_map_recovery(stage.engine, NULL);
    test_stage_lose(&stage);
    test_stage_close(&stage);
}

TEST(the_enablers_bring_no_renderer_with_them)
{
    void *engine = dlopen("libunlost_engine.so.1", RTLD_NOW | RTLD_NOLOAD);
    assert_non_null(engine);
    dlclose(engine);
    const char *const renderers[] = {"libunlost_sprite.so.1", "libunlost_text.so.1",
                                     "libunlost_scene.so.1", "libunlost_map.so.1"};
    for (size_t i = 0; i < TEST_COUNT(renderers); i++)
        assert_null(dlopen(renderers[i], RTLD_NOW | RTLD_NOLOAD));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_is_covered_on_every_surface_whenever_it_was_registered),
        cmocka_unit_test(a_kind_stays_enabled_until_its_last_handle_goes),
        cmocka_unit_test(the_handles_of_a_loss_are_those_enabled_when_it_came),
        cmocka_unit_test(
            a_loss_inside_on_recovered_leaves_each_handle_one_outcome_for_each_on_lost),
        cmocka_unit_test(textures_are_kept_while_any_kind_is_and_meshes_only_with_theirs),
        cmocka_unit_test(contexts_of_kinds_not_enabled_fail_the_recovery_at_once_by_name),
        cmocka_unit_test(with_nothing_enabled_a_loss_is_an_error_and_not_blank_textures),
        cmocka_unit_test(a_context_that_sat_out_a_loss_unkept_cannot_come_back_blank),
        cmocka_unit_test(rebuilders_run_by_kind_then_by_registration),
        cmocka_unit_test(a_loss_during_the_rebuilders_waits_for_them_and_is_recovered_too),
        cmocka_unit_test(two_engines_recover_each_in_its_own_time),
        cmocka_unit_test(a_kinds_resource_past_a_limit_or_invalid_is_refused_by_name),
        cmocka_unit_test(the_enablers_bring_no_renderer_with_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
