/* Puts a draw list's meshes into render passes. Bind group 0 is the pass's own; 1 is the material,
 * 2 the draw with the table, and 3 the mesh's deformation. */
#pragma once

#include "scene/draw/list.h"
#include "scene/support/gpu.h"

typedef enum ul_program {
    UL_PROGRAM_MESH,
    UL_PROGRAM_CASTER,
    UL_PROGRAM_SKY,
    UL_PROGRAM_GROUND
} ul_program;

/* All that tells one pipeline from another. */
typedef struct ul_variant {
    uint8_t program, shading, alpha_mode, topology, double_sided, mirrored, shadow_count;
} ul_variant;

typedef struct ul_painter {
    unlost_engine *engine;
    uint32_t samples;
    WGPUShaderModule shader;
    WGPUBindGroupLayout frame_layout, caster_layout, material_layout, draw_layout, mesh_layout;
    struct ul_cached_pipeline {
        ul_variant variant;
        WGPURenderPipeline pipeline;
    } *pipelines;
    size_t pipeline_count, pipeline_capacity;
    bool starved; /* Something was left out of a pass for want of memory. */

    unlost_texture *filler;
    WGPUBuffer draws, table, nothing;
    WGPUBindGroup draw_group, rigid_group;
} ul_painter;

/* Free it whatever the result. */
bool ul_painter_init(ul_painter *painter, unlost_engine *engine, uint32_t samples,
                     unlost_error *error);
void ul_painter_free(ul_painter *painter);
bool ul_painter_upload(ul_painter *painter, const ul_draw_list *list, unlost_error *error);

/* A pass, and what has been set in it. */
typedef struct ul_pass {
    ul_painter *painter;
    WGPURenderPassEncoder encoder;
    uint32_t shadow_count;
    WGPURenderPipeline pipeline;
    const unlost_material *material;
    const unlost_mesh *mesh;
} ul_pass;

void ul_paint_mesh(ul_pass *pass, ul_program program, const ul_draw *draw);
void ul_paint_backdrop(ul_pass *pass, ul_program program);
void ul_pass_end(ul_pass *pass);
