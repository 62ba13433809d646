#include "scene/draw/painter.h"

#include "scene/draw/pipelines.h"
#include "scene/resources/instances.h"
#include "scene/resources/material.h"
#include "scene/resources/mesh.h"

bool ul_painter_init(ul_painter *painter, unlost_engine *engine, uint32_t samples,
                     unlost_error *error)
{
    *painter = (ul_painter){.engine = engine, .samples = samples};
    ul_pipelines_init(painter);
    if (!(painter->filler = unlost_texture_from_color(engine, UINT32_MAX, NULL, error)) ||
        !(painter->nothing = ul_scene_buffer(engine, "no deformation", WGPUBufferUsage_Storage,
                                             sizeof(float[4]), NULL, error)))
        return false;
    painter->rigid_group = ul_group(unlost_engine_device(engine), painter->mesh_layout,
                                    &(WGPUBindGroupEntry){.buffer = painter->nothing}, 1);
    return true;
}

void ul_painter_free(ul_painter *painter)
{
    ul_pipelines_free(painter);
    UL_RELEASE(BindGroup, painter->draw_group);
    UL_RELEASE(BindGroup, painter->rigid_group);
    unlost_kind_release_buffer(painter->engine, painter->draws);
    unlost_kind_release_buffer(painter->engine, painter->table);
    unlost_kind_release_buffer(painter->engine, painter->nothing);
    unlost_texture_release(painter->filler);
}

static bool write_growing(ul_painter *painter, WGPUBuffer *buffer, WGPUBufferUsage usage,
                          const void *data, size_t size, unlost_error *error)
{
    if (!*buffer || wgpuBufferGetSize(*buffer) < size) {
        size_t room = UL_UNIFORM_STRIDE;
        while (room < size)
            room *= 2;
        UL_RELEASE(BindGroup, painter->draw_group);
        unlost_kind_release_buffer(painter->engine, *buffer);
        if (!(*buffer = ul_scene_buffer(painter->engine, "draw list", usage, room, NULL, error)))
            return false;
    }
    if (size)
        wgpuQueueWriteBuffer(unlost_engine_queue(painter->engine), *buffer, 0, data, size);
    return true;
}

bool ul_painter_upload(ul_painter *painter, const ul_draw_list *list, unlost_error *error)
{
    if (!write_growing(painter, &painter->draws, WGPUBufferUsage_Uniform, list->uniforms.items,
                       list->uniforms.count * sizeof(ul_draw_uniforms), error) ||
        !write_growing(painter, &painter->table, WGPUBufferUsage_Storage, list->rows.items,
                       list->rows.count * sizeof(ul_row), error))
        return false;
    WGPUBindGroupEntry entries[] = {{.buffer = painter->draws, .size = sizeof(ul_draw_uniforms)},
                                    {.buffer = painter->table}};
    if (!painter->draw_group)
        painter->draw_group = ul_group(unlost_engine_device(painter->engine), painter->draw_layout,
                                       entries, UL_COUNT(entries));
    return true;
}

static bool set_pipeline(ul_pass *pass, ul_variant variant)
{
    WGPURenderPipeline pipeline = ul_pipeline_for(pass->painter, variant);
    if (pipeline && pipeline != pass->pipeline)
        wgpuRenderPassEncoderSetPipeline(pass->encoder, pipeline);
    pass->painter->starved |= !pipeline;
    pass->pipeline = pipeline;
    return pipeline != NULL;
}

static void set_mesh(ul_pass *pass, unlost_mesh *mesh)
{
    const ul_painter *painter = pass->painter;
    if (mesh->deformation && !mesh->deformation_group)
        mesh->deformation_group =
            ul_group(unlost_engine_device(painter->engine), painter->mesh_layout,
                     &(WGPUBindGroupEntry){.buffer = mesh->deformation}, 1);
    if (!pass->mesh || pass->mesh->deformation != mesh->deformation)
        wgpuRenderPassEncoderSetBindGroup(
            pass->encoder, 3, mesh->deformation ? mesh->deformation_group : painter->rigid_group, 0,
            NULL);
    wgpuRenderPassEncoderSetVertexBuffer(pass->encoder, 0, mesh->buffers.vertices, 0,
                                         mesh->vertex_count * sizeof(unlost_vertex));
    if (mesh->index_count)
        wgpuRenderPassEncoderSetIndexBuffer(pass->encoder, mesh->buffers.indices,
                                            WGPUIndexFormat_Uint32, 0,
                                            mesh->index_count * sizeof(uint32_t));
    pass->mesh = mesh;
}

static ul_variant variant_of(const ul_pass *pass, ul_program program, const ul_draw *draw)
{
    const unlost_material *material = draw->material;
    const unlost_material_desc *look = &material->look.core;
    ul_variant variant = {.program = program,
                          .alpha_mode =
                              ul_material_blends(material) ? UNLOST_ALPHA_BLEND : look->alpha_mode,
                          .topology = draw->mesh->topology,
                          .double_sided = true,
                          .instanced = draw->instances != NULL,
                          .material.wide = material->form.wide};
    if (program == UL_PROGRAM_MESH) {
        variant.shading = look->shading;
        variant.double_sided = look->double_sided || variant.topology != UNLOST_TRIANGLES;
        variant.mirrored = draw->mirrored;
        variant.shadows = pass->shadows;
    }
    if (program == UL_PROGRAM_MESH || ul_material_has_clear_patches(material))
        variant.material = material->form;
    return variant;
}

static void draw_range(ul_pass *pass, ul_variant variant, uint32_t first, uint32_t end)
{
    const unlost_mesh *mesh = pass->mesh;
    WGPURenderPassEncoder encoder = pass->encoder;
    if (first == end || !set_pipeline(pass, variant))
        return;
    if (mesh->buffers.indirect && mesh->index_count)
        wgpuRenderPassEncoderDrawIndexedIndirect(encoder, mesh->buffers.indirect, 0);
    else if (mesh->buffers.indirect)
        wgpuRenderPassEncoderDrawIndirect(encoder, mesh->buffers.indirect, 0);
    else if (mesh->index_count)
        wgpuRenderPassEncoderDrawIndexed(encoder, mesh->index_count, end - first, 0, 0, first);
    else
        wgpuRenderPassEncoderDraw(encoder, mesh->vertex_count, end - first, 0, first);
}

void ul_paint_mesh(ul_pass *pass, ul_program program, const ul_draw *draw)
{
    ul_painter *painter = pass->painter;
    WGPURenderPassEncoder encoder = pass->encoder;
    if (pass->material != draw->material) {
        WGPUBindGroupLayout layout = painter->material_layouts[draw->material->form.wide];
        wgpuRenderPassEncoderSetBindGroup(
            encoder, 1, ul_material_group(draw->material, layout, painter->filler), 0, NULL);
    }
    pass->material = draw->material;
    if (pass->mesh != draw->mesh)
        set_mesh(pass, draw->mesh);
    const uint32_t offset = draw->index * UL_UNIFORM_STRIDE;
    wgpuRenderPassEncoderSetBindGroup(encoder, 2, painter->draw_group, 1, &offset);

    ul_variant variant = variant_of(pass, program, draw);
    const ul_instances *instances = draw->instances;
    if (!instances) {
        draw_range(pass, variant, 0, 1);
        return;
    }
    wgpuRenderPassEncoderSetVertexBuffer(encoder, 1, instances->buffer, 0,
                                         instances->count * sizeof *instances->matrices);
    draw_range(pass, variant, 0, instances->first_mirrored);
    variant.mirrored ^= program == UL_PROGRAM_MESH;
    draw_range(pass, variant, instances->first_mirrored, instances->count);
}

void ul_paint_sky(ul_pass *pass, WGPUTextureView cube)
{
    const ul_painter *painter = pass->painter;
    WGPUBindGroup group = ul_group(unlost_engine_device(painter->engine), painter->sky_layout,
                                   &(WGPUBindGroupEntry){.textureView = cube}, 1);
    wgpuRenderPassEncoderSetBindGroup(pass->encoder, 1, group, 0, NULL);
    wgpuBindGroupRelease(group);
    pass->material = NULL;
    if (set_pipeline(pass, (ul_variant){.program = UL_PROGRAM_SKY, .shadows = pass->shadows}))
        wgpuRenderPassEncoderDraw(pass->encoder, 3, 1, 0, 0);
}

void ul_paint_ground(ul_pass *pass)
{
    const ul_variant variant = {
        .program = UL_PROGRAM_GROUND, .alpha_mode = UNLOST_ALPHA_BLEND, .shadows = pass->shadows};
    if (set_pipeline(pass, variant))
        wgpuRenderPassEncoderDraw(pass->encoder, 6, 1, 0, 0);
}

void ul_pass_end(ul_pass *pass)
{
    wgpuRenderPassEncoderEnd(pass->encoder);
    wgpuRenderPassEncoderRelease(pass->encoder);
}
