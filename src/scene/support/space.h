/* What the scene needs beyond graphene. Its matrices act on rows, so that their bytes are WGSL's
 * columns, and multiplying `a` by `b` applies `a` first. */
#pragma once

#include <graphene.h>
#include <unlost/scene/node.h>

static inline float ul_or(float value, float otherwise)
{
    return value != 0 ? value : otherwise;
}

bool ul_all_zero(const float *values, size_t count);

/* Of length 1; `otherwise`, for a vector too short to have a direction. */
graphene_vec3_t ul_unit(graphene_vec3_t vector, const graphene_vec3_t *otherwise);
graphene_vec3_t ul_vec3(const float values[3]);

/* A zero scale is zero; a zero rotation is none. */
graphene_matrix_t ul_matrix_of(const unlost_transform *transform);

/* An upright frame that looks along `forward`. */
typedef struct ul_basis {
    graphene_vec3_t right, up, forward;
} ul_basis;

ul_basis ul_basis_along(graphene_vec3_t forward);
/* To that frame at `origin`, with Z forward. */
graphene_matrix_t ul_matrix_into(const ul_basis *basis, const graphene_vec3_t *origin);

unlost_box ul_box_empty(void);
bool ul_box_is_empty(const unlost_box *box);
void ul_box_add_point(unlost_box *box, const float point[3]);
void ul_box_add(unlost_box *box, const unlost_box *other);
unlost_box ul_box_transform(const unlost_box *box, const graphene_matrix_t *matrix);
/* Whether it lies wholly beyond one side of the view that `to_clip` gives. */
bool ul_box_is_unseen(const unlost_box *box, const graphene_matrix_t *to_clip);
