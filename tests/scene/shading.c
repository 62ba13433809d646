/* Pixels, against values worked out from the glTF specification and its extensions. */
#include "scene/reference.h"
#include "scene/set.h"

#define ATTRIBUTES "meshes/0/primitives/0/attributes"
#define UNLIT "'extensions':{'KHR_materials_unlit':{}}"
#define NEAREST "{'magFilter':9728,'minFilter':9728}"

static const double ahead[] = {0, 0, 1};

static void add_light(test_gltf *gltf, const char *light, const char *placement)
{
    test_gltf_set(gltf, "extensions/KHR_lights_punctual", "{'lights':[%s]}", light);
    test_gltf_set(gltf, "nodes/1", "{%s,'extensions':{'KHR_lights_punctual':{'light':0}}}",
                  placement);
    test_gltf_set(gltf, "scenes/0/nodes", "[0,1]");
}

/* It comes from (0.96, 0, 0.28). */
#define LOW_SUN "'rotation':[0,0.6,0,0.8]"
static const double low_sun[] = {0.96, 0, 0.28};

TEST(metal_and_dielectric_follow_appendix_b)
{
    static const double cases[][3] = {{0, 1, 0},     {1, 0.6, 0},     {0, 0.35, 0.3},
                                      {1, 0.3, 0.5}, {0.5, 0.5, 0.9}, {0.2, 0.8, 1.4}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const double metallic = cases[i][0], roughness = cases[i][1], angle = cases[i][2];
        test_gltf gltf = test_gltf_square();
        test_gltf_set(
            &gltf, "materials/0/pbrMetallicRoughness",
            "{'baseColorFactor':[0.8,0.4,0.1,1],'metallicFactor':%f,'roughnessFactor':%f}",
            metallic, roughness);
        add_light(&gltf, "{'type':'directional','intensity':1.5,'color':[1,1,0.5]}", LOW_SUN);
        test_gltf_set(&gltf, "nodes/1/rotation", "[0,%f,0,%f]", sin(angle / 2), cos(angle / 2));
        assert_non_null(unlost_model_get_info(test_show(&gltf)).sun);
        test_draw();
        const double l[] = {sin(angle), 0, cos(angle)};
        assert_color(test_at(0, 0), 1, 1.5 * appendix_b(0.8, metallic, roughness, ahead, l),
                     1.5 * appendix_b(0.4, metallic, roughness, ahead, l),
                     0.75 * appendix_b(0.1, metallic, roughness, ahead, l));
    }
}

TEST(point_and_spot_lights_fall_off_as_specified)
{
    const double cone = (cos(0.4) - cos(0.6)) / (cos(0.1) - cos(0.6));
    const struct {
        const char *light;
        double share;
    } cases[] = {
        {"{'type':'point','intensity':20}", 20. / 4},
        {"{'type':'point','intensity':20,'range':2.5}", 20 * (1 - pow(2 / 2.5, 4)) / 4},
        {"{'type':'point','intensity':20,'range':1.9}", 0},
        {"{'type':'point','intensity':0}", 0},
        {"{'type':'spot','intensity':20,'spot':{'innerConeAngle':0.1,'outerConeAngle':0.6}}",
         20 * cone * cone / 4},
        {"{'type':'spot','intensity':20,'spot':{'outerConeAngle':0.39}}", 0}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_gltf gltf = test_gltf_square();
        add_light(&gltf, cases[i].light, "'translation':[0,0,2],'scale':[3,3,3]");
        test_gltf_set(&gltf, "nodes/1/rotation", "[0,%f,0,%f]", sin(0.2), cos(0.2));
        test_show(&gltf);
        test_draw();
        const double value = cases[i].share * appendix_b(1, 1, 1, ahead, ahead);
        assert_color(test_at(0, 0), 1, value, value, value);
    }
}

TEST(colour_maps_are_srgb_and_data_maps_are_linear)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_texture(&gltf, test_write_png("map.png", 1, 1, &(uint32_t){0xc09060ff}), "{}");
    test_gltf_set(&gltf, "materials/0",
                  "{'pbrMetallicRoughness':{'baseColorTexture':{'index':0},"
                  "'metallicRoughnessTexture':{'index':0},'baseColorFactor':[0.5,1,1,1]},"
                  "'emissiveTexture':{'index':0},'emissiveFactor':[0,0.5,0]}");
    add_light(&gltf, "{'type':'directional','intensity':2}", "'name':'sun'");
    test_show(&gltf);
    test_draw();
    const double metallic = 0x60 / 255., roughness = 0x90 / 255.;
    assert_color(test_at(0, 0), 1,
                 2 * appendix_b(test_linear(0xc0) / 2, metallic, roughness, ahead, ahead),
                 2 * appendix_b(test_linear(0x90), metallic, roughness, ahead, ahead) +
                     test_linear(0x90) / 2,
                 2 * appendix_b(test_linear(0x60), metallic, roughness, ahead, ahead));
}

TEST(occlusion_dims_only_indirect_light)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_texture(&gltf, test_write_png("map.png", 1, 1, &(uint32_t){0x33ffffff}), "{}");
    test_gltf_set(&gltf, "materials/0/occlusionTexture", "{'index':0,'strength':0.5}");
    add_light(&gltf, "{'type':'directional','color':[0,0,1]}", "'name':'sun'");
    test_show(&gltf);
    test_light(scene, (unlost_lighting){.ambient = {1, 0.5f, 0}});
    test_draw();
    assert_color(test_at(0, 0), 1, 0.6, 0.3, appendix_b(1, 1, 1, ahead, ahead));
}

/* The map tilts the normal towards +u and up the image. A mirror turns that to -X. */
TEST(normal_maps_agree_with_and_without_tangents_and_in_a_mirror)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        const bool tangents = variant & 1, mirrored = variant & 2;
        test_gltf gltf = test_gltf_square();
        test_gltf_texture(&gltf, test_write_png("map.png", 1, 1, &(uint32_t){0xa0c0e0ff}), "{}");
        test_gltf_set(&gltf, "materials/0/normalTexture", "{'index':0,'scale':0.5}");
        TEST_GLTF_FLOATS(&gltf, "VEC4", 4, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1);
        if (tangents)
            test_gltf_set(&gltf, ATTRIBUTES "/TANGENT", "4");
        test_gltf_set(&gltf, "nodes/0/scale", "[%d,1,1]", mirrored ? -1 : 1);
        test_show(&gltf);
        unlost_node *sun = test_sun(scene, -0.48f, -0.64f, -0.6f, 6);
        test_draw();
        unlost_node_destroy(sun);

        double n[] = {(0xa0 / 127.5 - 1) / (mirrored ? -2 : 2), (0xc0 / 127.5 - 1) / 2,
                      0xe0 / 127.5 - 1};
        const double length = sqrt(dot(n, n));
        for (int i = 0; i < 3; i++)
            n[i] /= length;
        const double value = 6 * appendix_b(1, 1, 1, n, (double[]){0.48, 0.64, 0.6});
        assert_color(test_at(0, 0), 1, value, value, value);
    }
}

TEST(backs_show_only_if_double_sided_and_missing_normals_are_flat)
{
    const double lit = 8 * appendix_b(1, 1, 1, ahead, low_sun);
    for (unsigned variant = 0; variant < 8; variant++) {
        const bool turned = variant & 1, double_sided = variant & 2;
        test_gltf gltf = test_gltf_square();
        add_light(&gltf, "{'type':'directional','intensity':8}", LOW_SUN);
        test_gltf_set(&gltf, "nodes/0/rotation", "[0,%d,0,%d]", turned, !turned);
        test_gltf_set(&gltf, "materials/0/doubleSided", "%s", double_sided ? "true" : "false");
        if (variant & 4)
            test_gltf_set(&gltf, ATTRIBUTES "/NORMAL", "null");
        test_show(&gltf);
        test_draw();
        const double value = turned && !double_sided ? 0 : lit;
        assert_color(test_at(0, 0), 1, value, value, value);
    }
}

TEST(normals_stay_perpendicular_under_uneven_scale)
{
    test_gltf gltf = test_gltf_square();
    TEST_GLTF_FLOATS(&gltf, "VEC3", 4, .8f, 0, .6f, .8f, 0, .6f, .8f, 0, .6f, .8f, 0, .6f);
    test_gltf_set(&gltf, ATTRIBUTES "/NORMAL", "4");
    test_gltf_set(&gltf, "nodes/0/scale", "[16,1,9]");
    add_light(&gltf, "{'type':'directional','intensity':5}", LOW_SUN);
    test_show(&gltf);
    test_draw();
    const double value = 5 * appendix_b(1, 1, 1, (double[]){0.6, 0, 0.8}, low_sun);
    assert_color(test_at(0, 0), 1, value, value, value);
}

TEST(alpha_modes_and_vertex_colours)
{
    static const struct {
        const char *mode;
        double cover;
    } cases[] = {{"'alphaMode':'OPAQUE'", 1},
                 {"'alphaMode':'MASK'", 0},
                 {"'alphaMode':'MASK','alphaCutoff':0.39", 1},
                 {"'alphaMode':'BLEND'", 0.4}};
    const uint8_t colors[] = {51, 255, 0, 204, 51, 255, 0, 204, 51, 255, 0, 204, 51, 255, 0, 204};
    test_square(
        scene, 0, 0, -1, 3,
        (unlost_material_desc){.shading = UNLOST_SHADING_UNLIT, .base_color = {0, 0, 1, 1}});
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_gltf gltf = test_gltf_square();
        test_gltf_add(&gltf, "VEC4", GL_UNSIGNED_BYTE, 4, colors, sizeof colors);
        test_gltf_set(&gltf, "accessors/4/normalized", "true");
        test_gltf_set(&gltf, ATTRIBUTES "/COLOR_0", "4");
        test_gltf_set(&gltf, "materials/0",
                      "{%s,'pbrMetallicRoughness':{'baseColorFactor':[1,0.5,1,0.5]}," UNLIT "}",
                      cases[i].mode);
        test_show(&gltf);
        test_draw();
        const double cover = cases[i].cover;
        assert_color(test_at(0.3, 0), 1, 0.2 * cover, 0.5 * cover, 1 - cover);
    }
}

TEST(blended_meshes_are_drawn_from_the_back)
{
    unlost_material_desc look = {.shading = UNLOST_SHADING_UNLIT,
                                 .alpha_mode = UNLOST_ALPHA_BLEND,
                                 .base_color = {1, 0, 0, 0.5f}};
    test_square(scene, 0, 0, 1, 1, look);
    memcpy(look.base_color, (float[]){0, 1, 0, 1}, sizeof look.base_color);
    test_square(scene, 0, 0, 0, 1, look);
    test_draw();
    assert_color(test_at(0.3, 0), 1, 0.5, 0.5, 0);
}

static void show_quadrants(const char *sampler, const char *transform)
{
    test_gltf gltf = test_gltf_square();
    const uint32_t pixels[] = {0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffffff};
    test_gltf_texture(&gltf, test_write_png("map.png", 2, 2, pixels), sampler);
    TEST_GLTF_FLOATS(&gltf, "VEC2", 4, 1, 0, 0, 0, 1, 1, 0, 1);
    test_gltf_set(&gltf, ATTRIBUTES "/TEXCOORD_1", "4");
    test_gltf_set(&gltf, "materials/0",
                  "{'pbrMetallicRoughness':{'baseColorTexture':{'index':0,"
                  "'extensions':{'KHR_texture_transform':%s}}}," UNLIT "}",
                  transform);
    test_show(&gltf);
    test_draw();
}

TEST(texture_coordinates_transforms_and_samplers)
{
    show_quadrants(NEAREST, "{}");
    assert_color(test_at(-0.5, 0.5), 0, 1, 0, 0);
    assert_color(test_at(0.5, 0.5), 0, 0, 1, 0);
    show_quadrants(NEAREST, "{'texCoord':1}");
    assert_color(test_at(-0.5, 0.5), 0, 1, 1, 1);

    /* The extension's own example: the lower left quadrant alone. Unscaled, the image turns right.
     */
    show_quadrants(NEAREST, "{'offset':[0,1],'rotation':1.5707963,'scale':[0.5,0.5]}");
    assert_color(test_at(0.5, -0.5), 0, 0, 0, 1);
    show_quadrants(NEAREST, "{'offset':[0,1],'rotation':1.5707963}");
    assert_color(test_at(0.5, 0.5), 0, 1, 0, 0);

    /* Here u is 1.25 and 1.75. */
    show_quadrants(NEAREST, "{'offset':[1,0]}");
    assert_color(test_at(-0.5, 0.5), 0, 1, 0, 0);
    show_quadrants("{'magFilter':9728,'wrapS':33648}", "{'offset':[1,0]}");
    assert_color(test_at(-0.5, 0.5), 0, 0, 1, 0);
    assert_color(test_at(0.5, 0.5), 0, 1, 0, 0);
    show_quadrants("{'magFilter':9728,'wrapS':33071}", "{'offset':[1,0]}");
    assert_color(test_at(-0.5, 0.5), 0, 0, 1, 0);
    assert_color(test_at(0.5, 0.5), 0, 0, 1, 0);

    /* From afar, the last mipmap gives the mean; without mipmaps, one of the texels. */
    show_quadrants("{'minFilter':9984}", "{'scale':[301,301]}");
    assert_color(test_at(0.4, 0.3), 2, 0.5, 0.5, 0.5);
    show_quadrants(NEAREST, "{'scale':[301,301]}");
    assert_true(fabs(test_at(0.4, 0.3).r - 0.5) > 0.49);
}

TEST(tone_mapping_and_exposure)
{
    test_square(scene, -1, 0, 0, 1,
                (unlost_material_desc){.emissive = {0.25f, 0.125f, 0.05f}, .roughness = 1});
    test_square(scene, 1, 0, 0, 1, (unlost_material_desc){.emissive = {1, 1, 1}});
    unlost_scene_set_lighting(scene, &(unlost_lighting){.exposure = 2}, NULL);
    test_draw();
    assert_color(test_at(-1, 0), 1, 0.46, 0.21, 0.06);
    const double top = 1 - 0.24 * 0.24 / (1.96 + 0.24 - 0.76);
    assert_color(test_at(1, 0), 1, top, top, top);

    unlost_scene_set_lighting(scene, &(unlost_lighting){.tone_mapping = UNLOST_TONE_FILMIC}, NULL);
    test_draw();
    assert_color(test_at(1, 0), 1, 0.6733, 0.6733, 0.6733);
}

/* The square's right edge runs through the middle of the central pixel. */
TEST(edges_are_multisampled_unless_asked_not_to_be)
{
    const unlost_material_desc white = {.shading = UNLOST_SHADING_UNLIT};
    unlost_scene_set_background(scene, &(unlost_background){.sky = UNLOST_SKY_SOLID}, NULL);
    test_square(scene, -1, 0, 0, 1, white);
    test_draw();
    assert_color(test_at(0, 0.5), 1, 0.5, 0.5, 0.5);

    unlost_scene_destroy(scene);
    scene = test_scene_on(stage.surface, &(unlost_scene_desc){.no_msaa = true});
    test_square(scene, -0.99f, 0, 0, 1, white);
    test_draw();
    assert_color(test_at(0, 0.5), 0, 1, 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(metal_and_dielectric_follow_appendix_b),
        SCENE_TEST(point_and_spot_lights_fall_off_as_specified),
        SCENE_TEST(colour_maps_are_srgb_and_data_maps_are_linear),
        SCENE_TEST(occlusion_dims_only_indirect_light),
        SCENE_TEST(normal_maps_agree_with_and_without_tangents_and_in_a_mirror),
        SCENE_TEST(backs_show_only_if_double_sided_and_missing_normals_are_flat),
        SCENE_TEST(normals_stay_perpendicular_under_uneven_scale),
        SCENE_TEST(alpha_modes_and_vertex_colours),
        SCENE_TEST(blended_meshes_are_drawn_from_the_back),
        SCENE_TEST(texture_coordinates_transforms_and_samplers),
        SCENE_TEST(tone_mapping_and_exposure),
        SCENE_TEST(edges_are_multisampled_unless_asked_not_to_be),
    };
    return RUN_SCENE_TESTS(tests);
}
