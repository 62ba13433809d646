/* Losses in the driver. But for a weaker adapter, the renderer has no code for them. */
#include <stdio.h>
#include <stdlib.h>

#include "recovery.wgsl.h"
#include "scene/wall.h"
#include "support/faults.h"
#include "support/gpu.h"

static unlost_recovery_handle recovery;

static int open_protected(void **state)
{
    recovery = unlost_enable_scene_recovery(stage.engine, NULL);
    return test_open_scene(state);
}

static int close_protected(void **state)
{
    test_no_faults();
    unlost_disable_recovery(stage.engine, recovery);
    return test_close_scene(state);
}

static test_gpu gpu_of_stage(void)
{
    return (test_gpu){.device = stage.device, .queue = unlost_engine_queue(stage.engine)};
}

static WGPUComputePipeline create_kernel(const char *entry)
{
    const WGPUComputePipelineDescriptor desc = {
        .compute = {.module = unlost_engine_create_shader(stage.engine, entry, recovery_wgsl, NULL),
                    .entryPoint = UNLOST_STRING(entry)}};
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(stage.device, &desc);
    wgpuShaderModuleRelease(desc.compute.module);
    return pipeline;
}

/* Once from the journal, and once from a checkpoint. */
static void assert_survives_both_ways(void)
{
    test_stage_assert_survives(&stage);
    unlost_error error;
    assert_ok(unlost_checkpoint(stage.device, &error), error);
    test_stage_assert_survives(&stage);
}

static unlost_image animate_everything(const char *faults)
{
    test_gltf gltf = test_gltf_everything();
    test_show(&gltf);
    const uint64_t losses = unlost_get_counters(stage.device).losses;
    test_faults("%s", faults);
    for (int frame = 0; frame < 12; frame++)
        assert_int_equal(unlost_engine_render(stage.engine, NULL), UNLOST_OK);
    const unlost_image image = test_stage_read(&stage);
    assert_int_equal(unlost_get_counters(stage.device).losses > losses, *faults != 0);
    return image;
}

TEST(an_animated_model_with_an_image_based_light_goes_on_from_where_it_was)
{
    unlost_image unbroken = animate_everything(""), broken = animate_everything("submit=5");
    test_assert_not_blank(&unbroken);
    test_assert_same_image(&unbroken, &broken);
    unlost_image_free(&unbroken);
    unlost_image_free(&broken);
    assert_survives_both_ways();
}

TEST(a_lit_scene_with_an_esm_caster_and_a_shadow_only_receiver_runs_on)
{
    test_light(scene,
               (unlost_lighting){.environment = test_environment(test_write_hdr("sky.hdr"))});
    const unlost_environment *environment = unlost_scene_get_lighting(scene).environment;
    unlost_scene_set_background(scene, &(unlost_background){.sky = UNLOST_SKY_LIGHTING}, NULL);
    const test_wall wall =
        test_wall_in(scene, (unlost_shadow_desc){.type = UNLOST_SHADOW_ESM, .map_size = 64},
                     UNLOST_SHADING_SHADOW_ONLY);
    unlost_image before = test_stage_frame(&stage);
    assert_int_equal(remove("sky.hdr"), 0);

    test_stage_lose(&stage);
    for (int frame = 50; frame > 0; frame--) {
        test_move_caster(&wall, (float)frame / 50);
        assert_int_equal(unlost_engine_render(stage.engine, NULL), UNLOST_OK);
    }
    test_move_caster(&wall, 0);
    unlost_image after = test_stage_frame(&stage);
    test_assert_same_image(&before, &after);
    assert_true(test_color_in(&after, 0, 0.25).r < 0.1 && test_color_in(&after, 1, 0.25).r > 0.5);
    assert_ptr_equal(unlost_scene_get_lighting(scene).environment, environment);
    assert_int_equal(unlost_engine_get_info(stage.engine).webgpu_errors, 0);
    unlost_image_free(&before);
    unlost_image_free(&after);
}

TEST(environments_loaded_before_recovery_was_enabled_come_back)
{
    unlost_disable_recovery(stage.engine, recovery);
    const float texels[6][4] = {{1}, {0, 1}, {0, 0, 1}, {1, 1}, {0.5f, 0, 1}, {0, 1, 1}};
    const unlost_background background = {
        .sky = UNLOST_SKY_CUBE,
        .cube = test_environment(test_write_dds("sky.dds", false, 16, texels)),
        .blur = 0.3f,
        .noise = true,
        .ground = {.radius = 9, .center = {0, -1}, .color = {0.3f, 0.3f, 0.3f}, .noise = true}};
    unlost_scene_set_background(scene, &background, NULL);
    unlost_environment_release(background.cube);
    const uint32_t faces[] = {0xff0000ff, 0xff00ff, 0xffff, 0xffff00ff, 0x80000080, 0xffffff};
    test_light(scene, (unlost_lighting){.environment =
                                            test_environment(test_write_env("sky.env", 1, faces))});
    test_square(scene, 0, 0, 0, 1, (unlost_material_desc){.metallic = 0.5f, .roughness = 0.4f});
    test_draw();

    recovery = unlost_enable_scene_recovery(stage.engine, NULL);
    test_stage_assert_survives(&stage);
}

/* A second scene, on a surface of its own, has the other kind of shadow. */
static void assert_shadows_survive(unlost_shadow_desc first, unlost_shadow_desc second)
{
    test_stage other = stage;
    other.surface = unlost_surface_create(
        stage.engine, &(unlost_surface_desc){.width = TEST_SIZE, .height = TEST_SIZE}, NULL);
    unlost_scene *other_scene = test_scene_on(other.surface, NULL);
    const test_wall walls[] = {test_wall_in(scene, first, UNLOST_SHADING_PBR),
                               test_wall_in(other_scene, second, UNLOST_SHADING_PBR)};
    unlost_node_set_flags(walls[0].wall, UNLOST_NODE_STATIC);
    test_draw();
    unlost_image before = test_stage_read(&other);
    const unlost_shadow_info was = unlost_shadow_get_info(walls[0].shadow);
    assert_true(test_lit(0, 0) < 0.7 && test_color_in(&before, 0, 0).r < 0.5);

    assert_survives_both_ways();
    unlost_image after = test_stage_read(&other);
    test_assert_same_image(&before, &after);
    const unlost_shadow_info is = unlost_shadow_get_info(walls[0].shadow);
    assert_true(is.texture == was.texture && is.view == was.view && is.sampler == was.sampler);
    /* So the maps came back by themselves, and were not drawn again. */
    assert_true(is.redraws == was.redraws && is.cache_redraws == was.cache_redraws);

    /* Each still follows its casters, and outlives the other. */
    unlost_scene_destroy(other_scene);
    unlost_surface_destroy(other.surface);
    test_move_caster(&walls[0], 0.9f);
    test_draw();
    assert_true(test_lit(0, -0.2) > 0.95 && test_lit(0, 0.9) < 0.8);
    unlost_image_free(&before);
    unlost_image_free(&after);
}

TEST(esm_keeps_its_options_beside_a_scene_with_pcf)
{
    assert_shadows_survive((unlost_shadow_desc){.type = UNLOST_SHADOW_ESM,
                                                .map_size = 100,
                                                .bias = 0.004f,
                                                .darkness = 0.2f,
                                                .edge_falloff = 0.7f,
                                                .ortho_min_z = -4,
                                                .ortho_max_z = 6,
                                                .depth_scale = 17,
                                                .blur_kernel = 5,
                                                .blur_scale = 1.5f},
                           (unlost_shadow_desc){.type = UNLOST_SHADOW_PCF, .darkness = 0.1f});
}

TEST(csm_keeps_its_static_cache_beside_a_scene_without_one)
{
    assert_shadows_survive(
        (unlost_shadow_desc){
            .type = UNLOST_SHADOW_CSM, .darkness = 0.3f, .cascades = 3, .static_cache = true},
        (unlost_shadow_desc){.type = UNLOST_SHADOW_CSM, .refresh_every_frame = true});
}

TEST(a_borrowed_cascade_texture_its_callbacks_and_the_switch_outlive_a_loss)
{
    const test_wall wall = test_wall_in(
        scene, (unlost_shadow_desc){.type = UNLOST_SHADOW_CSM, .cascades = 2}, UNLOST_SHADING_PBR);
    int calls = 0;
    assert_int_equal(unlost_shadow_add_receiver(wall.shadow, test_count_call, &calls, NULL), 0);
    test_draw();
    assert_int_equal(calls, 1);

    test_gpu gpu = gpu_of_stage();
    const unlost_shadow_info info = unlost_shadow_get_info(wall.shadow);
    WGPUComputePipeline pipeline = create_kernel("receive");
    const WGPUBindGroupEntry entries[] = {
        {.buffer = test_buffer(&gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, 8, NULL),
         .size = 8},
        {.binding = 1,
         .buffer = test_buffer(&gpu, WGPUBufferUsage_Uniform, 64, info.matrices[1]),
         .size = 64},
        {.binding = 2, .textureView = info.view},
        {.binding = 3, .sampler = info.sampler}};
    const WGPUBindGroupDescriptor desc = {.layout =
                                              wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
                                          .entryCount = TEST_COUNT(entries),
                                          .entries = entries};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(stage.device, &desc);

    unlost_shadow_set_enabled(wall.shadow, false);
    test_stage_lose(&stage);
    test_draw();
    assert_true(test_lit(0, 0) > 0.95);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(stage.device, NULL);
    test_dispatch(encoder, pipeline, group, 1);
    test_submit(&gpu, encoder);
    float lit[2];
    assert_true(test_read_buffer(&gpu, entries[0].buffer, lit, sizeof lit));
    assert_true(lit[0] == 0 && lit[1] == 1);

    unlost_shadow_set_enabled(wall.shadow, true);
    test_move_caster(&wall, 1);
    test_draw();
    assert_int_equal(calls, 2);
    unlost_shadow_remove_receiver(wall.shadow, test_count_call, &calls);
    test_move_caster(&wall, 0);
    test_draw();
    assert_int_equal(calls, 2);

    wgpuBindGroupRelease(group);
    wgpuBindGroupLayoutRelease(desc.layout);
    wgpuComputePipelineRelease(pipeline);
    wgpuBufferRelease(entries[0].buffer);
    wgpuBufferRelease(entries[1].buffer);
}

TEST(a_mesh_and_its_draw_that_a_shader_wrote_come_back)
{
    unlost_mesh *mesh = unlost_mesh_create(
        stage.engine, &(unlost_mesh_desc){.vertex_count = 6, .indirect = true}, NULL);
    unlost_node_set_mesh(
        test_square(scene, 0, 0, 0, 1, (unlost_material_desc){.shading = UNLOST_SHADING_UNLIT}),
        mesh, NULL);
    const unlost_mesh_buffers buffers = unlost_mesh_get_buffers(mesh);
    /* A second triangle, which the shader's arguments leave out. */
    const unlost_vertex spare[] = {
        {.position = {-2, -2}}, {.position = {0, -2}}, {.position = {-2}}};
    test_gpu gpu = gpu_of_stage();
    wgpuQueueWriteBuffer(gpu.queue, buffers.vertices, sizeof spare, spare, sizeof spare);
    test_draw();
    assert_true(test_at(-1.5, -1.5).r == 1);

    WGPUComputePipeline pipeline = create_kernel("grow");
    WGPUBindGroup group =
        test_bind_buffers(&gpu, pipeline, 2, (WGPUBuffer[]){buffers.vertices, buffers.indirect});
    for (int step = 1; step <= 12; step++) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(stage.device, NULL);
        test_dispatch(encoder, pipeline, group, 1);
        test_submit(&gpu, encoder);
        test_draw();
        if (step == 6)
            assert_survives_both_ways();
    }
    assert_true(test_at(0.65, 0.65).r == 1 && test_at(0.85, 0.85).r == 0);
    assert_true(test_at(-1.5, -1.5).r == 0);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    unlost_mesh_release(mesh);
}

TEST(a_target_painted_once_comes_back)
{
    unlost_texture *target = unlost_texture_create_target(stage.engine, 4, 4, 0, NULL, NULL);
    const WGPURenderPassColorAttachment attachment = {.view = unlost_texture_get_info(target).view,
                                                      .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                      .loadOp = WGPULoadOp_Clear,
                                                      .storeOp = WGPUStoreOp_Store,
                                                      .clearValue = {0.2, 0.4, 1, 1}};
    test_gpu gpu = gpu_of_stage();
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(stage.device, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    test_submit(&gpu, encoder);

    test_square(scene, 0, 0, 0, 1,
                (unlost_material_desc){.shading = UNLOST_SHADING_UNLIT, .maps[0].texture = target});
    unlost_texture_release(target);
    test_draw();
    assert_color(test_at(0, 0), 1, 0.2, 0.4, 1);
    assert_survives_both_ways();
}

TEST(on_a_weaker_adapter_shadow_maps_are_halved_until_they_fit)
{
    for (unlost_shadow_type type = UNLOST_SHADOW_PCF; type <= UNLOST_SHADOW_CSM; type++) {
        const unlost_shadow_desc desc = {
            .type = type, .map_size = 600, .cascades = 2, .static_cache = true};
        const test_wall wall = test_wall_in(scene, desc, UNLOST_SHADING_PBR);
        unlost_node_set_flags(wall.caster, UNLOST_NODE_STATIC);
        unlost_node_set_flags(wall.wall, UNLOST_NODE_CASTS_NO_SHADOW);
        int calls = 0;
        unlost_shadow_add_receiver(wall.shadow, test_count_call, &calls, NULL);
        unlost_image before = test_stage_frame(&stage);

        test_faults("max_texture=256");
        test_stage_lose(&stage);
        test_draw();
        assert_true(test_lit(0, 0) < 0.05 && test_lit(0, 1) > 0.95);
        assert_int_equal(unlost_shadow_get_info(wall.shadow).desc.map_size, 150);
        assert_int_equal(calls, 2);
        unlost_node *other = test_sun(scene, 0, -1, 0, 1);
        const unlost_shadow *later = unlost_shadow_create(other, &desc, NULL);
        assert_true(later && unlost_shadow_get_info(later).desc.map_size == 150);
        unlost_node_destroy(other);

        test_no_faults();
        test_stage_lose(&stage);
        unlost_image after = test_stage_frame(&stage);
        assert_int_equal(unlost_shadow_get_info(wall.shadow).desc.map_size, 600);
        test_assert_same_image(&before, &after);
        unlost_image_free(&before);
        unlost_image_free(&after);
        unlost_node_destroy(wall.sun);
        unlost_node_destroy(wall.caster);
        unlost_node_destroy(wall.wall);
    }
}

/* The image is in a core map and in a layer's. The loss comes in a frame that also draws the
 * masked square into a shadow map that fits. */
TEST(on_a_weaker_adapter_a_models_maps_shrink)
{
    enum {
        SIDE = 512
    };
    static uint8_t pixels[SIDE][SIDE][4];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            memcpy(pixels[y][x],
                   (uint8_t[]){x < SIDE / 2 ? 255 : 0, y < SIDE / 2 ? 255 : 0, 0, 255}, 4);
    assert_int_equal(
        unlost_image_write_png(&(unlost_image){SIDE, SIDE, (uint8_t *)pixels}, "large.png", NULL),
        UNLOST_OK);
    test_gltf gltf = test_gltf_square();
    test_gltf_texture(&gltf, "large.png", "{}");
    test_gltf_set(
        &gltf, "materials/0",
        "{'emissiveFactor':[0,1,0],'emissiveTexture':{'index':0},'extensions':{"
        "'KHR_materials_clearcoat':{'clearcoatFactor':1,'clearcoatTexture':{'index':0}}}}");
    test_gltf_set(&gltf, "materials/0/alphaMode", "'MASK'");
    test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness", "{'baseColorTexture':{'index':0}}");
    test_show(&gltf);
    const unlost_shadow_desc shadow = {.type = UNLOST_SHADOW_ESM, .map_size = 64};
    assert_non_null(unlost_shadow_create(test_sun(scene, 0, 0, 1, 1), &shadow, NULL));
    for (int back = 0; back < 2; back++) {
        assert_int_equal(unlost_engine_render(stage.engine, NULL), UNLOST_OK);
        test_faults("submit=1 %s", back ? "" : "max_texture=256");
        assert_int_equal(unlost_engine_render(stage.engine, NULL), UNLOST_OK);
        assert_int_equal(unlost_engine_settle(stage.engine, 0, NULL), UNLOST_OK);
        assert_int_equal(unlost_get_capabilities(stage.device).limits.maxTextureDimension2D == 256,
                         !back);
        test_draw();
        assert_color(test_at(-0.5, 0.5), 1, 0, 0.96, 0);
        assert_color(test_at(0.5, 0.5), 0, 0, 1, 0);
        assert_color(test_at(0.5, -0.5), 0, 0, 0, 0);
    }
}

#define LOSS_TEST(name) cmocka_unit_test_setup_teardown(name, open_protected, close_protected)

int main(void)
{
    /* Setting the faults starts the injector's count again, so its next loss passes for real. */
    setenv("UNLOST_LOSSES_PER_MINUTE", "100", 1);
    const struct CMUnitTest tests[] = {
        LOSS_TEST(an_animated_model_with_an_image_based_light_goes_on_from_where_it_was),
        LOSS_TEST(a_lit_scene_with_an_esm_caster_and_a_shadow_only_receiver_runs_on),
        LOSS_TEST(environments_loaded_before_recovery_was_enabled_come_back),
        LOSS_TEST(esm_keeps_its_options_beside_a_scene_with_pcf),
        LOSS_TEST(csm_keeps_its_static_cache_beside_a_scene_without_one),
        LOSS_TEST(a_borrowed_cascade_texture_its_callbacks_and_the_switch_outlive_a_loss),
        LOSS_TEST(a_mesh_and_its_draw_that_a_shader_wrote_come_back),
        LOSS_TEST(a_target_painted_once_comes_back),
        LOSS_TEST(on_a_weaker_adapter_a_models_maps_shrink),
        LOSS_TEST(on_a_weaker_adapter_shadow_maps_are_halved_until_they_fit),
    };
    return RUN_SCENE_TESTS(tests);
}
