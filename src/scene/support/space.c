#include "scene/support/space.h"

#include <float.h>
#include <math.h>

bool ul_all_zero(const float *values, size_t count)
{
    while (count && values[count - 1] == 0)
        count--;
    return count == 0;
}

graphene_vec3_t ul_unit(graphene_vec3_t vector, const graphene_vec3_t *otherwise)
{
    const float length = graphene_vec3_length(&vector);
    if (!isnormal(length))
        return *otherwise;
    graphene_vec3_scale(&vector, 1 / length, &vector);
    return vector;
}

graphene_vec3_t ul_vec3(const float values[3])
{
    graphene_vec3_t vector;
    return *graphene_vec3_init_from_float(&vector, values);
}

graphene_matrix_t ul_matrix_of(const unlost_transform *transform)
{
    const float *q = transform->rotation, *s = transform->scale, *t = transform->translation;
    graphene_matrix_t matrix;
    graphene_matrix_init_scale(&matrix, s[0], s[1], s[2]);
    const float length = sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (isnormal(length)) {
        graphene_quaternion_t rotation;
        graphene_quaternion_init(&rotation, q[0] / length, q[1] / length, q[2] / length,
                                 q[3] / length);
        graphene_matrix_rotate_quaternion(&matrix, &rotation);
    }
    graphene_matrix_translate(&matrix, &GRAPHENE_POINT3D_INIT(t[0], t[1], t[2]));
    return matrix;
}

ul_basis ul_basis_along(graphene_vec3_t forward)
{
    const graphene_vec3_t ahead = ul_vec3((float[]){0, 0, -1});
    ul_basis basis = {.forward = ul_unit(forward, &ahead)};
    graphene_vec3_cross(&basis.forward, graphene_vec3_y_axis(), &basis.right);
    basis.right = ul_unit(basis.right, graphene_vec3_x_axis());
    graphene_vec3_cross(&basis.right, &basis.forward, &basis.up);
    return basis;
}

graphene_matrix_t ul_matrix_into(const ul_basis *basis, const graphene_vec3_t *origin)
{
    const graphene_vec3_t *axes[] = {&basis->right, &basis->up, &basis->forward};
    graphene_vec4_t rows[3];
    for (int i = 0; i < 3; i++)
        graphene_vec4_init_from_vec3(&rows[i], axes[i], -graphene_vec3_dot(axes[i], origin));
    graphene_matrix_t matrix;
    graphene_matrix_init_from_vec4(&matrix, &rows[0], &rows[1], &rows[2], graphene_vec4_w_axis());
    graphene_matrix_transpose(&matrix, &matrix);
    return matrix;
}

unlost_box ul_box_empty(void)
{
    return (unlost_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
}

bool ul_box_is_empty(const unlost_box *box)
{
    return box->min[0] > box->max[0];
}

void ul_box_add_point(unlost_box *box, const float point[3])
{
    if (!isfinite(point[0] + point[1] + point[2]))
        return;
    for (int i = 0; i < 3; i++) {
        box->min[i] = fminf(box->min[i], point[i]);
        box->max[i] = fmaxf(box->max[i], point[i]);
    }
}

void ul_box_add(unlost_box *box, const unlost_box *other)
{
    if (!ul_box_is_empty(other)) {
        ul_box_add_point(box, other->min);
        ul_box_add_point(box, other->max);
    }
}

static void transform_corner(const unlost_box *box, unsigned corner,
                             const graphene_matrix_t *matrix, float out[4])
{
    graphene_vec4_t point;
    graphene_vec4_init(&point, (corner & 1 ? box->max : box->min)[0],
                       (corner & 2 ? box->max : box->min)[1], (corner & 4 ? box->max : box->min)[2],
                       1);
    graphene_matrix_transform_vec4(matrix, &point, &point);
    graphene_vec4_to_float(&point, out);
}

unlost_box ul_box_transform(const unlost_box *box, const graphene_matrix_t *matrix)
{
    unlost_box result = ul_box_empty();
    for (unsigned corner = 0; corner < 8 && !ul_box_is_empty(box); corner++) {
        float point[4];
        transform_corner(box, corner, matrix, point);
        ul_box_add_point(&result, point);
    }
    return result;
}

bool ul_box_is_unseen(const unlost_box *box, const graphene_matrix_t *to_clip)
{
    unsigned sides = 0xf;
    for (unsigned corner = 0; corner < 8 && sides; corner++) {
        float p[4];
        transform_corner(box, corner, to_clip, p);
        sides &= (p[0] < -p[3]) | (p[0] > p[3]) << 1 | (p[1] < -p[3]) << 2 | (p[1] > p[3]) << 3;
    }
    return sides != 0;
}
