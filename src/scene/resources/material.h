#pragma once

#include "scene/resources/form.h"

struct unlost_material {
    unlost_engine *engine;
    uint32_t references;
    uint64_t serial; /* Changes with every update. */
    ul_look look;
    ul_material_form form;
    unlost_texture_watch *watches[UL_ALL_MAPS]; /* So that a weaker adapter may shrink the maps. */
    WGPUBuffer uniforms;
    WGPUBindGroup group;
    unlost_texture *filler; /* What `group` binds where there is no map. */
};

unlost_material *ul_material_create(unlost_engine *engine, const ul_look *look,
                                    unlost_error *error);
WGPUBindGroupLayout ul_material_layout(WGPUDevice device, bool wide);
/* Borrowed. It is made at the first call, and suits the equal layout of any other scene. */
WGPUBindGroup ul_material_group(unlost_material *material, WGPUBindGroupLayout layout,
                                unlost_texture *filler);
bool ul_material_blends(const unlost_material *material);
bool ul_material_transmits(const unlost_material *material);
/* A map decides where it transmits. */
bool ul_material_has_clear_patches(const unlost_material *material);
/* Anywhere. Glass casts none where it lets most of the light through. */
bool ul_material_casts_shadow(const unlost_material *material);
