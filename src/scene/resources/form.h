/* What a material asks of a shader: its layers, and which of the bound textures each map is. */
#pragma once

#include "scene/formats/look.h"

enum {
    UL_SPECULAR = 1, /* Any reflectance but the core material's. */
    UL_SHEEN = 2,
    UL_CLEARCOAT = 4,
    UL_TRANSMISSION = 8
};

/* All core materials have zeros, and so share their pipelines. A unit is a texture with its
 * sampler. The core maps have the first five, whether they are present or not. */
typedef struct ul_material_form {
    uint8_t layers;
    uint8_t wide;                                  /* It binds all UNLOST_MAX_MAPS units. */
    uint8_t units[UL_ALL_MAPS - UNLOST_MAP_SLOTS]; /* One more than the unit; 0 for none. */
} ul_material_form;

/* Returns false if some maps find no unit. The rest of `form` is right even then. */
bool ul_form_of(const ul_look *look, ul_material_form *form);
/* -1 for none. */
int ul_unit_of(const ul_material_form *form, int slot);
int ul_unit_count(bool wide);
