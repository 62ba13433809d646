/* Environments as light and as background. */
#include <math.h>
#include <stdlib.h>

#include "engine/server.h"
#include "scene/set.h"

static const uint32_t faces[] = {0xff0000ff, 0x00ff00ff, 0x0000ffff,
                                 0xffff00ff, 0x80000080, 0x00ffffff};
#define PLUS_Z_RED (pow(128 / 255., 2.2) * 255 / 128)

static void set_background(unlost_background background)
{
    unlost_error error;
    assert_ok(unlost_scene_set_background(scene, &background, &error), error);
    unlost_environment_release(background.cube);
}

/* The camera faces a square whose normal is tilted up by `angle`. */
static test_color reflected_by(unlost_material_desc look, float angle)
{
    unlost_node *node = test_square(scene, 0, 0, 0, 1, look);
    unlost_node_set_transform(
        node, &(unlost_transform){.rotation = {-sinf(angle / 2), 0, 0, cosf(angle / 2)}});
    test_draw();
    unlost_node_destroy(node);
    return test_at(0, 0);
}

TEST(a_white_surface_vanishes_in_an_even_environment)
{
    const float radiance[] = {0.5f, 0.25f, 0.125f};
    test_light(scene, (unlost_lighting){.environment = unlost_environment_from_pixels(
                                            stage.engine, radiance, 1, 1, NULL),
                                        .intensity = 1.5f});
    for (int i = 0; i < 6; i++) {
        const unlost_material_desc look = {.metallic = (float)(i % 2), .roughness = (float)i / 5};
        assert_color(reflected_by(look, 0.2f * (float)i), 1, 0.75, 0.375, 0.1875);
    }
    /* At normal incidence a smooth black dielectric gives back 4%. */
    assert_color(reflected_by((unlost_material_desc){.base_color = {0, 0, 0, 1}}, 0), 1, 0.03,
                 0.015, 0.0075);
}

TEST(an_hdr_lights_by_direction_and_blurs_with_roughness)
{
    test_light(scene, (unlost_lighting){.environment = test_environment(test_write_hdr("sky.hdr")),
                                        .exposure = 0.25f});
    assert_color(reflected_by((unlost_material_desc){.metallic = 1}, 0.3f), 1, 0.5, 0, 0);
    assert_color(reflected_by((unlost_material_desc){.metallic = 1}, -0.3f), 1, 0, 0, 0.0625);

    /* A tilted plane sees (1 + sin angle) / 2 of the sky. So does the roughest lobe. */
    const double sky = (1 + sin(0.6)) / 2;
    for (int metallic = 0; metallic < 2; metallic++)
        assert_color(
            reflected_by((unlost_material_desc){.metallic = (float)metallic, .roughness = 1}, 0.6f),
            metallic ? 7 : 2, 0.5 * sky, 0, 0.0625 * (1 - sky));
    const double sharp =
        reflected_by((unlost_material_desc){.metallic = 1, .roughness = .2f}, -.15f).r;
    const double soft =
        reflected_by((unlost_material_desc){.metallic = 1, .roughness = .6f}, -.15f).r;
    assert_true(sharp < 0.03 && soft > 0.1 && soft < 0.25);
}

TEST(one_small_lamp_leaves_no_side_black)
{
    float pixels[8][16][3] = {0};
    for (int i = 0; i < 3; i++)
        pixels[0][3][i] = 500;
    test_light(scene, (unlost_lighting){.environment = unlost_environment_from_pixels(
                                            stage.engine, (float *)pixels, 16, 8, NULL)});
    for (int i = 1; i < 7; i++)
        assert_true(reflected_by((unlost_material_desc){.roughness = 1}, -0.2f * (float)i).r >
                    0.02);
}

TEST(a_panorama_is_centred_on_minus_z_and_turns_about_y)
{
    float pixels[8][3] = {[3] = {1}, [4] = {1}, [5] = {0, 1}, [6] = {0, 1}};
    unlost_lighting lighting = {
        .environment = unlost_environment_from_pixels(stage.engine, (float *)pixels, 8, 1, NULL)};
    test_light(scene, lighting);
    set_background((unlost_background){.sky = UNLOST_SKY_LIGHTING});
    test_look_along(0, 0, -1);
    assert_color(test_at(0, 0), 1, 1, 0, 0);
    test_look_along(1, 0, 0);
    assert_color(test_at(0, 0), 1, 0, 1, 0);

    lighting.rotation = (float)M_PI_2;
    unlost_environment_acquire(lighting.environment);
    test_light(scene, lighting);
    test_look_along(0, 0, -1);
    assert_color(test_at(0, 0), 1, 0, 1, 0);
}

/* They are left-handed, and their images are stored upside down. */
TEST(both_versions_of_env_load_from_a_file_and_a_url)
{
    set_background((unlost_background){.sky = UNLOST_SKY_LIGHTING});
    const unlost_bytes body = test_read(test_write_env("two.env", 2, faces));
    test_server server = {.head = "200 OK", .body = body.data, .body_size = body.size};
    test_server_start(&server);
    const char *locations[] = {test_write_env("one.env", 1, faces), server.url};
    for (size_t i = 0; i < TEST_COUNT(locations); i++) {
        test_light(scene, (unlost_lighting){.environment = test_environment(locations[i])});
        test_look_along(1, 0, 0);
        assert_color(test_at(0, 0), 1, 1, 0, 0);
        test_look_along(0, 1, 0);
        assert_color(test_at(0, 0), 1, 0, 0, 1);
        test_look_along(0, 0, -1);
        assert_color(test_at(0, 1.4), 1, PLUS_Z_RED, 0, 0);
        assert_true(test_at(0, -1.45).r < 0.05);
    }
    test_server_stop(&server);
    free(body.data);
}

TEST(a_dds_cube_stands_behind_a_scene_that_another_lights)
{
    const uint16_t halves[6][4] = {{0x3800, 0x3400}, [4] = {0, 0, 0x3c00}};
    const float floats[6][4] = {{0.5f, 0.25f}, [4] = {0, 0, 1}};
    const uint8_t bytes[6][4] = {{0, 137, 188}, [4] = {255, 0, 0}};
    const void *texels[] = {bytes, halves, floats};
    test_light(scene, (unlost_lighting){.ambient = {0, 1, 0}});
    test_square(scene, 0, 0, -4, 1, (unlost_material_desc){.roughness = 1});
    for (unsigned i = 0; i < 6; i++) {
        const char *file = test_write_dds("sky.dds", i % 2, 4u << i / 2, texels[i / 2]);
        set_background((unlost_background){.sky = UNLOST_SKY_CUBE, .cube = test_environment(file)});
        test_look_along(1, 0, 0);
        assert_color(test_at(0, 0), 1, 0.5, 0.25, 0);
        test_look_along(0, 0, -1);
        assert_color(test_at(0, 0), 1, 0, 1, 0);
        assert_color(test_at(1, 0), 1, 0, 0, 1);
    }
}

TEST(an_image_based_light_brings_its_harmonics_intensity_and_rotation)
{
    for (int turned = 0; turned < 2; turned++) {
        test_gltf gltf = test_gltf_square();
        test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness", "{'roughnessFactor':0}");
        test_gltf_add_image_light(&gltf, faces);
        test_gltf_set(&gltf, "extensions/EXT_lights_image_based/lights/0/intensity", "0.5");
        if (turned) /* A quarter turn about Y brings -X to +Z. */
            test_gltf_set(&gltf, "extensions/EXT_lights_image_based/lights/0/rotation",
                          "[0,0.7071068,0,0.7071068]");
        unlost_model *model = test_show(&gltf);
        test_draw();
        assert_color(test_at(0, 0), 1, turned ? 0 : PLUS_Z_RED / 2, turned ? 0.5 : 0, 0);

        unlost_node_set_material(unlost_model_find_node(model, "square"), NULL, NULL);
        test_draw();
        assert_double_equal(test_at(0, 0).r, 0.25, 0.015);
        assert_double_equal(test_at(0, 0).g, 0.125, 0.015);
    }
}

TEST(harmonics_of_the_radiance_are_not_taken_for_irradiance)
{
    const uint32_t white[] = {~0u, ~0u, ~0u, ~0u, ~0u, ~0u};
    const double y00 = 0.282095;
    for (int irradiance = 0; irradiance < 2; irradiance++) {
        const double term = (irradiance ? M_PI : 1) / y00;
        test_gltf gltf = test_gltf_square();
        test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness", "{'metallicFactor':0}");
        test_gltf_add_image_light(&gltf, white);
        test_gltf_set(&gltf, "extensions/EXT_lights_image_based/lights/0/intensity", "0.5");
        test_gltf_set(&gltf, "extensions/EXT_lights_image_based/lights/0/irradianceCoefficients/0",
                      "[%f,%f,%f]", term, term, term);
        test_show(&gltf);
        test_draw();
        assert_color(test_at(0, 0), 1, 0.5, 0.5, 0.5);
    }
}

static size_t shades_along(double y)
{
    size_t changes = 0;
    for (int i = -8; i < 8; i++)
        changes += test_at(i / 16., y).g != test_at((i + 1) / 16., y).g;
    return changes;
}

TEST(the_ground_fades_into_a_solid_sky_and_either_may_be_dithered)
{
    unlost_background background = {
        .sky = UNLOST_SKY_SOLID,
        .color = {0, 0.2f, 0.5f},
        .ground = {.radius = 30, .center = {0, -1, 0}, .color = {0.5f, 0.3f, 0}}};
    set_background(background);
    test_draw();
    assert_color(test_at(0, 1), 1, 0, 0.2, 0.5);
    assert_color(test_at(0, -1), 1, 0.5, 0.3, 0);
    assert_true(test_at(0, -0.19).r > 0.05 && test_at(0, -0.19).b > 0.05);
    assert_true(shades_along(1) == 0 && shades_along(-1) == 0);

    background.ground.noise = true;
    set_background(background);
    test_draw();
    assert_color(test_at(0, -1), 2, 0.5, 0.3, 0);
    assert_true(shades_along(1) == 0 && shades_along(-1) > 4);
    background.noise = true;
    set_background(background);
    test_draw();
    assert_true(shades_along(1) > 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_white_surface_vanishes_in_an_even_environment),
        SCENE_TEST(an_hdr_lights_by_direction_and_blurs_with_roughness),
        SCENE_TEST(one_small_lamp_leaves_no_side_black),
        SCENE_TEST(a_panorama_is_centred_on_minus_z_and_turns_about_y),
        SCENE_TEST(both_versions_of_env_load_from_a_file_and_a_url),
        SCENE_TEST(a_dds_cube_stands_behind_a_scene_that_another_lights),
        SCENE_TEST(an_image_based_light_brings_its_harmonics_intensity_and_rotation),
        SCENE_TEST(harmonics_of_the_radiance_are_not_taken_for_irradiance),
        SCENE_TEST(the_ground_fades_into_a_solid_sky_and_either_may_be_dithered),
    };
    return RUN_SCENE_TESTS(tests);
}
