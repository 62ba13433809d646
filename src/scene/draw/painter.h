/* Puts a draw list's meshes into render passes. Bind group 0 is the pass's own; 1 is the material,
 * 2 the draw with the table, and 3 the mesh's deformation. */
#pragma once

#include "scene/draw/list.h"
#include "scene/resources/form.h"
#include "scene/support/gpu.h"

#define UL_FIRST_SHADOW_BINDING 7

typedef enum ul_program {
    UL_PROGRAM_MESH,
    UL_PROGRAM_CASTER,
    UL_PROGRAM_SKY,
    UL_PROGRAM_GROUND
} ul_program;

/* The active shadows, each of which binds one texture. */
typedef struct ul_shadow_kinds {
    uint8_t count;
    uint8_t exponential; /* A bit for each. */
} ul_shadow_kinds;

/* All that tells one pipeline from another. */
typedef struct ul_variant {
    uint8_t program, shading, alpha_mode, topology, double_sided, mirrored, instanced;
    ul_shadow_kinds shadows;
    ul_material_form material;
} ul_variant;

typedef struct ul_painter {
    unlost_engine *engine;
    uint32_t samples;
    WGPUBindGroupLayout frame_layouts[2 << UNLOST_MAX_SHADOWS]; /* See ul_frame_layout. */
    WGPUBindGroupLayout material_layouts[2];                    /* Narrow and wide. */
    WGPUBindGroupLayout caster_layout, sky_layout, draw_layout, mesh_layout;
    ul_array pipelines;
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
    ul_shadow_kinds shadows;
    WGPURenderPipeline pipeline;
    const unlost_material *material;
    const unlost_mesh *mesh;
} ul_pass;

void ul_paint_mesh(ul_pass *pass, ul_program program, const ul_draw *draw);
void ul_paint_sky(ul_pass *pass, WGPUTextureView cube);
void ul_paint_ground(ul_pass *pass);
void ul_pass_end(ul_pass *pass);
