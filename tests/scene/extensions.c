/* Extensions that change how a file is read, each against the picture of the plain file. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <webp/encode.h>

#include "engine/server.h"
#include "scene/wall.h"

#define PRIMITIVE "meshes/0/primitives/0"
#define INSTANCING "nodes/0/extensions"

static const uint32_t quadrants[] = {0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffffff};

static test_gltf textured_square(void)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_texture(&gltf, test_write_png("map.png", 2, 2, quadrants), "{'magFilter':9728}");
    test_gltf_set(&gltf, "materials/0",
                  "{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}},"
                  "'extensions':{'KHR_materials_unlit':{}}}");
    return gltf;
}

static void assert_shows_the_square(test_gltf *gltf, const char *required)
{
    if (required)
        test_gltf_set(gltf, "extensionsRequired", "['%s']", required);
    assert_null(*unlost_model_get_ignored(test_show(gltf)));
    test_draw();
    assert_color(test_at(-0.9, 0.9), 0, 1, 0, 0);
    assert_color(test_at(0.9, 0.9), 0, 0, 1, 0);
    assert_color(test_at(-0.9, -0.9), 0, 0, 0, 1);
    assert_color(test_at(0.9, -0.9), 0, 1, 1, 1);
    assert_color(test_at(1.1, -0.9), 0, 0, 0, 0);
}

TEST(quantised_vertices_are_scaled_by_their_node_and_their_texture_transform)
{
    test_gltf gltf = textured_square();
    const uint16_t positions[4][4] = {{0, 0}, {1000, 0}, {0, 1000}, {1000, 1000}};
    const int8_t uvs[4][4] = {{-50, 50}, {50, 50}, {-50, -50}, {50, -50}};
    test_gltf_add(&gltf, "VEC3", GL_UNSIGNED_SHORT, 4, positions, sizeof positions);
    test_gltf_add(&gltf, "VEC2", GL_BYTE, 4, uvs, sizeof uvs);
    test_gltf_set(&gltf, "bufferViews/4/byteStride", "8");
    test_gltf_set(&gltf, "bufferViews/5/byteStride", "4");
    test_gltf_set(&gltf, PRIMITIVE "/attributes", "{'POSITION':4,'TEXCOORD_0':5}");
    test_gltf_set(&gltf, "nodes/0",
                  "{'mesh':0,'translation':[-1,-1,0],'scale':[0.002,0.002,0.002]}");
    test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness/baseColorTexture/extensions",
                  "{'KHR_texture_transform':{'offset':[0.5,0.5],'scale':[0.01,0.01]}}");
    assert_shows_the_square(&gltf, "KHR_mesh_quantization");
}

TEST(meshopt_and_draco_give_the_same_square)
{
    static const char *const names[] = {"EXT_meshopt_compression", "KHR_meshopt_compression"};
    for (int version = 0; version < 2; version++) {
        test_gltf gltf = textured_square();
        test_gltf_pack_with_meshopt(&gltf, version);
        assert_shows_the_square(&gltf, names[version]);
    }
    test_gltf gltf = textured_square();
    test_gltf_pack_with_draco(&gltf);
    test_gltf_set(&gltf, "accessors/0/count", "3");
    assert_shows_the_square(&gltf, "KHR_draco_mesh_compression");
}

TEST(a_webp_texture_is_taken_before_its_fallback)
{
    test_gltf gltf = textured_square();
    const uint8_t pixels[] = {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255};
    uint8_t *webp;
    const size_t size = WebPEncodeLosslessRGB(pixels, 2, 2, 6, &webp);
    test_gltf_set(&gltf, "images", "[{'uri':'absent.png'},{'uri':'%s'}]",
                  test_write("map.webp", webp, size));
    WebPFree(webp);
    test_gltf_set(&gltf, "textures/0/extensions", "{'EXT_texture_webp':{'source':1}}");
    assert_shows_the_square(&gltf, "EXT_texture_webp");
}

TEST(backslashes_separate_folders)
{
    assert_true(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0);
    test_write_png("a/b/c.png", 2, 2, quadrants);
    test_gltf gltf = textured_square();
    test_gltf_set(&gltf, "images/0/uri", "%s", "'.\\\\a%5Cb\\\\c.png'");
    assert_shows_the_square(&gltf, NULL);
}

/* The first is only scaled, the second mirrored, the third turned a quarter, the last flattened. */
TEST(instances_are_placed_within_their_node_and_may_be_mirrored)
{
    test_gltf gltf = textured_square();
    TEST_GLTF_FLOATS(&gltf, "VEC3", 4, -2, 0, 0, 2, 0, 0, 0, -4, 0, 0, 0, 0);
    TEST_GLTF_FLOATS(&gltf, "VEC3", 4, 1, 1, 1, -1, 1, 1, 2, 1, 1, 0, 0, 0);
    const int8_t rotations[4][4] = {{0, 0, 0, 127}, {0, 0, 0, 127}, {0, 0, 90, 90}, {0, 0, 0, 127}};
    test_gltf_add(&gltf, "VEC4", GL_BYTE, 4, rotations, sizeof rotations);
    test_gltf_set(&gltf, "accessors/6/normalized", "true");
    test_gltf_set(&gltf, "nodes/0/translation", "[0,1,0]");
    test_gltf_set(&gltf, "nodes/0/scale", "[0.5,0.5,0.5]");
    test_gltf_set(
        &gltf, INSTANCING,
        "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':4,'SCALE':5,'ROTATION':6}}}");
    test_show(&gltf);
    test_draw();
    assert_color(test_at(-1.4, 1.4), 0, 1, 0, 0);
    assert_color(test_at(1.4, 1.4), 0, 1, 0, 0);
    assert_color(test_at(0.6, 1.4), 0, 0, 1, 0);
    assert_color(test_at(-0.4, -1.9), 0, 1, 0, 0);
    assert_color(test_at(0.4, -0.1), 0, 1, 1, 1);
    assert_color(test_at(0.1, 1.1), 0, 0, 0, 0);

    unlost_box box;
    assert_true(unlost_scene_get_bounds(scene, &box));
    const float expected[] = {-1.5f, -2, 1.5f, 1.5f};
    const float actual[] = {box.min[0], box.min[1], box.max[0], box.max[1]};
    for (size_t i = 0; i < TEST_COUNT(expected); i++)
        assert_float_equal(actual[i], expected[i], 1e-5);
}

TEST(every_instance_casts_a_shadow)
{
    const test_wall wall = test_wall_in(scene, (unlost_shadow_desc){0}, UNLOST_SHADING_PBR);
    unlost_node_destroy(wall.caster);
    test_gltf gltf = test_gltf_square();
    TEST_GLTF_FLOATS(&gltf, "VEC3", 2, 0, 4, 0, 0, -4, 0);
    test_gltf_set(&gltf, "nodes/0", "{'mesh':0,'translation':[-1,0,1],'scale':[0.25,0.25,0.25]}");
    test_gltf_set(&gltf, INSTANCING,
                  "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':4}}}");
    test_show(&gltf);
    test_draw();
    assert_true(test_lit(0, 1) < 0.05 && test_lit(0, -1) < 0.05 && test_lit(0, 0) > 0.95);
}

TEST(an_invisible_node_hides_its_children)
{
    test_gltf gltf = textured_square();
    test_gltf_set(&gltf, "nodes/1",
                  "{'children':[2],'extensions':{'KHR_node_visibility':{'visible':false}}}");
    test_gltf_set(&gltf, "nodes/2", "{'mesh':0,'translation':[1,0,0.1]}");
    test_gltf_set(&gltf, "scenes/0/nodes", "[0,1]");
    assert_shows_the_square(&gltf, "KHR_node_visibility");
}

static void assert_ignores(test_gltf *gltf, const char *expected)
{
    char list[400] = "";
    for (const char *const *name = unlost_model_get_ignored(test_show(gltf)); *name; name++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s;", *name);
    assert_string_equal(list, expected);
}

TEST(what_is_left_out_is_named_once_whether_it_is_declared_or_not)
{
    test_gltf gltf = textured_square();
    test_gltf_set(&gltf, "extensionsRequired", "['KHR_materials_iridescence']");
    test_gltf_set(&gltf, "extensionsUsed",
                  "['KHR_materials_unlit','KHR_materials_iridescence','A\\u001b[2J']");
    test_gltf_set(&gltf, "materials/0/extensions/KHR_materials_iridescence", "{}");
    test_gltf_set(&gltf, "nodes/0/extras", "{'extensions':{'NOT_gltf':1}}");
    test_gltf_set(&gltf, PRIMITIVE "/extensions", "{'ACME_fur':{'extensions':{'ACME_fur':{}}}}");
    assert_ignores(&gltf, "KHR_materials_iridescence;A?[2J;ACME_fur;");

    gltf = textured_square();
    test_gltf_add_skin(&gltf);
    test_gltf_set(&gltf, "materials/0/normalTexture", "{'index':0,'texCoord':2}");
    test_gltf_set(&gltf, PRIMITIVE "/attributes/JOINTS_1", "4");
    test_gltf_set(&gltf, PRIMITIVE "/targets", "[{'COLOR_0':1}]");
    test_gltf_set(&gltf, INSTANCING, "{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}");
    test_gltf_set(&gltf, "nodes/2/camera", "0");
    assert_ignores(
        &gltf, "maps on TEXCOORD_2 and up;joints after a vertex's fourth;"
               "morphed colours and texture coordinates;instances of a skinned mesh;its cameras;");

    gltf = test_gltf_square();
    for (int i = 0; i < 10; i++)
        test_gltf_texture(&gltf, "map.png", "{}");
    test_gltf_set(
        &gltf, "materials/0",
        "{'normalTexture':{'index':0},'occlusionTexture':{'index':1},'emissiveTexture':{'index':2},"
        "'pbrMetallicRoughness':{'baseColorTexture':{'index':3},'metallicRoughnessTexture':{'index'"
        ":4}},"
        "'extensions':{'KHR_materials_specular':{'specularTexture':{'index':5},"
        "'specularColorTexture':{'index':6}},'KHR_materials_clearcoat':{'clearcoatFactor':1,"
        "'clearcoatTexture':{'index':7},'clearcoatRoughnessTexture':{'index':8},"
        "'clearcoatNormalTexture':{'index':9}}}}");
    assert_ignores(&gltf, "maps after a material's ninth;");
}

typedef struct watcher {
    float last, stop_at;
    unsigned downloads, steps;
} watcher;

static bool watch(float share, void *userdata)
{
    watcher *self = userdata;
    assert_true(share >= self->last && share <= 1);
    self->last = share;
    ++*(share < 0 ? &self->downloads : &self->steps);
    if (share >= 0) {
        test_draw();
        assert_color(test_at(0, 0), 0, 0, 0, 0);
    }
    return share < self->stop_at;
}

TEST(loading_reports_its_progress_shows_nothing_early_and_can_be_stopped)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_set(&gltf, "materials/0/extensions", "{'KHR_materials_unlit':{}}");
    test_gltf_set(&gltf, "meshes/1", "{'primitives':[{'attributes':{'POSITION':0},'indices':3}]}");
    test_gltf_set(&gltf, "nodes/1", "{'mesh':1,'translation':[0,0,-1]}");
    test_gltf_set(&gltf, "scenes/0/nodes", "[0,1]");
    const unlost_bytes file = test_read(test_gltf_write(&gltf, "two.glb"));
    test_server server = {.head = "200 OK", .body = file.data, .body_size = file.size};
    test_server_start(&server);

    const float stops[] = {-1, 0.25f, 2};
    for (size_t i = 0; i < TEST_COUNT(stops); i++) {
        watcher seen = {.last = -1, .stop_at = stops[i]};
        unlost_error error = {0};
        unlost_model_load_with(scene, server.url, &(unlost_model_desc){watch, &seen}, &error);
        assert_int_equal(error.status, i < 2 ? UNLOST_ERROR_VETOED : UNLOST_OK);
        assert_true(seen.downloads > 0 && seen.steps == (i ? 2 : 0));
        test_draw();
        assert_true(test_at(0, 0).r == (i == 2));
    }
    test_server_stop(&server);
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(quantised_vertices_are_scaled_by_their_node_and_their_texture_transform),
        SCENE_TEST(meshopt_and_draco_give_the_same_square),
        SCENE_TEST(a_webp_texture_is_taken_before_its_fallback),
        SCENE_TEST(backslashes_separate_folders),
        SCENE_TEST(instances_are_placed_within_their_node_and_may_be_mirrored),
        SCENE_TEST(every_instance_casts_a_shadow),
        SCENE_TEST(an_invisible_node_hides_its_children),
        SCENE_TEST(what_is_left_out_is_named_once_whether_it_is_declared_or_not),
        SCENE_TEST(loading_reports_its_progress_shows_nothing_early_and_can_be_stopped),
    };
    return RUN_SCENE_TESTS(tests);
}
