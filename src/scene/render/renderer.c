#include "scene/render/renderer.h"

#include <math.h>
#include <stdlib.h>

#include "present.wgsl.h"
#include "scene/environment/bake.h"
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

    /* What stands in where a scene has none. */
    unlost_material *plain;
    unlost_environment *white;
    ul_picture no_shadow;

    uint32_t width, height;
    ul_picture color, samples, depth;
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
    static const ul_picture_desc no_shadow = {.label = "no shadow",
                                              .format = UL_DEPTH_FORMAT,
                                              .usage = UL_DRAWN_AND_SAMPLED,
                                              .width = 1,
                                              .height = 1,
                                              .view = WGPUTextureViewDimension_2DArray};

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
        ul_picture_create(engine, &no_shadow, &renderer->no_shadow, error) &&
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
    renderer->width = renderer->height = 0;
}

void ul_renderer_destroy(ul_renderer *renderer)
{
    if (!renderer)
        return;
    release_targets(renderer);
    ul_picture_release(renderer->engine, &renderer->no_shadow);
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

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Solid draws by their state, then blended ones from the back. */
static int compare_draws(const void *first, const void *second)
{
    const ul_draw *a = first, *b = second;
    const bool blends = ul_material_blends(a->material);
    int order = COMPARE(blends, ul_material_blends(b->material));
    if (!order)
        order = blends ? COMPARE(b->depth, a->depth)
                       : COMPARE(a->material->serial, b->material->serial);
    if (!order && !blends)
        order = COMPARE(a->mesh->serial, b->mesh->serial);
    return order ? order : COMPARE(a->index, b->index);
}

static void sort_draws(ul_draw_list *list, const ul_view *view)
{
    for (size_t i = 0; i < list->count; i++) {
        ul_draw *draw = &list->draws[i];
        const graphene_vec3_t min = ul_vec3(draw->bounds.min), max = ul_vec3(draw->bounds.max);
        graphene_vec3_t twice_center;
        graphene_vec3_add(&min, &max, &twice_center);
        draw->depth = graphene_vec3_dot(&twice_center, &view->basis.forward);
        /* What only receives is a backdrop, however large it is and wherever its centre lies. */
        if (draw->material->desc.shading == UNLOST_SHADING_SHADOW_ONLY)
            draw->depth = INFINITY;
    }
    if (list->count)
        qsort(list->draws, list->count, sizeof *list->draws, compare_draws);
}

static WGPUBindGroup create_frame_group(const ul_renderer *renderer, const ul_frame *frame)
{
    WGPUBindGroupEntry entries[7 + 2 * UNLOST_MAX_SHADOWS] = {
        {.buffer = renderer->uniforms},         {.buffer = renderer->uniforms},
        {.sampler = renderer->sampler},         {.textureView = frame->environment->cube.view},
        {.textureView = frame->sky->cube.view}, {.textureView = renderer->brdf_table.view},
        {.sampler = renderer->comparison}};
    for (int i = 0; i < UNLOST_MAX_SHADOWS; i++) {
        const unlost_shadow *shadow = frame->shadows[i];
        entries[7 + 2 * i].textureView = shadow ? shadow->map.view : renderer->no_shadow.view;
        entries[8 + 2 * i].textureView =
            shadow && shadow->blurred[1].view ? shadow->blurred[1].view : renderer->brdf_table.view;
    }
    return ul_group(unlost_engine_device(renderer->engine), renderer->painter.frame_layout, entries,
                    UL_COUNT(entries));
}

static void paint_meshes(ul_pass *pass, const ul_draw_list *list, const ul_view *view, bool blended)
{
    for (size_t i = 0; i < list->count; i++)
        if (ul_material_blends(list->draws[i].material) == blended &&
            !ul_draw_is_unseen(&list->draws[i], &view->to_clip))
            ul_paint_mesh(pass, UL_PROGRAM_MESH, &list->draws[i]);
}

static void paint(ul_renderer *renderer, WGPUCommandEncoder encoder, const ul_frame *frame,
                  const unlost_background *background)
{
    const bool resolve = renderer->samples.view != NULL;
    const WGPURenderPassColorAttachment color = {
        .view = resolve ? renderer->samples.view : renderer->color.view,
        .resolveTarget = resolve ? renderer->color.view : NULL,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = WGPULoadOp_Clear,
        .storeOp = resolve ? WGPUStoreOp_Discard : WGPUStoreOp_Store};
    const WGPURenderPassDepthStencilAttachment depth = {.view = renderer->depth.view,
                                                        .depthLoadOp = WGPULoadOp_Clear,
                                                        .depthStoreOp = WGPUStoreOp_Discard};
    const WGPURenderPassDescriptor desc = {.label = UNLOST_STRING("scene"),
                                           .colorAttachmentCount = 1,
                                           .colorAttachments = &color,
                                           .depthStencilAttachment = &depth};
    WGPUBindGroup group = create_frame_group(renderer, frame);
    ul_pass pass = {.painter = &renderer->painter,
                    .encoder = wgpuCommandEncoderBeginRenderPass(encoder, &desc),
                    .shadow_count = frame->shadow_count};
    wgpuRenderPassEncoderSetBindGroup(pass.encoder, 0, group, 0, NULL);

    paint_meshes(&pass, &renderer->list, &frame->view, false);
    if (background->sky != UNLOST_SKY_NONE)
        ul_paint_backdrop(&pass, UL_PROGRAM_SKY);
    if (background->ground.radius > 0)
        ul_paint_backdrop(&pass, UL_PROGRAM_GROUND);
    paint_meshes(&pass, &renderer->list, &frame->view, true);
    ul_pass_end(&pass);
    wgpuBindGroupRelease(group);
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
        !ul_painter_upload(painter, list, error))
        return false;
    sort_draws(list, &frame.view);

    painter->starved = false;
    for (uint32_t i = 0; i < frame.shadow_count; i++)
        frame.uniforms.shadows[i] =
            ul_shadow_draw(frame.shadows[i], target->encoder, painter, list, &frame.view);
    wgpuQueueWriteBuffer(unlost_engine_queue(renderer->engine), renderer->uniforms, 0,
                         &frame.uniforms, sizeof frame.uniforms);
    paint(renderer, target->encoder, &frame, &scene->background);
    ul_filter_run(&renderer->present, target->encoder,
                  &(WGPUBindGroupEntry){.textureView = renderer->color.view}, target->target, 0);
    for (uint32_t i = 0; i < frame.shadow_count; i++)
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
