#include "scene/render/renderer.h"

#include <stdlib.h>

#include "present.wgsl.h"
#include "scene/draw/order.h"
#include "scene/draw/pipelines.h"
#include "scene/environment/bake.h"
#include "scene/render/behind.h"
#include "scene/render/frame.h"
#include "scene/resources/material.h"
#include "scene/resources/mesh.h"
#include "scene/support/host.h"

struct ul_renderer {
    unlost_engine *engine;
    ul_painter painter;
    ul_draw_list list;
    ul_filter present;
    WGPUBuffer uniforms;
    WGPUSampler sampler, comparison;
    ul_picture brdf_table;
    bool has_sheen_table;

    /* What stands in where a scene has none. */
    unlost_material *plain;
    unlost_environment *white;

    uint32_t width, height;
    ul_picture color, samples, depth;
    ul_behind behind;
};

static bool create_present(ul_renderer *renderer, WGPUTextureFormat format, unlost_error *error)
{
    WGPUBindGroupLayoutEntry slot =
        ul_texture_slot(WGPUTextureSampleType_Float, WGPUTextureViewDimension_2D);
    const ul_filter_desc desc = {
        .module = unlost_engine_create_shader(renderer->engine, "present", present_wgsl, error),
        .entry = "present",
        .format = format,
        .over = true,
        .slots = &slot,
        .slot_count = 1};
    if (!desc.module)
        return false;
    renderer->present = ul_filter_create(unlost_engine_device(renderer->engine), &desc);
    wgpuShaderModuleRelease(desc.module);
    return true;
}

ul_renderer *ul_renderer_create(unlost_engine *engine, WGPUTextureFormat format, uint32_t samples,
                                unlost_error *error)
{
    ul_renderer *renderer = ul_allocate(1, sizeof *renderer, error);
    if (!renderer)
        return NULL;
    WGPUDevice device = unlost_engine_device(engine);
    renderer->engine = engine;
    renderer->sampler = ul_linear_sampler(device, WGPUCompareFunction_Undefined);
    renderer->comparison = ul_linear_sampler(device, WGPUCompareFunction_LessEqual);
    if (ul_painter_init(&renderer->painter, engine, samples, error) &&
        create_present(renderer, format, error) &&
        ul_bake_brdf_table(engine, &renderer->brdf_table, error) &&
        (renderer->white = ul_environment_white(engine, error)) &&
        (renderer->plain =
             unlost_material_create(engine, &(unlost_material_desc){.roughness = 1}, error)) &&
        (renderer->uniforms = ul_scene_buffer(engine, "scene", WGPUBufferUsage_Uniform,
                                              sizeof(ul_frame_uniforms), NULL, error)))
        return renderer;
    ul_renderer_destroy(renderer);
    return NULL;
}

static void release_targets(ul_renderer *renderer)
{
    ul_picture_release(renderer->engine, &renderer->color);
    ul_picture_release(renderer->engine, &renderer->samples);
    ul_picture_release(renderer->engine, &renderer->depth);
    ul_picture_release(renderer->engine, &renderer->behind.picture);
    renderer->width = renderer->height = 0;
}

void ul_renderer_shrink(ul_renderer *renderer, uint32_t max_side)
{
    if (renderer->width > max_side || renderer->height > max_side)
        release_targets(renderer);
}

void ul_renderer_destroy(ul_renderer *renderer)
{
    if (!renderer)
        return;
    release_targets(renderer);
    ul_behind_free(&renderer->behind, renderer->engine);
    ul_picture_release(renderer->engine, &renderer->brdf_table);
    unlost_environment_release(renderer->white);
    unlost_material_release(renderer->plain);
    unlost_kind_release_buffer(renderer->engine, renderer->uniforms);
    wgpuSamplerRelease(renderer->sampler);
    wgpuSamplerRelease(renderer->comparison);
    ul_filter_release(&renderer->present);
    ul_draw_list_free(&renderer->list);
    ul_painter_free(&renderer->painter);
    free(renderer);
}

static bool fit_targets(ul_renderer *renderer, uint32_t width, uint32_t height, unlost_error *error)
{
    if (renderer->width == width && renderer->height == height)
        return true;
    release_targets(renderer);
    ul_picture_desc desc = {.label = "scene target",
                            .format = UL_RADIANCE_FORMAT,
                            .usage = UL_DRAWN_AND_SAMPLED,
                            .width = width,
                            .height = height,
                            .transient = true};
    if (!ul_picture_create(renderer->engine, &desc, &renderer->color, error))
        return false;
    desc.usage = WGPUTextureUsage_RenderAttachment;
    desc.samples = renderer->painter.samples;
    if (desc.samples > 1 && !ul_picture_create(renderer->engine, &desc, &renderer->samples, error))
        return false;
    desc.format = UL_DEPTH_FORMAT;
    if (!ul_picture_create(renderer->engine, &desc, &renderer->depth, error))
        return false;
    renderer->width = width;
    renderer->height = height;
    return true;
}

static bool prepare_layers(ul_renderer *renderer, unlost_error *error)
{
    const unsigned layers = renderer->list.layers;
    if (layers & UL_SHEEN && !renderer->has_sheen_table) {
        if (!ul_bake_sheen_table(renderer->engine, &renderer->brdf_table, error))
            return false;
        renderer->has_sheen_table = true;
    }
    return !(layers & UL_TRANSMISSION) ||
           ul_behind_prepare(&renderer->behind, renderer->engine, renderer->width, renderer->height,
                             error);
}

static WGPUBindGroup create_frame_group(ul_renderer *renderer, const ul_frame *frame,
                                        WGPUTextureView behind)
{
    WGPUBindGroupEntry entries[UL_FIRST_SHADOW_BINDING + UNLOST_MAX_SHADOWS] = {
        {.buffer = renderer->uniforms},
        {.buffer = renderer->uniforms},
        {.sampler = renderer->sampler},
        {.textureView = frame->environment->cube.view},
        {.textureView = renderer->brdf_table.view},
        {.textureView = behind ? behind : renderer->brdf_table.view},
        {.sampler = renderer->comparison}};
    const ul_shadow_kinds kinds = frame->shadow_kinds;
    for (int i = 0; i < kinds.count; i++)
        entries[UL_FIRST_SHADOW_BINDING + i].textureView = kinds.exponential >> i & 1
                                                               ? frame->shadows[i]->blurred[1].view
                                                               : frame->shadows[i]->map.view;
    return ul_group(unlost_engine_device(renderer->engine),
                    ul_frame_layout(&renderer->painter, kinds), entries,
                    UL_FIRST_SHADOW_BINDING + kinds.count);
}

/* A frame has one pass, or with glass in view two: the second shows the first's picture. */
typedef enum pass_role {
    ONLY_PASS,
    BEHIND_GLASS,
    FROM_GLASS_ON
} pass_role;

static ul_pass begin_pass(ul_renderer *renderer, WGPUCommandEncoder encoder, const ul_frame *frame,
                          pass_role role)
{
    const bool resolve = renderer->samples.view != NULL;
    const WGPULoadOp load = role == FROM_GLASS_ON ? WGPULoadOp_Load : WGPULoadOp_Clear;
    const WGPUStoreOp store = role == BEHIND_GLASS ? WGPUStoreOp_Store : WGPUStoreOp_Discard;
    const WGPURenderPassColorAttachment color = {
        .view = resolve ? renderer->samples.view : renderer->color.view,
        .resolveTarget = resolve ? renderer->color.view : NULL,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = load,
        .storeOp = resolve ? store : WGPUStoreOp_Store};
    const WGPURenderPassDepthStencilAttachment depth = {
        .view = renderer->depth.view, .depthLoadOp = load, .depthStoreOp = store};
    const WGPURenderPassDescriptor desc = {.label = UNLOST_STRING("scene"),
                                           .colorAttachmentCount = 1,
                                           .colorAttachments = &color,
                                           .depthStencilAttachment = &depth};
    WGPUBindGroup group = create_frame_group(
        renderer, frame, role == FROM_GLASS_ON ? renderer->behind.picture.view : NULL);
    const ul_pass pass = {.painter = &renderer->painter,
                          .encoder = wgpuCommandEncoderBeginRenderPass(encoder, &desc),
                          .shadows = frame->shadow_kinds};
    wgpuRenderPassEncoderSetBindGroup(pass.encoder, 0, group, 0, NULL);
    wgpuBindGroupRelease(group);
    return pass;
}

static void paint_meshes(ul_pass *pass, const ul_draw_list *list, ul_draw_stage stage)
{
    UL_ARRAY_EACH (ul_draw, draw, &list->draws)
        if (draw->stage == stage)
            ul_paint_mesh(pass, UL_PROGRAM_MESH, draw);
}

static void paint(ul_renderer *renderer, WGPUCommandEncoder encoder, const ul_frame *frame,
                  const unlost_background *background, bool has_glass)
{
    ul_pass pass = begin_pass(renderer, encoder, frame, has_glass ? BEHIND_GLASS : ONLY_PASS);
    paint_meshes(&pass, &renderer->list, UL_STAGE_SOLID);
    if (background->sky != UNLOST_SKY_NONE)
        ul_paint_sky(&pass, frame->sky->cube.view);
    if (background->ground.radius > 0)
        ul_paint_ground(&pass);
    paint_meshes(&pass, &renderer->list, UL_STAGE_BLENDED);
    ul_pass_end(&pass);
    if (!has_glass)
        return;

    ul_behind_capture(&renderer->behind, encoder, renderer->color.view, renderer->sampler);
    pass = begin_pass(renderer, encoder, frame, FROM_GLASS_ON);
    paint_meshes(&pass, &renderer->list, UL_STAGE_GLASS);
    ul_pass_end(&pass);
}

bool ul_renderer_draw(ul_renderer *renderer, unlost_scene *scene, const unlost_frame *target,
                      unlost_error *error)
{
    ul_draw_list *list = &renderer->list;
    ul_painter *painter = &renderer->painter;
    ul_frame frame = {.view = ul_view_of(&scene->camera, target->width, target->height)};
    if (!fit_targets(renderer, target->width, target->height, error) ||
        !ul_draw_list_fill(list, scene, renderer->plain, error) ||
        !ul_frame_describe(&frame, scene, renderer->white, list, error) ||
        !ul_painter_upload(painter, list, error) || !prepare_layers(renderer, error))
        return false;
    const bool has_glass = ul_order_draws(list, &frame.view);

    painter->starved = false;
    for (uint32_t i = 0; i < frame.shadow_kinds.count; i++)
        frame.uniforms.shadows[i] =
            ul_shadow_draw(frame.shadows[i], target->encoder, painter, list, &frame.view);
    wgpuQueueWriteBuffer(unlost_engine_queue(renderer->engine), renderer->uniforms, 0,
                         &frame.uniforms, sizeof frame.uniforms);
    paint(renderer, target->encoder, &frame, &scene->background, has_glass);
    ul_filter_run(&renderer->present, target->encoder,
                  &(WGPUBindGroupEntry){.textureView = renderer->color.view}, target->target, 0);
    for (uint32_t i = 0; i < frame.shadow_kinds.count; i++)
        ul_shadow_tell_receivers(frame.shadows[i]);

    if (painter->starved)
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
    return !painter->starved;
}

bool ul_renderer_measure(ul_renderer *renderer, unlost_scene *scene, unlost_box *bounds)
{
    if (!ul_draw_list_fill(&renderer->list, scene, renderer->plain, NULL) ||
        ul_box_is_empty(&renderer->list.bounds))
        return false;
    *bounds = renderer->list.bounds;
    return true;
}
