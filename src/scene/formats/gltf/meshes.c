/* Primitives, unpacked into the renderer's one vertex layout and its three topologies. */
#include <math.h>
#include <stdio.h>

#include "scene/formats/gltf/document.h"

enum {
    POINTS,
    LINES,
    LINE_LOOP,
    LINE_STRIP,
    TRIANGLES,
    TRIANGLE_STRIP,
    TRIANGLE_FAN
};

/* The vertices that a primitive uses. Many primitives may each use a little of one accessor. */
typedef struct vertex_range {
    ul_document *document;
    uint32_t first, count, total;
} vertex_range;

static bool read_attribute(const vertex_range *range, const json_t *attributes, const char *name,
                           uint32_t fewest, uint32_t most, float *out, size_t stride)
{
    ul_reader *reader = range->document->reader;
    const ul_accessor *accessor = ul_gltf_accessor(range->document, attributes, name, fewest, most);
    if (!accessor)
        return false;
    if (accessor->count != range->total)
        ul_refuse(reader, "\"%s\" has %u elements, but there are %u vertices", name,
                  accessor->count, range->total);
    ul_accessor_unpack(reader, accessor, range->first, range->count, out, stride);
    return true;
}

static void read_indices(const ul_accessor *accessor, vertex_range *range, unlost_mesh_desc *mesh)
{
    uint32_t *indices = ul_accessor_indices(range->document->reader, accessor);
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (uint32_t i = 0; i < accessor->count; i++) {
        lowest = indices[i] < lowest ? indices[i] : lowest;
        highest = indices[i] > highest ? indices[i] : highest;
    }
    if (highest >= range->total)
        ul_refuse(range->document->reader, "index %u is out of range: there are %u vertices",
                  highest, range->total);
    for (uint32_t i = 0; i < accessor->count; i++)
        indices[i] -= lowest;
    range->first = lowest;
    range->count = highest - lowest + 1;
    mesh->indices = indices;
    mesh->index_count = accessor->count;
}

/* Which of a strip's, loop's or fan's `count` vertices is a given corner of a given shape. */
static uint32_t corner_of(uint32_t mode, uint32_t shape, uint32_t corner, uint32_t count)
{
    if (mode == TRIANGLE_FAN)
        return corner == 2 ? 0 : shape + corner + 1;
    if (mode == TRIANGLE_STRIP && shape % 2 && corner)
        return shape + 3 - corner;
    return (shape + corner) % count;
}

static void make_list(ul_reader *reader, uint32_t mode, unlost_mesh_desc *mesh)
{
    const uint32_t corners = mode == POINTS ? 1 : mode < TRIANGLES ? 2 : 3;
    const uint32_t count = mesh->indices ? mesh->index_count : mesh->vertex_count;
    const bool listed = mode == POINTS || mode == LINES || mode == TRIANGLES;
    if (count < corners || (listed && count % corners))
        ul_refuse(reader, "%u vertices make no whole number of %s", count,
                  corners == 2 ? "lines" : "triangles");
    mesh->topology = corners == 1 ? UNLOST_POINTS : corners == 2 ? UNLOST_LINES : UNLOST_TRIANGLES;
    if (listed)
        return;

    const uint32_t shapes = mode == LINE_LOOP ? count : count - corners + 1;
    uint32_t *list = ul_take(reader, shapes, corners * sizeof *list);
    for (uint32_t i = 0; i < shapes * corners; i++) {
        const uint32_t at = corner_of(mode, i / corners, i % corners, count);
        list[i] = mesh->indices ? mesh->indices[at] : at;
    }
    mesh->indices = list;
    mesh->index_count = shapes * corners;
}

static void read_influences(const vertex_range *range, const json_t *attributes,
                            ul_gltf_primitive *primitive)
{
    ul_reader *reader = range->document->reader;
    ul_influence *all = UL_TAKE(reader, ul_influence, range->count);
    read_attribute(range, attributes, "JOINTS_0", 4, 4, all->joints, sizeof *all);
    if (!read_attribute(range, attributes, "WEIGHTS_0", 4, 4, all->weights, sizeof *all))
        ul_refuse(reader, "it has JOINTS_0 but no WEIGHTS_0");

    for (ul_influence *one = all; one < all + range->count; one++) {
        const float *weights = one->weights;
        float sum = weights[0] + weights[1] + weights[2] + weights[3];
        if (sum == 0)
            sum = one->weights[0] = 1;
        for (int i = 0; i < 4; i++) {
            const float joint = one->joints[i] = weights[i] == 0 ? 0 : one->joints[i];
            if (joint < 0 || joint > UINT16_MAX || joint != floorf(joint) || weights[i] < 0)
                ul_refuse(reader, "a vertex has joint %g with weight %g", joint, weights[i]);
            one->weights[i] /= sum;
            if ((uint32_t)joint >= primitive->joint_count)
                primitive->joint_count = (uint32_t)joint + 1;
        }
    }
    ul_spend(reader, primitive->joint_count, sizeof(unlost_box)); /* Each gets its bounds. */
    primitive->influences = all;
}

static void read_targets(const vertex_range *range, const json_t *targets, bool has_normals,
                         ul_gltf_primitive *primitive)
{
    const size_t size = sizeof(ul_displacement);
    primitive->displacements =
        ul_take(range->document->reader, (size_t)primitive->target_count * range->count, size);
    for (uint32_t i = 0; i < primitive->target_count; i++) {
        const json_t *target = json_array_get(targets, i);
        ul_displacement *out = primitive->displacements + (size_t)i * range->count;
        read_attribute(range, target, "POSITION", 3, 3, out->position, size);
        if (has_normals) {
            read_attribute(range, target, "NORMAL", 3, 3, out->normal, size);
            read_attribute(range, target, "TANGENT", 3, 3, out->tangent, size);
        }
        if (json_object_get(target, "COLOR_0") || json_object_get(target, "TEXCOORD_0") ||
            json_object_get(target, "TEXCOORD_1"))
            ul_gltf_ignore(range->document, "morphed colours and texture coordinates");
    }
}

static void read_primitive(ul_document *document, const json_t *object,
                           ul_gltf_primitive *primitive)
{
    ul_reader *reader = document->reader;
    const uint32_t default_material = document->gltf->material_count - 1;
    primitive->material = ul_json_index(reader, object, "material", default_material);
    if (primitive->material == UL_NONE)
        primitive->material = default_material;
    uint32_t mode = ul_json_whole(reader, object, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN)
        ul_refuse(reader, "\"mode\" cannot be %u", mode);
    const json_t *targets = ul_json_array(reader, object, "targets");
    primitive->target_count = (uint32_t)json_array_size(targets);
    if (primitive->target_count > UL_MAX_MORPH_TARGETS)
        ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT, "%u morph targets are over the limit of %d",
                     primitive->target_count, UL_MAX_MORPH_TARGETS);

    const json_t *attributes = ul_json_object(reader, object, "attributes");
    if (!attributes)
        ul_refuse(reader, "\"attributes\" is missing");
    ul_accessor triangles;
    const bool packed = ul_gltf_unpack_draco(document, object, &triangles);
    if (packed)
        mode = TRIANGLES;
    const ul_accessor *positions = ul_gltf_accessor(document, attributes, "POSITION", 3, 3);
    if (!positions)
        return;
    vertex_range range = {document, 0, positions->count, positions->count};
    unlost_mesh_desc *mesh = &primitive->mesh;
    const ul_accessor *indices =
        packed ? &triangles : ul_gltf_accessor(document, object, "indices", 1, 1);
    if (indices)
        read_indices(indices, &range, mesh);

    unlost_vertex *vertices = UL_TAKE(reader, unlost_vertex, range.count);
    mesh->vertices = vertices;
    mesh->vertex_count = range.count;
    make_list(reader, mode, mesh);

    const size_t size = sizeof *vertices;
    for (uint32_t i = 0; i < range.count; i++)
        vertices[i].color[3] = 1;
    read_attribute(&range, attributes, "POSITION", 3, 3, vertices->position, size);
    read_attribute(&range, attributes, "TEXCOORD_0", 2, 2, vertices->uv[0], size);
    read_attribute(&range, attributes, "TEXCOORD_1", 2, 2, vertices->uv[1], size);
    mesh->vertex_colors =
        read_attribute(&range, attributes, "COLOR_0", 3, 4, vertices->color, size);
    const bool normals = read_attribute(&range, attributes, "NORMAL", 3, 3, vertices->normal, size);
    if (normals)
        read_attribute(&range, attributes, "TANGENT", 4, 4, vertices->tangent, size);
    if (json_object_get(attributes, "JOINTS_0"))
        read_influences(&range, attributes, primitive);
    if (json_object_get(attributes, "JOINTS_1"))
        ul_gltf_ignore(document, "joints after a vertex's fourth");
    read_targets(&range, targets, normals, primitive);
}

void ul_gltf_read_meshes(ul_document *document)
{
    ul_reader *reader = document->reader;
    ul_gltf *gltf = document->gltf;
    const json_t *list = ul_gltf_list(document, "meshes", &gltf->mesh_count);
    gltf->meshes = UL_TAKE(reader, ul_gltf_mesh, gltf->mesh_count);
    for (uint32_t i = 0; i < gltf->mesh_count; i++) {
        const json_t *object = ul_json_enter(reader, list, "meshes", i);
        const json_t *primitives = ul_json_array(reader, object, "primitives");
        ul_gltf_mesh *mesh = &gltf->meshes[i];
        mesh->primitive_count = (uint32_t)json_array_size(primitives);
        mesh->primitives = UL_TAKE(reader, ul_gltf_primitive, mesh->primitive_count);

        char name[40];
        snprintf(name, sizeof name, "meshes[%u].primitives", i);
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            ul_gltf_primitive *primitive = &mesh->primitives[p];
            read_primitive(document, ul_json_enter(reader, primitives, name, p), primitive);
            const uint32_t targets = primitive->target_count;
            if (targets && mesh->target_count && targets != mesh->target_count)
                ul_refuse(reader, "it has %u morph targets, but another primitive has %u", targets,
                          mesh->target_count);
            if (targets)
                mesh->target_count = targets;
            if (primitive->joint_count > mesh->joint_count)
                mesh->joint_count = primitive->joint_count;
        }

        ul_json_enter(reader, list, "meshes", i);
        mesh->weights = UL_TAKE(reader, float, mesh->target_count);
        if (mesh->target_count)
            ul_json_floats(reader, object, "weights", mesh->weights, mesh->target_count);
    }
}
