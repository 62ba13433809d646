/* The materials' extensions, against values worked out from their specifications. */
#include "scene/reference.h"
#include "scene/set.h"

#define MATERIAL "materials/0/extensions/KHR_materials_"
#define MAP "{'index':0}"
/* The one texel of every map. */
#define TEXEL 0xc0906080
#define RED (0xc0 / 255.)
#define GREEN (0x90 / 255.)
#define ALPHA (0x80 / 255.)

static const double ahead[] = {0, 0, 1};
static const double base[] = {0.8, 0.4, 0.1};
static unlost_node *sun;

/* A dielectric of the colour `base`, turned about +Y. */
static test_gltf square(double roughness, double turn)
{
    test_gltf gltf = test_gltf_square();
    test_gltf_texture(&gltf, test_write_png("map.png", 1, 1, &(uint32_t){TEXEL}), "{}");
    test_gltf_set(&gltf, "materials/0",
                  "{'pbrMetallicRoughness':{'baseColorFactor':[%f,%f,%f,1],'metallicFactor':0,"
                  "'roughnessFactor':%f},'extensions':{}}",
                  base[0], base[1], base[2], roughness);
    test_gltf_set(&gltf, "nodes/0/rotation", "[0,%f,0,%f]", sin(turn / 2), cos(turn / 2));
    return gltf;
}

#define TURNED(angle) ((const double[]){sin(angle), 0, cos(angle)})

/* Gives the middle pixel under a sun that comes from `l`, or with none. */
static test_color shade(test_gltf *gltf, const double *l, float intensity)
{
    assert_null(*unlost_model_get_ignored(test_show(gltf)));
    if (l)
        sun = test_sun(scene, (float)-l[0], (float)-l[1], (float)-l[2], intensity);
    test_draw();
    unlost_node_destroy(sun);
    sun = NULL;
    return test_at(0, 0);
}

static double srgb_texel(int channel)
{
    return test_linear(TEXEL >> (24 - 8 * channel) & 0xff);
}

TEST(emissive_strength_multiplies_the_emission)
{
    test_gltf gltf = square(1, 0);
    test_gltf_set(&gltf, "materials/0/emissiveFactor", "[0.1,0.05,0]");
    test_gltf_set(&gltf, MATERIAL "emissive_strength", "{'emissiveStrength':8}");
    assert_color(shade(&gltf, NULL, 0), 1, 0.8, 0.4, 0);
}

/* KHR_materials_specular's fresnel_mix, times the cosine. */
static void assert_dielectric(test_color actual, const double color[3], const double f0[3],
                              double weight, double roughness, const double *n, const double *l)
{
    const double most = fresnel(fmax(f0[0], fmax(f0[1], f0[2])), l);
    double rgb[3];
    for (int c = 0; c < 3; c++)
        rgb[c] = dot(n, l) * ((1 - weight * most) * color[c] / M_PI +
                              weight * fresnel(f0[c], l) * specular_brdf(roughness, n, l));
    assert_color(actual, 1, rgb[0], rgb[1], rgb[2]);
}

TEST(ior_and_specular_set_the_dielectrics_reflectance)
{
    const struct {
        const char *ior, *specular;
        double weight, f0[3];
    } cases[] = {{"{'ior':3}", "{}", 1, {0.25, 0.25, 0.25}},
                 {"{'ior':1}", "{}", 1, {0, 0, 0}},
                 {"{}", "{'specularFactor':0}", 0, {0.04, 0.04, 0.04}},
                 {"{}", "{'specularFactor':0.5,'specularColorFactor':[0,5,40]}", 0.5, {0, 0.2, 1}},
                 {"{'ior':0}", "{'specularColorFactor':[0.1,0.2,0.3]}", 1, {0.1, 0.2, 0.3}},
                 {"{'ior':3}",
                  "{'specularTexture':" MAP ",'specularColorTexture':" MAP "}",
                  ALPHA,
                  {srgb_texel(0) / 4, srgb_texel(1) / 4, srgb_texel(2) / 4}}};
    for (size_t i = 0; i < 2 * TEST_COUNT(cases); i++) {
        const double turn = i % 2 ? 0.8 : 0, angle = i % 2 ? 2.1 : 0.3;
        test_gltf gltf = square(0.6, turn);
        test_gltf_set(&gltf, MATERIAL "ior", "%s", cases[i / 2].ior);
        test_gltf_set(&gltf, MATERIAL "specular", "%s", cases[i / 2].specular);
        assert_dielectric(shade(&gltf, TURNED(angle), 1), base, cases[i / 2].f0,
                          cases[i / 2].weight, 0.6, TURNED(turn), TURNED(angle));
    }
}

TEST(specular_glossiness_replaces_the_core_material)
{
    test_gltf gltf = square(1, 0);
    test_gltf_set(&gltf, MATERIAL "pbrSpecularGlossiness",
                  "{'diffuseFactor':[0.1,0.2,0.9,1],'specularFactor':[1,0.5,1],"
                  "'glossinessFactor':0.8,'specularGlossinessTexture':" MAP "}");
    assert_dielectric(shade(&gltf, TURNED(0.4), 1), (double[]){0.1, 0.2, 0.9},
                      (double[]){srgb_texel(0), srgb_texel(1) / 2, srgb_texel(2)}, 1,
                      1 - 0.8 * ALPHA, ahead, TURNED(0.4));
}

static double sheen_l(double x, double alpha)
{
    static const double rough[] = {21.5473, 3.82987, 0.19823, -1.97760, -4.32054},
                        smooth[] = {25.3245, 3.32435, 0.16801, -1.27393, -4.85967};
    double k[5];
    for (int i = 0; i < 5; i++)
        k[i] = rough[i] + (smooth[i] - rough[i]) * pow(1 - alpha, 2);
    return k[0] / (1 + k[1] * pow(x, k[2])) + k[3] * x + k[4];
}

static double sheen_lambda(double cosine, double alpha)
{
    return exp(cosine < 0.5 ? sheen_l(cosine, alpha)
                            : 2 * sheen_l(0.5, alpha) - sheen_l(1 - cosine, alpha));
}

static double sheen_brdf(double roughness, double nl, double nv, double nh)
{
    const double alpha = roughness * roughness;
    return (2 + 1 / alpha) * pow(1 - nh * nh, 0.5 / alpha) / (2 * M_PI) /
           ((1 + sheen_lambda(nv, alpha) + sheen_lambda(nl, alpha)) * 4 * nv * nl);
}

/* The specification's E, by the midpoint rule. */
static double sheen_albedo(double roughness, double nv)
{
    double sum = 0;
    for (int ring = 0; ring < 200; ring++) {
        for (int step = 0; step < 50; step++) {
            const double nl = (ring + 0.5) / 200, turn = M_PI * (step + 0.5) / 50;
            const double vl = sqrt((1 - nl * nl) * (1 - nv * nv)) * cos(turn) + nl * nv;
            sum += sheen_brdf(roughness, nl, nv, (nl + nv) / sqrt(2 + 2 * vl)) * nl;
        }
    }
    return sum * 2 * M_PI / (200 * 50);
}

TEST(sheen_lies_over_a_base_that_its_albedo_dims)
{
    const struct {
        const char *sheen;
        double roughness, color[3], turn, angle;
    } cases[] = {
        {"'sheenColorFactor':[0,0.5,1],'sheenRoughnessFactor':0.5", 0.5, {0, 0.5, 1}, 1.1, 0},
        {"'sheenColorFactor':[0,0.5,1],'sheenRoughnessFactor':0.9", 0.9, {0, 0.5, 1}, 0, 1.2},
        {"'sheenColorFactor':[1,1,1],'sheenRoughnessFactor':0.8,'sheenColorTexture':" MAP
         ",'sheenRoughnessTexture':" MAP,
         0.8 * ALPHA,
         {srgb_texel(0), srgb_texel(1), srgb_texel(2)},
         1.2,
         0.2}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const double *n = TURNED(cases[i].turn), *l = TURNED(cases[i].angle);
        const double *color = cases[i].color, r = cases[i].roughness, nl = dot(n, l);
        const double left =
            1 - fmax(color[0], color[2]) * fmax(sheen_albedo(r, n[2]), sheen_albedo(r, nl));
        double rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = 3 * (color[c] * sheen_brdf(r, nl, n[2], half_cosine(n, l)) * nl +
                          left * appendix_b(base[c], 0, 1, n, l));
        test_gltf gltf = square(1, cases[i].turn);
        test_gltf_set(&gltf, MATERIAL "sheen", "{%s}", cases[i].sheen);
        assert_color(shade(&gltf, l, 3), 1.5, rgb[0], rgb[1], rgb[2]);
    }
}

TEST(in_even_light_a_sheen_gives_back_its_albedo)
{
    test_gltf gltf = square(1, 1.1);
    test_gltf_set(&gltf, MATERIAL "specular", "{'specularFactor':0}");
    test_gltf_set(&gltf, MATERIAL "sheen",
                  "{'sheenColorFactor':[0,0.5,1],'sheenRoughnessFactor':0.6}");
    test_light(scene, (unlost_lighting){.ambient = {1, 1, 1}});
    const double e = sheen_albedo(0.6, cos(1.1));
    assert_color(shade(&gltf, NULL, 0), 1.5, base[0] * (1 - e), base[1] * (1 - e) + e / 2,
                 base[2] * (1 - e) + e);
}

/* The base's normal map, which leans the other way, must not bend the coat. */
TEST(a_clearcoat_has_its_own_normal_and_dims_all_beneath_it)
{
    const double x = RED * 2 - 1, y = GREEN * 2 - 1, z = 0xe0 / 127.5 - 1;
    const double length = sqrt(x * x + y * y + z * z),
                 bent[] = {x / length, y / length, z / length};
    const double opposite[] = {-bent[0], -bent[1], bent[2]};
    const struct {
        const char *coat;
        double strength, roughness, turn;
        const double *normal, *base_normal;
    } cases[] = {{"", 0.9, 0.3, 0, ahead, opposite},
                 {"", 0.9, 0.3, 1.2, TURNED(1.2), NULL},
                 {",'clearcoatTexture':" MAP ",'clearcoatRoughnessTexture':" MAP
                  ",'clearcoatNormalTexture':" MAP,
                  0.9 * RED, 0.3 * GREEN, 0, bent, opposite}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const double *coat = cases[i].normal;
        const double *n = cases[i].base_normal ? cases[i].base_normal : coat;
        const double angle = 2 * atan2(coat[0], coat[2]) + 0.05, *l = TURNED(angle);
        const double share = cases[i].strength * schlick(0.04, coat[2]);
        const double shine = specular_brdf(cases[i].roughness, coat, l) * dot(coat, l);
        double rgb[3];
        for (int c = 0; c < 3; c++) {
            const double beneath = dot(n, l) > 0 ? appendix_b(base[c], 0, 1, n, l) : 0;
            rgb[c] = (1 - share) * (beneath / 16 + (c == 2) * 0.5) + share * shine / 16;
        }
        test_gltf gltf = square(1, cases[i].turn);
        test_write_png("map.png", 1, 1, &(uint32_t){0xc090e0ff});
        test_gltf_set(&gltf, "materials/0/emissiveFactor", "[0,0,0.5]");
        if (cases[i].base_normal)
            test_gltf_set(&gltf, "materials/0/normalTexture", "{'index':0,'scale':-1}");
        test_gltf_set(&gltf, MATERIAL "clearcoat",
                      "{'clearcoatFactor':0.9,'clearcoatRoughnessFactor':0.3%s}", cases[i].coat);
        assert_color(shade(&gltf, l, 1.f / 16), 1.5, rgb[0], rgb[1], rgb[2]);
    }
}

TEST(in_even_light_a_clearcoat_reflects_its_fresnel_term)
{
    test_gltf gltf = square(1, 1.2);
    test_gltf_set(&gltf, MATERIAL "specular", "{'specularFactor':0}");
    test_gltf_set(&gltf, MATERIAL "clearcoat", "{'clearcoatFactor':1}");
    test_light(scene, (unlost_lighting){.ambient = {1, 1, 1}});
    const double f = schlick(0.04, cos(1.2));
    assert_color(shade(&gltf, NULL, 0), 1, f + (1 - f) * base[0], f + (1 - f) * base[1],
                 f + (1 - f) * base[2]);
}

static unlost_node *card(float x, float z, float half, float r, float g, float b, float alpha)
{
    const unlost_material_desc look = {.shading = UNLOST_SHADING_UNLIT,
                                       .alpha_mode =
                                           alpha < 1 ? UNLOST_ALPHA_BLEND : UNLOST_ALPHA_OPAQUE,
                                       .base_color = {r, g, b, alpha}};
    return test_square(scene, x, 0, z, half, look);
}

TEST(glass_transmits_what_it_does_not_reflect_and_a_volume_follows_beers_law)
{
    const double path = 0.25 * GREEN * 3;
    const struct {
        const char *transmission, *volume;
        double metallic, share[3];
    } cases[] = {{"{'transmissionFactor':1}", "{}", 0, {1, 1, 1}},
                 {"{'transmissionFactor':1}", "{}", 0.75, {0.25, 0.25, 0.25}},
                 {"{'transmissionFactor':0.5,'transmissionTexture':" MAP "}",
                  "{}",
                  0,
                  {RED / 2, RED / 2, RED / 2}},
                 {"{'transmissionFactor':1}",
                  "{'attenuationColor':[0,0,0],'attenuationDistance':1}",
                  0,
                  {1, 1, 1}},
                 {"{'transmissionFactor':1}",
                  "{'thicknessFactor':1,'attenuationColor':[0,0,0]}",
                  0,
                  {1, 1, 1}},
                 {"{'transmissionFactor':1}",
                  "{'thicknessFactor':0.25,'thicknessTexture':" MAP
                  ",'attenuationColor':[0.2,0,1],'attenuationDistance':0.5}",
                  0,
                  {pow(0.2, path / 0.5), 0, 1}}};
    card(0, -2, 3, 1, 0.5f, 1, 1);
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_gltf gltf = square(0, 0);
        test_gltf_set(&gltf, "nodes/0/scale", "[1,1,3]");
        test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness/metallicFactor", "%f",
                      cases[i].metallic);
        test_gltf_set(&gltf, MATERIAL "transmission", "%s", cases[i].transmission);
        test_gltf_set(&gltf, MATERIAL "volume", "%s", cases[i].volume);
        const double *share = cases[i].share;
        assert_color(shade(&gltf, NULL, 0), 1, 0.96 * base[0] * share[0],
                     0.96 * base[1] * share[1] / 2, 0.96 * base[2] * share[2]);
    }
}

static test_gltf glass(double roughness, double turn)
{
    test_gltf gltf = square(roughness, turn);
    test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness/baseColorFactor", "null");
    test_gltf_set(&gltf, MATERIAL "transmission", "{'transmissionFactor':1}");
    test_gltf_set(&gltf, MATERIAL "specular", "{'specularFactor':0}");
    return gltf;
}

TEST(a_light_behind_glass_shines_through_by_the_mirrored_lobe)
{
    test_gltf gltf = glass(0.5, 0);
    test_gltf_set(&gltf, MATERIAL "specular", "{}");
    const double *mirrored = TURNED(0.4);
    const double value =
        0.5 * (1 - fresnel(0.04, mirrored)) * specular_brdf(0.5, ahead, mirrored) * mirrored[2];
    assert_color(shade(&gltf, TURNED(M_PI - 0.4), 0.5f), 2, value, value, value);
}

/* A narrow green stripe lies where Snell's law says that the line of sight leaves the volume. */
TEST(a_volume_refracts_and_a_thin_wall_does_not)
{
    const double turn = 0.9, bend = turn - asin(sin(turn) / 2), thickness = 3;
    card(0, -5, 9, 1, 0, 0, 1);
    card((float)(-thickness * sin(bend)), (float)(-thickness * cos(bend)), 0.2f, 0, 1, 0, 1);
    for (int thick = 0; thick < 2; thick++) {
        test_gltf gltf = glass(0, turn);
        test_gltf_set(&gltf, MATERIAL "ior", "{'ior':2}");
        test_gltf_set(&gltf, MATERIAL "volume", "{'thicknessFactor':%f}", thick * thickness);
        assert_color(shade(&gltf, NULL, 0), 1, !thick, thick, 0);
    }
}

TEST(rough_glass_blurs_unless_it_has_the_index_of_air)
{
    card(0, -2, 3, 0, 0, 0, 1);
    card(-3, -1.9f, 3, 1, 1, 1, 1);
    for (int variant = 0; variant < 3; variant++) {
        test_gltf gltf = glass(variant > 0, 0);
        test_gltf_set(&gltf, MATERIAL "ior", "{'ior':%f}", variant == 2 ? 1 : 1.5);
        shade(&gltf, NULL, 0);
        const double light = test_at(-0.2, 0).r, dark = test_at(0.2, 0).r;
        assert_true(variant == 1 ? light < 0.9 && dark > 0.1 && light > dark
                                 : light > 0.99 && dark < 0.01);
    }
}

TEST(blended_meshes_show_behind_glass_and_cover_it_from_the_front)
{
    for (int msaa = 0; msaa < 2; msaa++) {
        test_close_scene(NULL);
        scene = test_scene_on(stage.surface, &(unlost_scene_desc){.no_msaa = !msaa});
        card(0, -2, 3, 0, 0, 1, 1);
        card(0, -1, 1, 0, 1, 0, 0.5f);
        card(0, 1, 1, 1, 1, 1, 0.25f);
        card(0.5f, 2, 0.2f, 1, 0, 0, 1);
        test_gltf gltf = glass(0, 0);
        test_gltf_set(&gltf, "materials/0/pbrMetallicRoughness/baseColorFactor", "[1,0.5,0.25,1]");
        assert_color(shade(&gltf, NULL, 0), 1, 0.25, 0.25 + 0.75 / 4, 0.25 + 0.75 / 8);
        assert_color(test_at(0.8, 0), 0, 1, 0, 0);
    }
}

/* The square stands at z = 1 and x = -1, with the sun behind it to its left. */
TEST(glass_casts_a_shadow_only_where_it_stops_most_of_the_light)
{
    unlost_node *light = test_sun(scene, 1, 0, -1, 3);
    assert_non_null(unlost_shadow_create(light, &(unlost_shadow_desc){.map_size = 128}, NULL));
    test_square(scene, 0, 0, 0, 2, (unlost_material_desc){.roughness = 1});
    const struct {
        const char *transmission;
        bool left, right;
    } cases[] = {{"{'transmissionFactor':0.3}", true, true},
                 {"{'transmissionFactor':0.9}", false, false},
                 {"{'transmissionFactor':1,'transmissionTexture':" MAP "}", true, false}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_gltf gltf = glass(0, 0);
        test_write_png("map.png", 2, 1, (uint32_t[]){0x000000ff, 0xffffffff});
        test_gltf_set(&gltf, "nodes/0", "{'mesh':0,'translation':[-1,0,1],'scale':[0.4,0.4,0.4]}");
        test_gltf_set(&gltf, MATERIAL "transmission", "%s", cases[i].transmission);
        shade(&gltf, NULL, 0);
        assert_int_equal(test_at(-0.2, 0).r < 0.1, cases[i].left);
        assert_int_equal(test_at(0.2, 0).r < 0.1, cases[i].right);
    }
}

/* Sixteen textures in all, the most that WebGPU promises. One map borrows a core map's place. */
TEST(nine_maps_fit_beside_four_shadows_and_a_tenth_is_refused)
{
    for (int i = 0; i < UNLOST_MAX_SHADOWS; i++) {
        const unlost_shadow_desc shadow = {.type = i % 2 ? UNLOST_SHADOW_ESM : UNLOST_SHADOW_PCF,
                                           .map_size = 16};
        assert_non_null(unlost_shadow_create(test_sun(scene, 1, 0, 0, 1e-6f), &shadow, NULL));
    }
    unlost_texture *maps[UNLOST_MAX_MAPS + 1];
    for (uint32_t i = 0; i < TEST_COUNT(maps); i++)
        maps[i] =
            unlost_texture_from_color(stage.engine, i == 8 ? 0x33ffffff : UINT32_MAX, NULL, NULL);
    unlost_material_desc desc = {0};
    for (int slot = 0; slot < 4; slot++)
        desc.maps[slot].texture = maps[slot];
    const unlost_material_layers layers = {
        .specular = {.map.texture = maps[4], .color_map.texture = maps[5]},
        .sheen.color_map.texture = maps[9],
        .clearcoat = {.strength = 1, .map.texture = maps[6], .roughness_map.texture = maps[7]},
        .transmission = {.strength = 1,
                         .thickness = 1,
                         .map.texture = maps[8],
                         .thickness_map.texture = maps[0]}};
    unlost_material *material = unlost_material_create(stage.engine, &desc, NULL);
    unlost_error error;
    assert_ok(unlost_material_set_layers(material, &layers, &error), error);
    desc.maps[4].texture = maps[9];
    assert_int_equal(unlost_material_update(material, &desc, &error), UNLOST_ERROR_OVER_LIMIT);
    assert_contains(error.message, "at most 9 maps");
    for (size_t i = 0; i < TEST_COUNT(maps); i++)
        unlost_texture_release(maps[i]);

    card(0, -2, 3, 1, 1, 1, 1);
    unlost_node_set_material(card(0, 0, 1, 0, 0, 0, 1), material, NULL);
    test_draw();
    const double value = 0.2 * 0.96 * 0.96;
    assert_color(test_at(0, 0), 1, value, value, value);

    assert_int_equal(
        unlost_material_set_layers(material, &(unlost_material_layers){.ior = 0.5f}, &error),
        UNLOST_ERROR_INVALID_ARGUMENT);
    assert_contains(error.message, "ior is 0.5");
    assert_ok(unlost_material_set_layers(material, NULL, &error), error);
    unlost_material_release(material);
    test_draw();
    assert_color(test_at(0, 0), 0, 0, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(emissive_strength_multiplies_the_emission),
        SCENE_TEST(ior_and_specular_set_the_dielectrics_reflectance),
        SCENE_TEST(specular_glossiness_replaces_the_core_material),
        SCENE_TEST(sheen_lies_over_a_base_that_its_albedo_dims),
        SCENE_TEST(in_even_light_a_sheen_gives_back_its_albedo),
        SCENE_TEST(a_clearcoat_has_its_own_normal_and_dims_all_beneath_it),
        SCENE_TEST(in_even_light_a_clearcoat_reflects_its_fresnel_term),
        SCENE_TEST(glass_transmits_what_it_does_not_reflect_and_a_volume_follows_beers_law),
        SCENE_TEST(a_light_behind_glass_shines_through_by_the_mirrored_lobe),
        SCENE_TEST(a_volume_refracts_and_a_thin_wall_does_not),
        SCENE_TEST(rough_glass_blurs_unless_it_has_the_index_of_air),
        SCENE_TEST(blended_meshes_show_behind_glass_and_cover_it_from_the_front),
        SCENE_TEST(glass_casts_a_shadow_only_where_it_stops_most_of_the_light),
        SCENE_TEST(nine_maps_fit_beside_four_shadows_and_a_tenth_is_refused),
    };
    return RUN_SCENE_TESTS(tests);
}
