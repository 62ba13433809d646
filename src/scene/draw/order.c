#include "scene/draw/order.h"

#include <math.h>
#include <stdlib.h>

#include "scene/resources/material.h"
#include "scene/resources/mesh.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* By stage. Solid draws by their state, and the later ones from the back. */
static int compare_draws(const void *first, const void *second)
{
    const ul_draw *a = first, *b = second;
    const bool by_depth = a->stage > UL_STAGE_SOLID;
    int order = COMPARE(a->stage, b->stage);
    if (!order)
        order = by_depth ? COMPARE(b->depth, a->depth)
                         : COMPARE(a->material->serial, b->material->serial);
    if (!order && !by_depth)
        order = COMPARE(a->mesh->serial, b->mesh->serial);
    return order ? order : COMPARE(a->index, b->index);
}

static float depth_of(const ul_draw *draw, const ul_view *view)
{
    /* What only receives is a backdrop, however large it is and wherever its centre lies. */
    if (draw->material->look.core.shading == UNLOST_SHADING_SHADOW_ONLY)
        return INFINITY;
    const graphene_vec3_t min = ul_vec3(draw->bounds.min), max = ul_vec3(draw->bounds.max);
    graphene_vec3_t center;
    graphene_vec3_add(&min, &max, &center);
    graphene_vec3_scale(&center, 0.5f, &center);
    graphene_vec3_subtract(&center, &view->eye, &center);
    return graphene_vec3_dot(&center, &view->basis.forward);
}

static ul_draw_stage stage_of(const ul_draw *draw, const ul_view *view)
{
    if (ul_draw_is_unseen(draw, &view->to_clip))
        return UL_STAGE_UNSEEN;
    if (ul_material_transmits(draw->material))
        return UL_STAGE_GLASS;
    return ul_material_blends(draw->material) ? UL_STAGE_BLENDED : UL_STAGE_SOLID;
}

bool ul_order_draws(ul_draw_list *list, const ul_view *view)
{
    bool has_glass = false;
    float nearest_glass = INFINITY;
    UL_ARRAY_EACH (ul_draw, draw, &list->draws) {
        draw->depth = depth_of(draw, view);
        draw->stage = stage_of(draw, view);
        if (draw->stage == UL_STAGE_GLASS) {
            has_glass = true;
            nearest_glass =
                fminf(nearest_glass, ul_box_transform(&draw->bounds, &view->to_view).min[2]);
        }
    }
    /* Glass hides what is drawn after it and behind it, but shows all that came before. So only
     * what is surely in front comes after. */
    UL_ARRAY_EACH (ul_draw, draw, &list->draws)
        if (has_glass && draw->stage == UL_STAGE_BLENDED && draw->depth < nearest_glass)
            draw->stage = UL_STAGE_GLASS;
    if (list->draws.count)
        qsort(list->draws.items, list->draws.count, sizeof(ul_draw), compare_draws);
    return has_glass;
}
