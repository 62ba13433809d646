#include "cli/view/stage.h"

#include <math.h>

#include "cli/view/must.h"

enum {
    STUDIO_WIDTH = 512,
    STUDIO_HEIGHT = 256
};

/* 1 within `half` of the middle, falling softly to 0 just outside. */
static float pane(float offset, float half)
{
    return fminf(fmaxf((half - fabsf(offset)) / 0.05f + 0.5f, 0), 1);
}

/* A cool dome with soft boxes, over a floor with a pool of light. Azimuth is 0 at -Z, and grows
 * towards +X.
 */
static void studio_radiance(float azimuth, float elevation, float *rgb)
{
    static const struct {
        float azimuth, elevation, half_width, half_height, color[3];
    } lamps[] = {{-2.2f, 0.75f, 0.45f, 0.22f, {6.5f, 5.9f, 5.1f}},
                 {1.75f, 0.4f, 0.13f, 0.36f, {2.6f, 3.1f, 3.9f}},
                 {-0.2f, 0.85f, 0.6f, 0.1f, {3.5f, 3.5f, 3.6f}},
                 {2.75f, 0.3f, 0.07f, 0.3f, {3, 2.8f, 2.5f}},
                 {-1.2f, 0.25f, 0.1f, 0.25f, {2.5f, 2.3f, 2}}};
    static const float zenith[] = {0.1f, 0.13f, 0.2f}, horizon[] = {0.8f, 0.78f, 0.78f},
                       floor[] = {0.15f, 0.15f, 0.17f};

    const float away = 1 - expf(-fabsf(elevation) * (elevation > 0 ? 3.5f : 7.f));
    const float pool = 0.7f * powf(fmaxf(-sinf(elevation), 0), 7);
    for (int c = 0; c < 3; c++)
        rgb[c] = pool + horizon[c] + away * ((elevation > 0 ? zenith : floor)[c] - horizon[c]);
    for (size_t i = 0; i < sizeof lamps / sizeof *lamps; i++)
        for (int c = 0; c < 3; c++)
            rgb[c] += lamps[i].color[c] * pane(azimuth - lamps[i].azimuth, lamps[i].half_width) *
                      pane(elevation - lamps[i].elevation, lamps[i].half_height);
}

static unlost_environment *create_studio(unlost_engine *engine, unlost_error *error)
{
    static float pixels[STUDIO_HEIGHT][STUDIO_WIDTH][3];
    for (int y = 0; y < STUDIO_HEIGHT; y++)
        for (int x = 0; x < STUDIO_WIDTH; x++)
            studio_radiance((float)(((x + 0.5) / STUDIO_WIDTH - 0.5) * 2 * M_PI),
                            (float)((0.5 - (y + 0.5) / STUDIO_HEIGHT) * M_PI), pixels[y][x]);
    return unlost_environment_from_pixels(engine, (const float *)pixels, STUDIO_WIDTH,
                                          STUDIO_HEIGHT, error);
}

/* Under a real sky, an invisible floor catches the shadow. */
static unlost_node *add_shadow_catcher(unlost_engine *engine, unlost_scene *scene)
{
    static const unlost_vertex corners[] = {{.position = {-1, 0, 1}},
                                            {.position = {1, 0, 1}},
                                            {.position = {-1, 0, -1}},
                                            {.position = {1, 0, -1}}};
    static const uint32_t indices[] = {0, 1, 2, 1, 3, 2};
    const unlost_mesh_desc mesh = {
        .vertices = corners, .vertex_count = 4, .indices = indices, .index_count = 6};
    const unlost_material_desc look = {.shading = UNLOST_SHADING_SHADOW_ONLY,
                                       .base_color = {0, 0, 0, 0.35f}};

    unlost_error error;
    const unlost_node_desc node = {
        .mesh = ul_must(unlost_mesh_create(engine, &mesh, &error), &error),
        .material = ul_must(unlost_material_create(engine, &look, &error), &error)};
    unlost_node *catcher = ul_must(unlost_node_create(scene, &node, &error), &error);
    unlost_mesh_release(node.mesh);
    unlost_material_release(node.material);
    return catcher;
}

static unlost_ground ground_beneath(const unlost_box *box)
{
    float size = 0;
    for (int i = 0; i < 3; i++)
        size = fmaxf(size, box->max[i] - box->min[i]);
    return (unlost_ground){.radius = 2.2f * size,
                           .center = {(box->min[0] + box->max[0]) / 2, box->min[1] - size / 1000,
                                      (box->min[2] + box->max[2]) / 2},
                           .color = {0.2f, 0.215f, 0.26f},
                           .noise = true};
}

void ul_stage_fit(const ul_stage *stage, const unlost_box *bounds)
{
    const unlost_ground ground = ground_beneath(bounds);
    const unlost_background indoors = {
        .sky = UNLOST_SKY_SOLID, .color = {0.018f, 0.022f, 0.036f}, .ground = ground};
    const unlost_background outdoors = {.sky = UNLOST_SKY_LIGHTING, .blur = 0.1f, .noise = true};
    unlost_scene_set_background(stage->scene, stage->studio ? &indoors : &outdoors, NULL);
    const unlost_transform floor = {
        .translation = {ground.center[0], ground.center[1], ground.center[2]},
        .scale = {ground.radius / 2, 1, ground.radius / 2}};
    if (stage->catcher)
        unlost_node_set_transform(stage->catcher, &floor);
}

ul_stage ul_stage_build(unlost_engine *engine, unlost_scene *scene, const ul_stage_desc *desc)
{
    unlost_error error;
    const bool studio = !desc->environment && !desc->model.has_environment;
    if (studio || desc->environment) {
        const unlost_lighting lighting = {
            .environment =
                ul_must(studio ? create_studio(engine, &error)
                               : unlost_environment_load(engine, desc->environment, &error),
                        &error),
            .intensity = studio && desc->model.has_lights ? 0.15f : 1};
        unlost_scene_set_lighting(scene, &lighting, NULL);
        unlost_environment_release(lighting.environment);
    }

    unlost_node *sun = desc->model.sun;
    const unlost_node_desc own_sun = {.light = {.type = UNLOST_LIGHT_DIRECTIONAL,
                                                .color = {1, 0.95f, 0.87f},
                                                .intensity = studio ? 1.8f : 0.6f,
                                                .direction = {0.55f, -0.8f, -0.42f}}};
    if (!desc->model.has_lights)
        sun = ul_must(unlost_node_create(scene, &own_sun, &error), &error);
    ul_stage stage = {.scene = scene, .studio = studio};
    if (!sun || !desc->shadows)
        return stage;
    const unlost_shadow_desc shadow = {
        .type = desc->shadow_type, .depth_scale = 120, .static_cache = true};
    ul_must(unlost_shadow_create(sun, &shadow, &error), &error);
    if (!studio)
        stage.catcher = add_shadow_catcher(engine, scene);
    return stage;
}
