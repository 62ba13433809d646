/* Drawing the maps, when they could differ from what they hold. */
#include <string.h>

#include "scene/resources/material.h"
#include "scene/resources/mesh.h"
#include "scene/shadow/shadow.h"
#include "scene/support/host.h"

typedef struct job {
    unlost_shadow *shadow;
    WGPUCommandEncoder encoder;
    ul_painter *painter;
    const ul_draw_list *list;
    WGPUBindGroup views;
} job;

bool ul_shadow_is_active(const unlost_shadow *shadow)
{
    return shadow->info.enabled && shadow->light->light.type == UNLOST_LIGHT_DIRECTIONAL &&
           !(shadow->light->all_flags & UNLOST_NODE_HIDDEN);
}

/* The GPU, or a texture's update, can change such a caster without the scene's knowing. */
static bool changes_unseen(const ul_draw *draw)
{
    const unlost_material_desc *look = &draw->material->look.core;
    return draw->mesh->writable || ul_material_has_clear_patches(draw->material) ||
           (look->alpha_mode == UNLOST_ALPHA_MASK && look->maps[UNLOST_BASE_COLOR_MAP].texture);
}

static bool is_cached(const unlost_shadow *shadow, const ul_draw *draw)
{
    return shadow->info.desc.static_cache && draw->is_static && !changes_unseen(draw);
}

/* The order of the casters does not count. */
static uint64_t shape_of(const job *work, bool cached)
{
    const unlost_shadow *shadow = work->shadow;
    uint64_t shape = ul_mix(1, shadow->info.matrices, sizeof shadow->info.matrices);
    UL_ARRAY_EACH (ul_draw, draw, &work->list->draws) {
        if (draw->casts_shadow && is_cached(shadow, draw) == cached)
            shape += changes_unseen(draw) ? ul_mix(0, &work->list->serial, sizeof(uint64_t))
                                          : draw->shape;
    }
    return shape;
}

static void draw_casters(const job *work, bool cached)
{
    const unlost_shadow *shadow = work->shadow;
    const bool on_top = shadow->info.desc.static_cache && !cached;
    for (uint32_t cascade = 0; cascade < shadow->info.desc.cascades; cascade++) {
        const WGPURenderPassDepthStencilAttachment depth = {
            .view = ul_picture_slice(cached ? &shadow->cache : &shadow->map, 0, cascade),
            .depthLoadOp = on_top ? WGPULoadOp_Load : WGPULoadOp_Clear,
            .depthStoreOp = WGPUStoreOp_Store,
            .depthClearValue = 1};
        const WGPURenderPassDescriptor desc = {.label = UNLOST_STRING("shadow casters"),
                                               .depthStencilAttachment = &depth};
        ul_pass pass = {.painter = work->painter,
                        .encoder = wgpuCommandEncoderBeginRenderPass(work->encoder, &desc)};
        const uint32_t offset = cascade * UL_UNIFORM_STRIDE;
        wgpuRenderPassEncoderSetBindGroup(pass.encoder, 0, work->views, 1, &offset);

        graphene_matrix_t to_clip;
        graphene_matrix_init_from_float(&to_clip, shadow->info.matrices[cascade]);
        UL_ARRAY_EACH (ul_draw, draw, &work->list->draws) {
            if (draw->casts_shadow && is_cached(shadow, draw) == cached &&
                !ul_draw_is_unseen(draw, &to_clip))
                ul_paint_mesh(&pass, UL_PROGRAM_CASTER, draw);
        }
        ul_pass_end(&pass);
        wgpuTextureViewRelease(depth.view);
    }
}

static void copy_cache(const job *work)
{
    const unlost_shadow *shadow = work->shadow;
    const unlost_shadow_desc *desc = &shadow->info.desc;
    wgpuCommandEncoderCopyTextureToTexture(
        work->encoder,
        &(WGPUTexelCopyTextureInfo){.texture = shadow->cache.texture,
                                    .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyTextureInfo){.texture = shadow->map.texture,
                                    .aspect = WGPUTextureAspect_All},
        &(WGPUExtent3D){desc->map_size, desc->map_size, desc->cascades});
}

static void blur(const job *work)
{
    const unlost_shadow *shadow = work->shadow;
    WGPUTextureView depths = ul_picture_slice(&shadow->map, 0, 0);
    for (int i = 0; i < 2; i++)
        ul_filter_run(&shadow->blurs[i], work->encoder,
                      &(WGPUBindGroupEntry){.textureView = i ? shadow->blurred[0].view : depths},
                      shadow->blurred[i].view, 0);
    wgpuTextureViewRelease(depths);
}

static void redraw(job *work, bool cache_too)
{
    unlost_shadow *shadow = work->shadow;
    unlost_shadow_info *info = &shadow->info;
    unlost_engine *engine = work->painter->engine;
    char views[UNLOST_MAX_CASCADES][UL_UNIFORM_STRIDE] = {0};
    for (uint32_t i = 0; i < info->desc.cascades; i++)
        memcpy(views[i], info->matrices[i], sizeof *info->matrices);
    wgpuQueueWriteBuffer(unlost_engine_queue(engine), shadow->views, 0, views,
                         info->desc.cascades * sizeof *views);
    work->views =
        ul_group(unlost_engine_device(engine), work->painter->caster_layout,
                 &(WGPUBindGroupEntry){.buffer = shadow->views, .size = sizeof *info->matrices}, 1);

    if (cache_too) {
        draw_casters(work, true);
        info->cache_redraws++;
    }
    if (info->desc.static_cache)
        copy_cache(work);
    draw_casters(work, false);
    if (info->desc.type == UNLOST_SHADOW_ESM)
        blur(work);
    wgpuBindGroupRelease(work->views);
    info->redraws++;
    shadow->redrawn = true;
}

ul_shadow_uniforms ul_shadow_draw(unlost_shadow *shadow, WGPUCommandEncoder encoder,
                                  ul_painter *painter, const ul_draw_list *list,
                                  const ul_view *view)
{
    const unlost_shadow_desc *desc = &shadow->info.desc;
    ul_shadow_fit(shadow, list, view);

    job work = {shadow, encoder, painter, list, NULL};
    const uint64_t cache_shape = desc->static_cache ? shape_of(&work, true) : 0;
    const uint64_t map_shape =
        ul_mix(shape_of(&work, false), shadow->info.splits, sizeof shadow->info.splits);
    const bool stale_cache = cache_shape != shadow->cache_shape;
    if (stale_cache || map_shape != shadow->map_shape || desc->refresh_every_frame)
        redraw(&work, stale_cache);
    shadow->cache_shape = cache_shape;
    shadow->map_shape = map_shape;

    ul_shadow_uniforms uniforms = {.cascades = desc->cascades,
                                   .bias = desc->bias,
                                   .darkness = desc->darkness,
                                   .edge_falloff = desc->edge_falloff,
                                   .depth_scale = desc->depth_scale};
    memcpy(uniforms.matrices, shadow->info.matrices, sizeof uniforms.matrices);
    memcpy(uniforms.splits, shadow->info.splits, sizeof uniforms.splits);
    memcpy(uniforms.texel_sizes, shadow->texel_sizes, sizeof uniforms.texel_sizes);
    return uniforms;
}
