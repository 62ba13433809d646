#include "scene/resources/mesh.h"

#include <stdlib.h>

#include "scene/support/gpu.h"
#include "scene/support/host.h"
#include "scene/support/space.h"

static unlost_status check(const unlost_mesh_desc *desc, unlost_error *error)
{
    const unlost_status invalid = UNLOST_ERROR_INVALID_ARGUMENT;
    if (!desc || desc->vertex_count == 0)
        return unlost_fail(error, invalid, "a mesh needs a vertex_count");
    if ((unsigned)desc->topology > UNLOST_POINTS)
        return unlost_fail(error, invalid, "there is no topology %u", desc->topology);
    if (!desc->writable && !desc->indirect &&
        (!desc->vertices || (desc->index_count && !desc->indices)))
        return unlost_fail(error, invalid,
                           "a mesh without its vertices or indices must be writable");
    for (uint32_t i = 0; desc->indices && i < desc->index_count; i++)
        if (desc->indices[i] >= desc->vertex_count)
            return unlost_fail(error, invalid, "indices[%u] is %u, but vertex_count is %u", i,
                               desc->indices[i], desc->vertex_count);
    return UNLOST_OK;
}

static bool create_buffers(unlost_mesh *mesh, const unlost_mesh_desc *desc, unlost_error *error)
{
    const WGPUBufferUsage open =
        mesh->writable ? WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc : 0;
    const uint32_t arguments[5] = {desc->index_count ? desc->index_count : desc->vertex_count, 1};
    unlost_mesh_buffers *buffers = &mesh->buffers;
    buffers->vertices =
        ul_scene_buffer(mesh->engine, "mesh vertices", WGPUBufferUsage_Vertex | open,
                        desc->vertex_count * sizeof(unlost_vertex), desc->vertices, error);
    if (!buffers->vertices)
        return false;
    if (desc->index_count) {
        buffers->indices =
            ul_scene_buffer(mesh->engine, "mesh indices", WGPUBufferUsage_Index | open,
                            desc->index_count * sizeof(uint32_t), desc->indices, error);
        if (!buffers->indices)
            return false;
    }
    if (desc->indirect)
        buffers->indirect =
            ul_scene_buffer(mesh->engine, "mesh draw arguments", WGPUBufferUsage_Indirect | open,
                            sizeof arguments, arguments, error);
    return buffers->indirect || !desc->indirect;
}

unlost_mesh *unlost_mesh_create(unlost_engine *engine, const unlost_mesh_desc *desc,
                                unlost_error *error)
{
    if (check(desc, error) != UNLOST_OK)
        return NULL;
    unlost_mesh *mesh = ul_allocate(1, sizeof *mesh, error);
    if (!mesh)
        return NULL;
    *mesh = (unlost_mesh){.engine = engine,
                          .references = 1,
                          .serial = ul_next_serial(),
                          .vertex_count = desc->vertex_count,
                          .index_count = desc->index_count,
                          .topology = desc->topology,
                          .vertex_colors = desc->vertex_colors,
                          .writable = desc->writable || desc->indirect,
                          .bounded = true,
                          .bounds = desc->bounds};
    if (!mesh->writable || (ul_all_zero(desc->bounds.min, 3) && ul_all_zero(desc->bounds.max, 3))) {
        mesh->bounded = !mesh->writable;
        mesh->bounds = ul_box_empty();
        for (uint32_t i = 0; desc->vertices && i < desc->vertex_count; i++)
            ul_box_add_point(&mesh->bounds, desc->vertices[i].position);
    }
    if (!create_buffers(mesh, desc, error)) {
        unlost_mesh_release(mesh);
        return NULL;
    }
    return mesh;
}

static void measure_deformation(unlost_mesh *mesh, const ul_gltf_primitive *primitive)
{
    for (uint32_t joint = 0; joint < mesh->joint_count; joint++)
        mesh->joint_bounds[joint] = ul_box_empty();
    for (uint32_t v = 0; primitive->influences && v < mesh->vertex_count; v++)
        for (int i = 0; i < 4; i++)
            if (primitive->influences[v].weights[i] > 0)
                ul_box_add_point(&mesh->joint_bounds[(size_t)primitive->influences[v].joints[i]],
                                 primitive->mesh.vertices[v].position);

    const ul_displacement *displacement = primitive->displacements;
    for (uint32_t target = 0; target < mesh->target_count; target++) {
        mesh->target_bounds[target] = ul_box_empty();
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            ul_box_add_point(&mesh->target_bounds[target], displacement++->position);
    }
}

static bool add_deformation(unlost_mesh *mesh, const ul_gltf_primitive *primitive,
                            unlost_error *error)
{
    const size_t influences = primitive->influences ? mesh->vertex_count * sizeof(ul_influence) : 0;
    const size_t displacements =
        sizeof(ul_displacement) * primitive->target_count * mesh->vertex_count;
    const uint64_t limit = unlost_get_capabilities(unlost_engine_device(mesh->engine))
                               .limits.maxStorageBufferBindingSize;
    if (influences + displacements > limit) {
        unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                    "a mesh's skin and morph targets take %zu MiB, over the device's limit of %zu",
                    (influences + displacements) >> 20, (size_t)limit >> 20);
        return false;
    }

    mesh->joint_count = primitive->joint_count;
    mesh->target_count = primitive->target_count;
    mesh->joint_bounds = ul_allocate(mesh->joint_count, sizeof(unlost_box), error);
    mesh->target_bounds = ul_allocate(mesh->target_count, sizeof(unlost_box), error);
    mesh->deformation =
        ul_scene_buffer(mesh->engine, "skin and morph targets", WGPUBufferUsage_Storage,
                        influences + displacements, NULL, error);
    if (!mesh->joint_bounds || !mesh->target_bounds || !mesh->deformation)
        return false;

    WGPUQueue queue = unlost_engine_queue(mesh->engine);
    if (influences)
        wgpuQueueWriteBuffer(queue, mesh->deformation, 0, primitive->influences, influences);
    if (displacements)
        wgpuQueueWriteBuffer(queue, mesh->deformation, influences, primitive->displacements,
                             displacements);
    measure_deformation(mesh, primitive);
    return true;
}

unlost_mesh *ul_mesh_from_primitive(unlost_engine *engine, const ul_gltf_primitive *primitive,
                                    unlost_error *error)
{
    unlost_mesh *mesh = unlost_mesh_create(engine, &primitive->mesh, error);
    if (mesh && (primitive->influences || primitive->target_count) &&
        !add_deformation(mesh, primitive, error)) {
        unlost_mesh_release(mesh);
        return NULL;
    }
    return mesh;
}

unlost_mesh *unlost_mesh_acquire(unlost_mesh *mesh)
{
    if (mesh)
        mesh->references++;
    return mesh;
}

void unlost_mesh_release(unlost_mesh *mesh)
{
    if (!mesh || --mesh->references)
        return;
    UL_RELEASE(BindGroup, mesh->deformation_group);
    unlost_kind_release_buffer(mesh->engine, mesh->deformation);
    unlost_kind_release_buffer(mesh->engine, mesh->buffers.vertices);
    unlost_kind_release_buffer(mesh->engine, mesh->buffers.indices);
    unlost_kind_release_buffer(mesh->engine, mesh->buffers.indirect);
    free(mesh->joint_bounds);
    free(mesh->target_bounds);
    free(mesh);
}

unlost_mesh_buffers unlost_mesh_get_buffers(const unlost_mesh *mesh)
{
    return mesh->buffers;
}
