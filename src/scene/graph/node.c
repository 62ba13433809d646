#include <math.h>
#include <stdlib.h>

#include "scene/graph/graph.h"
#include "scene/resources/instances.h"
#include "scene/resources/material.h"
#include "scene/resources/mesh.h"
#include "scene/support/host.h"

static unlost_status check_engine(const unlost_scene *scene, const unlost_mesh *mesh,
                                  const unlost_material *material, unlost_error *error)
{
    if (mesh && mesh->engine != scene->engine)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the mesh is another engine's");
    if (material && material->engine != scene->engine)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the material is another engine's");
    return UNLOST_OK;
}

unlost_node *unlost_node_create(unlost_scene *scene, const unlost_node_desc *desc,
                                unlost_error *error)
{
    static const unlost_node_desc defaults;
    desc = desc ? desc : &defaults;
    if (desc->parent && desc->parent->scene != scene) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the parent is another scene's");
        return NULL;
    }
    if (check_engine(scene, desc->mesh, desc->material, error) != UNLOST_OK)
        return NULL;
    unlost_node *node = ul_allocate(1, sizeof *node, error);
    if (!node)
        return NULL;

    unlost_node *parent = desc->parent ? desc->parent : &scene->root;
    *node = (unlost_node){
        .scene = scene,
        .parent = parent,
        .previous = parent->last_child,
        .flags = desc->flags,
        .parts = &node->own_part,
        .part_count = 1,
        .own_part = {unlost_mesh_acquire(desc->mesh), unlost_material_acquire(desc->material)}};
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = node;
    parent->last_child = node;
    unlost_node_set_transform(node, &desc->transform);
    unlost_node_set_light(node, &desc->light);
    return node;
}

static void drop_parts_from(unlost_node *node, uint32_t first)
{
    for (; node->part_count > first; node->part_count--) {
        unlost_mesh_release(node->parts[node->part_count - 1].mesh);
        unlost_material_release(node->parts[node->part_count - 1].material);
    }
}

static void free_leaf(unlost_node *node)
{
    *(node->previous ? &node->previous->next : &node->parent->first_child) = node->next;
    *(node->next ? &node->next->previous : &node->parent->last_child) = node->previous;
    if (node->shadow)
        node->destroy_shadow(node->shadow);
    drop_parts_from(node, 0);
    if (node->parts != &node->own_part)
        free(node->parts);
    ul_instances_destroy(node->instances);
    free(node->weights);
    free(node->name);
    free(node);
}

/* With no recursion, since a file decides the depth. */
void ul_node_free(unlost_node *node)
{
    for (unlost_node *at = node, *outside = node->parent; at != outside;) {
        unlost_node *next = at->first_child ? at->first_child : at->parent;
        if (!at->first_child)
            free_leaf(at);
        at = next;
    }
}

void unlost_node_destroy(unlost_node *node)
{
    if (node && node->in_model)
        node->flags |= UNLOST_NODE_HIDDEN;
    else if (node)
        ul_node_free(node);
}

void unlost_node_set_transform(unlost_node *node, const unlost_transform *transform)
{
    node->transform = transform ? *transform : (unlost_transform){0};
    float *scale = node->transform.scale;
    if (ul_all_zero(scale, 3))
        scale[0] = scale[1] = scale[2] = 1;
    node->local = ul_matrix_of(&node->transform);
}

void unlost_node_set_light(unlost_node *node, const unlost_light *light)
{
    unlost_light *own = &node->light;
    *own = light ? *light : (unlost_light){0};
    if (ul_all_zero(own->color, 3))
        own->color[0] = own->color[1] = own->color[2] = 1;
    if (ul_all_zero(own->direction, 3))
        own->direction[2] = -1;
    own->intensity = ul_or(own->intensity, 1);
    own->outer_cone = ul_or(own->outer_cone, (float)M_PI_4);
}

void unlost_node_set_flags(unlost_node *node, uint32_t flags)
{
    node->flags = flags;
}

unlost_status unlost_node_set_mesh(unlost_node *node, unlost_mesh *mesh, unlost_error *error)
{
    const unlost_status status = check_engine(node->scene, mesh, NULL, error);
    if (status != UNLOST_OK)
        return status;
    unlost_mesh_acquire(mesh);
    drop_parts_from(node, 1);
    unlost_mesh_release(node->parts->mesh);
    node->parts->mesh = mesh;
    return UNLOST_OK;
}

unlost_status unlost_node_set_material(unlost_node *node, unlost_material *material,
                                       unlost_error *error)
{
    const unlost_status status = check_engine(node->scene, NULL, material, error);
    for (uint32_t i = 0; status == UNLOST_OK && i < node->part_count; i++) {
        unlost_material_acquire(material);
        unlost_material_release(node->parts[i].material);
        node->parts[i].material = material;
    }
    return status;
}

void unlost_node_get_world(const unlost_node *node, float matrix[16])
{
    graphene_matrix_t world = node->local;
    for (node = node->parent; node->parent; node = node->parent)
        graphene_matrix_multiply(&world, &node->local, &world);
    graphene_matrix_to_float(&world, matrix);
}

unlost_node *ul_node_after(const unlost_node *node)
{
    if (node->first_child)
        return node->first_child;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

void ul_graph_place(unlost_scene *scene)
{
    graphene_matrix_init_identity(&scene->root.world);
    for (unlost_node *node = scene->root.first_child; node; node = ul_node_after(node)) {
        graphene_matrix_multiply(&node->local, &node->parent->world, &node->world);
        node->all_flags = node->flags | node->parent->all_flags;
    }
}
