/* Animation, skins and morph targets; and changes made from code. */
#include <math.h>
#include <sys/stat.h>

#include "scene/set.h"

static test_gltf white_square(void)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_set(&gltf, "materials/0/extensions", "{'KHR_materials_unlit':{}}");
    return gltf;
}

/* Accessor 4 holds the values; the keys are at 1 s and 3 s. */
static unlost_model *show_animated(test_gltf *gltf, const char *path, const char *interpolation)
{
    TEST_GLTF_FLOATS(gltf, "SCALAR", 2, 1, 3);
    test_gltf_set(gltf, "animations",
                  "[{'name':'move','samplers':[{'input':5,'output':4,'interpolation':'%s'}],"
                  "'channels':[{'sampler':0,'target':{'node':0,'path':'%s'}}]}]",
                  interpolation, path);
    return test_show(gltf);
}

static float cell_at(unlost_model *model, double time, int cell)
{
    const unlost_playback playback = {.time = time, .paused = true};
    assert_int_equal(unlost_model_play(model, 0, &playback, NULL), UNLOST_OK);
    float matrix[16];
    unlost_node_get_world(unlost_model_find_node(model, "square"), matrix);
    return matrix[cell];
}

static void assert_spans(float left, float right)
{
    test_draw();
    unlost_box box;
    assert_true(unlost_scene_get_bounds(scene, &box));
    assert_true(box.min[0] <= left + 1e-4f && box.max[0] >= right - 1e-4f);
    assert_true(test_at(left - 0.1, 0).r == 0 && test_at(left + 0.1, 0).r == 1);
    assert_true(test_at(right - 0.1, 0).r == 1 && test_at(right + 0.1, 0).r == 0);
}

TEST(the_three_interpolations_follow_appendix_c)
{
    test_gltf gltf = white_square();
    TEST_GLTF_FLOATS(&gltf, "VEC3", 2, 2, 0, 0, 6, 0, 0);
    unlost_model *model = show_animated(&gltf, "translation", "LINEAR");
    assert_float_equal(cell_at(model, 0, 12), 2, 1e-5);
    assert_float_equal(cell_at(model, 1.5, 12), 3, 1e-5);
    assert_float_equal(cell_at(model, 3, 12), 6, 1e-5);
    assert_float_equal(cell_at(model, 5, 12), 4, 1e-5);

    gltf = white_square();
    TEST_GLTF_FLOATS(&gltf, "VEC3", 2, 0, 0, 0, 6, 1, 1);
    model = show_animated(&gltf, "scale", "STEP");
    assert_true(cell_at(model, 2.99, 0) == 0);
    assert_float_equal(cell_at(model, 3, 0), 6, 1e-5);

    gltf = white_square();
    TEST_GLTF_FLOATS(&gltf, "VEC3", 6, 9, 0, 0, 2, 0, 0, 5, 0, 0, -3, 0, 0, 6, 0, 0, 9, 0, 0);
    model = show_animated(&gltf, "translation", "CUBICSPLINE");
    const double t = 0.25, t2 = t * t, t3 = t2 * t;
    assert_float_equal(cell_at(model, 1.5, 12),
                       (2 * t3 - 3 * t2 + 1) * 2 + 2 * (t3 - 2 * t2 + t) * 5 +
                           (-2 * t3 + 3 * t2) * 6 + 2 * (t3 - t2) * -3,
                       1e-5);
}

/* To a third of a turn about Z, written with the far sign. */
TEST(rotations_are_spherical_and_go_the_short_way)
{
    test_gltf gltf = white_square();
    TEST_GLTF_FLOATS(&gltf, "VEC4", 2, 0, 0, 0, 1, 0, 0, -0.8660254f, -0.5f);
    unlost_model *model = show_animated(&gltf, "rotation", "LINEAR");
    assert_float_equal(cell_at(model, 1.5, 0), cos(M_PI / 6), 1e-4);
    assert_float_equal(cell_at(model, 1.5, 1), 0.5, 1e-4);
}

TEST(playback_follows_the_engines_clock)
{
    test_gltf gltf = white_square();
    TEST_GLTF_FLOATS(&gltf, "VEC3", 2, 0, 0, 0, 0.5f, 0, 0);
    unlost_model *model = show_animated(&gltf, "translation", "LINEAR");
    test_draw();
    const unlost_animation_info info = unlost_model_get_animation(model, 0);
    assert_string_equal(info.name, "move");
    assert_true(info.playing && info.duration == 3);
    assert_double_equal(info.time, 1. / 60, 1e-9);

    unlost_model_play(model, 0, &(unlost_playback){.time = 2, .speed = 120, .once = true}, NULL);
    assert_spans(-0.5f, 1.5f);
    assert_false(unlost_model_get_animation(model, 0).playing);
    assert_int_equal(unlost_model_play(model, 1, NULL, NULL), UNLOST_ERROR_INVALID_ARGUMENT);
}

TEST(morph_targets_add_by_weight)
{
    test_gltf gltf = white_square();
    TEST_GLTF_FLOATS(&gltf, "SCALAR", 4, 0, 0, 1, -1);
    TEST_GLTF_FLOATS(&gltf, "SCALAR", 2, 1, 3);
    TEST_GLTF_FLOATS(&gltf, "VEC3", 4, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0);
    TEST_GLTF_FLOATS(&gltf, "VEC3", 4, 2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0);
    test_gltf_set(&gltf, "meshes/0/primitives/0/targets", "[{'POSITION':6},{'POSITION':7}]");
    test_gltf_set(&gltf, "meshes/0/weights", "[0.5,0.25]");
    test_gltf animated = gltf;
    animated.root = json_deep_copy(gltf.root);
    test_show(&gltf);
    assert_spans(-0.5f, 1.5f);

    cell_at(show_animated(&animated, "weights", "LINEAR"), 1.5, 0);
    assert_spans(-1.5f, 1.25f);
}

TEST(skins_follow_their_joints_and_ignore_their_own_node)
{
    test_gltf gltf = white_square();
    test_gltf_add_skin(&gltf);
    test_gltf_set(&gltf, "nodes/0/translation", "[50,0,0]");
    unlost_model *model = test_show(&gltf);
    assert_spans(-1, 1);
    unlost_node_set_transform(unlost_model_find_node(model, "right"),
                              &(unlost_transform){.translation = {1.5f}});
    assert_spans(-1, 0.5f);
    unlost_node_set_transform(unlost_model_get_info(model).root,
                              &(unlost_transform){.translation = {1}});
    assert_spans(0, 1.5f);
}

TEST(strips_fans_lines_and_points_are_drawn)
{
    static const uint8_t orders[2][4] = {{0, 1, 2, 3}, {0, 1, 3, 2}};
    for (int mode = 0; mode <= 6; mode++) {
        test_gltf gltf = white_square();
        test_gltf_add(&gltf, "SCALAR", GL_UNSIGNED_BYTE, 4, orders[mode != 5], 4);
        test_gltf_set(&gltf, "meshes/0/primitives/0/indices", "%d", mode == 4 ? 3 : 4);
        test_gltf_set(&gltf, "meshes/0/primitives/0/mode", "%d", mode);
        test_show(&gltf);
        test_draw();
        assert_true(test_at(1, -1).r > 0);
        assert_int_equal(test_at(0, -1).r > 0, mode >= 1);
        assert_int_equal(test_at(1, 0).r > 0, mode >= 2);
        assert_int_equal(test_at(-1, 0).r > 0, mode >= 2 && mode != 3);
        assert_int_equal(test_at(0.5, 0.3).r > 0, mode >= 4);
        assert_int_equal(test_at(-0.5, -0.3).r > 0, mode >= 4);
    }
}

TEST(files_are_found_by_encoded_and_unicode_names_from_a_path_or_url)
{
    assert_int_equal(mkdir("fö", 0700), 0);
    test_gltf gltf = white_square();
    test_write("fö/a b❤.bin", gltf.bytes, gltf.size);
    test_write_png("100%.png", 1, 1, &(uint32_t){0x00ff00ff});
    test_gltf_set(&gltf, "buffers/0/uri", "'%s'", "a%20b❤.bin");
    test_gltf_texture(&gltf, "../100%25.png", "{}");
    test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness", "{'baseColorTexture':{'index':0}}");

    char url[] = "file:///proc/self/cwd/f%C3%B6/model.gltf";
    const char *locations[] = {test_gltf_write(&gltf, "fö/model.gltf"), url};
    for (size_t i = 0; i < TEST_COUNT(locations); i++) {
        unlost_error error;
        unlost_model *model = unlost_model_load(scene, locations[i], &error);
        if (!model)
            fail_msg("%s", error.message);
        test_draw();
        assert_color(test_at(0, 0), 0, 0, 1, 0);
        unlost_model_destroy(model);
    }
}

TEST(a_model_that_fails_half_way_leaves_the_scene_as_it_was)
{
    test_gltf gltf = test_gltf_everything();
    test_write("light5.png", "\x89PNG", 4);
    unlost_error error;
    assert_null(unlost_model_load(scene, test_gltf_write(&gltf, "bad.gltf"), &error));
    assert_int_equal(error.status, UNLOST_ERROR_BAD_DATA);
    assert_contains(error.message, "bad.gltf: face 5 of level 0");
    assert_false(unlost_scene_get_bounds(scene, &(unlost_box){0}));
    assert_null(unlost_scene_get_lighting(scene).environment);

    assert_null(unlost_model_load(scene, "absent.glb", &error));
    assert_contains(error.message, "absent.glb");
}

TEST(meshes_and_materials_are_swapped_and_removed_at_run_time)
{
    test_gltf gltf = white_square();
    unlost_node *node = unlost_model_find_node(test_show(&gltf), "square");
    unlost_material_desc look = {.shading = UNLOST_SHADING_UNLIT, .base_color = {1, 0, 0, 1}};
    unlost_material *material = unlost_material_create(stage.engine, &look, NULL);
    assert_int_equal(unlost_node_set_material(node, material, NULL), UNLOST_OK);
    test_draw();
    assert_color(test_at(0, 0), 0, 1, 0, 0);

    look.maps[UNLOST_BASE_COLOR_MAP].texture =
        unlost_texture_from_color(stage.engine, 0x33ffffff, NULL, NULL);
    assert_int_equal(unlost_material_update(material, &look, NULL), UNLOST_OK);
    unlost_texture_release(look.maps[UNLOST_BASE_COLOR_MAP].texture);
    unlost_material_release(material);
    const unlost_vertex corners[] = {
        {.position = {1, 0}}, {.position = {2, 0}}, {.position = {2, 2}}};
    unlost_mesh *mesh = unlost_mesh_create(
        stage.engine, &(unlost_mesh_desc){.vertices = corners, .vertex_count = 3}, NULL);
    assert_int_equal(unlost_node_set_mesh(node, mesh, NULL), UNLOST_OK);
    unlost_mesh_release(mesh);
    test_draw();
    assert_color(test_at(0, 0), 0, 0, 0, 0);
    assert_color(test_at(1.7, 0.3), 1, 0.2, 0, 0);

    unlost_node *other =
        test_square(scene, -1, 0, 0, 0.5f, (unlost_material_desc){.emissive = {1}});
    unlost_node_destroy(node);
    test_draw();
    assert_color(test_at(1.7, 0.3), 0, 0, 0, 0);
    assert_color(test_at(-1, 0), 0, 1, 0, 0);
    unlost_node_destroy(other);
    test_draw();
    assert_true(test_at(-1, 0).r == 0);
}

TEST(a_shared_material_outlives_the_scene_that_first_drew_it)
{
    const unlost_material_desc look = {.shading = UNLOST_SHADING_UNLIT, .base_color = {0, 1, 0, 1}};
    unlost_material *material = unlost_material_create(stage.engine, &look, NULL);
    for (int i = 0; i < 2; i++) {
        unlost_scene_destroy(scene);
        scene = test_scene_on(stage.surface, NULL);
        unlost_node_set_material(test_square(scene, 0, 0, 0, 1, (unlost_material_desc){0}),
                                 material, NULL);
        test_draw();
        assert_color(test_at(0, 0), 0, 0, 1, 0);
    }
    unlost_material_release(material);
}

TEST(bad_descriptors_are_refused_by_field)
{
    unlost_error error;
    const unlost_mesh_desc mesh = {.vertices = (unlost_vertex[3]){0},
                                   .vertex_count = 3,
                                   .indices = (uint32_t[]){0, 1, 3},
                                   .index_count = 3};
    assert_null(unlost_mesh_create(stage.engine, &mesh, &error));
    assert_contains(error.message, "indices[2] is 3");
    assert_null(unlost_mesh_create(
        stage.engine, &(unlost_mesh_desc){.vertex_count = UINT32_MAX, .writable = true}, &error));
    assert_int_equal(error.status, UNLOST_ERROR_OVER_LIMIT);
    assert_null(
        unlost_material_create(stage.engine, &(unlost_material_desc){.maps[2].uv_set = 2}, &error));
    assert_contains(error.message, "maps[2].uv_set");

    unlost_node *sun = test_sun(scene, 0, -1, 0, 1);
    assert_null(unlost_shadow_create(sun, &(unlost_shadow_desc){.darkness = 2}, &error));
    assert_contains(error.message, "darkness is 2");
    assert_null(unlost_shadow_create(sun, &(unlost_shadow_desc){.map_size = 1 << 20}, &error));
    assert_int_equal(error.status, UNLOST_ERROR_OVER_LIMIT);
    assert_null(unlost_shadow_create(unlost_node_create(scene, NULL, NULL), NULL, &error));
    assert_contains(error.message, "directional light");
    for (int i = 0; i <= UNLOST_MAX_SHADOWS; i++)
        assert_int_equal(!unlost_shadow_create(test_sun(scene, 0, -1, 0, 1), NULL, &error),
                         i == UNLOST_MAX_SHADOWS);
    assert_contains(error.message, "at most 4 shadows");
}

TEST(a_very_deep_tree_is_no_trouble)
{
    unlost_node_desc desc = {0};
    for (int i = 0; i < 200000; i++)
        desc.parent = unlost_node_create(scene, &desc, NULL);
    test_square(scene, 0, 0, 0, 1, (unlost_material_desc){.shading = UNLOST_SHADING_UNLIT});
    assert_spans(-1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_three_interpolations_follow_appendix_c),
        SCENE_TEST(rotations_are_spherical_and_go_the_short_way),
        SCENE_TEST(playback_follows_the_engines_clock),
        SCENE_TEST(morph_targets_add_by_weight),
        SCENE_TEST(skins_follow_their_joints_and_ignore_their_own_node),
        SCENE_TEST(strips_fans_lines_and_points_are_drawn),
        SCENE_TEST(files_are_found_by_encoded_and_unicode_names_from_a_path_or_url),
        SCENE_TEST(a_model_that_fails_half_way_leaves_the_scene_as_it_was),
        SCENE_TEST(meshes_and_materials_are_swapped_and_removed_at_run_time),
        SCENE_TEST(a_shared_material_outlives_the_scene_that_first_drew_it),
        SCENE_TEST(bad_descriptors_are_refused_by_field),
        SCENE_TEST(a_very_deep_tree_is_no_trouble),
    };
    return RUN_SCENE_TESTS(tests);
}
