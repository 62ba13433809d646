#pragma once

#include "scene/formats/gltf/gltf.h"

struct unlost_mesh {
    unlost_engine *engine;
    uint32_t references;
    uint64_t serial;
    unlost_mesh_buffers buffers;
    uint32_t vertex_count, index_count;
    unlost_topology topology;
    bool vertex_colors, writable;
    bool bounded; /* `bounds` is sure to hold it. */
    unlost_box bounds;

    /* For skinning and morphing: every ul_influence, then every ul_displacement. */
    WGPUBuffer deformation;
    WGPUBindGroup deformation_group; /* Made by the first scene to draw it. */
    uint32_t joint_count, target_count;
    unlost_box *joint_bounds;  /* Of the vertices that each joint moves. */
    unlost_box *target_bounds; /* Of each target's displacements. */
};

unlost_mesh *ul_mesh_from_primitive(unlost_engine *engine, const ul_gltf_primitive *primitive,
                                    unlost_error *error);
