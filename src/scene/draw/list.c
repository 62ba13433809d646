#include "scene/draw/list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/resources/instances.h"
#include "scene/resources/material.h"
#include "scene/resources/mesh.h"
#include "scene/support/gpu.h"
#include "scene/support/host.h"

_Static_assert(sizeof(ul_draw_uniforms) == UL_UNIFORM_STRIDE, "draws are bound by offset");

bool ul_draw_list_add_rows(ul_draw_list *list, const void *rows, size_t count, unlost_error *error)
{
    ul_row *added = ul_append(&list->rows, count, sizeof *added, error);
    if (added)
        memcpy(added, rows, count * sizeof *added);
    return added;
}

static bool pose_skin(ul_draw_list *list, ul_skin *skin, unlost_error *error)
{
    if (skin->list_serial == list->serial)
        return true;
    skin->list_serial = list->serial;
    skin->first_row = (uint32_t)list->rows.count;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        graphene_matrix_t matrix;
        float rows[16];
        graphene_matrix_multiply(&skin->inverse_binds[i], &skin->joints[i]->world, &matrix);
        graphene_matrix_to_float(&matrix, rows);
        if (!ul_draw_list_add_rows(list, rows, 4, error))
            return false;
    }
    return true;
}

/* Lists the targets that are in play, and widens `reach` by how far they can move a vertex. */
static bool pose_targets(ul_draw_list *list, const unlost_node *node, const unlost_mesh *mesh,
                         unlost_box *reach, unlost_error *error)
{
    for (uint32_t target = 0; target < mesh->target_count; target++) {
        const float weight = node->weights[target];
        const unlost_box *box = &mesh->target_bounds[target];
        if (weight == 0)
            continue;
        if (!ul_draw_list_add_rows(list, (float[4]){weight, (float)target}, 1, error))
            return false;
        for (int i = 0; i < 3; i++) {
            reach->min[i] += fminf(weight * box->min[i], weight * box->max[i]);
            reach->max[i] += fmaxf(weight * box->min[i], weight * box->max[i]);
        }
    }
    return true;
}

/* Adds a box of the mesh, morphed and moved, to the draw's bounds, and the matrix to its shape. */
static void cover(ul_draw *draw, unlost_box box, const unlost_box *reach, const float matrix[16])
{
    if (ul_box_is_empty(&box) && draw->mesh->bounded)
        return;
    for (int i = 0; i < 3; i++) {
        box.min[i] += reach->min[i];
        box.max[i] += reach->max[i];
    }
    if (draw->instances) {
        box = ul_instances_cover(draw->instances, draw->part, &box);
        draw->shape = ul_mix(draw->shape, &draw->instances->serial, sizeof(uint64_t));
    }
    graphene_matrix_t to_world;
    box = ul_box_transform(&box, graphene_matrix_init_from_float(&to_world, matrix));
    ul_box_add(&draw->bounds, &box);
    draw->shape = ul_mix(draw->shape, matrix, 16 * sizeof *matrix);
}

static bool is_mirrored(const graphene_matrix_t *matrix)
{
    float m[16];
    graphene_matrix_to_float(matrix, m);
    const graphene_vec3_t x = ul_vec3(m), y = ul_vec3(m + 4), z = ul_vec3(m + 8);
    graphene_vec3_t across;
    graphene_vec3_cross(&x, &y, &across);
    return graphene_vec3_dot(&across, &z) < 0;
}

static bool add_draw(ul_draw_list *list, const unlost_node *node, uint32_t part_index, ul_part part,
                     unlost_error *error)
{
    const size_t index = list->draws.count;
    const unlost_mesh *mesh = part.mesh;
    const bool skinned = node->skin && mesh->joint_count;
    ul_draw *draw = ul_append(&list->draws, 1, sizeof *draw, error);
    ul_draw_uniforms *uniforms = ul_append(&list->uniforms, 1, sizeof *uniforms, error);
    if (!draw || !uniforms || (skinned && !pose_skin(list, node->skin, error)))
        return false;
    const size_t first_weight = list->rows.count;
    unlost_box reach = {0};
    if (!pose_targets(list, node, mesh, &reach, error))
        return false;

    *uniforms = (ul_draw_uniforms){
        .flags = (skinned ? UL_DRAW_SKINNED : 0) |
                 (mesh->vertex_colors ? UL_DRAW_VERTEX_COLORS : 0) |
                 (node->all_flags & UNLOST_NODE_RECEIVES_NO_SHADOW ? 0 : UL_DRAW_RECEIVES_SHADOWS) |
                 (mesh->topology == UNLOST_TRIANGLES ? UL_DRAW_HAS_FACES : 0),
        .first_joint_row = skinned ? node->skin->first_row : 0,
        .first_weight_row = (uint32_t)first_weight,
        .weight_count = (uint32_t)(list->rows.count - first_weight),
        .first_displacement_row = mesh->joint_count ? 2 * mesh->vertex_count : 0,
        .vertex_count = mesh->vertex_count};
    graphene_matrix_to_float(&node->world, uniforms->model);

    const ul_row *rows = list->rows.items;
    *draw = (ul_draw){.mesh = part.mesh,
                      .material = part.material,
                      .instances = mesh->buffers.indirect ? NULL : node->instances,
                      .part = part_index,
                      .index = (uint32_t)index,
                      .bounds = ul_box_empty(),
                      .shape = mesh->serial << 32 ^ part.material->serial,
                      .mirrored = is_mirrored(&node->world),
                      .casts_shadow = !(node->all_flags & UNLOST_NODE_CASTS_NO_SHADOW) &&
                                      ul_material_casts_shadow(part.material),
                      .is_static = node->all_flags & UNLOST_NODE_STATIC};
    if (uniforms->weight_count)
        draw->shape =
            ul_mix(draw->shape, rows + first_weight, uniforms->weight_count * sizeof *rows);
    for (uint32_t joint = 0; skinned && joint < mesh->joint_count; joint++)
        cover(draw, mesh->joint_bounds[joint], &reach,
              (const float *)(rows + node->skin->first_row + 4 * (size_t)joint));
    if (!skinned)
        cover(draw, mesh->bounds, &reach, uniforms->model);
    ul_box_add(&list->bounds, &draw->bounds);
    list->layers |= part.material->form.layers;
    return true;
}

bool ul_draw_list_fill(ul_draw_list *list, unlost_scene *scene, unlost_material *plain,
                       unlost_error *error)
{
    list->serial = ul_next_serial();
    list->draws.count = list->uniforms.count = list->rows.count = 0;
    list->bounds = ul_box_empty();
    list->layers = 0;
    ul_graph_place(scene);
    for (const unlost_node *node = scene->root.first_child; node; node = ul_node_after(node)) {
        for (uint32_t i = 0; !(node->all_flags & UNLOST_NODE_HIDDEN) && i < node->part_count; i++) {
            const ul_part part = {node->parts[i].mesh,
                                  node->parts[i].material ? node->parts[i].material : plain};
            if (part.mesh && !add_draw(list, node, i, part, error))
                return false;
        }
    }
    return true;
}

void ul_draw_list_free(ul_draw_list *list)
{
    ul_array_free(&list->draws);
    ul_array_free(&list->uniforms);
    ul_array_free(&list->rows);
}

bool ul_draw_is_unseen(const ul_draw *draw, const graphene_matrix_t *to_clip)
{
    return draw->mesh->bounded && ul_box_is_unseen(&draw->bounds, to_clip);
}
