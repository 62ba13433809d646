/* All of a material's settings, with its maps in one numbering. */
#pragma once

#include <unlost/scene/material.h>

typedef struct ul_look {
    unlost_material_desc core;
    unlost_material_layers layers;
} ul_look;

/* They go on from unlost_map_slot. */
enum {
    UL_SPECULAR_MAP = UNLOST_MAP_SLOTS,
    UL_SPECULAR_COLOR_MAP,
    UL_SHEEN_COLOR_MAP,
    UL_SHEEN_ROUGHNESS_MAP,
    UL_CLEARCOAT_MAP,
    UL_CLEARCOAT_ROUGHNESS_MAP,
    UL_CLEARCOAT_NORMAL_MAP,
    UL_TRANSMISSION_MAP,
    UL_THICKNESS_MAP,
    UL_ALL_MAPS
};

/* As strchr does, it leaves `const` to the caller. */
static inline unlost_material_map *ul_map_of(const ul_look *look, int slot)
{
    const unlost_material_layers *layers = &look->layers;
    const unlost_material_map *const of_layers[] = {&layers->specular.map,
                                                    &layers->specular.color_map,
                                                    &layers->sheen.color_map,
                                                    &layers->sheen.roughness_map,
                                                    &layers->clearcoat.map,
                                                    &layers->clearcoat.roughness_map,
                                                    &layers->clearcoat.normal_map,
                                                    &layers->transmission.map,
                                                    &layers->transmission.thickness_map};
    return (unlost_material_map *)(slot < UNLOST_MAP_SLOTS ? &look->core.maps[slot]
                                                           : of_layers[slot - UNLOST_MAP_SLOTS]);
}
