#pragma once

#include "scene/draw/list.h"
#include "scene/draw/view.h"

/* Sorts the draws, and gives each its stage. Returns whether any is of UL_STAGE_GLASS. */
bool ul_order_draws(ul_draw_list *list, const ul_view *view);
