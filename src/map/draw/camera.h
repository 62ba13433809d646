/* Which part of the world the surface shows. */
#pragma once

#include <unlost/map.h>

#include "map/support/rect.h"

typedef struct ul_camera {
    double x, y; /* The centre, in the unit square of mercator.h. */
    double zoom;
    uint32_t width, height;
} ul_camera;

unlost_status ul_camera_set(ul_camera *camera, unlost_map_view view, unlost_error *error);
unlost_map_view ul_camera_get(const ul_camera *camera);
void ul_camera_pan(ul_camera *camera, double dx, double dy);
void ul_camera_zoom(ul_camera *camera, double levels, double x, double y);
/* Centres `world`, as large as it fits. */
void ul_camera_fit(ul_camera *camera, ul_rect world);
/* Says whether the input was one that moves the camera. */
bool ul_camera_steer(ul_camera *camera, const unlost_input *input);

/* The world's rectangle in view. It reaches past 0 or 1 where the world repeats or ends. */
ul_rect ul_camera_extent(const ul_camera *camera);
/* From the world to whole pixels, so that neighbours meet with no seam. */
ul_rect ul_camera_project(const ul_camera *camera, ul_rect world);
