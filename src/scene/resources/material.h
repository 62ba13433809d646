#pragma once

#include <unlost/scene/material.h>

struct unlost_material {
    unlost_engine *engine;
    uint32_t references;
    uint64_t serial; /* Changes with every update. */
    unlost_material_desc desc;
    WGPUBuffer uniforms;
    WGPUBindGroup group;
    unlost_texture *filler; /* What `group` binds where there is no map. */
};

WGPUBindGroupLayout ul_material_layout(WGPUDevice device);
/* Borrowed. It is made at the first call, and suits the equal layout of any other scene. */
WGPUBindGroup ul_material_group(unlost_material *material, WGPUBindGroupLayout layout,
                                unlost_texture *filler);
bool ul_material_blends(const unlost_material *material);
