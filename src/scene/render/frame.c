#include "scene/render/frame.h"

#include <math.h>
#include <string.h>

/* Four rows of the table, as lighting.wgsl reads them. */
typedef struct light_rows {
    float position[3], range;
    float direction[3], directional;
    float color[3], shadow; /* One more than its place among the frame's shadows; 0 for none. */
    float cone_scale, cone_offset, padding[2];
} light_rows;

static light_rows describe_light(const ul_frame *frame, const unlost_node *node)
{
    const unlost_light *light = &node->light;
    light_rows rows = {.range = light->range,
                       .directional = light->type == UNLOST_LIGHT_DIRECTIONAL ? 1.f : 0.f,
                       .cone_offset = 1};
    const graphene_vec3_t direction = ul_light_direction(node);
    graphene_vec3_to_float(&direction, rows.direction);
    for (unsigned i = 0; i < 3; i++) {
        rows.position[i] = graphene_matrix_get_value(&node->world, 3, i);
        rows.color[i] = light->color[i] * light->intensity;
    }
    if (light->type == UNLOST_LIGHT_SPOT) {
        rows.cone_scale = 1 / fmaxf(cosf(light->inner_cone) - cosf(light->outer_cone), 0.001f);
        rows.cone_offset = -cosf(light->outer_cone) * rows.cone_scale;
    }
    for (uint32_t i = 0; i < frame->shadow_kinds.count; i++)
        if (frame->shadows[i] == node->shadow)
            rows.shadow = (float)i + 1;
    return rows;
}

static bool add_lights(ul_frame *frame, const unlost_scene *scene, ul_draw_list *list,
                       unlost_error *error)
{
    ul_shadow_kinds *kinds = &frame->shadow_kinds;
    for (uint32_t i = 0; i < scene->shadow_count; i++) {
        unlost_shadow *shadow = scene->shadows[i];
        if (ul_shadow_is_active(shadow)) {
            kinds->exponential |= (shadow->info.desc.type == UNLOST_SHADOW_ESM) << kinds->count;
            frame->shadows[kinds->count++] = shadow;
        }
    }

    frame->uniforms.first_light_row = (uint32_t)list->rows.count;
    for (const unlost_node *node = scene->root.first_child; node; node = ul_node_after(node)) {
        if (node->light.type == UNLOST_LIGHT_NONE || node->all_flags & UNLOST_NODE_HIDDEN)
            continue;
        const light_rows rows = describe_light(frame, node);
        if (!ul_draw_list_add_rows(list, &rows, sizeof rows / sizeof(ul_row), error))
            return false;
        frame->uniforms.light_count++;
    }
    return true;
}

static ul_cube_uniforms describe_cube(const unlost_environment *environment, float rotation,
                                      const float tint[3])
{
    ul_cube_uniforms cube = {.size = (float)environment->size,
                             .last_level = (float)environment->level_count - 1,
                             .lod_scale = environment->lod_scale};
    graphene_matrix_t matrix = ul_matrix_of(&(unlost_transform){
        .rotation = {0, -sinf(rotation / 2), 0, cosf(rotation / 2)}, .scale = {1, 1, 1}});
    graphene_matrix_multiply(&matrix, &environment->to_cube, &matrix);
    graphene_matrix_to_float(&matrix, cube.from_world);
    for (int i = 0; i < 3; i++)
        cube.tint[i] = tint[i] * environment->intensity;
    return cube;
}

static void describe_surroundings(ul_frame *frame, const unlost_scene *scene,
                                  const unlost_environment *white)
{
    const unlost_lighting *lighting = &scene->lighting;
    const unlost_background *background = &scene->background;
    ul_frame_uniforms *out = &frame->uniforms;
    out->exposure = ul_or(lighting->exposure, 1);
    out->tone_mapping = lighting->tone_mapping;

    float tint[3];
    for (int i = 0; i < 3; i++)
        tint[i] =
            ul_or(lighting->intensity, 1) * (lighting->environment ? 1 : lighting->ambient[i]);
    frame->sky = frame->environment = lighting->environment ? lighting->environment : white;
    out->sky = out->environment = describe_cube(frame->environment, lighting->rotation, tint);
    out->diffuse = frame->environment->diffuse;
    if (background->sky == UNLOST_SKY_CUBE) {
        frame->sky = background->cube;
        out->sky = describe_cube(frame->sky, lighting->rotation, (float[]){1, 1, 1});
    }

    out->solid_sky = background->sky == UNLOST_SKY_SOLID;
    out->sky_blur = background->blur;
    out->sky_noise = background->noise;
    out->ground_radius = background->ground.radius;
    out->ground_noise = background->ground.noise;
    memcpy(out->sky_color, background->color, sizeof out->sky_color);
    memcpy(out->ground_center, background->ground.center, sizeof out->ground_center);
    memcpy(out->ground_color, background->ground.color, sizeof out->ground_color);
}

bool ul_frame_describe(ul_frame *frame, const unlost_scene *scene, const unlost_environment *white,
                       ul_draw_list *list, unlost_error *error)
{
    const ul_view *view = &frame->view;
    ul_frame_uniforms *out = &frame->uniforms;
    graphene_vec3_t right, up;
    graphene_vec3_scale(&view->basis.right, view->slope_x, &right);
    graphene_vec3_scale(&view->basis.up, view->slope_y, &up);
    graphene_matrix_to_float(&view->to_clip, out->to_clip);
    graphene_vec3_to_float(&view->eye, out->eye);
    graphene_vec3_to_float(&right, out->right);
    graphene_vec3_to_float(&up, out->up);
    graphene_vec3_to_float(&view->basis.forward, out->forward);
    describe_surroundings(frame, scene, white);
    return add_lights(frame, scene, list, error);
}
