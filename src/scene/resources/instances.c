#include "scene/resources/instances.h"

#include <math.h>
#include <stdlib.h>

#include "scene/support/gpu.h"
#include "scene/support/host.h"

static bool mirrors(const unlost_transform *transform)
{
    const float *scale = transform->scale;
    return (scale[0] < 0) ^ (scale[1] < 0) ^ (scale[2] < 0);
}

static void place_all(ul_instances *instances, const unlost_transform *transforms)
{
    for (uint32_t i = 0; i < instances->count; i++)
        instances->first_mirrored += !mirrors(&transforms[i]);
    uint32_t next[] = {0, instances->first_mirrored};
    for (uint32_t i = 0; i < instances->count; i++) {
        const graphene_matrix_t matrix = ul_matrix_of(&transforms[i]);
        float columns[16];
        graphene_matrix_to_float(&matrix, columns);
        float (*rows)[4] = instances->matrices[next[mirrors(&transforms[i])]++];
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                rows[row][column] = columns[4 * column + row];
    }
}

ul_instances *ul_instances_create(unlost_engine *engine, const unlost_transform *transforms,
                                  uint32_t count, uint32_t part_count, unlost_error *error)
{
    ul_instances *instances = ul_allocate(1, sizeof *instances, error);
    if (!instances)
        return NULL;
    *instances =
        (ul_instances){.engine = engine,
                       .serial = ul_next_serial(),
                       .matrices = ul_allocate(count, sizeof *instances->matrices, error),
                       .count = count,
                       .covered = ul_allocate(part_count, sizeof *instances->covered, error)};
    if (instances->matrices && instances->covered) {
        for (uint32_t i = 0; i < part_count; i++)
            instances->covered[i].one = instances->covered[i].all = ul_box_empty();
        place_all(instances, transforms);
        instances->buffer =
            ul_scene_buffer(engine, "instances", WGPUBufferUsage_Vertex,
                            count * sizeof *instances->matrices, instances->matrices, error);
    }
    if (instances->buffer)
        return instances;
    ul_instances_destroy(instances);
    return NULL;
}

void ul_instances_destroy(ul_instances *instances)
{
    if (!instances)
        return;
    unlost_kind_release_buffer(instances->engine, instances->buffer);
    free(instances->matrices);
    free(instances->covered);
    free(instances);
}

static bool is_same(const unlost_box *a, const unlost_box *b)
{
    for (int i = 0; i < 3; i++)
        if (a->min[i] != b->min[i] || a->max[i] != b->max[i])
            return false;
    return true;
}

unlost_box ul_instances_cover(ul_instances *instances, uint32_t part, const unlost_box *box)
{
    struct ul_covered *last = &instances->covered[part];
    if (is_same(&last->one, box))
        return last->all;
    *last = (struct ul_covered){*box, ul_box_empty()};
    for (uint32_t i = 0; i < instances->count && !ul_box_is_empty(box); i++) {
        unlost_box placed;
        for (int axis = 0; axis < 3; axis++) {
            const float *row = instances->matrices[i][axis];
            placed.min[axis] = placed.max[axis] = row[3];
            for (int k = 0; k < 3; k++) {
                placed.min[axis] += row[k] * (row[k] < 0 ? box->max : box->min)[k];
                placed.max[axis] += row[k] * (row[k] < 0 ? box->min : box->max)[k];
            }
        }
        ul_box_add(&last->all, &placed);
    }
    return last->all;
}
