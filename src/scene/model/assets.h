/* A file's textures, materials and meshes on the GPU, each made when it is first asked for. */
#pragma once

#include "scene/formats/gltf/gltf.h"
#include "scene/graph/graph.h"

typedef struct ul_assets {
    unlost_engine *engine;
    const ul_gltf *gltf;
    const unlost_model_desc *desc;
    unlost_error *error;
    unlost_texture *(*images)[2];   /* As linear data, and as sRGB. */
    unlost_texture *(*textures)[2]; /* Likewise. */
    unlost_material **materials;
    ul_part **meshes;
    uint64_t texels;
    uint64_t work_done, work_total; /* About the bytes to decode and to upload. */
    bool dropped_maps;              /* A material had more than UNLOST_MAX_MAPS. */
} ul_assets;

/* Close them whatever the result. */
bool ul_assets_open(ul_assets *assets, unlost_engine *engine, const ul_gltf *gltf,
                    const unlost_model_desc *desc, unlost_error *error);
void ul_assets_close(ul_assets *assets);
/* One borrowed part for each primitive, or NULL on failure. */
const ul_part *ul_assets_mesh(ul_assets *assets, uint32_t index);
