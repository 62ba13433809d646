#pragma once

#include <graphene.h>
#include <unlost/scene/environment.h>

#include "scene/environment/cube.h"
#include "scene/formats/gltf/gltf.h"
#include "scene/support/gpu.h"

struct unlost_environment {
    graphene_matrix_t to_cube; /* For directions. */
    unlost_engine *engine;
    uint32_t references;
    ul_picture cube;
    uint32_t size, level_count;
    float lod_scale; /* As ul_sky's. */
    float intensity;
    ul_harmonics diffuse;
};

/* A radiance of 1 from every direction. */
unlost_environment *ul_environment_white(unlost_engine *engine, unlost_error *error);
unlost_environment *ul_environment_from_light(unlost_engine *engine,
                                              const ul_gltf_image_light *light,
                                              unlost_error *error);
