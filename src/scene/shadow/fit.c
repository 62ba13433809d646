/* Where the maps lie. Sizes and places move in steps, so that edges do not crawl, and so that a
 * small movement leaves a static cache valid. */
#include <float.h>
#include <math.h>

#include "scene/shadow/shadow.h"

#define LOGARITHMIC_SHARE 0.7f /* Of the cascades' spacing; the rest is even. */

/* In the light's frame. */
typedef struct square {
    float x, y, half;
} square;

graphene_vec3_t ul_light_direction(const unlost_node *node)
{
    graphene_vec3_t direction = ul_vec3(node->light.direction);
    graphene_matrix_transform_vec3(&node->world, &direction, &direction);
    return ul_basis_along(direction).forward;
}

static unlost_box round_outwards(unlost_box box)
{
    if (ul_box_is_empty(&box))
        return (unlost_box){{-1, -1, -1}, {1, 1, 1}};
    float size = 1e-6f;
    for (int i = 0; i < 3; i++)
        size = fmaxf(size, box.max[i] - box.min[i]);
    const float step = exp2f(ceilf(log2f(size))) / 32;
    for (int i = 0; i < 3; i++) {
        box.min[i] = (floorf(box.min[i] / step) - 1) * step;
        box.max[i] = (ceilf(box.max[i] / step) + 1) * step;
    }
    return box;
}

/* The casters, with room for the filter beyond their edges. */
static square around_casters(const unlost_shadow_desc *desc, const unlost_box *box)
{
    const float filter =
        desc->type == UNLOST_SHADOW_ESM ? (float)desc->blur_kernel * desc->blur_scale : 4;
    const float size = fmaxf(box->max[0] - box->min[0], box->max[1] - box->min[1]);
    return (square){(box->min[0] + box->max[0]) / 2, (box->min[1] + box->max[1]) / 2,
                    size / 2 * (1 + filter / (float)desc->map_size)};
}

/* The least sphere round a slice of the frustum, whose size does not change as the camera turns. */
static square around_slice(const ul_view *view, float from, float to,
                           const graphene_matrix_t *to_light, uint32_t map_size)
{
    const float spread = view->slope_x * view->slope_x + view->slope_y * view->slope_y;
    const float middle = fminf((from + to) / 2 * (1 + spread), to);
    const float half =
        sqrtf((to - middle) * (to - middle) + to * to * spread) * (1 + 8 / (float)map_size);

    graphene_vec3_t center;
    graphene_vec3_scale(&view->basis.forward, middle, &center);
    graphene_vec3_add(&center, &view->eye, &center);
    graphene_matrix_transform_vec3(to_light, &center, &center);
    const float texel = 2 * half / (float)map_size;
    return (square){roundf(graphene_vec3_get_x(&center) / texel) * texel,
                    roundf(graphene_vec3_get_y(&center) / texel) * texel, half};
}

static void set_cascade(unlost_shadow *shadow, uint32_t cascade, const graphene_matrix_t *to_light,
                        square area, float near, float far)
{
    graphene_matrix_t matrix = *to_light;
    graphene_matrix_translate(&matrix, &GRAPHENE_POINT3D_INIT(-area.x, -area.y, -near));
    graphene_matrix_scale(&matrix, 1 / area.half, 1 / area.half, 1 / (far - near));
    graphene_matrix_to_float(&matrix, shadow->info.matrices[cascade]);
    shadow->texel_sizes[cascade] = 2 * area.half / (float)shadow->info.desc.map_size;
}

void ul_shadow_fit(unlost_shadow *shadow, const ul_draw_list *list, const ul_view *view)
{
    const unlost_shadow_desc *desc = &shadow->info.desc;
    const ul_basis basis = ul_basis_along(ul_light_direction(shadow->light));
    const graphene_matrix_t to_light = ul_matrix_into(&basis, graphene_vec3_zero());

    unlost_box casters = ul_box_empty();
    UL_ARRAY_EACH (ul_draw, draw, &list->draws) {
        const unlost_box box = ul_box_transform(&draw->bounds, &to_light);
        if (draw->casts_shadow)
            ul_box_add(&casters, &box);
    }
    casters = round_outwards(casters);
    const square all = around_casters(desc, &casters);

    /* Room behind the last caster lets an exponential shadow darken fully. */
    float near = casters.min[2], far = casters.max[2] + (casters.max[2] - near) / 8;
    if (desc->ortho_min_z < desc->ortho_max_z) {
        graphene_matrix_t place;
        graphene_matrix_multiply(&shadow->light->world, &to_light, &place);
        near = graphene_matrix_get_z_translation(&place) + desc->ortho_min_z;
        far = graphene_matrix_get_z_translation(&place) + desc->ortho_max_z;
    }

    const unlost_box rounded = round_outwards(list->bounds);
    const unlost_box seen = ul_box_transform(&rounded, &view->to_view);
    const bool limited = desc->type == UNLOST_SHADOW_CSM && desc->max_distance > 0;
    const float last = fmaxf(limited ? desc->max_distance : seen.max[2], 2 * view->near);
    const float first = fmaxf(fminf(seen.min[2], last / 2), view->near);

    float from = view->near;
    for (uint32_t i = 0; i < desc->cascades; i++) {
        const float t = (float)(i + 1) / (float)desc->cascades;
        const float to = LOGARITHMIC_SHARE * first * powf(last / first, t) +
                         (1 - LOGARITHMIC_SHARE) * (first + t * (last - first));
        const square slice = around_slice(view, from, to, &to_light, desc->map_size);
        const bool endless = i + 1 == desc->cascades && !limited;
        set_cascade(shadow, i, &to_light, endless || slice.half > all.half ? all : slice, near,
                    far);
        shadow->info.splits[i] = endless ? FLT_MAX : to;
        from = to;
    }
}
