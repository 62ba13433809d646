#include "scene/resources/form.h"

#include "scene/support/space.h"

static bool has_own_specular(const ul_look *look)
{
    const unlost_specular *specular = &look->layers.specular;
    const float *color = specular->color;
    const bool neutral = specular->strength == 1 && color[0] == 1 && color[1] == 1 &&
                         color[2] == 1 && !specular->map.texture && !specular->color_map.texture;
    return look->layers.ior != 1.5f || !neutral;
}

static uint8_t layers_of(const ul_look *look)
{
    if (look->core.shading != UNLOST_SHADING_PBR)
        return 0;
    return (has_own_specular(look) ? UL_SPECULAR : 0) |
           (ul_all_zero(look->layers.sheen.color, 3) ? 0 : UL_SHEEN) |
           (look->layers.clearcoat.strength > 0 ? UL_CLEARCOAT : 0) |
           (look->layers.transmission.strength > 0 ? UL_TRANSMISSION : 0);
}

static bool is_sampled(const ul_look *look, unsigned layers, int slot)
{
    if (slot <= UL_SPECULAR_COLOR_MAP)
        return layers & UL_SPECULAR;
    if (slot <= UL_SHEEN_ROUGHNESS_MAP)
        return layers & UL_SHEEN;
    if (slot <= UL_CLEARCOAT_NORMAL_MAP)
        return layers & UL_CLEARCOAT;
    return layers & UL_TRANSMISSION &&
           (slot != UL_THICKNESS_MAP || look->layers.transmission.thickness > 0);
}

/* Looks past the core's units first, so that the choice seldom depends on the core maps. */
static int find_unit(const unlost_texture *const *bound, const unlost_texture *texture)
{
    for (int i = 0; i < UNLOST_MAX_MAPS; i++)
        if (bound[(UNLOST_MAP_SLOTS + i) % UNLOST_MAX_MAPS] == texture)
            return (UNLOST_MAP_SLOTS + i) % UNLOST_MAX_MAPS;
    return -1;
}

bool ul_form_of(const ul_look *look, ul_material_form *form)
{
    *form = (ul_material_form){.layers = layers_of(look)};
    const unlost_texture *bound[UNLOST_MAX_MAPS] = {0};
    for (int slot = 0; slot < UNLOST_MAP_SLOTS; slot++)
        bound[slot] = ul_map_of(look, slot)->texture;

    bool fits = true;
    for (int slot = UNLOST_MAP_SLOTS; slot < UL_ALL_MAPS; slot++) {
        const unlost_texture *texture = ul_map_of(look, slot)->texture;
        if (!texture || !is_sampled(look, form->layers, slot))
            continue;
        int unit = find_unit(bound, texture);
        if (unit < 0)
            unit = find_unit(bound, NULL);
        if (unit >= 0)
            bound[unit] = texture;
        fits &= unit >= 0;
        form->units[slot - UNLOST_MAP_SLOTS] = (uint8_t)(unit + 1);
        form->wide |= unit >= UNLOST_MAP_SLOTS;
    }
    return fits;
}

int ul_unit_of(const ul_material_form *form, int slot)
{
    return slot < UNLOST_MAP_SLOTS ? slot : form->units[slot - UNLOST_MAP_SLOTS] - 1;
}

int ul_unit_count(bool wide)
{
    return wide ? UNLOST_MAX_MAPS : UNLOST_MAP_SLOTS;
}
