#include "scene/set.h"

#include <math.h>

test_stage stage;
unlost_scene *scene;
static unlost_model *shown;
static unlost_image picture;

int test_open_engine(void **state)
{
    stage = test_stage_open(TEST_SIZE, TEST_SIZE, NULL);
    return test_enter_scratch(state);
}

int test_close_engine(void **state)
{
    test_stage_close(&stage);
    return test_leave_scratch(state);
}

int test_open_scene(TEST_UNUSED void **state)
{
    scene = test_scene_on(stage.surface, NULL);
    return 0;
}

int test_close_scene(TEST_UNUSED void **state)
{
    unlost_scene_destroy(scene);
    unlost_image_free(&picture);
    shown = NULL;
    const unlost_engine_info info = unlost_engine_get_info(stage.engine);
    assert_int_equal(info.webgpu_errors, 0);
    assert_int_equal(info.textures, 0);
    return 0;
}

unlost_scene *test_scene_on(unlost_surface *surface, const unlost_scene_desc *desc)
{
    unlost_error error;
    unlost_scene *made = unlost_scene_create(surface, desc, &error);
    if (!made)
        fail_msg("%s", error.message);
    unlost_scene_set_camera(made, &(unlost_camera){.position = {0, 0, 4}, .fov = 2 * atanf(0.5f)});
    test_light(made, (unlost_lighting){0});
    return made;
}

unlost_model *test_show(test_gltf *gltf)
{
    unlost_error error;
    unlost_model_destroy(shown);
    if (!(shown = unlost_model_load(scene, test_gltf_write(gltf, "shown.glb"), &error)))
        fail_msg("%s", error.message);
    return shown;
}

void test_light(unlost_scene *lit, unlost_lighting lighting)
{
    unlost_error error;
    lighting.tone_mapping = UNLOST_TONE_NONE;
    assert_ok(unlost_scene_set_lighting(lit, &lighting, &error), error);
    unlost_environment_release(lighting.environment);
}

unlost_environment *test_environment(const char *location)
{
    unlost_error error;
    unlost_environment *environment = unlost_environment_load(stage.engine, location, &error);
    if (!environment)
        fail_msg("%s", error.message);
    return environment;
}

void test_look_along(float x, float y, float z)
{
    unlost_scene_set_camera(scene, &(unlost_camera){.target = {x, y, z}, .fov = (float)M_PI_2});
    test_draw();
}

unlost_node *test_square(unlost_scene *in, float x, float y, float z, float half,
                         unlost_material_desc look)
{
    static const unlost_vertex corners[] = {{.position = {-1, -1}, .uv = {{0, 1}}},
                                            {.position = {1, -1}, .uv = {{1, 1}}},
                                            {.position = {-1, 1}, .uv = {{0, 0}}},
                                            {.position = {1, 1}, .uv = {{1, 0}}}};
    const unlost_mesh_desc mesh = {.vertices = corners,
                                   .vertex_count = 4,
                                   .indices = (uint32_t[]){0, 1, 2, 2, 1, 3},
                                   .index_count = 6};
    const unlost_node_desc desc = {
        .transform = {.translation = {x, y, z}, .scale = {half, half, half}},
        .mesh = unlost_mesh_create(stage.engine, &mesh, NULL),
        .material = unlost_material_create(stage.engine, &look, NULL)};
    unlost_node *node = unlost_node_create(in, &desc, NULL);
    assert_true(desc.mesh && desc.material && node);
    unlost_mesh_release(desc.mesh);
    unlost_material_release(desc.material);
    return node;
}

unlost_node *test_sun(unlost_scene *in, float x, float y, float z, float intensity)
{
    const unlost_light light = {
        .type = UNLOST_LIGHT_DIRECTIONAL, .direction = {x, y, z}, .intensity = intensity};
    unlost_node *node = unlost_node_create(in, &(unlost_node_desc){.light = light}, NULL);
    assert_non_null(node);
    return node;
}

void test_draw(void)
{
    unlost_image_free(&picture);
    picture = test_stage_frame(&stage);
}

double test_linear(double srgb_byte)
{
    const double value = srgb_byte / 255;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

test_color test_color_in(const unlost_image *image, double x, double y)
{
    const uint32_t pixel = test_pixel(image, (uint32_t)((2 + x) / 4 * image->width),
                                      (uint32_t)((2 - y) / 4 * image->height));
    return (test_color){test_linear(pixel >> 24), test_linear(pixel >> 16 & 255),
                        test_linear(pixel >> 8 & 255)};
}

test_color test_at(double x, double y)
{
    return test_color_in(&picture, x, y);
}

static double displayed(double linear)
{
    return 255 *
           (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(fmin(linear, 1), 1 / 2.4) - 0.055);
}

void test_assert_color(test_color actual, test_color expected, double steps, int line)
{
    if (!(fabs(displayed(actual.r) - displayed(expected.r)) <= steps &&
          fabs(displayed(actual.g) - displayed(expected.g)) <= steps &&
          fabs(displayed(actual.b) - displayed(expected.b)) <= steps))
        fail_msg("line %d: (%.4f, %.4f, %.4f) is not (%.4f, %.4f, %.4f)", line, actual.r, actual.g,
                 actual.b, expected.r, expected.g, expected.b);
}
