/* The two halves of the split-sum approximation, each worked out once on the GPU. */
#pragma once

#include "scene/support/gpu.h"

/* Fills each level of `cube` after the first with the GGX blur of `source`, whose own levels are
 * plain mipmaps. Roughness rises evenly to 1 at the last. */
bool ul_bake_levels(unlost_engine *engine, const ul_picture *source, const ul_picture *cube,
                    unlost_error *error);
/* Scale and bias of the reflectance at normal incidence, by view angle and roughness. */
bool ul_bake_brdf_table(unlost_engine *engine, ul_picture *table, unlost_error *error);
/* Adds the sheen's albedo to that table, once. */
bool ul_bake_sheen_table(unlost_engine *engine, const ul_picture *table, unlost_error *error);
