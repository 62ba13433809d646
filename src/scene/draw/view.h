#pragma once

#include "scene/graph/graph.h"

/* A camera with its defaults filled in. Depth runs from 1 at the near plane to 0 at infinity. */
typedef struct ul_view {
    graphene_matrix_t to_view, to_clip;
    graphene_vec3_t eye;
    ul_basis basis;
    float near;
    float slope_x, slope_y; /* Of the frustum's sides. */
} ul_view;

ul_view ul_view_of(const unlost_camera *camera, uint32_t width, uint32_t height);
