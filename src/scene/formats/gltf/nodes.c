/* Nodes, their tree, and skins. */
#include <string.h>

#include "scene/formats/gltf/document.h"

static void read_skins(ul_document *document)
{
    ul_reader *reader = document->reader;
    ul_gltf *gltf = document->gltf;
    const json_t *list = ul_gltf_list(document, "skins", &gltf->skin_count);
    gltf->skins = UL_TAKE(reader, ul_gltf_skin, gltf->skin_count);
    for (uint32_t i = 0; i < gltf->skin_count; i++) {
        const json_t *object = ul_json_enter(reader, list, "skins", i);
        const json_t *joints = ul_json_array(reader, object, "joints");
        ul_gltf_skin *skin = &gltf->skins[i];
        const uint32_t count = skin->joint_count = (uint32_t)json_array_size(joints);
        if (count == 0)
            ul_refuse(reader, "it has no joints");

        skin->joints = UL_TAKE(reader, uint32_t, count);
        skin->inverse_binds = ul_take(reader, count, sizeof *skin->inverse_binds);
        for (uint32_t j = 0; j < count; j++) {
            skin->joints[j] =
                ul_json_as_index(reader, json_array_get(joints, j), "joints", gltf->node_count);
            for (int diagonal = 0; diagonal < 16; diagonal += 5)
                skin->inverse_binds[j][diagonal] = 1;
        }
        const ul_accessor *binds =
            ul_gltf_accessor(document, object, "inverseBindMatrices", 16, 16);
        if (binds && binds->count < count)
            ul_refuse(reader, "it has %u joints but %u inverse bind matrices", count, binds->count);
        if (binds)
            ul_accessor_unpack(reader, binds, 0, count, skin->inverse_binds,
                               sizeof *skin->inverse_binds);
    }
}

static void read_instances(ul_document *document, const json_t *extension, ul_gltf_node *node)
{
    static const struct {
        const char *name;
        uint32_t components;
        size_t offset;
    } fields[] = {{"TRANSLATION", 3, offsetof(unlost_transform, translation)},
                  {"ROTATION", 4, offsetof(unlost_transform, rotation)},
                  {"SCALE", 3, offsetof(unlost_transform, scale)}};

    ul_reader *reader = document->reader;
    const json_t *attributes = ul_json_object(reader, extension, "attributes");
    if (json_object_get(attributes, "_COLOR_0"))
        ul_gltf_ignore(document, "colours of instances");
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const ul_accessor *accessor = ul_gltf_accessor(document, attributes, fields[i].name,
                                                       fields[i].components, fields[i].components);
        if (!accessor)
            continue;
        if (accessor->count > UL_MAX_INSTANCES)
            ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT, "%u instances are over the limit of %d",
                         accessor->count, UL_MAX_INSTANCES);
        if (!node->instances) {
            node->instance_count = accessor->count;
            node->instances = UL_TAKE(reader, unlost_transform, accessor->count);
            for (uint32_t k = 0; k < accessor->count; k++)
                node->instances[k] = (unlost_transform){.scale = {1, 1, 1}};
        }
        if (accessor->count != node->instance_count)
            ul_refuse(reader, "\"%s\" has %u elements, but there are %u instances", fields[i].name,
                      accessor->count, node->instance_count);
        ul_accessor_unpack(reader, accessor, 0, accessor->count,
                           (char *)node->instances + fields[i].offset, sizeof *node->instances);
    }
}

static void read_node(ul_document *document, const json_t *object, ul_gltf_node *node)
{
    ul_reader *reader = document->reader;
    const ul_gltf *gltf = document->gltf;
    node->name = ul_json_text(reader, object, "name");
    node->transform = (unlost_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    ul_json_floats(reader, object, "translation", node->transform.translation, 3);
    ul_json_floats(reader, object, "rotation", node->transform.rotation, 4);
    ul_json_floats(reader, object, "scale", node->transform.scale, 3);
    node->has_matrix = ul_json_floats(reader, object, "matrix", node->matrix, 16);
    node->mesh = ul_json_index(reader, object, "mesh", gltf->mesh_count);
    node->skin = ul_json_index(reader, object, "skin", gltf->skin_count);

    if (node->mesh != UL_NONE) {
        const ul_gltf_mesh *mesh = &gltf->meshes[node->mesh];
        if (node->skin != UL_NONE && mesh->joint_count > gltf->skins[node->skin].joint_count)
            ul_refuse(reader, "its mesh uses joint %u, but its skin has only %u",
                      mesh->joint_count - 1, gltf->skins[node->skin].joint_count);
        if (mesh->target_count) {
            float *weights = UL_TAKE(reader, float, mesh->target_count);
            memcpy(weights, mesh->weights, mesh->target_count * sizeof *weights);
            ul_json_floats(reader, object, "weights", weights, mesh->target_count);
            node->weights = weights;
        }
        const json_t *instancing = ul_gltf_extension(reader, object, "EXT_mesh_gpu_instancing");
        if (instancing && node->skin != UL_NONE)
            ul_gltf_ignore(document, "instances of a skinned mesh");
        else if (instancing)
            read_instances(document, instancing, node);
    }
    node->hidden = json_is_false(
        json_object_get(ul_gltf_extension(reader, object, "KHR_node_visibility"), "visible"));
    if (json_object_get(object, "camera"))
        ul_gltf_ignore(document, "its cameras");
    node->light = ul_gltf_light_of(document, object);
}

static void link_children(ul_document *document, const json_t *object, uint32_t parent)
{
    ul_reader *reader = document->reader;
    const json_t *children = ul_json_array(reader, object, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const uint32_t index = ul_json_as_index(reader, json_array_get(children, i), "children",
                                                document->gltf->node_count);
        ul_gltf_node *child = &document->gltf->nodes[index];
        if (child->parent != UL_NONE)
            ul_refuse(reader, "nodes[%u] is a child of nodes[%u] too: a cycle, or a shared node",
                      index, child->parent);
        child->parent = parent;
    }
}

/* Walks down from the roots. With one parent each, what that never reaches hangs from a cycle. */
static void sort_nodes(ul_document *document, const json_t *list)
{
    ul_gltf *gltf = document->gltf;
    uint32_t *order = gltf->node_order = UL_TAKE(document->reader, uint32_t, gltf->node_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < gltf->node_count; i++)
        if (gltf->nodes[i].parent == UL_NONE)
            order[count++] = i;
    for (uint32_t i = 0; i < count; i++) {
        const json_t *children = json_object_get(json_array_get(list, order[i]), "children");
        for (size_t c = 0; c < json_array_size(children); c++)
            order[count++] = (uint32_t)json_real_value(json_array_get(children, c));
    }
    if (count < gltf->node_count)
        ul_refuse(document->reader, "the nodes form a cycle: %u of them have no root",
                  gltf->node_count - count);
}

static void mark_shown(ul_document *document)
{
    ul_reader *reader = document->reader;
    ul_gltf *gltf = document->gltf;
    const json_t *roots = ul_json_array(reader, document->scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++)
        gltf->nodes[ul_json_as_index(reader, json_array_get(roots, i), "nodes", gltf->node_count)]
            .shown = true;

    size_t parts = 0;
    for (uint32_t i = 0; i < gltf->node_count; i++) {
        ul_gltf_node *node = &gltf->nodes[gltf->node_order[i]];
        node->shown |= node->parent == UL_NONE ? !document->scene : gltf->nodes[node->parent].shown;
        if (!node->shown || node->mesh == UL_NONE)
            continue;
        const ul_gltf_mesh *mesh = &gltf->meshes[node->mesh];
        parts += mesh->primitive_count;
        /* Every frame poses each of them. */
        ul_spend(reader, (size_t)mesh->primitive_count * (mesh->joint_count + mesh->target_count),
                 sizeof(float[16]));
        /* Each primitive's bounds are taken over all the instances. */
        ul_spend(reader, (size_t)mesh->primitive_count * node->instance_count, sizeof(unlost_box));
    }
    if (parts > UL_MAX_GLTF_PARTS)
        ul_refuse_as(reader, UNLOST_ERROR_OVER_LIMIT, "%zu primitives are over the limit of %d",
                     parts, UL_MAX_GLTF_PARTS);
}

void ul_gltf_read_nodes(ul_document *document)
{
    ul_reader *reader = document->reader;
    ul_gltf *gltf = document->gltf;
    const json_t *list = ul_gltf_list(document, "nodes", &gltf->node_count);
    gltf->nodes = UL_TAKE(reader, ul_gltf_node, gltf->node_count);
    for (uint32_t i = 0; i < gltf->node_count; i++)
        gltf->nodes[i].parent = UL_NONE;
    read_skins(document);

    for (uint32_t i = 0; i < gltf->node_count; i++) {
        const json_t *object = ul_json_enter(reader, list, "nodes", i);
        link_children(document, object, i);
        read_node(document, object, &gltf->nodes[i]);
    }
    reader->where[0] = 0;
    sort_nodes(document, list);
    strcpy(reader->where, "the scene");
    mark_shown(document);
}
