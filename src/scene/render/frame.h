/* What every draw of a frame shares: the camera, the surroundings and the lights. */
#pragma once

#include "scene/environment/environment.h"
#include "scene/shadow/shadow.h"

/* Cube, in frame.wgsl. */
typedef struct ul_cube_uniforms {
    float from_world[16];
    float tint[3], size;
    float last_level, lod_scale, padding[2];
} ul_cube_uniforms;

/* Frame, in frame.wgsl. */
typedef struct ul_frame_uniforms {
    float to_clip[16];
    float eye[3], exposure;
    float right[3];
    uint32_t tone_mapping;
    float up[3];
    uint32_t first_light_row;
    float forward[3];
    uint32_t light_count;
    ul_cube_uniforms environment, sky;
    ul_harmonics diffuse;
    float sky_color[3];
    uint32_t solid_sky;
    float ground_center[3], ground_radius;
    float ground_color[3], ground_noise;
    float sky_blur, sky_noise, padding[2];
    ul_shadow_uniforms shadows[UNLOST_MAX_SHADOWS];
} ul_frame_uniforms;

typedef struct ul_frame {
    ul_view view;
    const unlost_environment *environment, *sky; /* Never NULL. */
    unlost_shadow *shadows[UNLOST_MAX_SHADOWS];  /* The active ones. */
    ul_shadow_kinds shadow_kinds;
    ul_frame_uniforms uniforms; /* But for `shadows`, which drawing them fills in. */
} ul_frame;

/* Fills in all but the view, which it reads, and adds the lights to the list's table. */
bool ul_frame_describe(ul_frame *frame, const unlost_scene *scene, const unlost_environment *white,
                       ul_draw_list *list, unlost_error *error);
