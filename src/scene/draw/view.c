#include "scene/draw/view.h"

#include <math.h>

ul_view ul_view_of(const unlost_camera *camera, uint32_t width, uint32_t height)
{
    ul_view view = {.eye = ul_vec3(camera->position)};
    graphene_vec3_t sight = ul_vec3(camera->target);
    graphene_vec3_subtract(&sight, &view.eye, &sight);
    view.basis = ul_basis_along(sight);
    view.to_view = ul_matrix_into(&view.basis, &view.eye);
    view.near = camera->near > 0 ? camera->near : ul_or(graphene_vec3_length(&sight), 1) / 100;
    view.slope_y = tanf(ul_or(camera->fov, 0.7f) / 2);
    view.slope_x = view.slope_y * (float)width / (float)height;

    const float cells[16] = {
        [0] = 1 / view.slope_x, [5] = 1 / view.slope_y, [11] = 1, [14] = view.near};
    graphene_matrix_t projection;
    graphene_matrix_init_from_float(&projection, cells);
    graphene_matrix_multiply(&view.to_view, &projection, &view.to_clip);
    return view;
}
