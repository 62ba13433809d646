/* A scene whose camera, at z = 4, sees the plane z = 0 from -2 to 2 both ways, with no tone
 * mapping. A program's tests share one engine. */
#pragma once

#include <unlost/scene.h>

#include "scene/files.h"

#define TEST_SIZE 65 /* Odd, so that a pixel lies on the axis. */

extern test_stage stage;
extern unlost_scene *scene;

/* Runs the tests, each with a scene of its own. */
#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, test_open_scene, test_close_scene)
#define RUN_SCENE_TESTS(tests) cmocka_run_group_tests(tests, test_open_engine, test_close_engine)
int test_open_engine(void **state);
int test_close_engine(void **state);
int test_open_scene(void **state);
int test_close_scene(void **state);

unlost_scene *test_scene_on(unlost_surface *surface, const unlost_scene_desc *desc);
/* Replaces the model that it last showed. */
unlost_model *test_show(test_gltf *gltf);
/* Takes over the reference to the environment, if there is one. */
void test_light(unlost_scene *lit, unlost_lighting lighting);
unlost_environment *test_environment(const char *location);
void test_look_along(float x, float y, float z);

/* A square that faces +Z. */
unlost_node *test_square(unlost_scene *in, float x, float y, float z, float half,
                         unlost_material_desc look);
unlost_node *test_sun(unlost_scene *in, float x, float y, float z, float intensity);

typedef struct test_color {
    double r, g, b;
} test_color;

/* Draws a frame, which test_at then reads: the linear colour where the plane z = 0 is at (x, y). */
void test_draw(void);
test_color test_at(double x, double y);
test_color test_color_in(const unlost_image *image, double x, double y);
double test_linear(double srgb_byte);

/* Compares on the 8-bit display's scale. */
#define assert_color(actual, steps, ...)                                                           \
    test_assert_color(actual, (test_color){__VA_ARGS__}, steps, __LINE__)
void test_assert_color(test_color actual, test_color expected, double steps, int line);
