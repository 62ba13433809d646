#pragma once

#include <math.h>
#include <stdbool.h>

#include "map/support/tile_id.h"

/* In pixels, or in the unit square of mercator.h. */
typedef struct ul_rect {
    double left, top, right, bottom;
} ul_rect;

#define UL_WORLD ((ul_rect){0, 0, 1, 1})

/* In the `copy`th world to the east. */
static inline ul_rect ul_rect_of_tile(ul_tile_id id, int32_t copy)
{
    const double side = ldexp(1, -(int)id.z);
    return (ul_rect){copy + (id.x * side), id.y * side, copy + ((id.x + 1) * side),
                     (id.y + 1) * side};
}

static inline ul_rect ul_rect_intersect(ul_rect a, ul_rect b)
{
    return (ul_rect){fmax(a.left, b.left), fmax(a.top, b.top), fmin(a.right, b.right),
                     fmin(a.bottom, b.bottom)};
}

static inline bool ul_rect_is_empty(ul_rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}
